//! What C says about a call, and the site that saves looking it up by name.

use std::ffi::{CString, c_int};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::Duration;

use sigprof_core::{CallSite, Category, Scope, ScopeBuilder};

use crate::failure::{Failure, Result};
use crate::text::Text;

/// In the order of `sigprof_category`.
pub const CATEGORIES: [Category; 5] = [
    Category::User,
    Category::Signal,
    Category::Matvec,
    Category::Elementwise,
    Category::Wait,
];

/// `sigprof_call`.
#[repr(C)]
pub struct Call<'a> {
    name: Text<'a>,
    shape: Text<'a>,
    pub detail: Text<'a>,
    ops: u64,
    bytes: u64,
    items: u64,
    budget_ns: u64,
    category: c_int,
}

/// `sigprof_site`. It is set once, and what it points to is never freed.
#[repr(transparent)]
pub struct Site(AtomicPtr<FirstCall>);

/// Each call is compared with it, so a site whose texts vary is slower but never wrong.
struct FirstCall {
    name: Option<CString>,
    shape: Option<CString>,
    category: c_int,
    site: CallSite,
}

pub fn category(number: c_int) -> Result<Category> {
    let known = usize::try_from(number)
        .ok()
        .and_then(|at| CATEGORIES.get(at));
    (known.copied()).ok_or_else(|| Failure::misuse("a category is unknown"))
}

pub fn budget(nanoseconds: u64) -> Option<Duration> {
    (nanoseconds != 0).then(|| Duration::from_nanos(nanoseconds))
}

impl<'a> Call<'a> {
    /// The quick way, for a call that has only counts to add to its site's first.
    #[inline(always)]
    pub fn at_known(&self, site: &Site) -> Option<ScopeBuilder<'static>> {
        let is_plain = self.budget_ns == 0 && self.detail.is_null();
        let first = site.first().filter(|it| is_plain && self.repeats(it))?;
        Some(self.with_counts(first.site.scope()))
    }

    /// Any call. It becomes the first of a site that has none.
    pub fn at(&self, site: Option<&Site>) -> Result<ScopeBuilder<'a>> {
        let (name, shape) = (self.name.name()?, self.shape.shape()?);
        let category = category(self.category)?;
        if let Some(site) = site.filter(|site| site.first().is_none()) {
            site.set_first(FirstCall {
                name: self.name.get().map(CString::from),
                shape: self.shape.get().map(CString::from),
                category: self.category,
                site: (CallSite::new(name.to_owned()).shape(shape.to_owned())).category(category),
            });
        }
        let call = self.with_counts(Scope::named(name).shape(shape).category(category));
        Ok(budget(self.budget_ns).map_or(call, |budget| call.budget(budget)))
    }

    #[inline(always)]
    fn repeats(&self, first: &FirstCall) -> bool {
        self.category == first.category
            && self.name.equals(first.name.as_deref())
            && self.shape.equals(first.shape.as_deref())
    }

    #[inline(always)]
    fn with_counts<'b>(&self, call: ScopeBuilder<'b>) -> ScopeBuilder<'b> {
        call.ops(self.ops).bytes(self.bytes).items(self.items)
    }
}

impl Site {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    #[inline(always)]
    fn first(&self) -> Option<&'static FirstCall> {
        // SAFETY: a site starts as null, and only `set_first` writes to it.
        unsafe { self.0.load(Ordering::Acquire).as_ref() }
    }

    fn set_first(&self, first: FirstCall) {
        let (none, first) = (ptr::null_mut(), Box::into_raw(Box::new(first)));
        let set = (self.0).compare_exchange(none, first, Ordering::Release, Ordering::Relaxed);
        if set.is_err() {
            // SAFETY: another thread came first, so nobody else has seen this box.
            drop(unsafe { Box::from_raw(first) });
        }
    }
}
