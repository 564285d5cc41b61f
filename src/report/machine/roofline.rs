//! Sets each row's counts against the machine's limits.

use std::sync::LazyLock;

use regex::Regex;
use sigprof_core::model::{Header, Label};
use sigprof_core::{Profile, Row};

use super::Machine;

/// A word of type letters, such as `Z,Z` or `D-Z`, of which one is double precision.
static DOUBLE_PRECISION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|\s)([A-Z][,-])*[DZ]([,-][A-Z])*(\s|$)").expect("the pattern is valid")
});

pub struct Roofline<'a> {
    pub profile: &'a Profile,
    /// One for each row; `None` where it has no counts or took no time.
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
    pub fn new(machine: &'a Machine, profile: &'a Profile) -> Self {
        let mut working_sets = Vec::<u64>::new();
        let standings = profile.rows().map(|row| {
            // `vmul` is given a row at a time, but those rows come from `vmmul`'s whole matrix.
            let enclosing = row
                .parent()
                .map_or(0, |parent| working_sets[parent.index()]);
            working_sets.push(enclosing.max(row.bytes() / row.calls().max(1)));
            Standing::of(row, &profile.header, machine, working_sets[row.index()])
        });
        Self {
            profile,
            standings: standings.collect(),
        }
    }
}

impl<'a> Standing<'a> {
    fn of(row: Row<'_>, header: &Header, machine: &'a Machine, working_set: u64) -> Option<Self> {
        let totals = row.totals();
        if totals.ticks == 0 || (totals.ops == 0 && totals.bytes == 0) {
            return None;
        }
        let peak = if is_double_precision(row.label()) {
            machine.f64_flops
        } else {
            machine.f32_flops
        };
        let bandwidth = machine.bandwidth(working_set);
        let threads = (row.busy_ticks() as f64 / totals.ticks as f64).max(1.0);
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
