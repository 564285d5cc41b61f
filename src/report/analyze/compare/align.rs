//! Lays the rows of several runs side by side, in seconds and at one loop count.

use foldhash::HashSet;
use sigprof_core::Profile;
use sigprof_core::model::{Label, Node};

use super::Figures;
use super::noise::Sample;
use crate::calls::{ProfileBuilder, outermost_rows};

/// A row's figures in the runs that have it, each with the run's position, in that order.
pub type Readings = Vec<(usize, Figures)>;

pub struct Aligned {
    /// Every row of any run, depth first, with no totals.
    pub nodes: Vec<Node>,
    /// One for each node.
    pub readings: Vec<Readings>,
    /// False if a flat run forced the others to be flattened too.
    pub nested: bool,
}

impl Aligned {
    pub fn new(runs: &[&Profile]) -> Self {
        let mut union = Union {
            rows: ProfileBuilder::default(),
            readings: Vec::new(),
            nested: runs.iter().all(|run| run.header.nested),
            shapeless: shapeless_names(runs),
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
            for (run, figures) in readings {
                if let Ok(at) = scales.binary_search_by_key(run, |&(run, _)| run) {
                    *figures = figures.times(scales[at].1);
                }
            }
        }
        scaled
    }
}

/// The runs that must be scaled, each with its factor.
fn loop_scales(readings: &Readings, first_new: usize) -> Vec<(usize, f64)> {
    // Folded stacks have no counts, and an instant is no loop: it takes no time.
    let loops = readings
        .iter()
        .filter(|(_, it)| it.calls > 0.0 && it.total > 0.0);
    let new = loops.clone().filter(|&&(run, _)| run >= first_new);
    let wanted = Sample::new(new.map(|(_, it)| it.calls)).median();
    let unlike = loops.filter(|(_, it)| wanted > 0.0 && it.calls != wanted);
    unlike.map(|&(run, it)| (run, wanted / it.calls)).collect()
}

/// The names in those runs whose format has no shapes.
fn shapeless_names<'a>(runs: &[&'a Profile]) -> HashSet<&'a str> {
    let is_shapeless = |run: &&&Profile| run.rows().all(|row| row.shape().is_empty());
    let rows = runs.iter().filter(is_shapeless).flat_map(|run| run.rows());
    rows.map(|row| row.name()).collect()
}

struct Union<'a> {
    rows: ProfileBuilder<Label>,
    readings: Vec<Readings>,
    nested: bool,
    shapeless: HashSet<&'a str>,
}

impl Union<'_> {
    fn add(&mut self, position: usize, run: &Profile) {
        // Flattening brings the levels of a recursion into one row.
        let is_outermost = (!self.nested).then(|| outermost_rows(run, |it| self.common(&it.label)));
        let mut ancestors = Vec::new();
        for (
            at,
            Node {
                depth,
                label,
                totals,
            },
        ) in run.nodes().iter().enumerate()
        {
            ancestors.truncate(*depth);
            let parent = ancestors.last().copied().filter(|_| self.nested);
            let row = self.rows.child(parent, self.common(label));
            ancestors.push(row);

            let (ticks, self_ticks) = match &is_outermost {
                None => (totals.ticks, totals.self_ticks),
                Some(is_outermost) if is_outermost[at] => (totals.ticks, totals.ticks),
                Some(_) => (0, 0),
            };
            self.readings.resize_with(self.rows.len(), Vec::new);
            let readings = &mut self.readings[row];
            let (_, mut figures) = readings.pop_if(|it| it.0 == position).unwrap_or_default();
            figures.total += run.header.seconds(ticks);
            figures.self_time += run.header.seconds(self_ticks);
            figures.calls += totals.calls as f64;
            readings.push((position, figures));
        }
    }

    /// VSIPL++ writes a shape as part of the name, and folded stacks leave it out.
    fn common(&self, label: &Label) -> Label {
        if label.shape.is_empty() || self.shapeless.is_empty() {
            return label.clone();
        }
        let tag = label.to_string();
        let spellings = [&*tag, &label.name];
        let known = spellings.iter().find_map(|text| self.shapeless.get(*text));
        known.map_or_else(|| label.clone(), |name| Label::new(name, ""))
    }
}
