//! Sets each row's counts against the machine's limits.

use std::sync::LazyLock;

use regex::Regex;
use sigprof_core::__private::Label;
use sigprof_core::__private::outline::Outline;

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
    /// Whether no row around it has a standing, so that its saving is in no other.
    pub is_outermost: bool,
}

impl<'a> Roofline<'a> {
    pub fn new(machine: &'a Machine, outline: &Outline<'_>) -> Self {
        let tree = outline.tree();
        let mut standings: Vec<Option<Standing<'_>>> = Vec::new();
        // For each open level: the working set so far, and whether any row there had a standing.
        let mut around: Vec<(u64, bool)> = Vec::new();
        for (index, node) in tree.nodes.iter().enumerate() {
            let totals = &node.totals;
            around.truncate(node.depth);
            let (enclosing_set, is_enclosed) = around.last().copied().unwrap_or_default();
            // `vmul` is given a row at a time, but those rows come from `vmmul`'s whole matrix.
            let working_set = enclosing_set.max(totals.bytes / totals.calls.max(1));
            let threads = (outline.busy_ticks(index) as f64 / totals.ticks as f64).max(1.0);

            let peak = if is_double_precision(&node.label) {
                machine.f64_flops
            } else {
                machine.f32_flops
            };
            let bandwidth = machine.bandwidth(working_set);
            let computing = totals.ops as f64 / peak.on(threads);
            let moving = totals.bytes as f64 / bandwidth.bytes_per_second.on(threads);
            let seconds = tree.header.seconds(totals.ticks);
            let has_figures = (totals.ops > 0 || totals.bytes > 0) && totals.ticks > 0;
            standings.push(has_figures.then(|| Standing {
                bound: if computing > moving {
                    "arithmetic"
                } else {
                    &bandwidth.level
                },
                seconds,
                threads,
                bytes_per_second: (totals.bytes > 0).then(|| totals.bytes as f64 / seconds),
                least_seconds: computing.max(moving),
                is_outermost: !is_enclosed,
            }));
            around.push((working_set, is_enclosed || has_figures));
        }
        Self { machine, standings }
    }
}

impl Standing<'_> {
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
