//! Sets each row's counts against the machine's limits.

use std::sync::LazyLock;

use regex::Regex;
use sigprof_core::__private::outline::Outline;
use sigprof_core::__private::{Label, Node, Tree};

use super::Machine;

/// A word of type letters, such as `Z,Z` or `D-Z`, of which one is double precision.
static DOUBLE_PRECISION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|\s)([A-Z][,-])*[DZ]([,-][A-Z])*(\s|$)").expect("the pattern is valid")
});

pub struct Roofline<'a> {
    pub machine: &'a Machine,
    /// One for each node of the tree; `None` where it has no counts or took no time.
    pub standings: Vec<Option<Standing<'a>>>,
}

/// How one row stands against the machine.
#[derive(Clone, Copy, Debug)]
pub struct Standing<'a> {
    /// `arithmetic`, or the level of memory that holds its working set.
    pub bound: &'a str,
    pub seconds: f64,
    /// How many were busy, on average.
    pub threads: f64,
    /// `None` if it counts no bytes.
    pub bytes_per_second: Option<f64>,
    /// The time that it would take at its bound.
    pub least_seconds: f64,
}

impl<'a> Roofline<'a> {
    pub fn new(machine: &'a Machine, outline: &Outline<'_>) -> Self {
        let mut working_sets = Vec::<u64>::new();
        let mut standings = Vec::new();
        for (node, Node { totals, .. }) in outline.tree().nodes.iter().enumerate() {
            // `vmul` is given a row at a time, but those rows come from `vmmul`'s whole matrix.
            let enclosing = outline
                .parent(node)
                .map_or(0, |parent| working_sets[parent]);
            working_sets.push(enclosing.max(totals.bytes / totals.calls.max(1)));
            standings.push(Standing::of(node, outline, machine, working_sets[node]));
        }
        Self { machine, standings }
    }

    /// The rows with a standing and none under them, whose savings do not overlap.
    pub fn innermost(&self, outline: &Outline<'_>) -> Vec<(usize, Standing<'a>)> {
        let is_innermost = outline.innermost(|node| self.standings[node].is_some());
        (0..self.standings.len())
            .rev()
            .filter(|&node| is_innermost[node])
            .filter_map(|node| Some((node, self.standings[node]?)))
            .collect()
    }
}

impl<'a> Standing<'a> {
    fn of(
        node: usize,
        outline: &Outline<'_>,
        machine: &'a Machine,
        working_set: u64,
    ) -> Option<Self> {
        let Tree { header, nodes, .. } = outline.tree();
        let Node { label, totals, .. } = &nodes[node];
        if totals.ticks == 0 || (totals.ops == 0 && totals.bytes == 0) {
            return None;
        }
        let peak = if is_double_precision(label) {
            machine.f64_flops
        } else {
            machine.f32_flops
        };
        let bandwidth = machine.bandwidth(working_set);
        let threads = (outline.busy_ticks(node) as f64 / totals.ticks as f64).max(1.0);
        let computing = totals.ops as f64 / peak.on(threads);
        let moving = totals.bytes as f64 / bandwidth.bytes_per_second.on(threads);
        let seconds = header.seconds(totals.ticks);
        Some(Self {
            bound: if computing > moving {
                "arithmetic"
            } else {
                &bandwidth.level
            },
            seconds,
            threads,
            bytes_per_second: (totals.bytes > 0).then(|| totals.bytes as f64 / seconds),
            least_seconds: computing.max(moving),
        })
    }

    /// Over 1 where the counts overstate the work, or the data was in a nearer cache.
    pub fn share_of_bound(self) -> f64 {
        self.least_seconds / self.seconds
    }

    pub fn saving_seconds(self) -> f64 {
        (self.seconds - self.least_seconds).max(0.0)
    }
}

/// VSIPL++ puts the letters in the name.
fn is_double_precision(label: &Label) -> bool {
    DOUBLE_PRECISION.is_match(&label.shape) || DOUBLE_PRECISION.is_match(&label.name)
}
