//! Measures what a scope costs here and now, so that a report can say which rows it distorts.

use std::sync::{Arc, mpsc};

use crate::Category;
use crate::clock::Clock;
use crate::record::call::{Call, Site};
use crate::record::journal::Tracing;
use crate::record::recording::{Limits, Recording};
use crate::record::scope::Scope;
use crate::record::thread::Pinned;

const ROUNDS: usize = 8;
const SCOPES_PER_ROUND: u32 = 128;

/// Ticks for each empty scope, in the quickest of a few rounds on a recording of its own.
pub fn measure(clock: &Clock, traced: bool) -> f64 {
    static SITE: Site = Site {
        name: || "empty",
        write_shape: |_, _| Ok(()),
    };
    let tracing = traced.then(|| Arc::new(Tracing::new(mpsc::channel().0, 0, false, 0)));
    let (recording, _) = Recording::new(clock.clone(), Limits { depth: 1, rows: 1 }, tracing);
    recording.switch(Category::User.bit(), true);
    let pinned = Pinned::to(Some(&recording));
    let round = |_| {
        let start = clock.now();
        for _ in 0..SCOPES_PER_ROUND {
            Scope::enter(Call {
                site: &SITE,
                name: None,
                ..Call::named("")
            });
        }
        clock.now().saturating_sub(start)
    };
    let quickest = (0..ROUNDS).map(round).min().unwrap_or(0);
    recording.end();
    drop(pinned);
    quickest as f64 / f64::from(SCOPES_PER_ROUND)
}
