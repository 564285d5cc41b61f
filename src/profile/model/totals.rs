//! What the calls of one row add up to.

use super::overrun::least_needed;
use super::samples::Samples;
use super::{Cause, Histogram, Metric, Overrun, Unit, convert_ticks};

/// The late calls of any further cause count as not examined.
pub(crate) const MOST_CAUSES: usize = 256;

/// Sums over a row's calls, on all threads.
///
/// The metrics that every row has are fields. [`get`](Self::get) and [`set`](Self::set) reach those
/// and all the others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    /// Calls begun, open ones included.
    pub calls: u64,
    /// Calls still running when the profile was taken, or cut short by a panic.
    pub open_calls: u64,
    /// The sum of the calls' times.
    pub ticks: u64,
    /// Busy time that no child explains, on all threads.
    pub self_ticks: u64,
    /// The time that threads worked under the row, unless that cannot be told.
    pub busy_ticks: Option<u64>,
    /// The time spent under the row in waits and queues.
    pub waiting_ticks: u64,
    /// Whether every call was a wait.
    pub is_wait: bool,
    /// Whether calls may have run at the same time.
    pub is_side_by_side: bool,
    /// Whether some of the time comes from a file that does not count calls.
    pub lacks_calls: bool,
    /// Arithmetic operations.
    pub ops: u64,
    /// Bytes read and written.
    pub bytes: u64,
    /// The shortest finished call, where known.
    pub shortest: Option<u64>,
    /// The longest finished call, where known.
    pub longest: Option<u64>,
    /// How long the finished calls took. It is empty where that is unknown.
    pub durations: Histogram,
    /// Boxed, since a profile can have millions of rows and few have any.
    further: Option<Box<Further>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Further {
    /// In the order of the metrics.
    values: Vec<(Metric, u64)>,
    /// Worst first.
    overruns: Vec<Overrun>,
    causes: Vec<(Cause, u64)>,
    samples: Samples,
}

impl Totals {
    /// The value of `metric`, if it was measured.
    #[must_use]
    pub fn get(&self, metric: Metric) -> Option<u64> {
        match metric {
            Metric::Time => Some(self.ticks),
            Metric::Calls => Some(self.calls),
            Metric::Ops => Some(self.ops),
            Metric::Bytes => Some(self.bytes),
            Metric::SelfTime => Some(self.self_ticks),
            Metric::Shortest => self.shortest,
            Metric::Longest => self.longest,
            Metric::OpenCalls => Some(self.open_calls),
            Metric::Busy => self.busy_ticks,
            Metric::Waiting => Some(self.waiting_ticks),
            Metric::IsWait => self.is_wait.then_some(1),
            Metric::SideBySide => self.is_side_by_side.then_some(1),
            Metric::LacksCalls => self.lacks_calls.then_some(1),
            _ => (self.further_values().iter())
                .find_map(|&(known, value)| (known == metric).then_some(value)),
        }
    }

    /// Replaces the value of `metric`.
    pub fn set(&mut self, metric: Metric, value: u64) {
        match metric {
            Metric::Time => self.ticks = value,
            Metric::Calls => self.calls = value,
            Metric::Ops => self.ops = value,
            Metric::Bytes => self.bytes = value,
            Metric::SelfTime => self.self_ticks = value,
            Metric::Shortest => self.shortest = Some(value),
            Metric::Longest => self.longest = Some(value),
            Metric::OpenCalls => self.open_calls = value,
            Metric::Busy => self.busy_ticks = Some(value),
            Metric::Waiting => self.waiting_ticks = value,
            Metric::IsWait => self.is_wait = value == 1,
            Metric::SideBySide => self.is_side_by_side = value == 1,
            Metric::LacksCalls => self.lacks_calls = value == 1,
            _ => {
                let values = &mut self.further.get_or_insert_default().values;
                match values.binary_search_by_key(&metric, |&(known, _)| known) {
                    Ok(at) => values[at].1 = value,
                    Err(at) => values.insert(at, (metric, value)),
                }
            }
        }
    }

    /// Merges in the value that further calls had: a sum, the least or the most, as `metric` wants.
    pub fn merge(&mut self, metric: Metric, value: u64) {
        let merged = (self.get(metric)).map_or(value, |known| metric.merge(known, value));
        self.set(metric, merged);
    }

    /// Counts further calls, which are all waits or not.
    #[inline]
    pub fn add_calls(&mut self, calls: u64, are_waits: bool) {
        if calls > 0 {
            self.is_wait = are_waits && (self.is_wait || self.calls == 0);
            self.calls = self.calls.saturating_add(calls);
        }
    }

    /// Whether the perf events missed so much of its time that their counts would mislead.
    pub(crate) fn lacks_perf_events(&self) -> bool {
        let on_core = self.ticks.saturating_sub(self.waiting_ticks);
        (self.get(Metric::UncountedTime)).is_some_and(|missed| missed > on_core / 20)
    }

    /// Each metric that was measured, with its value.
    pub fn values(&self) -> impl Iterator<Item = (Metric, u64)> {
        (Metric::ALL.iter()).filter_map(|&metric| Some((metric, self.get(metric)?)))
    }

    fn further_values(&self) -> &[(Metric, u64)] {
        self.further.as_ref().map_or(&[], |further| &further.values)
    }

    /// The incidents that were kept, worst first.
    #[must_use]
    pub fn overruns(&self) -> &[Overrun] {
        (self.further.as_ref()).map_or(&[], |further| &further.overruns)
    }

    /// The same, to change.
    pub fn overruns_mut(&mut self) -> &mut [Overrun] {
        (self.further.as_mut()).map_or(&mut [], |further| &mut further.overruns)
    }

    /// Keeps `overrun` if it is among the worst of its cause. It does not count it.
    pub fn keep_overrun(&mut self, overrun: Overrun) {
        let overruns = &mut self.further.get_or_insert_default().overruns;
        let at = overruns.partition_point(|kept| kept.worst_excess >= overrun.worst_excess);
        overruns.insert(at, overrun);
        if overruns.len() > Overrun::MOST_KEPT {
            let spare = least_needed(overruns.iter().map(|it| (&it.cause, it.worst_excess)));
            spare.map(|at| overruns.remove(at));
        }
    }

    /// How many calls each cause made late. The row's other overruns were not examined.
    #[must_use]
    pub fn causes(&self) -> &[(Cause, u64)] {
        (self.further.as_ref()).map_or(&[], |further| &further.causes)
    }

    /// Counts further late calls for a cause.
    pub fn count_cause(&mut self, cause: &Cause, late_calls: u64) {
        let causes = &mut self.further.get_or_insert_default().causes;
        match causes.iter().position(|(known, _)| known == cause) {
            Some(at) => causes[at].1 = causes[at].1.saturating_add(late_calls),
            None if late_calls > 0 && causes.len() < MOST_CAUSES => {
                causes.push((cause.clone(), late_calls));
            }
            None => {}
        }
    }

    /// Those that were taken while this was the innermost row.
    #[must_use]
    pub fn samples(&self) -> &Samples {
        (self.further.as_ref()).map_or(Samples::NONE, |further| &further.samples)
    }

    /// The same, to change.
    pub fn samples_mut(&mut self) -> &mut Samples {
        &mut self.further.get_or_insert_default().samples
    }

    /// Takes in further samples.
    pub fn add_samples(&mut self, samples: &Samples) {
        if !samples.is_empty() {
            self.samples_mut().add(samples);
        }
    }

    /// Its own samples and those of its incidents, to change.
    pub(super) fn all_samples_mut(&mut self) -> impl Iterator<Item = &mut Samples> {
        self.further.iter_mut().flat_map(|further| {
            let of_incidents = further.overruns.iter_mut().map(|it| &mut it.samples);
            of_incidents.chain([&mut further.samples])
        })
    }

    /// Takes rows out of each culprit's path, so that the blame goes to the row around them.
    pub fn hide_culprits(&mut self, is_hidden: impl Fn(&str) -> bool) {
        let Some(further) = &mut self.further else {
            return;
        };
        let mut causes = std::mem::take(&mut further.causes);
        let of_overruns = further.overruns.iter_mut().map(|it| &mut it.cause);
        for cause in of_overruns.chain(causes.iter_mut().map(|(cause, _)| cause)) {
            cause.culprit.retain(|label| !is_hidden(&label.name));
        }
        (causes.iter()).for_each(|(cause, late_calls)| self.count_cause(cause, *late_calls));
    }

    /// Adds the calls of `other`, which must be in the same clock's ticks.
    pub fn add(&mut self, other: &Self) {
        self.add_where(other, |_| true);
    }

    /// Adds calls that ran inside those of `self`, as in a recursion, so that nothing counts twice.
    pub fn add_inner(&mut self, other: &Self) {
        self.add_where(other, |metric| !metric.is_inclusive());
    }

    fn add_where(&mut self, other: &Self, counts: impl Fn(Metric) -> bool) {
        self.add_calls(other.calls, other.is_wait);
        let is_left = |metric| !matches!(metric, Metric::Calls | Metric::IsWait) && counts(metric);
        for (metric, value) in other.values().filter(|&(metric, _)| is_left(metric)) {
            self.merge(metric, value);
        }
        self.durations.add(&other.durations);
        self.add_samples(other.samples());
        for overrun in other.overruns() {
            self.keep_overrun(overrun.clone());
        }
        for (cause, late_calls) in other.causes() {
            self.count_cause(cause, *late_calls);
        }
    }

    /// Converts the times from one clock rate to another.
    pub fn convert(&mut self, from: u64, to: u64) {
        for &metric in Metric::ALL.iter().filter(|it| it.unit() == Unit::Ticks) {
            if let Some(ticks) = self.get(metric) {
                self.set(metric, convert_ticks(ticks, from, to));
            }
        }
    }
}
