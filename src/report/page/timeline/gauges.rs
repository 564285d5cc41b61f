//! Each gauge's readings over time.

use serde::Serialize;

use super::lane::steps;
use crate::analyze::Findings;
use crate::calls::Reading;
use crate::page::lazy::Lazy;
use crate::page::printable;

#[derive(Serialize)]
struct PageGauge<S, V> {
    name: String,
    steps: S,
    values: V,
}

pub(super) fn all(findings: &Findings) -> impl Iterator<Item = impl Serialize> {
    let Findings {
        timeline,
        names,
        runs,
        ..
    } = findings;
    let gauge = |reading: &Reading| (names[reading.thread].run, reading.name);
    let gauges = (timeline.readings).chunk_by(move |a, b| gauge(a) == gauge(b));
    gauges.filter_map(move |readings| {
        // JSON has no other numbers.
        let finite = || readings.iter().filter(|reading| reading.value.is_finite());
        let (run, name) = gauge(finite().next()?);
        Some(PageGauge {
            name: match runs.len() {
                1 => printable(&names[name]),
                _ => printable(&format!("{}, {}", runs[run].file, names[name])),
            },
            steps: Lazy(move || steps(finite().map(|reading| reading.at))),
            values: Lazy(move || finite().map(|reading| reading.value)),
        })
    })
}
