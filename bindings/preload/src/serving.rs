//! Chooses the copy of the recorder that serves this process, and records through it.

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering};
use std::{process, ptr};

use sigprof_core::internal::wrappers::{self, Call, OpenCall, Recorder, Wrappers};

use crate::libraries::volk;
use crate::{keeping_errno, loaded};

/// What each copy of the recorder looks for as it is loaded.
#[cfg_attr(feature = "entry-points", unsafe(export_name = "sigprof_wrappers_1"))]
pub static WRAPPERS: Wrappers = Wrappers {
    offer,
    session_starts,
    session_ended,
    forked,
};

static SERVING: AtomicPtr<Recorder> = AtomicPtr::new(ptr::null_mut());

/// A copy that `dlopen` loaded. While that has the loader's lock, no thread can start or end.
static WAITING: AtomicPtr<Recorder> = AtomicPtr::new(ptr::null_mut());

/// Whether any copy but the one in this library has come forward.
static PROGRAM_HAS_A_COPY: AtomicBool = AtomicBool::new(false);
static PROGRAM_HAS_A_SESSION: AtomicBool = AtomicBool::new(false);

/// The child of a `vfork` shares these variables, and has no session.
static SERVED_PROCESS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static IS_IN_LIBRARY: Cell<bool> = const { Cell::new(false) };
    static HAS_RECORDED: Cell<bool> = const { Cell::new(false) };
}

/// An open call, which ends when this is dropped.
pub struct Guard(&'static Recorder, OpenCall, PhantomData<*const ()>);

/// While this lives, the thread is inside a wrapped function.
pub struct InLibrary(PhantomData<*const ()>);

fn load(place: &AtomicPtr<Recorder>) -> Option<&'static Recorder> {
    // SAFETY: it came from a reference, into an object that is kept loaded.
    unsafe { place.load(Ordering::Acquire).as_ref() }
}

fn is_serving(recorder: &Recorder) -> bool {
    load(&SERVING).is_some_and(|serving| ptr::eq(serving, recorder))
}

/// For a call that is about to be recorded. `None` only if the settings are bad.
#[inline]
pub fn recorder() -> Option<&'static Recorder> {
    HAS_RECORDED.set(true);
    load(&SERVING).or_else(|| {
        // A library's constructor has made a call before ours has run.
        wrappers::offer_to_serve();
        load(&SERVING)
    })
}

/// The copy that serves, unless its session is another process's.
pub fn recorder_of_this_process() -> Option<&'static Recorder> {
    load(&SERVING).filter(|_| SERVED_PROCESS.load(Ordering::Relaxed) == process::id())
}

fn serve_with(recorder: &'static Recorder) {
    SERVED_PROCESS.store(process::id(), Ordering::Relaxed);
    let before = SERVING.swap(ptr::from_ref(recorder).cast_mut(), Ordering::AcqRel);
    // SAFETY: as in `load`.
    if let Some(before) = unsafe { before.as_ref() } {
        (before.finish_standing)();
    }
    volk::revoke_permits();
}

fn stand_with(recorder: &'static Recorder) {
    keeping_errno(|| {
        serve_with(recorder);
        (recorder.start_standing)();
    });
}

extern "C" fn offer(recorder: &'static Recorder) {
    // A program that is built for gprof keeps the loader's call to itself.
    loaded::wrap_first_objects();
    let address = ptr::from_ref(recorder).addr();
    if loaded::is_in_this_library(address) {
        if load(&SERVING).is_none() {
            stand_with(recorder);
        }
    } else if !PROGRAM_HAS_A_COPY.swap(true, Ordering::Relaxed) {
        if loaded::was_there_at_start(address) {
            stand_with(recorder);
        } else if loaded::keep_loaded(address) {
            WAITING.store(ptr::from_ref(recorder).cast_mut(), Ordering::Release);
        }
    }
}

/// For a moment at which `dlopen` has returned.
pub fn take_waiting_offer() {
    if load(&WAITING).is_some()
        // SAFETY: as in `load`.
        && let Some(recorder) = unsafe { WAITING.swap(ptr::null_mut(), Ordering::AcqRel).as_ref() }
        && !PROGRAM_HAS_A_SESSION.load(Ordering::Relaxed)
    {
        stand_with(recorder);
    }
}

extern "C" fn session_starts(recorder: &'static Recorder) -> bool {
    let serves = loaded::keep_loaded(ptr::from_ref(recorder).addr())
        && !PROGRAM_HAS_A_SESSION.swap(true, Ordering::Relaxed);
    if serves {
        serve_with(recorder);
    }
    serves
}

extern "C" fn session_ended(recorder: &'static Recorder) {
    stand_with(recorder);
    PROGRAM_HAS_A_SESSION.store(false, Ordering::Relaxed);
}

extern "C" fn forked(recorder: &'static Recorder) {
    if is_serving(recorder) {
        session_ended(recorder);
    }
}

/// Runs `work` between two standing sessions. A session of the program is left alone.
pub fn between_sessions(work: impl FnOnce()) {
    let standing =
        recorder_of_this_process().filter(|_| !PROGRAM_HAS_A_SESSION.load(Ordering::Relaxed));
    keeping_errno(|| standing.inspect(|recorder| (recorder.finish_standing)()));
    work();
    standing.into_iter().for_each(stand_with);
}

/// Whether this thread has a row.
pub fn has_recorded() -> bool {
    HAS_RECORDED.get()
}

impl Guard {
    #[inline]
    pub fn begin(call: &Call) -> Option<Self> {
        let (recorder, mut open) = (recorder()?, MaybeUninit::uninit());
        // SAFETY: the recorder has then filled it.
        (recorder.begin)(call, &mut open)
            .then(|| Self(recorder, unsafe { open.assume_init() }, PhantomData))
    }
}

impl Drop for Guard {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this recorder began it, on this thread.
        unsafe { (self.0.end)(&mut self.1) };
    }
}

impl InLibrary {
    /// `None` if the thread is in one already: a library's calls of itself are not the program's.
    #[inline]
    pub fn enter() -> Option<Self> {
        (!IS_IN_LIBRARY.replace(true)).then(|| Self(PhantomData))
    }
}

impl Drop for InLibrary {
    #[inline]
    fn drop(&mut self) {
        IS_IN_LIBRARY.set(false);
    }
}
