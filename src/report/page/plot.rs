//! The lines and points of the roofline plot, all for one thread.

use serde::Serialize;
use sigprof_core::internal::table::text;
use sigprof_core::{Profile, Row};

use super::{hue, printable};
use crate::Options;
use crate::analyze::Limits;
use crate::machine::{Machine, Roofline};
use crate::view::columns;

/// More would hide one another.
const MAX_POINTS: usize = 200;

#[derive(Serialize)]
pub(super) struct Plot<'a> {
    peaks: [(&'static str, f64); 2],
    bandwidths: Vec<(&'a str, f64)>,
    points: Vec<Point<'a>>,
    notes: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Point<'a> {
    text: String,
    above: String,
    hue: u32,
    seconds: f64,
    /// One of these may be zero.
    flops: f64,
    bytes_per_second: f64,
    bound: &'a str,
    share_of_bound: f64,
}

impl<'a> Plot<'a> {
    /// The depth is no limit here, since the rows that count their work are mostly the deepest.
    pub fn new(machine: &'a Machine, profile: &'a Profile, options: &Options) -> Self {
        let standings = Roofline::new(machine, profile).standings;
        let with_standing = |row: Row<'a>| Some((row, standings[row.index()]?));
        let mut rows = Vec::from_iter(profile.rows().filter_map(with_standing));
        let all = rows.len();
        let limits = Limits {
            depth: usize::MAX,
            ..options.limits()
        };
        let is_shown = limits.shown(profile);
        rows.retain(|&(row, _)| is_shown(row));
        rows.sort_by(|(_, a), (_, b)| b.seconds.total_cmp(&a.seconds));
        rows.truncate(MAX_POINTS);

        let note = match all - rows.len() {
            _ if all == 0 => Some("No row counts operations or bytes.".into()),
            0 => None,
            more => Some(format!(
                "Rows with counts that are too short or are filtered out, and have no dot: {}.",
                text::count(more as u64)
            )),
        };
        let points = rows.into_iter().map(|(row, standing)| Point {
            text: printable(&row.label().to_string()),
            above: printable(&above(row)),
            hue: hue(row.name()),
            seconds: standing.seconds,
            flops: row.ops() as f64 / standing.seconds,
            bytes_per_second: standing.bytes_per_second.unwrap_or(0.0),
            bound: standing.bound,
            share_of_bound: standing.share_of_bound(),
        });
        Self {
            peaks: machine
                .peaks()
                .map(|(name, limit)| (name, limit.one_thread)),
            bandwidths: (machine.levels())
                .map(|at| (&*at.level, at.bytes_per_second.one_thread))
                .collect(),
            points: points.collect(),
            notes: note.into_iter().collect(),
        }
    }
}

/// The names around `row`, such as `frame:vmmul:`.
fn above(row: Row<'_>) -> String {
    let mut path = columns::path(row);
    path.truncate(path.len() - row.label().to_string().len());
    path
}
