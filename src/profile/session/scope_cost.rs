//! Measures what a scope costs here and now, so that a report can say which rows it distorts.

use std::sync::{Arc, mpsc};

use crate::clock::Clock;
use crate::record::journal::Tracing;
use crate::record::recording::{Recording, RowLimits};
use crate::record::thread::Pinned;
use crate::usage::CounterSet;
use crate::{CallSite, Category};

const ROUNDS: usize = 8;
const SCOPES_PER_ROUND: u32 = 128;

/// Ticks for each empty scope, in the quickest of a few rounds on a recording of its own.
pub fn measure(clock: &Clock, counters: CounterSet, traced: bool) -> f64 {
    let site = CallSite::new("empty");
    let tracing = traced.then(|| Arc::new(Tracing::new(mpsc::channel().0, 0, false, 0)));
    let limits = RowLimits { depth: 1, rows: 1 };
    let (recording, _) = Recording::new(clock.clone(), limits, counters, tracing);
    recording.switch(Category::User.bit(), true);
    let pinned = Pinned::to(Some(&recording));
    let round = |_| {
        let start = clock.now();
        for _ in 0..SCOPES_PER_ROUND {
            drop(site.scope().enter());
        }
        clock.now().saturating_sub(start)
    };
    let quickest = (0..ROUNDS).map(round).min().unwrap_or(0);
    recording.end();
    drop(pinned);
    quickest as f64 / f64::from(SCOPES_PER_ROUND)
}
