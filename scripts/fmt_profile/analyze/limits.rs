//! Decides which rows of a tree are shown. No figure changes.

use sigprof_core::__private::outline::Outline;
use sigprof_core::__private::{Node, Tree};

use crate::calls::Selection;

#[derive(Clone, Copy, Debug)]
pub struct Limits<'a> {
    pub depth: usize,
    pub min_share: f64,
    pub selection: &'a Selection,
}

impl Limits<'_> {
    /// For each node, whether it or one under it passes, and it is not too deep.
    pub fn shown(&self, outline: &Outline<'_>) -> Vec<bool> {
        let nodes = &outline.tree().nodes;
        let mut shown = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            let passes = shown[index]
                || (outline.share(node.totals.ticks) >= self.min_share
                    && self.selection.passes_filter(&node.label.name));
            shown[index] = passes && node.depth < self.depth;
            if let (true, Some(parent)) = (passes, outline.parent(index)) {
                shown[parent] = true;
            }
        }
        shown
    }

    /// A tree of the shown rows that still adds up: the rest are in their parents' self time.
    pub fn prune(&self, tree: Tree) -> Tree {
        let outline = Outline::new(&tree);
        let shown = self.shown(&outline);
        if shown.iter().all(|&is_shown| is_shown) {
            return tree;
        }
        let mut nodes: Vec<Node> = Vec::new();
        let mut ancestors: Vec<usize> = Vec::new();
        for (index, node) in tree.nodes.iter().enumerate() {
            ancestors.truncate(node.depth);
            if shown[index] {
                ancestors.push(nodes.len());
                nodes.push(node.clone());
            } else if let Some(&nearest) = ancestors.last() {
                let self_ticks = &mut nodes[nearest].totals.self_ticks;
                *self_ticks = self_ticks.saturating_add(node.totals.self_ticks);
            }
        }
        tree.with_nodes(nodes)
    }
}

/// How deep `tree` goes.
pub fn levels(tree: &Tree) -> usize {
    let levels = tree.nodes.iter().map(|node| node.depth + 1);
    levels.max().unwrap_or(0)
}
