//! The columns that are empty unless a program asked for them: budgets, items and counters.

use super::times::cells;
use super::{Cell, Table};
use crate::model::Metric;
use crate::{Profile, Row};

/// What one miss brings in from memory, on most processors.
const CACHE_LINE_BYTES: u64 = 64;

/// Each with its key and its heading.
const PERCENTILES: [(&str, &str, f64); 4] = [
    ("median_s", "median", 0.5),
    ("p90_s", "90%", 0.9),
    ("p99_s", "99%", 0.99),
    ("p999_s", "99.9%", 0.999),
];

impl<'a> Table<'a> {
    /// Adds figures for the percentiles and the longest call, where an item is the
    /// [index](crate::Row::index) of a row of `profile`.
    pub fn show_percentiles(&mut self, profile: &'a Profile) {
        for (_, heading, fraction) in PERCENTILES {
            self.figure(heading, percentiles(fraction, profile));
        }
        self.figure("max", cells(Metric::Longest, profile));
    }

    pub(super) fn add_percentile_fields(&mut self, profile: &'a Profile) {
        for (key, _, fraction) in PERCENTILES {
            self.field(key, percentiles(fraction, profile));
        }
    }

    /// Adds the columns for items, budgets and counters, where an item is the
    /// [index](crate::Row::index) of a row of `profile`. People see only those that were measured.
    pub fn add_measured(&mut self, profile: &'a Profile) {
        self.column("items_per_s", "items/s", move |at| {
            let row = profile.row_at(at);
            Cell::rate_of(row.items() as f64, row)
        });
        for &metric in Metric::ALL.iter().filter(|metric| !metric.is_basic()) {
            if self.find(metric.key()).is_some() {
                continue;
            }
            self.field(metric.key(), cells(metric, profile));
            if let Some(heading) = metric.heading() {
                self.figure(heading, cells(metric, profile));
            }
            self.add_derived(metric, profile);
        }
    }

    /// The columns that are worked out from `metric`, and go beside it.
    fn add_derived(&mut self, metric: Metric, profile: &'a Profile) {
        let totals = |at| profile.row_at(at).totals();
        match metric {
            Metric::Budget => self.column("margin_s", "margin", move |at| {
                Cell::margin(totals(at), &profile.header)
            }),
            Metric::Abandoned if profile.rows().any(|row| row.abandoned() > 0) => {
                self.figure("abandoned", cells(metric, profile))
            }
            Metric::Instructions => {
                self.column("instructions_per_cycle", "instr/cycle", move |at| {
                    let count = |metric| totals(at).get(metric).unwrap_or(0) as f64;
                    let cycles = if totals(at).lacks_perf_events() {
                        0.0
                    } else {
                        count(Metric::Cycles)
                    };
                    Cell::rate(count(Metric::Instructions), cycles)
                })
            }
            Metric::UncountedTime if profile.rows().any(|row| row.totals().lacks_perf_events()) => {
                self.figure("uncounted", cells(metric, profile))
            }
            Metric::CacheMisses => self
                .column("missed_bytes", "bytes missed", move |at| {
                    missed_bytes(profile.row_at(at), profile)
                        .map(Cell::Count)
                        .into()
                })
                .figure("nominal bytes", move |at| {
                    let nominal =
                        missed_bytes(profile.row_at(at), profile).map(|_| totals(at).bytes);
                    nominal.filter(|&bytes| bytes > 0).map(Cell::Count).into()
                }),
            _ => self,
        };
    }
}

fn percentiles(fraction: f64, profile: &Profile) -> impl Fn(usize) -> Cell {
    move |at| {
        let time = profile.row_at(at).percentile(fraction);
        time.map(|time| Cell::Seconds(time.as_secs_f64())).into()
    }
}

/// Only Intel's processors count the misses that go to memory.
fn missed_bytes(row: Row<'_>, profile: &Profile) -> Option<u64> {
    let is_known = profile.header.cpu.contains("Intel") && !row.totals().lacks_perf_events();
    let misses = row.get(Metric::CacheMisses).filter(|_| is_known)?;
    Some(misses.saturating_mul(CACHE_LINE_BYTES))
}
