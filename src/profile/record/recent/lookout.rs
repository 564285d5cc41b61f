//! The thread that examines late calls before the rings lose them. The first budget starts it.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use crate::clock::Clock;
use crate::output::background;

/// With this many late calls waiting, further ones are counted and not examined.
const MOST_WAITING: u32 = 4096;

/// How long to rest after a round.
pub struct Pause {
    /// Even if a call is late meanwhile.
    pub least: Duration,
    /// If none is.
    pub more: Duration,
}

/// Does one round, or returns `None` if the recording is over.
type Round = Arc<dyn Fn() -> Option<Pause> + Send + Sync>;

#[derive(Default)]
pub struct Lookout {
    is_on: AtomicBool,
    round: OnceLock<Round>,
    thread: OnceLock<Thread>,
    waiting: Waiting,
}

/// Apart from what every scope reads, since it is written.
#[derive(Default)]
#[repr(align(64))]
struct Waiting(AtomicU32);

impl Lookout {
    pub fn set_round(&self, round: impl Fn() -> Option<Pause> + Send + Sync + 'static) {
        self.round.get_or_init(|| Arc::new(round));
    }

    /// Whether threads must keep their recent calls.
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.is_on.load(Ordering::Relaxed)
    }

    /// If no thread can be had, late calls are still examined at each snapshot.
    pub fn switch_on(&self, clock: &Clock) {
        if self.is_on() || self.is_on.swap(true, Ordering::Relaxed) || clock.is_fake() {
            return;
        }
        let Some(round) = self.round.get().cloned() else {
            return;
        };
        let rounds = move || {
            while let Some(Pause { least, more }) = background::in_bursts(&*round) {
                thread::sleep(least);
                thread::park_timeout(more);
            }
        };
        if let Ok(started) = background::spawn(rounds) {
            self.thread.get_or_init(|| started.thread().clone());
        }
    }

    /// Whether one more late call may wait. A row's worst so far may go a little past the limit.
    pub fn admit(&self, is_worst: bool) -> bool {
        let most = MOST_WAITING << u32::from(is_worst);
        let one_more = |waiting| (waiting < most).then_some(waiting + 1);
        (self.waiting.0)
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more)
            .is_ok()
    }

    pub fn note_examined(&self, calls: usize) {
        self.waiting.0.fetch_sub(calls as u32, Ordering::Relaxed);
    }

    /// A fake clock stands still meanwhile, so the caller can do the round. Tests are then exact.
    pub fn wake(&self, clock: &Clock) {
        if clock.is_fake() {
            self.round.get().and_then(|round| round());
        }
        self.thread.get().inspect(|thread| thread.unpark());
    }
}
