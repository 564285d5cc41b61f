//! Sums the profiles of several runs, whatever their clock rates, and keeps each row's spread.

use std::collections::BTreeMap;

use sigprof_core::Profile;
use sigprof_core::internal::{Samples, Totals};
use sigprof_core::model::{Gauge, Header, Label, ThreadTime};

use crate::calls::ProfileBuilder;

/// How a row's busy time differs between runs. A run without the row took no time in it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spread {
    pub least_seconds: f64,
    pub most_seconds: f64,
    /// The position of a run.
    pub slowest: usize,
    runs_seen: usize,
}

#[derive(Debug, Default)]
pub(super) struct Merger {
    /// A single run is handed on as it came.
    only: Option<Profile>,
    runs: usize,
    header: Header,
    rows: ProfileBuilder<Label>,
    spreads: Vec<Spread>,
    gauges: BTreeMap<String, Gauge>,
    threads: BTreeMap<String, ThreadTime>,
    lacks_threads: bool,
    samples_outside: Samples,
}

/// Adds up the profiles of several runs or ranks, whatever their clocks, as `fmt-profile` does with
/// several files.
///
/// ```
/// # mod sigprof { pub use {sigprof_core::*, sigprof_report as report}; }
/// let run = || sigprof::Config::new().capture(|| { sigprof::scope!("frame"); });
/// let both = sigprof::report::sum([run()?.1, run()?.1]);
/// assert_eq!(both.row("frame").unwrap().calls(), 2);
/// # Ok::<(), sigprof::Error>(())
/// ```
pub fn sum(profiles: impl IntoIterator<Item = Profile>) -> Profile {
    let mut merger = Merger::default();
    profiles.into_iter().for_each(|profile| merger.add(profile));
    merger.finish().0
}

impl Merger {
    pub fn add(&mut self, profile: Profile) {
        match self.only.take() {
            None if self.runs == 0 => self.only = Some(profile),
            None => self.merge(profile),
            Some(first) => [first, profile].into_iter().for_each(|it| self.merge(it)),
        }
    }

    fn merge(&mut self, mut profile: Profile) {
        let header = profile.header.clone();
        self.merge_header(&header);
        self.lacks_threads |= profile.threads.is_empty();
        self.samples_outside.add(&profile.samples_outside);
        for thread in profile.threads.drain(..) {
            (self.threads.entry(thread.name.clone()))
                .and_modify(|sum| sum.add(&thread))
                .or_insert(thread);
        }
        for gauge in profile.gauges.drain(..) {
            (self.gauges.entry(gauge.name.clone()))
                .and_modify(|sum| sum.add(&gauge))
                .or_insert(gauge);
        }
        let mut ancestors = Vec::new();
        for mut node in profile.into_nodes() {
            ancestors.truncate(node.depth);
            let row = self.rows.child(ancestors.last().copied(), node.label);
            ancestors.push(row);
            self.spreads.resize(self.rows.len(), Spread::default());
            self.spreads[row].add(
                header.seconds(node.totals.busy_ticks.unwrap_or(0)),
                self.runs,
            );
            (node.totals).convert(header.ticks_per_second, self.header.ticks_per_second);
            note_rank(&mut node.totals, header.rank);
            self.rows[row].add(&node.totals);
        }
        self.runs += 1;
    }

    fn merge_header(&mut self, header: &Header) {
        if self.runs == 0 {
            return self.header.clone_from(header);
        }
        let rate_before = self.header.ticks_per_second;
        self.header = self.header.merged(header);
        if self.header.ticks_per_second != rate_before {
            for row in 0..self.rows.len() {
                self.rows[row].convert(rate_before, self.header.ticks_per_second);
            }
        }
    }

    /// The sum, and a spread for each of its rows if there were several runs.
    pub fn finish(self) -> (Profile, Vec<Spread>) {
        if let Some(profile) = self.only {
            return (profile, Vec::new());
        }
        let spreads = Vec::from_iter(self.rows.depth_first().map(|(row, _)| {
            let spread = self.spreads[row];
            let is_in_all = spread.runs_seen == self.runs;
            Spread {
                least_seconds: if is_in_all { spread.least_seconds } else { 0.0 },
                ..spread
            }
        }));
        let mut sum = self.rows.finish_sums(self.header, Label::clone);
        sum.samples_outside = self.samples_outside;
        sum.gauges.extend(self.gauges.into_values());
        if !self.lacks_threads {
            sum.threads.extend(self.threads.into_values());
        }
        (sum, spreads)
    }
}

fn note_rank(totals: &mut Totals, rank: Option<u32>) {
    for overrun in totals.overruns_mut() {
        overrun.rank = overrun.rank.or(rank);
    }
}

impl Spread {
    fn add(&mut self, seconds: f64, run: usize) {
        if self.runs_seen == 0 || seconds < self.least_seconds {
            self.least_seconds = seconds;
        }
        if self.runs_seen == 0 || seconds > self.most_seconds {
            (self.most_seconds, self.slowest) = (seconds, run);
        }
        self.runs_seen += 1;
    }
}
