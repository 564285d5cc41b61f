//! Measures the flame graph. Widths are busy time, so children fit in their parent on any threads,
//! and a wait takes no room.

use std::cmp::Reverse;
use std::time::Duration;

use serde::Serialize;
use sigprof_core::internal::table::{Line, Table, Tone, text};
use sigprof_core::model::Metric;
use sigprof_core::{Profile, Row};

use super::{hue, printable};
use crate::view::columns;

const MOST_WAITS_NAMED: usize = 3;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Flame {
    /// What the whole width stands for.
    pub seconds: f64,
    /// Whether threads or waits make busy time differ from the calls' time.
    pub is_busy_time: bool,
    /// One for each line.
    pub frames: Vec<FlameFrame>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct FlameFrame {
    #[serde(skip)]
    pub depth: usize,
    pub seconds: f64,
    pub hue: u32,
}

impl Flame {
    /// `tree` must be the tree view of `profile`.
    pub fn new(tree: &Table<'_>, profile: &Profile) -> Self {
        let frames = Vec::from_iter(tree.lines().map(|line| match line {
            Line::Item(at) => {
                let row = profile.row_at(at);
                FlameFrame {
                    depth: row.depth(),
                    seconds: profile.header.seconds(row.busy_ticks()),
                    hue: hue(row.name()),
                }
            }
            Line::MadeUp(line) => FlameFrame {
                depth: line.caption.depth,
                seconds: line.busy_seconds,
                hue: hue(&line.caption.name),
            },
        }));
        let top_level = frames.iter().filter(|frame| frame.depth == 0);
        let seconds = top_level.fold(0.0, |sum, frame| sum + frame.seconds);
        let waits = waits(tree.items.iter().map(|&at| profile.row_at(at)));
        let is_function =
            |line| matches!(line, Line::MadeUp(it) if it.caption.tone == Tone::Sampled);
        let functions = (tree.lines().any(is_function)).then(|| {
            "Frames in italics are functions, whose widths are estimated from samples.".into()
        });
        Self {
            seconds,
            is_busy_time: !profile.has_one_time(),
            frames,
            notes: [waits, functions].into_iter().flatten().collect(),
        }
    }
}

/// A sentence on the time that has no frame.
fn waits<'a>(rows: impl Iterator<Item = Row<'a>>) -> Option<String> {
    let mut waits = Vec::from_iter(rows.flat_map(|row| {
        let own = Duration::from_nanos(row.get(Metric::SelfWaiting).unwrap_or(0));
        [
            (own, row, ""),
            (row.queued().unwrap_or_default(), row, ":(queued)"),
        ]
    }));
    waits.retain(|(time, ..)| !time.is_zero());
    waits.sort_by_key(|&(time, ..)| Reverse(time));
    let mut named = Vec::from_iter(
        waits
            .iter()
            .take(MOST_WAITS_NAMED)
            .map(|&(time, row, end)| {
                let time = text::duration(time.as_secs_f64());
                format!("{time} in {}{end}", printable(&columns::path(row)))
            }),
    );
    if let more @ 1.. = waits.len() - named.len() {
        named.push(format!("and {} more", text::count(more as u64)));
    }
    (!named.is_empty()).then(|| format!("Waits have no width: {}.", named.join(", ")))
}
