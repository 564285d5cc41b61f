//! How one thread spent the run.

use std::time::Duration;

use super::Scheduling;

/// The time of one thread, or of all threads with one name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThreadTime {
    /// The thread's name, or one made up for it.
    pub name: String,
    /// How many threads these figures add up.
    pub threads: u64,
    /// From its first scope until it ended or the profile was taken. For the thread that started
    /// the recording, it is the whole run.
    pub present: Duration,
    /// Time inside scopes and on work handed to it, less waits.
    pub busy: Duration,
    /// Time inside scopes that wait.
    pub waiting: Duration,
    /// Whether it only ran work that was handed to it, as a pool's thread does. The rest of its
    /// time is then idle, and not a sign of a missing scope.
    pub is_helper: bool,
    /// How it was scheduled. That is asked only in a program that uses budgets.
    pub scheduling: Option<Scheduling>,
}

impl ThreadTime {
    /// The share of its time in which it was busy.
    #[must_use]
    pub fn utilisation(&self) -> Option<f64> {
        (!self.present.is_zero()).then(|| self.busy.div_duration_f64(self.present))
    }

    /// Its time outside any scope.
    #[must_use]
    pub fn outside(&self) -> Duration {
        (self.present).saturating_sub(self.busy.saturating_add(self.waiting))
    }

    /// Takes in the time of another thread.
    #[doc(hidden)]
    pub fn add(&mut self, other: &Self) {
        self.is_helper = other.is_helper && (self.is_helper || self.threads == 0);
        self.scheduling =
            (other.scheduling).filter(|&it| self.threads == 0 || self.scheduling == Some(it));
        self.threads = self.threads.saturating_add(other.threads);
        self.present = self.present.saturating_add(other.present);
        self.busy = self.busy.saturating_add(other.busy);
        self.waiting = self.waiting.saturating_add(other.waiting);
    }
}
