//! The facts about a run, and what its recorder had to leave out.

use std::time::{Duration, SystemTime};

/// At this rate 64 bits still hold five years.
const FASTEST_COMMON_RATE: u64 = 100_000_000_000;

const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;

/// The facts about a run. Empty text and `None` mean unknown.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Header {
    /// Whether rows know their parents. If not, time may be booked twice.
    pub nested: bool,
    /// The clock's name.
    pub timer: String,
    /// The clock's rate.
    pub ticks_per_second: u64,
    /// Time from the start of recording, or the last reset, until the profile was taken.
    pub run_ticks: Option<u64>,
    /// Time from the start of recording until the last reset. A trace has the calls before it too.
    pub reset_ticks: Option<u64>,
    /// What one scope cost the program.
    pub scope_cost_ticks: Option<f64>,
    /// Whether the program went on after this profile was written.
    pub running: bool,
    /// How often it was told to write its profile again while it runs.
    pub flush_ticks: Option<u64>,
    /// When recording began.
    pub started: Option<SystemTime>,
    /// The run's identity, which a process shares with those that write beside its file.
    pub run: String,
    /// The end of the output's name as it was given, which all files of the run are named after.
    pub output: String,
    /// As much of the name that this profile was written under.
    pub file: String,
    /// The executable's file name.
    pub program: String,
    /// The process id.
    pub pid: Option<u32>,
    /// The host name.
    pub host: String,
    /// The MPI rank.
    pub rank: Option<u32>,
    /// How many ranks the job has.
    pub ranks: Option<u32>,
    /// What the launcher of the ranks calls the job.
    pub job: String,
    /// The processor's model name.
    pub cpu: String,
    /// Compiler, target and optimisation level.
    pub build: String,
    /// What the recorder had to leave out.
    pub dropped: Dropped,
    /// Sentences from the recorder that every report repeats, such as which counter it lacked.
    pub notes: Vec<String>,
}

/// Counts of what the recorder left out, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// Calls past the depth cap. Their time is in the enclosing row.
    pub too_deep: u64,
    /// Calls that needed a row past the row cap. Their time is in the enclosing row.
    pub too_many_rows: u64,
    /// Calls missing from the trace because its buffer was full. Totals include them.
    pub trace_full: u64,
    /// Calls missing from the trace because they were shorter than the granularity.
    /// Totals include them.
    pub below_granularity: u64,
    /// Details lost because their closure panicked.
    pub details: u64,
    /// In a run with samples, the nanoseconds of processor time that none of them stands for.
    pub unsampled_ns: u64,
}

#[doc(hidden)]
impl Header {
    /// A run whose rows have parents, and of which only the clock's rate is known.
    #[must_use]
    pub fn nested_at(ticks_per_second: u64) -> Self {
        Self {
            nested: true,
            ticks_per_second,
            ..Self::default()
        }
    }

    /// Converts this run's ticks to seconds.
    #[must_use]
    pub fn seconds(&self, ticks: u64) -> f64 {
        ticks as f64 / self.ticks_per_second.max(1) as f64
    }

    pub(crate) fn nanoseconds(&self, ticks: u64) -> u64 {
        (ticks as f64 * (1e9 / self.ticks_per_second.max(1) as f64)).round() as u64
    }

    /// Converts this run's ticks to a time.
    #[must_use]
    pub fn duration(&self, ticks: u64) -> Duration {
        Duration::from_nanos(self.nanoseconds(ticks))
    }

    /// Converts a time to this run's ticks.
    #[must_use]
    pub fn ticks_in(&self, time: Duration) -> u64 {
        let nanoseconds = time.as_nanos().try_into().unwrap_or(u64::MAX);
        convert_ticks(nanoseconds, NANOSECONDS_PER_SECOND, self.ticks_per_second)
    }

    /// The header of the sum of two runs. It keeps the facts on which they agree and adds up the
    /// rest, at a clock rate that suits both.
    #[must_use]
    pub fn merged(&self, other: &Self) -> Self {
        fn agreed<T: PartialEq + Clone + Default>(a: &T, b: &T) -> T {
            if a == b { a.clone() } else { T::default() }
        }
        let (a, b) = (self, other);
        let rate = common_rate(a.ticks_per_second, b.ticks_per_second);
        let run = |of: &Self| Some(convert_ticks(of.run_ticks?, of.ticks_per_second, rate));
        let reset = |of: &Self| Some(convert_ticks(of.reset_ticks?, of.ticks_per_second, rate));
        let cost = |of: &Self| Some(of.scope_cost_ticks? * of.seconds(rate));
        let new_notes = b.notes.iter().filter(|note| !a.notes.contains(note));
        Self {
            nested: a.nested || b.nested,
            timer: agreed(&a.timer, &b.timer),
            ticks_per_second: rate,
            run_ticks: run(a).zip(run(b)).map(|(a, b)| a.saturating_add(b)),
            reset_ticks: reset(a).max(reset(b)),
            scope_cost_ticks: cost(a).into_iter().chain(cost(b)).reduce(f64::max),
            running: a.running || b.running,
            flush_ticks: None,
            started: a.started.zip(b.started).map(|(a, b)| a.min(b)),
            run: agreed(&a.run, &b.run),
            output: agreed(&a.output, &b.output),
            file: agreed(&a.file, &b.file),
            program: agreed(&a.program, &b.program),
            pid: agreed(&a.pid, &b.pid),
            host: agreed(&a.host, &b.host),
            rank: agreed(&a.rank, &b.rank),
            ranks: agreed(&a.ranks, &b.ranks),
            job: agreed(&a.job, &b.job),
            cpu: agreed(&a.cpu, &b.cpu),
            build: agreed(&a.build, &b.build),
            dropped: a.dropped.plus(b.dropped),
            notes: a.notes.iter().chain(new_notes).cloned().collect(),
        }
    }
}

impl Dropped {
    /// Each count, with its key in a raw file's header.
    pub(crate) fn counts_mut(&mut self) -> [(&'static str, &mut u64); 6] {
        [
            ("dropped_too_deep", &mut self.too_deep),
            ("dropped_too_many_rows", &mut self.too_many_rows),
            ("dropped_trace_full", &mut self.trace_full),
            ("dropped_below_granularity", &mut self.below_granularity),
            ("dropped_details", &mut self.details),
            ("dropped_unsampled_ns", &mut self.unsampled_ns),
        ]
    }

    fn plus(mut self, mut other: Self) -> Self {
        for ((_, sum), (_, count)) in self.counts_mut().into_iter().zip(other.counts_mut()) {
            *sum = sum.saturating_add(*count);
        }
        self
    }
}

/// Converts `ticks` between two clock rates, to the nearest tick.
#[must_use]
pub fn convert_ticks(ticks: u64, from: u64, to: u64) -> u64 {
    let from = u128::from(from.max(1));
    let converted = (u128::from(ticks) * u128::from(to) + from / 2) / from;
    converted.try_into().unwrap_or(u64::MAX)
}

/// A rate at which both clocks' ticks are whole, or else one that is finer than either.
fn common_rate(a: u64, b: u64) -> u64 {
    let (mut divisor, mut rest) = (a.max(1), b);
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    let multiple = (a / divisor).checked_mul(b);
    (multiple.filter(|&rate| rate <= FASTEST_COMMON_RATE))
        .unwrap_or(a.max(b).max(NANOSECONDS_PER_SECOND))
}
