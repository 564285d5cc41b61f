//! Scopes without macros: for names known only at run time, and for other languages.

use std::borrow::Cow;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::Category;
use crate::model::{Counts, Metric};
use crate::record::call::{Naming, NewCall};
use crate::record::gate;
use crate::record::guard::{self, ScopeGuard};

/// An open call, which ends when this is dropped. [`scope!`](crate::scope!) keeps one out of sight.
///
/// Holding it yourself lets you give counts that are known only once the work is done. It stays on
/// its thread. Scopes may end in any order, though one that outlives the scope around it no longer
/// encloses what follows.
///
/// ```
/// # use sigprof_core as sigprof;
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     let scope = sigprof::Scope::named("read").bytes(16).enter();
///     let samples = 4096;
///     scope.add_items(samples);
///     scope.add_bytes(8 * samples);
///     scope.add_ops(2 * samples);
///     assert!(scope.is_recorded());
/// })?;
/// let row = profile.row("read").unwrap();
/// assert_eq!((row.calls(), row.items(), row.bytes(), row.ops()), (1, 4096, 32784, 8192));
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "the call ends when this is dropped"]
pub struct Scope(pub(crate) Option<ScopeGuard>);

/// A name, shape and category that are made once at run time, and used for many calls.
///
/// Its calls cost as little as those of a macro with a literal name. Any thread can use it, in any
/// session. Sites with equal texts share their rows.
///
/// ```
/// # use sigprof_core as sigprof;
/// use sigprof::{CallSite, Category};
///
/// let fft = CallSite::new(String::from("fft")).shape("C 1024").category(Category::Signal);
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     for _ in 0..3 {
///         let _scope = fft.scope().ops(51_200).enter();
///     }
/// })?;
/// assert_eq!(profile.row("fft").unwrap().ops(), 153_600);
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CallSite {
    pub(crate) name: Cow<'static, str>,
    pub(crate) shape: Cow<'static, str>,
    pub(crate) category: Category,
    /// Stands for the three above. It is 2 more than a multiple of 4, so it is neither the address
    /// of a macro's site nor the odd hash of a name.
    pub(crate) key: u64,
}

/// A call that is about to begin. It takes what [`scope!`](crate::scope!) does.
///
/// ```
/// # use sigprof_core as sigprof;
/// use std::time::Duration;
///
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     let frame = sigprof::Scope::named("frame").shape("64x4096").items(64);
///     assert!(frame.is_on());
///     let _scope = frame.budget(Duration::from_secs(60)).enter_with_detail(|| "dwell 36");
///     sigprof::Scope::named("empty").category(sigprof::Category::Wait).instant(|| "");
/// })?;
/// assert_eq!(profile.row("frame").unwrap().budget().unwrap().as_secs_f32(), 60.0);
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "nothing is recorded until `enter` or `instant` is called"]
pub struct ScopeBuilder<'a>(pub(crate) NewCall<'a, 0>);

impl Scope {
    /// A call with this name, which is hashed each time. A [`CallSite`] saves that.
    #[inline]
    pub fn named(name: &str) -> ScopeBuilder<'_> {
        ScopeBuilder(NewCall::new(Naming::Text(name, ""), Category::User))
    }

    /// False if profiling was off when it began, or it was past a cap.
    #[inline]
    #[must_use]
    pub fn is_recorded(&self) -> bool {
        self.0.is_some()
    }

    /// Adds to the call's arithmetic operations.
    #[inline]
    pub fn add_ops(&self, ops: u64) {
        self.add(Counts::ZERO.with(Metric::Ops, ops));
    }

    /// Adds to the bytes that the call reads and writes.
    #[inline]
    pub fn add_bytes(&self, bytes: u64) {
        self.add(Counts::ZERO.with(Metric::Bytes, bytes));
    }

    /// Adds to the items that the call handles.
    #[inline]
    pub fn add_items(&self, items: u64) {
        self.add(Counts::ZERO.with(Metric::Items, items));
    }

    #[inline]
    pub(crate) fn add(&self, counts: Counts) {
        if let Some(guard) = &self.0 {
            guard.add_counts(counts);
        }
    }
}

impl CallSite {
    /// A site with no shape, in the category `User`.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self::of(name.into(), Cow::Borrowed(""), Category::User)
    }

    fn of(name: Cow<'static, str>, shape: Cow<'static, str>, category: Category) -> Self {
        static NEXT_KEY: AtomicU64 = AtomicU64::new(2);
        Self {
            name,
            shape,
            category,
            key: NEXT_KEY.fetch_add(4, Ordering::Relaxed),
        }
    }

    /// Sets the element types and sizes, such as `C 1024`. Each shape has its own row.
    #[must_use]
    pub fn shape(self, shape: impl Into<Cow<'static, str>>) -> Self {
        Self::of(self.name, shape.into(), self.category)
    }

    /// Sets the group that its calls are switched on and off with.
    #[must_use]
    pub fn category(self, category: Category) -> Self {
        Self::of(self.name, self.shape, category)
    }

    /// A call from this site.
    #[inline(always)]
    pub fn scope(&self) -> ScopeBuilder<'_> {
        ScopeBuilder(NewCall::new(Naming::Site(self), self.category))
    }
}

impl<'a> ScopeBuilder<'a> {
    /// Sets this call's element types and sizes. They and the name are then hashed.
    #[inline(always)]
    pub fn shape(mut self, shape: &'a str) -> Self {
        self.0.naming = Naming::Text(self.texts().0, shape);
        self
    }

    /// Sets this call's category. Its name and shape are then hashed.
    #[inline(always)]
    pub fn category(mut self, category: Category) -> Self {
        let (name, shape) = self.texts();
        (self.0.naming, self.0.category) = (Naming::Text(name, shape), category);
        self
    }

    /// Sets its arithmetic operations.
    #[inline(always)]
    pub fn ops(self, ops: u64) -> Self {
        self.count(Metric::Ops, ops)
    }

    /// Sets the bytes that it reads and writes.
    #[inline(always)]
    pub fn bytes(self, bytes: u64) -> Self {
        self.count(Metric::Bytes, bytes)
    }

    /// Sets the samples, pulses or other items that it handles.
    #[inline(always)]
    pub fn items(self, items: u64) -> Self {
        self.count(Metric::Items, items)
    }

    /// Sets how long it may take.
    #[inline(always)]
    pub fn budget(mut self, budget: Duration) -> Self {
        self.0.budget = Some(budget);
        self
    }

    /// False if the call would surely not be recorded, so that working out its arguments can be
    /// skipped. It takes under a nanosecond.
    #[inline(always)]
    #[must_use]
    pub fn is_on(&self) -> bool {
        gate::is_on(self.0.category)
    }

    /// Begins the call.
    #[inline(always)]
    pub fn enter(self) -> Scope {
        Scope(if self.is_on() {
            ScopeGuard::enter(self.0)
        } else {
            None
        })
    }

    /// Begins the call, after running `detail` if a trace or a budget may keep its text.
    #[inline(always)]
    pub fn enter_with_detail<T: AsRef<str>>(self, detail: impl FnOnce() -> T) -> Scope {
        Scope(if self.is_on() {
            ScopeGuard::enter_with(self.0, detail)
        } else {
            None
        })
    }

    /// Marks a moment instead, as [`instant!`](crate::instant!) does. `detail` runs only for a trace.
    #[inline]
    pub fn instant<T: AsRef<str>>(self, detail: impl FnOnce() -> T) {
        if self.is_on() {
            guard::instant(self.0, detail);
        }
    }

    #[inline(always)]
    fn count(mut self, metric: Metric, count: u64) -> Self {
        self.0.counts.set(metric, count);
        self
    }

    #[inline(always)]
    fn texts(&self) -> (&'a str, &'a str) {
        match self.0.naming {
            Naming::Macro(site) => ((site.name)(), ""),
            Naming::MacroNamed(_, name) => (name, ""),
            Naming::Site(site) => (&site.name, &site.shape),
            Naming::Text(name, shape) => (name, shape),
        }
    }
}

impl fmt::Debug for ScopeBuilder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, shape) = self.texts();
        let mut builder = f.debug_struct("ScopeBuilder");
        (builder.field("name", &name).field("shape", &shape)).finish_non_exhaustive()
    }
}
