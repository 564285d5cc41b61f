//! All that the wrappers and a copy of the recorder know of each other.
//!
//! A change to any of it needs a new number in [`WRAPPERS_SYMBOL`].

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

pub use crate::record::repeats::Permit;
use crate::{Category, Scope, ScopeBuilder};

/// The name under which the wrappers export their [`Wrappers`].
pub const WRAPPERS_SYMBOL: &CStr = c"sigprof_wrappers_1";

/// What a copy of the recorder tells the wrappers.
#[repr(C)]
pub struct Wrappers {
    /// It has been loaded, and could serve.
    pub offer: extern "C" fn(&'static Recorder),
    /// The program is about to start a session in it. Returns whether that session will serve.
    pub session_starts: extern "C" fn(&'static Recorder) -> bool,
    /// The session that served has ended.
    pub session_ended: extern "C" fn(&'static Recorder),
    /// This is the child of a `fork`, and the copy is ready for a session.
    pub forked: extern "C" fn(&'static Recorder),
}

/// What the wrappers ask of the copy that serves.
#[repr(C)]
pub struct Recorder {
    /// Begins a call. If it returns true, the call must be ended on this thread.
    pub begin: extern "C" fn(&Call<'_>, &mut MaybeUninit<OpenCall>) -> bool,
    /// Ends a call.
    pub end: unsafe extern "C" fn(&mut OpenCall),
    /// Runs and records a call that may be one of very many short ones, and whose counts are in
    /// proportion to its items. It may return a permit for those that follow, which holds
    /// until it calls the last argument on this thread.
    pub repeat: extern "C" fn(&Call<'_>, Work, extern "C" fn()) -> Option<NonNull<Permit>>,
    /// Starts a standing session, unless it has one.
    pub start_standing: extern "C" fn(),
    /// Finishes its standing session, if it has one.
    pub finish_standing: extern "C" fn(),
    /// Finishes every session, since the process is ending without its exit handlers.
    pub finish_at_exit: extern "C" fn(),
}

/// One call of a library.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Call<'a> {
    name: Text<'a>,
    shape: Text<'a>,
    category: u64,
    /// Arithmetic operations.
    pub ops: u64,
    /// Bytes read and written.
    pub bytes: u64,
    /// Points or samples.
    pub items: u64,
}

/// A `&str` with a fixed layout.
#[derive(Clone, Copy)]
#[repr(C)]
struct Text<'a>(*const u8, usize, PhantomData<&'a str>);

/// Room for a recorder's guard. It may be moved.
#[repr(C, align(16))]
pub struct OpenCall(MaybeUninit<[u64; 8]>);

/// A function with its argument.
#[repr(C)]
pub struct Work(pub extern "C" fn(*mut c_void), pub *mut c_void);

/// A category crosses as its place here.
const CATEGORIES: [Category; 5] = [
    Category::User,
    Category::Signal,
    Category::Matvec,
    Category::Elementwise,
    Category::Wait,
];

impl<'a> Call<'a> {
    /// A call with no counts.
    #[inline]
    #[must_use]
    pub fn new(name: &'a str, shape: &'a str, category: Category) -> Self {
        Self {
            name: Text::new(name),
            shape: Text::new(shape),
            category: CATEGORIES
                .iter()
                .position(|&it| it == category)
                .unwrap_or(0) as u64,
            ops: 0,
            bytes: 0,
            items: 0,
        }
    }

    #[inline]
    pub(super) fn scope(&self) -> ScopeBuilder<'a> {
        let category = CATEGORIES.get(self.category as usize).copied();
        Scope::named(self.name.get())
            .shape(self.shape.get())
            .category(category.unwrap_or(Category::User))
            .ops(self.ops)
            .bytes(self.bytes)
            .items(self.items)
    }
}

impl<'a> Text<'a> {
    fn new(text: &'a str) -> Self {
        Self(text.as_ptr(), text.len(), PhantomData)
    }

    fn get(self) -> &'a str {
        // SAFETY: these are the parts of a `&'a str`.
        unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(self.0, self.1)) }
    }
}
