//! The words in which a change is told.

use sigprof_core::internal::table::{Cell, text};

use crate::analyze::{Change, Symptom, Verdict};

/// The table has the rest.
pub const MOST_NAMED: usize = 5;

pub fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Same => "same",
        Verdict::WithinNoise => "within noise",
        Verdict::Slower => "slower",
        Verdict::Faster => "faster",
        Verdict::Came => "new",
        Verdict::Gone => "gone",
        Verdict::More => "more",
        Verdict::Fewer => "fewer",
        Verdict::Wait => "wait",
    }
}

/// What was found to have changed, such as `+30.0%` or `overruns 0 → 8`.
pub fn finding(change: &Change) -> String {
    let [old, new] = change.judged;
    match change.symptom {
        Symptom::Time if old > 0.0 => Cell::Change((new - old) / old).to_string(),
        Symptom::Time => "from nothing".into(),
        Symptom::P99 => format!("p99 {} → {}", text::duration(old), text::duration(new)),
        Symptom::Overruns => format!("overruns {}", overruns(change).unwrap_or_default()),
    }
}

pub fn whole_calls(change: &Change) -> [u64; 2] {
    [change.old, change.new].map(|side| side.calls.round() as u64)
}

/// Such as `480`, or `480 → 960`.
pub fn counts(counts: [u64; 2]) -> String {
    match counts.map(text::count) {
        [old, new] if old == new => new,
        [old, new] => format!("{old} → {new}"),
    }
}

pub fn overruns(change: &Change) -> Option<String> {
    let sides = [change.old.overruns?, change.new.overruns?];
    Some(counts(sides.map(|count| count.round() as u64)))
}

pub fn difference(seconds: f64) -> Cell {
    // Less is what converting clock rates leaves behind.
    const LEAST: f64 = 1e-11;
    Cell::Difference(if seconds.abs() < LEAST { 0.0 } else { seconds })
}

/// Such as `a; b; c; and 4 more`. Shapes hold commas.
pub fn list(nodes: &[usize], describe: impl Fn(usize) -> String) -> Option<String> {
    let mut items = Vec::from_iter(nodes.iter().copied().take(MOST_NAMED).map(describe));
    if nodes.len() > MOST_NAMED {
        items.push(format!("and {} more", nodes.len() - MOST_NAMED));
    }
    (!items.is_empty()).then(|| items.join("; "))
}
