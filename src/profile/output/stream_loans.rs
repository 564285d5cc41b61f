//! Keeps a `fork` apart from the times when one of our threads has a standard stream's lock.
//!
//! The child would have the lock without the thread, and hang at its first line of output.

use std::sync::atomic::{AtomicUsize, Ordering};

static LOANS: AtomicUsize = AtomicUsize::new(0);
static RECALLS: AtomicUsize = AtomicUsize::new(0);

/// The right to take a stream's lock.
pub struct Loan(());

impl Loan {
    /// `None` during a fork.
    pub fn take() -> Option<Self> {
        LOANS.fetch_add(1, Ordering::SeqCst);
        Some(Self(())).filter(|loan| !loan.is_recalled())
    }

    /// Whether a fork is waiting for it.
    pub fn is_recalled(&self) -> bool {
        RECALLS.load(Ordering::SeqCst) > 0
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        LOANS.fetch_sub(1, Ordering::SeqCst);
    }
}

/// While this lives, no loan is given.
#[cfg(unix)]
pub struct Recall(());

#[cfg(unix)]
impl Recall {
    /// Waits for the loans that are out, but not for one whose lock the program never lets go of.
    pub fn begin() -> Self {
        use std::time::{Duration, Instant};

        RECALLS.fetch_add(1, Ordering::SeqCst);
        let began = Instant::now();
        while LOANS.load(Ordering::SeqCst) > 0 && began.elapsed() < super::standard::LONGEST_WAIT {
            std::thread::sleep(Duration::from_micros(50));
        }
        Self(())
    }
}

#[cfg(unix)]
impl Drop for Recall {
    fn drop(&mut self) {
        RECALLS.fetch_sub(1, Ordering::SeqCst);
    }
}
