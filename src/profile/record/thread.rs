//! Which recording the calling thread writes to, and its lane in each that it has met.

use std::cell::{Cell, RefCell};
use std::mem::{self, ManuallyDrop};
use std::sync::Arc;

use super::lane::Lane;
use super::recording::Recording;
use crate::Category;

// The first two have no destructor, so using them needs no check and works in other destructors.
thread_local! {
    /// The lane in use. If its recording is still going on, it is the right one.
    static LANE: Cell<ManuallyDrop<Option<Box<Lane>>>> = const { Cell::new(ManuallyDrop::new(None)) };
    static THREAD: RefCell<ManuallyDrop<Thread>> =
        const { RefCell::new(ManuallyDrop::new(Thread::new())) };
    static CLEAN_UP: CleanUp = const { CleanUp };
}

pub struct Thread {
    /// What is in `LANE`, for the length of a call to [`with`].
    pub lane: Option<Box<Lane>>,
    /// Lanes in other recordings: a pool's thread may serve several captures in turn.
    #[allow(clippy::vec_box, reason = "lanes move to and from `LANE`")]
    parked: Vec<Box<Lane>>,
    /// A recording to use in place of the process-wide one.
    pinned: Option<Arc<Recording>>,
}

#[inline(always)]
fn swap_lane(lane: Option<Box<Lane>>) -> ManuallyDrop<Option<Box<Lane>>> {
    let lane = ManuallyDrop::new(lane);
    let swap = |cell: &Cell<_>| cell.replace(lane);
    // It cannot fail. Unlike `with`, it is marked for inlining.
    LANE.try_with(swap).unwrap_or(ManuallyDrop::new(None))
}

/// Runs `f` on the lane in use, if there is one. `f` must not allocate.
///
/// Moving the lane out and back keeps `f` out of `LocalKey::with`, which would not be inlined.
#[inline(always)]
pub fn with_lane<T>(f: impl FnOnce(&mut Lane) -> Option<T>) -> Option<T> {
    let mut lane = swap_lane(None);
    let result = f(lane.as_mut()?);
    let _empty = swap_lane(ManuallyDrop::into_inner(lane));
    result
}

/// Runs `f`, unless the recorder is already running on this thread, as it is when an instrumented
/// allocator is called from it.
pub fn with<T>(f: impl FnOnce(&mut Thread) -> Option<T>) -> Option<T> {
    THREAD.with(|thread| {
        let mut thread = thread.try_borrow_mut().ok()?;
        thread.lane = ManuallyDrop::into_inner(swap_lane(None));
        let result = f(&mut thread);
        let _empty = swap_lane(thread.lane.take());
        result
    })
}

impl Thread {
    const fn new() -> Self {
        Self {
            lane: None,
            parked: Vec::new(),
            pinned: None,
        }
    }

    /// The lane for a call of this category, if it is to be recorded.
    #[inline]
    pub fn lane_for(&mut self, category: Category) -> Option<&mut Lane> {
        self.live_lane()
            .filter(|lane| lane.recording.wants(category))
    }

    #[inline]
    pub fn live_lane(&mut self) -> Option<&mut Lane> {
        if self
            .lane
            .as_ref()
            .is_none_or(|lane| lane.recording.has_ended())
        {
            self.choose_lane();
        }
        self.lane.as_deref_mut()
    }

    pub fn all_lanes(&mut self) -> impl Iterator<Item = &mut Box<Lane>> {
        self.lane.iter_mut().chain(&mut self.parked)
    }

    fn choose_lane(&mut self) {
        self.parked.extend(self.lane.take());
        self.parked.retain(|lane| !lane.recording.has_ended());
        let wanted = self.pinned.clone().or_else(Recording::process_wide);
        self.lane = wanted
            .filter(|recording| !recording.has_ended())
            .map(|recording| {
                let _ = CLEAN_UP.try_with(|_| ());
                match self
                    .parked
                    .iter()
                    .position(|lane| Arc::ptr_eq(&lane.recording, &recording))
                {
                    Some(at) => self.parked.swap_remove(at),
                    None => Box::new(recording.take_lane()),
                }
            });
    }

    fn pin(&mut self, recording: Option<Arc<Recording>>) -> Option<Arc<Recording>> {
        let previous = mem::replace(&mut self.pinned, recording);
        self.choose_lane();
        previous
    }
}

/// While this lives, the thread writes to another recording.
pub struct Pinned {
    previous: Option<Arc<Recording>>,
}

impl Pinned {
    /// `None` stands for the process-wide recording. Nothing is returned if nothing had to change.
    pub fn to(recording: Option<&Arc<Recording>>) -> Option<Self> {
        with(|thread| {
            let is_in_use = match recording {
                Some(recording) => thread
                    .live_lane()
                    .is_some_and(|lane| Arc::ptr_eq(&lane.recording, recording)),
                None => thread.pinned.is_none(),
            };
            (!is_in_use).then(|| Self {
                previous: thread.pin(recording.cloned()),
            })
        })
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        with(|thread| thread.pin(self.previous.take()));
    }
}

/// Gives a thread's lanes back when it ends.
struct CleanUp;

impl Drop for CleanUp {
    fn drop(&mut self) {
        with(|thread| {
            let Thread { lane, parked, .. } = mem::replace(thread, Thread::new());
            for lane in parked.into_iter().chain(lane) {
                lane.recording.clone().return_lane(*lane);
            }
            Some(())
        });
    }
}
