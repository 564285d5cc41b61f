//! Which recording the calling thread writes to, and its recorder for each that it has met.

use std::cell::{Cell, RefCell};
use std::mem::{self, ManuallyDrop};
use std::sync::Arc;

use super::recorder::{Stamp, ThreadRecorder};
use super::recording::Recording;
use super::summary::ThreadTitle;
use super::thread_end;
use crate::Category;
use crate::usage::uncounted;

type MaybeRecorder = ManuallyDrop<Option<Box<ThreadRecorder>>>;

/// Where a thread keeps the recorder in use. It is empty while that is running.
pub struct RecorderSlot(Cell<MaybeRecorder>);

// These have no destructor, so using them needs no check and works in other destructors.
thread_local! {
    /// If its recording is still going on, it is the right one.
    static IN_USE: RecorderSlot = const { RecorderSlot(Cell::new(ManuallyDrop::new(None))) };
    static STATE: RefCell<ManuallyDrop<ThreadState>> =
        const { RefCell::new(ManuallyDrop::new(ThreadState::new())) };
}

pub struct ThreadState {
    /// What is in `IN_USE`, for the length of a call to [`with`].
    pub in_use: Option<Box<ThreadRecorder>>,
    /// Those for other recordings: a pool's thread may serve several captures in turn.
    #[allow(clippy::vec_box, reason = "they move to and from `IN_USE`")]
    parked: Vec<Box<ThreadRecorder>>,
    /// A recording to use in place of the process-wide one.
    pinned: Option<Arc<Recording>>,
    /// Whether it is just taking on work that was handed out.
    is_worker: bool,
}

#[inline(always)]
fn swap_in_use(recorder: Option<Box<ThreadRecorder>>) -> MaybeRecorder {
    let recorder = ManuallyDrop::new(recorder);
    let swap = |slot: &RecorderSlot| slot.0.replace(recorder);
    // It cannot fail. Unlike `with`, it is marked for inlining.
    IN_USE.try_with(swap).unwrap_or(ManuallyDrop::new(None))
}

#[inline(always)]
pub fn has_recorder() -> bool {
    with_recorder(|_| Some(())).is_some()
}

/// Runs `f` on the recorder in use, if there is one. `f` must not allocate.
///
/// Moving the recorder out and back keeps `f` out of `LocalKey::with`, which would not be inlined.
#[inline(always)]
pub fn with_recorder<T>(f: impl FnOnce(&mut ThreadRecorder) -> Option<T>) -> Option<T> {
    let mut recorder = swap_in_use(None);
    let result = recorder.as_deref_mut().and_then(f);
    let _empty = swap_in_use(ManuallyDrop::into_inner(recorder));
    result
}

/// Finds the slot for a function that is not inlined. Looking it up there would, in a library, look
/// like a call, for which the compiler saves registers.
#[inline(always)]
pub fn with_slot<T: Default>(f: impl FnOnce(&RecorderSlot) -> T) -> T {
    IN_USE.try_with(f).unwrap_or_default()
}

impl RecorderSlot {
    /// As [`with_recorder`].
    #[inline(always)]
    pub fn with<T>(&self, f: impl FnOnce(&mut ThreadRecorder) -> Option<T>) -> Option<T> {
        let mut recorder = self.0.take();
        let result = recorder.as_deref_mut().and_then(f);
        self.0.set(recorder);
        result
    }
}

/// Runs `f`, unless the recorder is already running on this thread, as it is when an instrumented
/// allocator is called from it.
#[inline]
pub fn with<T>(f: impl FnOnce(&mut ThreadState) -> Option<T>) -> Option<T> {
    STATE.with(|state| {
        let mut state = state.try_borrow_mut().ok()?;
        let in_use = ManuallyDrop::into_inner(swap_in_use(None));
        let _empty = ManuallyDrop::new(mem::replace(&mut state.in_use, in_use));
        (state.in_use.iter_mut()).for_each(|recorder| recorder.revoke_permits());
        let result = uncounted(|| f(&mut state));
        let _empty = swap_in_use(state.in_use.take());
        result
    })
}

/// Leaks all that the thread has of any recording.
#[cfg(unix)]
pub fn forget_recorders() {
    with(|state| {
        mem::forget(mem::replace(state, ThreadState::new()));
        Some(())
    });
}

impl ThreadState {
    const fn new() -> Self {
        Self {
            in_use: None,
            parked: Vec::new(),
            pinned: None,
            is_worker: false,
        }
    }

    /// The recorder for a call of this category, if it is to be recorded.
    #[inline]
    pub fn recorder_for(&mut self, category: Category) -> Option<&mut ThreadRecorder> {
        (self.live_recorder()).filter(|recorder| recorder.recording.wants(category))
    }

    /// The recorder in use, if it is for this recording.
    #[inline]
    pub fn recorder_in(&mut self, recording: &Arc<Recording>) -> Option<&mut ThreadRecorder> {
        (self.live_recorder()).filter(|recorder| Arc::ptr_eq(&recorder.recording, recording))
    }

    #[inline]
    pub fn live_recorder(&mut self) -> Option<&mut ThreadRecorder> {
        if (self.in_use.as_ref()).is_none_or(|recorder| recorder.recording.has_ended()) {
            uncounted(|| self.choose_recorder());
        }
        self.in_use.as_deref_mut()
    }

    /// The recorder that gave out `stamp`, if this thread still has it.
    #[inline]
    pub fn recorder_of(&mut self, stamp: Stamp) -> Option<&mut ThreadRecorder> {
        let all = self.in_use.iter_mut().chain(&mut self.parked);
        all.map(Box::as_mut).find(|recorder| recorder.gave(stamp))
    }

    fn choose_recorder(&mut self) {
        self.parked.extend(self.in_use.take());
        (self.parked).retain(|recorder| !recorder.recording.has_ended());
        let wanted = self.pinned.clone().or_else(Recording::process_wide);
        let Some(recording) = wanted.filter(|recording| !recording.has_ended()) else {
            return;
        };
        thread_end::watch();
        let mut parked = self.parked.iter();
        self.in_use = Some(
            match parked.position(|recorder| Arc::ptr_eq(&recorder.recording, &recording)) {
                Some(at) => self.parked.swap_remove(at),
                None => recording.take_recorder(ThreadTitle::of_this_thread(self.is_worker)),
            },
        );
    }

    fn pin(&mut self, recording: Option<Arc<Recording>>) -> Option<Arc<Recording>> {
        let previous = mem::replace(&mut self.pinned, recording);
        self.choose_recorder();
        previous
    }

    /// As [`Pinned::as_worker`]. What it returns must be dropped outside [`with`].
    #[inline]
    pub fn pin_as_worker(&mut self, recording: Option<&Arc<Recording>>) -> Option<Pinned> {
        self.is_worker = true;
        let pinned = self.pin_for_a_while(recording);
        self.is_worker = false;
        pinned
    }

    #[inline]
    fn pin_for_a_while(&mut self, recording: Option<&Arc<Recording>>) -> Option<Pinned> {
        let is_in_use = match recording {
            Some(recording) => self.recorder_in(recording).is_some(),
            None => self.pinned.is_none(),
        };
        (!is_in_use).then(|| Pinned {
            previous: self.pin(recording.cloned()),
        })
    }
}

/// While this lives, the thread writes to another recording.
pub struct Pinned {
    previous: Option<Arc<Recording>>,
}

impl Pinned {
    /// `None` stands for the process-wide recording. Nothing is returned if nothing had to change.
    pub fn to(recording: Option<&Arc<Recording>>) -> Option<Self> {
        with(|state| state.pin_for_a_while(recording))
    }

    /// The same, for work that was handed out.
    pub fn as_worker(recording: Option<&Arc<Recording>>) -> Option<Self> {
        with(|state| state.pin_as_worker(recording))
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        with(|state| state.pin(self.previous.take()));
    }
}

/// Gives the thread's recorders back, since it is ending.
pub fn return_recorders() {
    with(|state| {
        let ThreadState { in_use, parked, .. } = mem::replace(state, ThreadState::new());
        for recorder in parked.into_iter().chain(in_use) {
            recorder.recording.clone().return_recorder(recorder);
        }
        Some(())
    });
}
