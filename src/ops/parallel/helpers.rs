//! Asks the threads of a rayon pool for help, without depending on them.
//!
//! rayon's `join` and `scope` put a caller from outside the pool to sleep, or wait for jobs that
//! have yet to start. So the caller puts its work on a board, and spawns a job that looks there. A
//! job that starts late finds the board empty, or helps with a later operation.

#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use sigprof_core::Context;

use super::ledger::Ledger;

/// The caller polls so long for the last parts before it sleeps. Waking takes about as long.
const LONGEST_POLL: Duration = Duration::from_micros(100);

thread_local! {
    /// Whether this thread's operations stay on it: by request, or because it is doing a part.
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
    static LEDGER: Cell<Ledger> = Cell::default();
    static BOARD: Arc<Board> = Arc::default();
}

/// With `true`, every later operation of the calling thread runs wholly on it. `false` lets the
/// current rayon pool help with large operations again, which is the default.
///
/// A real-time thread wants this. It then never waits for a thread of lower priority, and never
/// makes a system call or an allocation to ask for help.
///
/// ```
/// use sigprof::{ndarray::Array1, ops};
///
/// ops::keep_on_this_thread(true);
/// assert_eq!(ops::sumval(&Array1::<f32>::ones(1 << 20)), 1_048_576.0);
/// ```
pub fn keep_on_this_thread(keep: bool) {
    IS_ALONE.set(keep);
}

/// How many threads may work on this thread's next operation, with itself.
pub fn threads() -> usize {
    if IS_ALONE.get() {
        1
    } else {
        rayon::current_num_threads()
    }
}

/// Which of the work that is left a thread takes for each of its parts.
#[derive(Clone, Copy)]
pub enum Portion {
    All,
    Front,
    Back,
}

/// Does parts until none is left, and gives the share of the whole work that they were.
pub type Work<'a> = dyn Fn(Portion) -> f64 + Sync + 'a;

/// Does `work` on this thread, and on up to so many `helpers` if they come in time.
pub fn work_with(helpers: usize, work: &Work<'_>) {
    let (mut ledger, start) = (LEDGER.get(), Instant::now());
    let seconds_since = |start: Instant| start.elapsed().as_secs_f64();
    // A thread that is exiting has no board.
    match BOARD.try_with(Arc::clone) {
        Ok(board) if ledger.allows_asking() => {
            let context = Context::current();
            let help = || _ = context.run(|| work(Portion::Back));
            let (own_share, own_seconds) = board.while_offering(helpers, &help, || {
                let start = Instant::now();
                (work(Portion::Front), seconds_since(start))
            });
            ledger.asked(seconds_since(start), own_seconds, own_share);
        }
        _ => {
            alone(|| work(Portion::All)).unwrap_or_else(|panic| panic::resume_unwind(panic));
            ledger.worked_alone(seconds_since(start));
        }
    }
    LEDGER.set(ledger);
}

/// Runs parts of an operation. Those within it are not shared again.
fn alone<R>(parts: impl FnOnce() -> R) -> std::thread::Result<R> {
    let was_alone = IS_ALONE.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(parts));
    IS_ALONE.set(was_alone);
    outcome
}

/// Where one thread offers its work.
#[derive(Default)]
struct Board {
    state: Mutex<BoardState>,
    all_left: Condvar,
}

#[derive(Default)]
struct BoardState {
    /// It borrows from the caller. Only a helper that is counted in `working` may copy it.
    offer: Option<&'static (dyn Fn() + Sync)>,
    wanted: usize,
    working: usize,
    /// Jobs that the pool has yet to start. Counting them keeps a busy pool's queue short.
    invited: usize,
    panic: Option<Box<dyn Any + Send>>,
}

impl Board {
    /// Runs `own_parts`, while up to `wanted` helpers call `help`. It returns when all have.
    fn while_offering<R>(
        self: &Arc<Self>,
        wanted: usize,
        help: &(dyn Fn() + Sync),
        own_parts: impl FnOnce() -> R,
    ) -> R {
        let mut state = self.lock();
        // A part may switch sharing back on, but the board holds one offer at a time.
        if state.offer.is_some() {
            drop(state);
            return own_parts();
        }
        // SAFETY: only the lifetime changes. Even after a panic, `withdraw` takes the offer down
        // and waits for each helper that has copied it, before this function ends.
        let help = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &(dyn Fn() + Sync)>(help) };
        (state.offer, state.wanted) = (Some(help), wanted);
        let outcome = alone(|| {
            // The first helper wakes the others, which spares the caller their system calls.
            self.invite(state, 1);
            own_parts()
        });
        match (outcome, self.withdraw()) {
            (Ok(result), None) => result,
            (Err(panic), _) | (_, Some(panic)) => panic::resume_unwind(panic),
        }
    }

    /// Sees that up to `most` of the helpers that are still wanted have been invited.
    fn invite(self: &Arc<Self>, mut state: MutexGuard<'_, BoardState>, most: usize) {
        let missing = state.wanted.saturating_sub(state.working + state.invited);
        let count = missing.min(most);
        state.invited += count;
        drop(state);
        for _ in 0..count {
            let board = Arc::clone(self);
            rayon::spawn(move || board.help());
        }
    }

    fn help(self: &Arc<Self>) {
        let mut state = self.lock();
        state.invited -= 1;
        let Some(help) = state.offer.filter(|_| state.working < state.wanted) else {
            return;
        };
        state.working += 1;
        self.invite(state, 2);
        let outcome = alone(help);

        let mut state = self.lock();
        // No part is left for another helper.
        (state.wanted, state.working) = (0, state.working - 1);
        if let Err(panic) = outcome {
            state.panic.get_or_insert(panic);
        }
        let is_last = state.working == 0;
        drop(state);
        if is_last {
            self.all_left.notify_one();
        }
    }

    /// Takes the offer down, waits for the helpers that are at work, and gives the panic of any.
    fn withdraw(&self) -> Option<Box<dyn Any + Send>> {
        let mut state = self.lock();
        state.offer = None;
        if state.working > 0 {
            drop(state);
            state = Context::while_waiting(|| self.wait());
        }
        state.panic.take()
    }

    fn wait(&self) -> MutexGuard<'_, BoardState> {
        let start = Instant::now();
        while self.lock().working > 0 && start.elapsed() < LONGEST_POLL {
            (0..16).for_each(|_| std::hint::spin_loop());
        }
        let state = self
            .all_left
            .wait_while(self.lock(), |state| state.working > 0);
        state.unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> MutexGuard<'_, BoardState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
