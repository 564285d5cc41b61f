//! What one run says of one row.

use sigprof_core::internal::Histogram;
use sigprof_core::model::Metric;
use sigprof_core::{Profile, Row};

use super::Figures;

/// Fewer calls say too little of how long a call usually takes.
const FEWEST_CALLS: u64 = 8;

/// Times are in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunReading<'a> {
    /// The position of the run, with the baseline's first.
    pub run: usize,
    pub figures: Figures,
    /// Its operations, if it has a shape that fixes those of one pass. Otherwise 0.
    pub shaped_ops: f64,
    /// The total, less the waits.
    pub work: f64,
    /// What the work would have taken had nothing disturbed it.
    pub steady: f64,
    /// Whether `steady` rests on the durations of calls. If not, it is just `work`.
    pub knows_steady: bool,
    /// Only if there are enough calls, and no wait is part of them.
    pub durations: Option<&'a Histogram>,
    /// Calls that passed their budget, and all calls, if there is a budget.
    pub late: Option<[u64; 2]>,
    pub is_wait: bool,
}

/// What the children of a row add up to.
#[derive(Clone, Copy, Default)]
struct Below {
    total: f64,
    work: f64,
    steady: f64,
    knows_steady: bool,
}

impl<'a> RunReading<'a> {
    /// One for each row of `profile`.
    pub fn of_run(run: usize, profile: &'a Profile) -> Vec<Self> {
        let mut below = vec![Below::default(); profile.nodes().len()];
        let mut readings = Vec::from_iter(profile.rows().rev().map(|row| {
            let reading = Self::of_row(run, row, profile, below[row.index()]);
            if let Some(parent) = row.parent().map(|parent| &mut below[parent.index()]) {
                parent.total += reading.figures.total;
                parent.work += reading.work;
                parent.steady += reading.steady;
                parent.knows_steady |= reading.knows_steady;
            }
            reading
        }));
        readings.reverse();
        readings
    }

    fn of_row(run: usize, row: Row<'a>, profile: &Profile, below: Below) -> Self {
        let totals = row.totals();
        let [total, self_time] =
            [totals.ticks, totals.self_ticks].map(|it| profile.header.seconds(it));
        // In proportion, since children on several threads add up to more than their parent.
        let own_waits = profile.header.seconds(totals.self_waiting_ticks());
        let part = |of_children: f64| match self_time + own_waits + below.total {
            whole if self_time + of_children < whole => total * (self_time + of_children) / whole,
            _ => total,
        };
        let (work, steady) = (part(below.work), part(below.steady));
        let is_usable = work == total && totals.durations.calls() >= FEWEST_CALLS;
        let durations = is_usable.then_some(&totals.durations);
        let by_usual_call = durations.map(|it| usual_call(it) * it.calls() as f64);
        Self {
            run,
            figures: Figures {
                total,
                self_time,
                calls: totals.calls as f64,
                p99: row.percentile(0.99).map(|time| time.as_secs_f64()),
                overruns: totals.get(Metric::Overruns).map(|count| count as f64),
            },
            shaped_ops: if row.label().shape.is_empty() {
                0.0
            } else {
                totals.ops as f64
            },
            work,
            steady: by_usual_call.map_or(steady, |usual| usual.min(steady)),
            knows_steady: (is_usable && total > 0.0) || below.knows_steady,
            durations,
            late: totals
                .get(Metric::Overruns)
                .map(|late| [late, totals.calls]),
            is_wait: row.is_wait(),
        }
    }

    /// Adds a row of the same run that has come to have the same label.
    pub fn add(&mut self, other: &Self) {
        let (ours, theirs) = (&mut self.figures, &other.figures);
        ours.total += theirs.total;
        ours.self_time += theirs.self_time;
        ours.calls += theirs.calls;
        ours.overruns = ours
            .overruns
            .into_iter()
            .chain(theirs.overruns)
            .reduce(|a, b| a + b);
        (ours.p99, self.durations) = (None, None);
        self.shaped_ops += other.shaped_ops;
        self.work += other.work;
        self.steady += other.steady;
        self.knows_steady |= other.knows_steady;
        let lates = self.late.into_iter().chain(other.late);
        self.late = lates.reduce(|a, b| [0, 1].map(|at| a[at].saturating_add(b[at])));
    }

    /// Multiplies the times that grow with the number of calls.
    pub fn scale_times(&mut self, factor: f64) {
        self.figures.total *= factor;
        self.figures.self_time *= factor;
        self.work *= factor;
        self.steady *= factor;
    }

    /// As if the run had made `factor` times as many calls.
    pub fn scale(&mut self, factor: f64) {
        self.scale_times(factor);
        self.figures.calls *= factor;
        self.figures.overruns = self.figures.overruns.map(|count| count * factor);
    }
}

/// The mean of the quicker half of the calls. Other work on the machine only ever adds time.
pub fn usual_call(durations: &Histogram) -> f64 {
    let half = durations.calls().div_ceil(2);
    let mut wanted = half;
    let sum = durations.buckets().fold(0.0, |sum, (seconds, calls)| {
        let taken = calls.min(wanted);
        wanted -= taken;
        sum + seconds * taken as f64
    });
    sum / half.max(1) as f64
}
