//! Tells a span's calls from the entry that only drops its future.
//!
//! `tracing` makes that entry just as it makes a poll. It is the last, and next to empty. So an
//! entry that looks like one is left out, and is made up for if another follows.

use std::mem;
use std::time::Duration;

use crate::Scope;

/// Dropping a future that has finished takes less than this, and than a quarter of its work.
const LONGEST_DROP: Duration = Duration::from_micros(50);

#[derive(Default)]
pub struct Entries {
    longest: Duration,
    /// Whether a field has been recorded since the last exit.
    pub has_news: bool,
    is_one_left_out: bool,
}

impl Entries {
    /// Returns whether the entry before this one must be recorded after all.
    pub fn take_left_out(&mut self) -> bool {
        mem::take(&mut self.is_one_left_out)
    }

    pub fn end(&mut self, scope: Scope) {
        let Some(elapsed) = scope.elapsed() else {
            return;
        };
        let has_news = mem::take(&mut self.has_news);
        if !has_news && elapsed < LONGEST_DROP.min(self.longest / 4) {
            self.is_one_left_out |= !self.is_one_left_out && scope.retract();
        }
        self.longest = self.longest.max(elapsed);
    }
}
