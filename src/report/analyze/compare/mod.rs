//! Compares runs with those of a baseline. The result is plain data, for any view or format to draw.

mod align;
mod causes;
mod judge;
mod noise;
mod pace;
mod reading;
mod spelling;
mod tail;

use sigprof_core::Profile;
use sigprof_core::model::Header;

use self::align::Aligned;
use self::judge::Judge;
use self::reading::RunReading;
use crate::calls::{NANOSECONDS_PER_SECOND, Run};

/// What counts as a change. Both are fractions.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// A row that slows down by more than this fails the gate.
    pub limit: Option<f64>,
    /// A row with less of the whole than this, on both sides, is not judged.
    pub min_share: f64,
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

/// What became of one row.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// Medians over the runs of a side. A run without the row counts as zero.
    pub old: Figures,
    pub new: Figures,
    /// What the verdict is about.
    pub symptom: Symptom,
    /// That figure in the baseline, and now. A time leaves out waits, and may leave out what
    /// other work on the machine added.
    pub judged: [f64; 2],
    /// By how much those must differ to count. It is unknown with one run on each side.
    pub noise: Option<f64>,
    pub verdict: Verdict,
    /// The same judgement of its self time.
    pub self_verdict: Verdict,
    /// Whether it is one of the deepest rows that explain the change.
    pub is_cause: bool,
    pub is_over_limit: bool,
}

/// Times are in seconds. Levelling loop counts can leave a fraction of a call.
#[derive(Clone, Copy, Debug, Default)]
pub struct Figures {
    pub total: f64,
    pub self_time: f64,
    pub calls: f64,
    pub p99: Option<f64>,
    pub overruns: Option<f64>,
}

/// A figure by which a row is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// The seconds of all its calls.
    Time,
    /// The seconds of a call at the 99th percentile.
    P99,
    /// The share of its calls that passed their budget.
    Overruns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The row or its change is too small to matter.
    Same,
    WithinNoise,
    Slower,
    Faster,
    /// No run of the baseline has the row.
    Came,
    /// Only runs of the baseline have it.
    Gone,
    /// An instant came more often, or less.
    More,
    Fewer,
    /// The row waits, and is not judged.
    Wait,
}

impl Comparison {
    pub fn new(old: Vec<(Run, Profile)>, new: Vec<(Run, Profile)>, rules: Rules) -> Self {
        let profiles = Vec::from_iter(old.iter().chain(&new).map(|(_, profile)| profile));
        let mut aligned = Aligned::new(&profiles);
        let scaled = aligned.level_loop_counts(old.len());
        let mut judge = Judge {
            runs: [old.len(), new.len()],
            limit: rules.limit,
            least_seconds: 0.0,
            paces: None,
            disturbance: pace::greatest_disturbance(&aligned, old.len()),
        };

        let whole = whole(&aligned, profiles.len());
        let whole_seconds = judge.change(&whole).greater_total();
        judge.least_seconds = whole_seconds * rules.min_share;
        judge.paces = pace::of_each_run(&aligned, profiles.len(), judge.least_seconds);
        let whole = aligned.nested.then(|| judge.change(&whole));
        let mut changes: Vec<_> = (aligned.readings.iter().map(|row| judge.change(row))).collect();

        let nanoseconds = |seconds: f64| (seconds * NANOSECONDS_PER_SECOND as f64).round() as u64;
        let mut header = Header::nested_at(NANOSECONDS_PER_SECOND);
        (header.nested, header.run_ticks) = (aligned.nested, Some(nanoseconds(whole_seconds)));
        for (node, change) in aligned.nodes.iter_mut().zip(&changes) {
            node.totals.ticks = nanoseconds(change.greater_total());
            node.totals.busy_ticks = Some(node.totals.ticks);
        }
        let profile = Profile::of_sums(header, aligned.nodes);
        let around = whole.map(|whole| whole.verdict);
        causes::mark(&mut changes, &profile, around, judge.least_seconds);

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
        let size = |&node: &usize| self.changes[node].seconds().abs();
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

    pub fn is_over_limit(&self) -> bool {
        (self.changes.iter().chain(&self.whole)).any(|change| change.is_over_limit)
    }
}

/// The top level's work in each run. Of flat rows, which overlap, the longest comes nearest to it.
fn whole(aligned: &Aligned<'_>, runs: usize) -> Vec<RunReading<'static>> {
    let mut whole = Vec::from_iter((0..runs).map(|run| RunReading {
        run,
        ..RunReading::default()
    }));
    let combine = |a: f64, b: f64| if aligned.nested { a + b } else { a.max(b) };
    let rows = aligned.nodes.iter().zip(&aligned.readings);
    for reading in rows
        .filter(|(node, _)| node.depth == 0)
        .flat_map(|(_, readings)| readings)
    {
        let whole = &mut whole[reading.run];
        whole.work = combine(whole.work, reading.work);
        whole.steady = combine(whole.steady, reading.steady);
        whole.knows_steady |= reading.knows_steady;
        whole.figures.total = whole.work;
    }
    whole
}

impl Change {
    /// The time that it lost, or if negative, gained.
    pub fn seconds(&self) -> f64 {
        match self.symptom {
            Symptom::Time => self.judged[1] - self.judged[0],
            Symptom::P99 | Symptom::Overruns => (self.new.total - self.old.total).max(0.0),
        }
    }

    /// Whether it changed, going by some other figure than its totals.
    pub fn is_beyond_totals(&self) -> bool {
        let has_changed = matches!(self.verdict, Verdict::Slower | Verdict::Faster);
        has_changed && self.judged != [self.old.total, self.new.total]
    }

    fn greater_total(&self) -> f64 {
        self.old.total.max(self.new.total)
    }
}
