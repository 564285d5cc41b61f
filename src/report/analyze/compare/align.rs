//! Lays the rows of several runs side by side, in seconds and at one loop count.

use sigprof_core::Profile;
use sigprof_core::internal::Node;
use sigprof_core::model::Label;

use super::reading::RunReading;
use super::sample::median;
use super::spelling::Spelling;
use crate::calls::{ProfileBuilder, outermost_rows};

pub struct Aligned {
    /// Every row of any run, depth first, with no totals.
    pub nodes: Vec<Node>,
    /// For each node, its readings in the runs that have it, in the order of the runs.
    pub readings: Vec<Vec<RunReading>>,
    /// False if a flat run forced the others to be flattened too.
    pub nested: bool,
}

impl Aligned {
    pub fn new(runs: &[&Profile]) -> Self {
        let mut union = Union {
            rows: ProfileBuilder::default(),
            readings: Vec::new(),
            nested: runs.iter().all(|run| run.header.nested),
            spelling: Spelling::new(runs),
        };
        for (position, run) in runs.iter().enumerate() {
            union.add(position, run);
        }
        let in_order = union.rows.depth_first();
        Self {
            readings: (in_order.map(|(row, _)| std::mem::take(&mut union.readings[row]))).collect(),
            nodes: union.rows.into_nodes(Label::clone),
            nested: union.nested,
        }
    }

    /// Takes a top-level row's calls for the loop count of all under it, and scales each run to
    /// the usual count of the runs from `first_new` on. Returns the nodes where that did anything.
    pub fn level_loop_counts(&mut self, first_new: usize) -> Vec<usize> {
        let mut scaled = Vec::new();
        let mut scales = Vec::new();
        for (node, readings) in self.readings.iter_mut().enumerate() {
            if self.nodes[node].depth == 0 {
                scales = loop_scales(readings, first_new);
                scaled.extend((!scales.is_empty()).then_some(node));
            }
            for reading in readings {
                if let Ok(at) = scales.binary_search_by_key(&reading.run, |&(run, _)| run) {
                    reading.scale(scales[at].1);
                }
            }
        }
        scaled
    }
}

/// The runs that must be scaled, each with its factor.
fn loop_scales(readings: &[RunReading], first_new: usize) -> Vec<(usize, f64)> {
    // Folded stacks have no counts, and an instant is no loop: it takes no time.
    let timed = readings.iter().filter(|it| it.figures.total > 0.0);
    let counted = timed.filter_map(|it| Some((it, it.figures.calls.filter(|&n| n > 0.0)?)));
    // A step of a chain has a call for each block, so only its operations tell how often it ran.
    let calls_differ = (counted.clone().zip(counted.clone().skip(1))).any(|(a, b)| a.1 != b.1);
    let is_by_ops = calls_differ && counted.clone().all(|(it, _)| it.shaped_ops > 0.0);
    let loops = counted.map(|(it, calls)| (it.run, if is_by_ops { it.shaped_ops } else { calls }));
    let new = loops.clone().filter(|&(run, _)| run >= first_new);
    let wanted = median(new.map(|(_, calls)| calls));
    let unlike = loops.filter(|&(_, calls)| wanted > 0.0 && calls != wanted);
    unlike.map(|(run, calls)| (run, wanted / calls)).collect()
}

struct Union<'a> {
    rows: ProfileBuilder<Label>,
    readings: Vec<Vec<RunReading>>,
    nested: bool,
    spelling: Spelling<'a>,
}

impl Union<'_> {
    fn add(&mut self, position: usize, run: &Profile) {
        let label = |node: &Node| self.spelling.common(&node.label);
        let is_outermost = (!self.nested).then(|| outermost_rows(run, label));
        let mut ancestors = Vec::new();
        let readings = RunReading::of_run(position, run);
        for (at, (node, mut reading)) in run.nodes().iter().zip(readings).enumerate() {
            ancestors.truncate(node.depth);
            let parent = ancestors.last().copied().filter(|_| self.nested);
            let row = self.rows.child(parent, label(node));
            ancestors.push(row);
            if let Some(is_outermost) = &is_outermost {
                // Flattening brings the levels of a recursion into one row.
                reading.scale_times(f64::from(u8::from(is_outermost[at])));
                reading.figures.self_time = reading.figures.total;
            }
            self.readings.resize_with(self.rows.len(), Vec::new);
            match self.readings[row].last_mut() {
                Some(same_run) if same_run.run == position => same_run.add(&reading),
                _ => self.readings[row].push(reading),
            }
        }
    }
}
