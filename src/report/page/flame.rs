//! Lays out the flame graph. Widths are busy time, so children fit in their parent on any threads.

use serde::Serialize;
use sigprof_core::Profile;
use sigprof_core::table::{Line, Table};

use super::hue;

#[derive(Serialize)]
pub(super) struct Flame {
    /// What the whole width stands for.
    pub seconds: f64,
    /// One for each line.
    pub frames: Vec<FlameFrame>,
}

/// Its place is in fractions of the whole width.
#[derive(Serialize)]
pub(super) struct FlameFrame {
    pub start: f64,
    pub width: f64,
    pub hue: u32,
}

impl Flame {
    /// `tree` must be the tree view of `profile`.
    pub fn new(tree: &Table<'_>, profile: &Profile) -> Self {
        // The depth, the busy seconds and the hue.
        let measure = |line| match line {
            Line::Item(at) => {
                let row = profile.row_at(at);
                (
                    row.depth(),
                    profile.header.seconds(row.busy_ticks()),
                    hue(row.name()),
                )
            }
            Line::MadeUp(line) => (line.caption.depth, line.busy_seconds, 0),
        };
        let top_level = tree.lines().map(measure).filter(|&(depth, ..)| depth == 0);
        let whole = top_level.fold(0.0, |sum, (_, seconds, _)| sum + seconds);
        // What is still free at each level.
        let mut rooms = vec![(0.0_f64, 1.0)];
        let frames = tree.lines().map(measure).map(|(depth, seconds, hue)| {
            let (start, limit) = rooms[depth];
            let end = (start + seconds / whole.max(f64::MIN_POSITIVE)).min(limit);
            rooms.splice(depth.., [(end, limit), (start, end)]);
            FlameFrame {
                start,
                width: end - start,
                hue,
            }
        });
        Self {
            frames: frames.collect(),
            seconds: whole,
        }
    }
}
