//! What one run says of one row.

use sigprof_core::internal::Histogram;
use sigprof_core::model::Metric;
use sigprof_core::{Profile, Row};

use super::Figures;
use super::sample::Design;

/// A histogram rounds by up to this fraction, so where calls are more alike, their sum is better.
const DURATIONS_KNOWN_WITHIN: f64 = 0.004;

/// Times are in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunReading {
    /// The position of the run, with the baseline's first.
    pub run: usize,
    pub figures: Figures,
    /// Its operations, if it has a shape that fixes those of one pass. Otherwise 0.
    pub shaped_ops: f64,
    /// What the work would have taken if every call were like the quicker half of them. Other
    /// programs only ever add time.
    pub typical: f64,
    /// How many durations of its own it has. Those that have a wait in them are of no use.
    pub timed_calls: u64,
    /// Whether `typical` rests on durations, its own or those under it. If not, it is all the work.
    pub knows_typical: bool,
    /// The sum of the squares of what each call took beyond a typical one.
    pub squared_delays: f64,
    /// By how much scaling the loop count changed the [`delay`](Self::delay).
    pub scaled_delay: f64,
    /// Calls that passed their budget, and all calls, if there is a budget.
    pub late: Option<[u64; 2]>,
    pub is_wait: bool,
}

/// The baseline's readings of a row, and the new side's.
pub fn sides(row: &[RunReading], design: Design) -> [&[RunReading]; 2] {
    let first_new = row.partition_point(|it| it.run < design.runs[0]);
    row.split_at(first_new).into()
}

impl RunReading {
    /// One for each row of `profile`.
    pub fn of_run(run: usize, profile: &Profile) -> Vec<Self> {
        // Until its turn comes, a row's place holds the sum of its children.
        let mut readings = vec![Self::default(); profile.nodes().len()];
        for row in profile.rows().rev() {
            let reading = Self::of_row(run, row, profile, &readings[row.index()]);
            readings[row.index()] = reading;
            if let Some(parent) = row.parent() {
                readings[parent.index()].add(&reading);
            }
        }
        readings
    }

    fn of_row(run: usize, row: Row<'_>, profile: &Profile, below: &Self) -> Self {
        let totals = row.totals();
        let [total, self_time, own_waits] =
            [totals.ticks, totals.self_ticks, totals.self_waiting_ticks()]
                .map(|it| profile.header.seconds(it));
        // In proportion, since children on several threads add up to more than their parent.
        let part = |of_children: f64| match self_time + own_waits + below.figures.total {
            whole if self_time + of_children < whole => total * (self_time + of_children) / whole,
            _ => total,
        };
        let overruns = totals.get(Metric::Overruns);
        let mut reading = Self {
            run,
            figures: Figures {
                total,
                work: part(below.figures.work),
                self_time,
                calls: (!totals.lacks_calls).then_some(totals.calls as f64),
                p99: row.percentile(0.99).map(|time| time.as_secs_f64()),
                overruns: overruns.map(|count| count as f64),
            },
            shaped_ops: if row.label().shape.is_empty() {
                0.0
            } else {
                totals.ops as f64
            },
            typical: part(below.typical),
            timed_calls: 0,
            knows_typical: below.knows_typical,
            squared_delays: below.squared_delays,
            scaled_delay: 0.0,
            late: overruns.map(|late| [late, totals.calls]),
            is_wait: row.is_wait(),
        };
        if total > 0.0 && reading.figures.work == total && totals.durations.calls() > 1 {
            reading.take_in(&totals.durations);
        }
        reading
    }

    fn take_in(&mut self, durations: &Histogram) {
        let usual = mean_of_quicker_half(durations);
        let squares = (durations.buckets())
            .map(|(seconds, calls)| (seconds - usual).powi(2) * calls as f64)
            .sum();
        (self.timed_calls, self.knows_typical) = (durations.calls(), true);
        let typical = usual * self.timed_calls as f64;
        if typical < self.typical * (1.0 - DURATIONS_KNOWN_WITHIN) {
            self.typical = typical;
        }
        self.squared_delays = self.squared_delays.max(squares);
    }

    /// The work beyond the typical time.
    pub fn delay(&self) -> f64 {
        self.figures.work - self.typical
    }

    /// Adds another row of the same run.
    pub fn add(&mut self, other: &Self) {
        let (ours, theirs) = (&mut self.figures, &other.figures);
        ours.total += theirs.total;
        ours.work += theirs.work;
        ours.self_time += theirs.self_time;
        ours.calls = ours.calls.zip(theirs.calls).map(|(a, b)| a + b);
        ours.overruns = (ours.overruns.into_iter().chain(theirs.overruns)).reduce(|a, b| a + b);
        (ours.p99, self.timed_calls) = (None, 0);
        self.shaped_ops += other.shaped_ops;
        self.typical += other.typical;
        self.knows_typical |= other.knows_typical;
        self.squared_delays += other.squared_delays;
        self.scaled_delay += other.scaled_delay;
        let lates = self.late.into_iter().chain(other.late);
        self.late = lates.reduce(|a, b| [0, 1].map(|at| a[at].saturating_add(b[at])));
    }

    /// Multiplies the times that grow with the number of calls.
    pub fn scale_times(&mut self, factor: f64) {
        self.figures.total *= factor;
        self.figures.work *= factor;
        self.figures.self_time *= factor;
        self.typical *= factor;
        self.squared_delays *= factor * factor;
    }

    /// As if the run had made `factor` times as many calls.
    pub fn scale(&mut self, factor: f64) {
        self.scaled_delay = self.delay() * (factor - 1.0).abs();
        self.scale_times(factor);
        self.figures.calls = self.figures.calls.map(|count| count * factor);
        self.figures.overruns = self.figures.overruns.map(|count| count * factor);
    }
}

fn mean_of_quicker_half(durations: &Histogram) -> f64 {
    let half = durations.calls().div_ceil(2);
    let mut wanted = half;
    let sum = durations.buckets().fold(0.0, |sum, (seconds, calls)| {
        let taken = calls.min(wanted);
        wanted -= taken;
        sum + seconds * taken as f64
    });
    sum / half as f64
}
