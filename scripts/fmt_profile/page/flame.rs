//! Lays out the flame graph. Widths are busy time, so children fit in their parent on any threads.

use serde::Serialize;
use sigprof_core::__private::lines::{Line, Subject};
use sigprof_core::__private::outline::Outline;

use super::hue;

#[derive(Serialize)]
pub(super) struct Flame {
    /// What the whole width stands for.
    pub seconds: f64,
    /// One for each line.
    pub frames: Vec<Frame>,
}

/// Its place is in fractions of the whole width.
#[derive(Serialize)]
pub(super) struct Frame {
    pub start: f64,
    pub width: f64,
    pub hue: u32,
}

impl Flame {
    pub fn new(outline: &Outline<'_>, lines: &[Line]) -> Self {
        let tree = outline.tree();
        let ticks = |line: &Line| match line.subject {
            Subject::Node(node) => outline.busy_ticks(node) as f64,
            _ => line.ticks as f64,
        };
        let top_level = lines.iter().filter(|line| line.branch.depth() == 0);
        let whole: f64 = top_level.map(ticks).sum();
        // What is still free at each level.
        let mut rooms = vec![(0.0_f64, 1.0)];
        let frames = lines.iter().map(|line| {
            let depth = line.branch.depth();
            let (start, limit) = rooms[depth];
            let end = (start + ticks(line) / whole.max(1.0)).min(limit);
            rooms.splice(depth.., [(end, limit), (start, end)]);
            Frame {
                start,
                width: end - start,
                hue: match line.subject {
                    Subject::Node(node) => hue(&tree.nodes[node].label.name),
                    _ => 0,
                },
            }
        });
        Self {
            frames: frames.collect(),
            seconds: whole * tree.header.seconds(1),
        }
    }
}
