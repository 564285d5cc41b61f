//! Compares runs with those of a baseline. The result is plain data, for any view or format to draw.
//!
//! ```text
//! reading ─▶ align ─▶ evidence ─▶ judge ─▶ causes
//!                     ├─ noise ── sample
//!                     └─ delays
//! ```

mod align;
mod causes;
mod change;
mod delays;
mod evidence;
mod judge;
mod noise;
mod reading;
mod sample;
mod spelling;

use sigprof_core::Profile;
use sigprof_core::model::Header;

use self::align::Aligned;
pub use self::change::{Certainty, Change, Figures, Finding, Symptom, Verdict};
use self::judge::{Judge, WORTH_MORE_RUNS};
use self::noise::Noise;
use self::reading::{RunReading, sides};
use self::sample::{Design, median};
use crate::calls::{NANOSECONDS_PER_SECOND, Run};

/// What counts as a change. The numbers are fractions.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// A row that slows down by more than this fails the gate.
    pub limit: Option<f64>,
    /// The least noise that the machine is said to have.
    pub noise: Option<f64>,
    /// The time of a row with less of the whole than this, on both sides, is not judged.
    pub min_share: f64,
    /// Whether the nth runs of the two sides were made one after the other, in random order.
    pub is_paired: bool,
}

impl Rules {
    /// The change that [`Certainty`] is about.
    pub fn bound(&self) -> f64 {
        self.limit.unwrap_or(WORTH_MORE_RUNS)
    }
}

#[derive(Debug)]
pub struct Comparison {
    /// Every row of either side. Its only figure is the greater of the two totals.
    pub profile: Profile,
    /// One for each row of `profile`.
    pub changes: Vec<Change>,
    /// That of the top level's sum. Flat rows overlap, and have none.
    pub whole: Option<Change>,
    /// The top-level nodes whose loop counts differed between runs, and were levelled.
    pub scaled: Vec<usize>,
    pub old_runs: Vec<Run>,
    pub new_runs: Vec<Run>,
    pub rules: Rules,
}

impl Comparison {
    pub fn new(old: Vec<(Run, Profile)>, new: Vec<(Run, Profile)>, rules: Rules) -> Self {
        let profiles = Vec::from_iter(old.iter().chain(&new).map(|(_, profile)| profile));
        let mut aligned = Aligned::new(&profiles);
        let scaled = aligned.level_loop_counts(old.len());
        let design = Design {
            runs: [old.len(), new.len()],
            is_paired: rules.is_paired,
        };
        let whole = whole(&aligned, design);
        let of_side = |side: &[RunReading]| median(side.iter().map(|it| it.figures.work));
        let whole_seconds = sides(&whole, design)
            .map(of_side)
            .into_iter()
            .fold(0.0, f64::max);
        aligned.readings.extend(aligned.nested.then_some(whole));

        let judge = Judge {
            rules,
            least_seconds: whole_seconds * rules.min_share,
        };
        let noise = Noise {
            design,
            stated: rules.noise,
        };
        let depth = |row: usize| aligned.nodes.get(row).map(|node| node.depth);
        let is_leaf = |row: usize| depth(row).is_some() && depth(row + 1) <= depth(row);
        let evidence = evidence::gather(&aligned.readings, is_leaf, noise);
        let mut changes = Vec::from_iter(evidence.map(|row| judge.change(&row)));
        let whole = changes.pop_if(|_| aligned.nested);

        let nanoseconds = |seconds: f64| (seconds * NANOSECONDS_PER_SECOND as f64).round() as u64;
        let mut header = Header::nested_at(NANOSECONDS_PER_SECOND);
        (header.nested, header.run_ticks) = (aligned.nested, Some(nanoseconds(whole_seconds)));
        for (node, change) in aligned.nodes.iter_mut().zip(&changes) {
            node.totals.ticks = nanoseconds(change.greater_total());
            node.totals.busy_ticks = Some(node.totals.ticks);
        }
        let profile = Profile::of_sums(header, aligned.nodes);
        causes::mark(&mut changes, &profile, whole);

        let runs = |side: Vec<(Run, Profile)>| side.into_iter().map(|(run, _)| run).collect();
        Self {
            profile,
            changes,
            whole,
            scaled,
            old_runs: runs(old),
            new_runs: runs(new),
            rules,
        }
    }

    /// The nodes whose change passes `test`, with the greatest loss or gain of time first.
    pub fn greatest(&self, test: impl Fn(&Change) -> bool) -> Vec<usize> {
        let mut nodes = Vec::from_iter((0..self.changes.len()).filter(|&n| test(&self.changes[n])));
        let size = |&node: &usize| self.changes[node].seconds.abs();
        nodes.sort_by(|a, b| size(b).total_cmp(&size(a)));
        nodes
    }

    /// Waits and instants do not count, since they never fail the gate.
    pub fn has_a_row_in_common(&self) -> bool {
        self.changes.iter().any(|change| {
            let is_timed = change.greater_total() > 0.0;
            is_timed
                && !matches!(
                    change.verdict,
                    Verdict::Came | Verdict::Gone | Verdict::Wait
                )
        })
    }

    /// It does unless each side has one run, and none was stated.
    pub fn knows_noise(&self) -> bool {
        self.old_runs.len() + self.new_runs.len() > 2 || self.rules.noise.is_some()
    }

    /// Whether any row passes `test`, or the whole does.
    pub fn any(&self, test: impl Fn(&Change) -> bool) -> bool {
        self.changes.iter().chain(&self.whole).any(test)
    }

    /// Whether more runs would hardly change the outcome.
    pub fn is_settled(&self) -> bool {
        self.any(|it| it.certainty == Certainty::SurelyOver)
            || !self.any(|it| it.certainty != Certainty::Settled)
    }
}

/// The top level's work in each run. Of flat rows, which overlap, the longest comes nearest to it.
fn whole(aligned: &Aligned, design: Design) -> Vec<RunReading> {
    let mut whole = Vec::from_iter((0..design.all_runs()).map(|run| RunReading {
        run,
        ..RunReading::default()
    }));
    let rows = aligned.nodes.iter().zip(&aligned.readings);
    for reading in (rows.filter(|(node, _)| node.depth == 0)).flat_map(|(_, readings)| readings) {
        let whole = &mut whole[reading.run];
        if aligned.nested {
            whole.add(reading);
        } else if reading.figures.work > whole.figures.work {
            *whole = *reading;
        }
        // Its waits are no part of it, and its rows answer for their own budgets.
        (whole.figures.total, whole.late) = (whole.figures.work, None);
    }
    whole
}
