//! The words in which a change is told.

use sigprof_core::internal::table::{Cell, text};

use crate::analyze::{Change, Finding, Symptom, Verdict};

/// The digits of a noise say nothing if it is this many times both the baseline and the change.
const VAST: f64 = 10.0;

/// The table has the rest.
pub const MOST_NAMED: usize = 5;

pub fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Same | Verdict::TooSmall => "same",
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

pub fn figure(symptom: Symptom) -> &'static str {
    match symptom {
        Symptom::Total => "total",
        Symptom::Typical => "typical",
        Symptom::P99 => "p99",
        Symptom::Overruns => "overruns",
    }
}

/// What was found to have changed, such as `+30.0%` or `overruns 0 → 8`.
pub fn finding(change: &Change) -> String {
    let Some(finding) = change.finding else {
        return word(change.verdict).into();
    };
    match finding.symptom {
        Symptom::Total | Symptom::Typical if change.old.work == 0.0 => "from nothing".into(),
        Symptom::Total | Symptom::Typical => Cell::Change(finding.change()).to_string(),
        Symptom::P99 => {
            let sides = [change.old, change.new];
            let [old, new] = sides.map(|side| text::duration(side.p99.unwrap_or(0.0)));
            format!("p99 {old} → {new}")
        }
        Symptom::Overruns => format!("overruns {}", overruns(change).unwrap_or_default()),
    }
}

/// Such as `+12.0%, noise 31.5%`.
pub fn with_noise(change: &Change) -> String {
    let steadiest = change.typical.or(change.total);
    let describe = |it: Finding| format!("{}, noise {}", Cell::Change(it.change()), noise(it));
    steadiest.map(describe).unwrap_or_default()
}

pub fn noise(finding: Finding) -> Cell {
    match finding.noise() {
        Some(noise) if noise > VAST * finding.change().max(1.0) => Cell::Text("vast".into()),
        noise => noise.map(Cell::Share).into(),
    }
}

/// Such as `10%`.
pub fn percentage(fraction: f64) -> String {
    // Through `f32`, so that 7% does not come back as 7.000000000000001%.
    format!("{}%", (fraction * 100.0) as f32)
}

pub fn whole_calls(change: &Change) -> [Option<u64>; 2] {
    [change.old, change.new].map(|side| Some(side.calls?.round() as u64))
}

/// Such as `480`, or `480 → 960`. A count that is unknown is left blank.
pub fn counts(counts: [Option<u64>; 2]) -> Option<String> {
    match counts {
        [None, None | Some(0)] | [Some(0), None] => None,
        [old, new] if old == new => new.map(text::count),
        _ => {
            let [old, new] = counts.map(|it| it.map(text::count).unwrap_or_default());
            Some(format!("{old} → {new}").trim().into())
        }
    }
}

pub fn overruns(change: &Change) -> Option<String> {
    let sides = [change.old.overruns?, change.new.overruns?];
    counts(sides.map(|count| Some(count.round() as u64)))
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
