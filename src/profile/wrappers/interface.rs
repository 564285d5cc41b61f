//! All that the wrappers and a copy of the recorder know of each other.
//!
//! A change to any of it needs a new number in [`WRAPPERS_SYMBOL`].

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

pub use crate::record::repeats::Permit;
use crate::{CallSite, Category, ScopeBuilder};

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
    pub begin: extern "C" fn(&Call, &mut MaybeUninit<OpenCall>) -> bool,
    /// Ends a call.
    pub end: unsafe extern "C" fn(&mut OpenCall),
    /// Runs and records a call that may be one of very many short ones, and whose counts are in
    /// proportion to its items. It may return a permit for those that follow, which holds
    /// until it calls the last argument on this thread.
    pub repeat: extern "C" fn(&Call, Work, extern "C" fn()) -> Option<NonNull<Permit>>,
    /// Starts a standing session, unless it has one.
    pub start_standing: extern "C" fn(),
    /// Finishes its standing session, if it has one.
    pub finish_standing: extern "C" fn(),
    /// Finishes every session, since the process is ending without its exit handlers.
    pub finish_at_exit: extern "C" fn(),
    /// Catches the signals that would end the process, since it is about to send itself one.
    pub catch_signals: extern "C" fn(),
}

/// One call of a library.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Call {
    name: Text,
    shape: Text,
    category: u64,
    /// Arithmetic operations.
    pub ops: u64,
    /// Bytes read and written.
    pub bytes: u64,
    /// Points or samples.
    pub items: u64,
}

/// A `&'static str` with a fixed layout.
#[derive(Clone, Copy)]
#[repr(C)]
struct Text(*const u8, usize);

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

impl Call {
    /// A call with no counts.
    #[inline]
    #[must_use]
    pub fn new(name: &'static str, shape: &'static str, category: Category) -> Self {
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

    /// The texts never change, so their addresses stand for them. Reading them would miss the cache
    /// on a thread that has just woken.
    #[inline]
    pub(super) fn site(&self) -> CallSite {
        let Self { name, shape, .. } = *self;
        let parts = [
            name.0.addr(),
            name.1,
            shape.0.addr(),
            shape.1,
            self.category as usize,
        ];
        let mix = |hash: u64, part: usize| {
            (hash.rotate_left(29) ^ part as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let category = CATEGORIES.get(self.category as usize).copied();
        CallSite {
            name: name.get().into(),
            shape: shape.get().into(),
            category: category.unwrap_or(Category::User),
            key: parts.into_iter().fold(0, mix).rotate_left(32) << 2 | 2,
        }
    }

    #[inline]
    pub(super) fn at<'a>(&self, site: &'a CallSite) -> ScopeBuilder<'a> {
        site.scope()
            .ops(self.ops)
            .bytes(self.bytes)
            .items(self.items)
    }
}

impl Text {
    fn new(text: &'static str) -> Self {
        Self(text.as_ptr(), text.len())
    }

    fn get(self) -> &'static str {
        // SAFETY: these are the parts of a `&'static str`.
        unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(self.0, self.1)) }
    }
}
