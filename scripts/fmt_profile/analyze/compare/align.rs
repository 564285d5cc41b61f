//! Lays the rows of several runs side by side, in seconds and at one loop count.

use foldhash::HashSet;
use sigprof_core::__private::{Label, Node, Tree};

use super::Figures;
use super::noise::Sample;
use crate::calls::{LabelId, Names, RowId, Rows};

/// A row's figures in each run that has it.
pub type Readings = Vec<Option<Figures>>;

pub struct Aligned {
    /// Every row of any run, depth first, with no totals.
    pub nodes: Vec<Node>,
    /// One for each node.
    pub readings: Vec<Readings>,
    /// False if a flat run forced the others to be flattened too.
    pub nested: bool,
}

impl Aligned {
    pub fn new(runs: &[&Tree]) -> Self {
        let mut union = Union {
            names: Names::default(),
            rows: Rows::default(),
            readings: Vec::new(),
            runs: runs.len(),
            nested: runs.iter().all(|run| run.header.nested),
            shapeless: shapeless_names(runs),
        };
        for (position, run) in runs.iter().enumerate() {
            union.add(position, run);
        }
        let in_order = union.rows.depth_first().map(|(row, depth)| {
            let node = Node {
                depth,
                label: union.names.label(union.rows[row].label),
                ..Node::default()
            };
            (node, std::mem::take(&mut union.readings[row]))
        });
        let (nodes, readings) = in_order.unzip();
        Self {
            nodes,
            readings,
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
                if scales.iter().any(|&scale| scale != 1.0) {
                    scaled.push(node);
                }
            }
            for (reading, &scale) in readings.iter_mut().zip(&scales) {
                *reading = reading.map(|figures| figures.times(scale));
            }
        }
        scaled
    }
}

fn loop_scales(readings: &Readings, first_new: usize) -> Vec<f64> {
    // Folded stacks have no counts.
    let loops = |reading: &Option<Figures>| Some(reading.as_ref()?.calls).filter(|&n| n > 0.0);
    let wanted = Sample::new(readings[first_new..].iter().filter_map(loops)).median();
    let scale = |reading| loops(reading).filter(|_| wanted > 0.0).map(|n| wanted / n);
    (readings.iter().map(|reading| scale(reading).unwrap_or(1.0))).collect()
}

/// The names in those runs whose format has no shapes.
fn shapeless_names<'a>(runs: &[&'a Tree]) -> HashSet<&'a str> {
    let is_shapeless = |run: &&&Tree| run.nodes.iter().all(|node| node.label.shape.is_empty());
    let nodes = runs.iter().filter(is_shapeless).flat_map(|run| &run.nodes);
    nodes.map(|node| &*node.label.name).collect()
}

struct Union<'a> {
    names: Names,
    rows: Rows,
    readings: Vec<Readings>,
    runs: usize,
    nested: bool,
    shapeless: HashSet<&'a str>,
}

impl Union<'_> {
    fn add(&mut self, position: usize, run: &Tree) {
        let mut ancestors: Vec<RowId> = Vec::new();
        let mut open_calls: Vec<u32> = Vec::new();
        for node in &run.nodes {
            for closed in ancestors.drain(node.depth..) {
                open_calls[closed] -= 1;
            }
            let parent = ancestors.last().copied().filter(|_| self.nested);
            let label = self.common_label(&node.label);
            let row = self.rows.child(parent, label);
            (self.readings).resize_with(self.rows.len(), || vec![None; self.runs]);
            open_calls.resize(self.rows.len(), 0);

            // Flattening brings the levels of a recursion into one row.
            let ticks = if open_calls[row] == 0 {
                node.totals.ticks
            } else {
                0
            };
            let self_ticks = if self.nested {
                node.totals.self_ticks
            } else {
                ticks
            };
            let figures = self.readings[row][position].get_or_insert_default();
            figures.total += run.header.seconds(ticks);
            figures.self_time += run.header.seconds(self_ticks);
            figures.calls += node.totals.calls as f64;
            open_calls[row] += 1;
            ancestors.push(row);
        }
    }

    /// VSIPL++ writes a shape as part of the name, and folded stacks leave it out.
    fn common_label(&mut self, Label { name, shape }: &Label) -> LabelId {
        if !shape.is_empty() && !self.shapeless.is_empty() {
            let tag = format!("{name} {shape}");
            if let Some(known) = [&*tag, name]
                .iter()
                .find_map(|text| self.shapeless.get(*text))
            {
                return self.names.intern(known).into();
            }
        }
        LabelId {
            name: self.names.intern(name),
            shape: self.names.intern(shape),
        }
    }
}
