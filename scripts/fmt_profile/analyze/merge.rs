//! Sums the rows of several runs, whatever their clock rates, and keeps each row's spread.

use sigprof_core::__private::{Dropped, Header, Node, Totals, Tree};

use crate::calls::{NANOSECONDS_PER_SECOND, Names, Rows, Run, convert_ticks};

/// At this rate 64 bits still hold five years.
const MAX_COMMON_RATE: u64 = 100_000_000_000;

/// The sum of one or more runs.
#[derive(Debug, Default)]
pub struct Profile {
    pub tree: Tree,
    pub runs: Vec<Run>,
    /// One for each node, or none if there is a single run.
    pub spreads: Vec<Spread>,
}

/// How a row's total differs between runs. A run without the row took no time in it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spread {
    pub least_seconds: f64,
    pub most_seconds: f64,
    /// A position in [`Profile::runs`].
    pub slowest: usize,
    runs_seen: usize,
}

#[derive(Debug, Default)]
pub(super) struct Merger {
    rows: Rows,
    header: Header,
    runs: Vec<Run>,
    spreads: Vec<Spread>,
}

impl Merger {
    pub fn add(&mut self, rows: Rows, run: Run) {
        if self.runs.is_empty() {
            (self.rows, self.header) = (rows, run.header.clone());
        } else {
            self.add_further(&rows, &run.header);
        }
        self.runs.push(run);
    }

    fn add_further(&mut self, rows: &Rows, header: &Header) {
        if self.runs.len() == 1 {
            self.spreads = vec![Spread::default(); self.rows.len()];
            for (row, spread) in self.spreads.iter_mut().enumerate() {
                spread.add(self.header.seconds(self.rows[row].totals.ticks), 0);
            }
        }
        let rate = common_rate(self.header.ticks_per_second, header.ticks_per_second);
        if rate != self.header.ticks_per_second {
            for row in 0..self.rows.len() {
                let totals = &mut self.rows[row].totals;
                *totals = converted(totals, self.header.ticks_per_second, rate);
            }
        }
        let mut merged_rows = Vec::with_capacity(rows.len());
        for row in (0..rows.len()).map(|row| &rows[row]) {
            let merged = (self.rows).child(row.parent.map(|up| merged_rows[up]), row.label);
            merged_rows.push(merged);
            let totals = converted(&row.totals, header.ticks_per_second, rate);
            self.rows[merged].totals.add(&totals);
            self.spreads.resize(self.rows.len(), Spread::default());
            self.spreads[merged].add(header.seconds(row.totals.ticks), self.runs.len());
        }
        self.header = merged_header(&self.header, header, rate);
    }

    pub fn into_profile(self, names: &Names) -> Profile {
        let mut nodes = Vec::with_capacity(self.rows.len());
        let mut spreads = Vec::with_capacity(self.spreads.len());
        for (row, depth) in self.rows.depth_first() {
            nodes.push(Node {
                depth,
                label: names.label(self.rows[row].label),
                totals: self.rows[row].totals.clone(),
            });
            if let Some(mut spread) = self.spreads.get(row).copied() {
                if spread.runs_seen < self.runs.len() {
                    spread.least_seconds = 0.0;
                }
                spreads.push(spread);
            }
        }
        Profile {
            tree: Tree::new(self.header, nodes),
            runs: self.runs,
            spreads,
        }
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

/// A rate at which both clocks' ticks are whole, or else one that is finer than either.
fn common_rate(a: u64, b: u64) -> u64 {
    let (mut divisor, mut rest) = (a.max(1), b);
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    let multiple = (a / divisor).checked_mul(b);
    (multiple.filter(|&rate| rate <= MAX_COMMON_RATE))
        .unwrap_or(a.max(b).max(NANOSECONDS_PER_SECOND))
}

fn converted(totals: &Totals, from: u64, to: u64) -> Totals {
    let convert = |ticks| convert_ticks(ticks, from, to);
    Totals {
        ticks: convert(totals.ticks),
        self_ticks: convert(totals.self_ticks),
        shortest: totals.shortest.map(convert),
        longest: totals.longest.map(convert),
        ..totals.clone()
    }
}

/// Keeps the facts on which the two agree, and adds up the rest.
fn merged_header(a: &Header, b: &Header, rate: u64) -> Header {
    fn agreed<T: PartialEq + Clone + Default>(a: &T, b: &T) -> T {
        if a == b { a.clone() } else { T::default() }
    }
    let run = |of: &Header| Some(convert_ticks(of.run_ticks?, of.ticks_per_second, rate));
    let cost = |of: &Header| Some(of.scope_cost_ticks? * of.seconds(rate));
    Header {
        nested: a.nested || b.nested,
        timer: agreed(&a.timer, &b.timer),
        ticks_per_second: rate,
        run_ticks: run(a).zip(run(b)).map(|(a, b)| a.saturating_add(b)),
        scope_cost_ticks: cost(a).into_iter().chain(cost(b)).reduce(f64::max),
        running: a.running || b.running,
        program: agreed(&a.program, &b.program),
        pid: agreed(&a.pid, &b.pid),
        host: agreed(&a.host, &b.host),
        rank: agreed(&a.rank, &b.rank),
        cpu: agreed(&a.cpu, &b.cpu),
        build: agreed(&a.build, &b.build),
        notes: Vec::new(),
        dropped: sum_dropped(a.dropped, b.dropped),
    }
}

pub fn sum_dropped(mut a: Dropped, mut b: Dropped) -> Dropped {
    for ((_, sum), (_, count)) in a.counts_mut().into_iter().zip(b.counts_mut()) {
        *sum = sum.saturating_add(*count);
    }
    a
}
