//! The difference of two snapshots: what a program did between them.

use std::collections::HashMap;
use std::iter;

use super::{Gauge, Header, Histogram, Metric, Node, Overrun, ThreadTime, Totals};
use crate::{Profile, Row};

impl Profile {
    /// What happened after `earlier`, a snapshot of the same recording. It has the rows of `self`, in
    /// the same order.
    ///
    /// A call counts where it begins, and its duration where it ends. The shortest and longest calls
    /// are then known only as closely as percentiles are. A gauge keeps the least and most of the
    /// whole run.
    ///
    /// It is `None` if `self` does not go on from `earlier`: it is older, or of another process, or
    /// there was a reset between them.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let session = sigprof::Config::new().start()?;
    /// sigprof::instant!("pulse");
    /// let before = session.snapshot();
    /// sigprof::instant!("pulse");
    /// let lately = session.snapshot().since(&before).unwrap();
    /// assert_eq!(lately.row("pulse").unwrap().calls(), 1);
    /// session.reset();
    /// assert!(session.snapshot().since(&before).is_none());
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    #[must_use]
    pub fn since(&self, earlier: &Self) -> Option<Self> {
        let (now, then) = (&self.header, &earlier.header);
        let stretch = |it: &Header| (it.pid, it.host.clone(), it.ticks_per_second, it.reset_ticks);
        let run_ticks = now.run_ticks.filter(|_| stretch(now) == stretch(then))?;
        let run_ticks = run_ticks.checked_sub(then.run_ticks?)?;

        let key = |row: Row<'_>| (row.parent().map(Row::index), row.label().clone());
        let known: HashMap<_, _> = earlier.rows().map(|row| (key(row), row)).collect();
        let mut before: Vec<Option<Row<'_>>> = Vec::with_capacity(self.nodes.len());
        let mut nodes = Vec::with_capacity(self.nodes.len());
        let nothing = Totals::default();
        for row in self.rows() {
            let parent = match row.parent() {
                Some(parent) => before[parent.index()].map(|it| Some(it.index())),
                None => Some(None),
            };
            let old = parent.and_then(|parent| known.get(&(parent, row.label().clone())).copied());
            before.push(old);
            let old = old.map_or(&nothing, Row::totals);
            nodes.push(Node {
                depth: row.depth(),
                label: row.label().clone(),
                totals: totals_since(row.totals(), old, now.ticks_per_second)?,
            });
        }

        let mut lately = self.with_nodes(nodes);
        lately.header.run_ticks = Some(run_ticks);
        lately.samples_outside = self.samples_outside.since(&earlier.samples_outside);
        let unsampled = &mut lately.header.dropped.unsampled_ns;
        *unsampled = unsampled.saturating_sub(then.dropped.unsampled_ns);
        let gauges: HashMap<_, _> = earlier.gauges.iter().map(|it| (&it.name, it)).collect();
        for gauge in &mut lately.gauges {
            (gauges.get(&gauge.name).copied().into_iter())
                .for_each(|old| take_readings(gauge, old));
        }
        let threads: HashMap<_, _> = earlier.threads.iter().map(|it| (&it.name, it)).collect();
        for thread in &mut lately.threads {
            (threads.get(&thread.name).copied().into_iter()).for_each(|old| take_time(thread, old));
        }
        Some(lately)
    }
}

/// `None` if calls have gone, which only a new recording explains.
fn totals_since(now: &Totals, then: &Totals, ticks_per_second: u64) -> Option<Totals> {
    now.calls.checked_sub(then.calls)?;
    let mut totals = Totals::default();
    for (metric, value) in now.values() {
        let is_sum = metric.is_sum() && metric != Metric::OpenCalls;
        let before = then.get(metric).filter(|_| is_sum).unwrap_or(0);
        totals.set(metric, value.saturating_sub(before));
    }
    totals.durations = durations_since(&now.durations, &then.durations);
    totals.add_samples(&now.samples().since(then.samples()));
    let estimate = |fraction| {
        let ticks = (totals.durations.percentile(fraction)? * ticks_per_second as f64) as u64;
        Some(ticks.max(now.shortest?).min(now.longest?))
    };
    let new_shortest = now.shortest.filter(|_| now.shortest != then.shortest);
    let new_longest = now.longest.filter(|_| now.longest != then.longest);
    (totals.shortest, totals.longest) = (
        new_shortest.or(estimate(0.0)),
        new_longest.or(estimate(1.0)),
    );
    for overrun in now.overruns() {
        let call = |it: &Overrun| (it.start, it.duration, it.late_calls);
        if !then.overruns().iter().any(|old| call(old) == call(overrun)) {
            totals.keep_overrun(overrun.clone());
        }
    }
    // A cause can lose calls to another, when more is known of what is usual.
    let mut left = totals.get(Metric::Overruns).unwrap_or(0);
    for (cause, late_calls) in now.causes() {
        let old = then.causes().iter().find(|(old, _)| old == cause);
        let new = left.min(late_calls.saturating_sub(old.map_or(0, |&(_, calls)| calls)));
        totals.count_cause(cause, new);
        left -= new;
    }
    Some(totals)
}

fn durations_since(now: &Histogram, then: &Histogram) -> Histogram {
    let (mut durations, mut then) = (Histogram::default(), then.buckets().peekable());
    for (seconds, calls) in now.buckets() {
        let before = iter::from_fn(|| then.next_if(|&(old, _)| old <= seconds));
        durations.record(
            seconds,
            before.fold(calls, |left, (_, old)| left.saturating_sub(old)),
        );
    }
    durations
}

fn take_readings(gauge: &mut Gauge, old: &Gauge) {
    gauge.readings = gauge.readings.saturating_sub(old.readings);
    gauge.sum -= old.sum;
    gauge.time = gauge.time.saturating_sub(old.time);
    gauge.integral -= old.integral;
}

fn take_time(thread: &mut ThreadTime, old: &ThreadTime) {
    thread.present = thread.present.saturating_sub(old.present);
    thread.busy = thread.busy.saturating_sub(old.busy);
    thread.waiting = thread.waiting.saturating_sub(old.waiting);
}
