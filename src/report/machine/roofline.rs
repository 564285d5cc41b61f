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
    /// Its busy time.
    pub seconds: f64,
    /// For one thread. It is `None` if the row counts no bytes.
    pub bytes_per_second: Option<f64>,
    /// Its busy time at its bound.
    pub least_seconds: f64,
}

/// What a row shares the machine with.
#[derive(Clone, Copy, Default)]
struct Setting {
    working_set: u64,
    /// How many were busy under it, or else under the nearest row around it that has a wall time.
    threads: f64,
}

impl<'a> Roofline<'a> {
    pub fn new(machine: &'a Machine, profile: &'a Profile) -> Self {
        let mut settings = Vec::<Setting>::new();
        let standings = profile.rows().map(|row| {
            let around = row.parent().map(|parent| settings[parent.index()]);
            let Setting {
                working_set,
                threads,
            } = around.unwrap_or_default();
            settings.push(Setting {
                // `vmul` is given a row at a time, but those rows come from `vmmul`'s whole matrix.
                working_set: working_set.max(row.bytes() / row.calls().max(1)),
                threads: row.threads().unwrap_or(threads).max(1.0),
            });
            Standing::of(row, &profile.header, machine, settings[row.index()])
        });
        let mut standings = Vec::from_iter(standings);
        raise_savings(&mut standings, profile);
        Self { profile, standings }
    }
}

/// A row can save at least what its children can. Its own count may overstate the work, as that of a
/// filter does when it goes by FFT.
fn raise_savings(standings: &mut [Option<Standing<'_>>], profile: &Profile) {
    // For each row, what the rows under it can save, and the one of them that needs the most time.
    let mut below = vec![(0.0, None::<Standing<'_>>); standings.len()];
    for row in profile.rows().rev() {
        let (mut saving, mut greatest) = below[row.index()];
        if let Some(own) = &mut standings[row.index()] {
            if let Some(child) = greatest.filter(|_| saving > own.saving_seconds()) {
                (own.bound, own.least_seconds) = (child.bound, own.seconds - saving);
            }
            (saving, greatest) = (own.saving_seconds(), Some(*own));
        }
        if let Some((sum, kept)) = row.parent().map(|parent| &mut below[parent.index()]) {
            let least = |it: Option<Standing<'_>>| it.map(|it| it.least_seconds);
            *sum += saving;
            *kept = if least(greatest) > least(*kept) {
                greatest
            } else {
                *kept
            };
        }
    }
}

impl<'a> Standing<'a> {
    fn of(row: Row<'_>, header: &Header, machine: &'a Machine, setting: Setting) -> Option<Self> {
        let (
            totals,
            Setting {
                working_set,
                threads,
            },
        ) = (row.totals(), setting);
        if row.busy_ticks() == 0 || (totals.ops == 0 && totals.bytes == 0) {
            return None;
        }
        let peak = if is_double_precision(row.label()) {
            machine.f64_flops
        } else {
            machine.f32_flops
        };
        let bandwidth = machine.bandwidth(working_set);
        let computing = totals.ops as f64 * threads / peak.on(threads);
        let moving = totals.bytes as f64 * threads / bandwidth.bytes_per_second.on(threads);
        let seconds = header.seconds(row.busy_ticks());
        Some(Self {
            bound: if computing > moving {
                "arithmetic"
            } else {
                &bandwidth.level
            },
            seconds,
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
