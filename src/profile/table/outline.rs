//! A tree's structure, and the figures that take a whole subtree to work out.

use std::cmp::Reverse;

use crate::Profile;

/// An index over a [`Profile`]. A node is its position in [`Profile::nodes`].
#[derive(Debug)]
pub struct Outline<'a> {
    tree: &'a Profile,
    subtrees: Vec<Subtree>,
    whole_ticks: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Subtree {
    parent: Option<usize>,
    descendants: usize,
    busy_ticks: u64,
    ops: u64,
    scopes: u64,
}

impl<'a> Outline<'a> {
    /// Takes time in proportion to the number of nodes, and no stack however deep they go.
    pub fn new(tree: &'a Profile) -> Self {
        let mut subtrees = vec![Subtree::default(); tree.nodes.len()];
        let mut ancestors = Vec::new();
        for (index, node) in tree.nodes.iter().enumerate() {
            ancestors.truncate(node.depth);
            subtrees[index].parent = ancestors.last().copied();
            ancestors.push(index);
        }
        let mut top_level_ticks = 0u64;
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            let own = &mut subtrees[index];
            own.busy_ticks = own.busy_ticks.saturating_add(node.totals.self_ticks);
            own.scopes = own.scopes.saturating_add(node.totals.calls);
            if node.totals.ops > 0 {
                own.ops = node.totals.ops;
            }
            let own = *own;
            let Some(parent) = own.parent.map(|parent| &mut subtrees[parent]) else {
                top_level_ticks = top_level_ticks.saturating_add(node.totals.ticks);
                continue;
            };
            parent.descendants += own.descendants + 1;
            parent.busy_ticks = parent.busy_ticks.saturating_add(own.busy_ticks);
            parent.scopes = parent.scopes.saturating_add(own.scopes);
            parent.ops = parent.ops.saturating_add(own.ops);
        }
        Self {
            tree,
            subtrees,
            whole_ticks: tree.header.run_ticks.unwrap_or(top_level_ticks),
        }
    }

    /// The tree that this indexes.
    pub fn tree(&self) -> &'a Profile {
        self.tree
    }

    /// `None` at the top level.
    pub fn parent(&self, node: usize) -> Option<usize> {
        self.subtrees[node].parent
    }

    /// `node` and the nodes around it, innermost first.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    /// For each node, whether it passes `test` and none under it does.
    pub fn innermost(&self, test: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut has_one_under = vec![false; self.subtrees.len()];
        for node in (0..self.subtrees.len()).rev() {
            if let Some(parent) = self.parent(node) {
                has_one_under[parent] |= has_one_under[node] || test(node);
            }
        }
        let nodes = has_one_under.into_iter().enumerate();
        nodes
            .map(|(node, has_one)| !has_one && test(node))
            .collect()
    }

    /// The children of `parent`, or the top level, longest first and then by label.
    pub fn children(&self, parent: Option<usize>) -> Vec<usize> {
        let after = |node: usize| node + 1 + self.subtrees[node].descendants;
        let (mut next, end) = parent.map_or((0, self.subtrees.len()), |at| (at + 1, after(at)));
        let mut children = Vec::new();
        while next < end {
            children.push(next);
            next = after(next);
        }
        let nodes = &self.tree.nodes;
        children.sort_by_key(|&node| (Reverse(nodes[node].totals.ticks), &nodes[node].label));
        children
    }

    /// Every node, depth first, with siblings in the order of [`children`](Self::children).
    pub fn longest_first(&self) -> impl Iterator<Item = usize> {
        let mut pending = self.children(None);
        pending.reverse();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(self.children(Some(node)).into_iter().rev());
            Some(node)
        })
    }

    /// The time that all threads spent in a node and under it.
    pub fn busy_ticks(&self, node: usize) -> u64 {
        self.subtrees[node].busy_ticks
    }

    /// Whether busy time and wall time differ by more than rounding can explain.
    pub fn ran_in_parallel(&self, node: usize) -> bool {
        let wall = self.tree.nodes[node].totals.ticks;
        self.busy_ticks(node).abs_diff(wall) > wall / 100
    }

    /// Whether any node [ran in parallel](Self::ran_in_parallel).
    pub fn has_busy_time(&self) -> bool {
        (0..self.subtrees.len()).any(|node| self.ran_in_parallel(node))
    }

    /// A node's own operation count, or if it has none, that of the operations under it.
    ///
    /// The two are never added, because a count such as `vmmul`'s covers its `vmul` calls.
    pub fn ops(&self, node: usize) -> u64 {
        self.subtrees[node].ops
    }

    /// Whether a node's own scopes, with those inside them, cost over a tenth of its time.
    pub fn is_distorted(&self, node: usize) -> bool {
        let each = self.tree.header.scope_cost_ticks.unwrap_or(0.0);
        let Subtree {
            busy_ticks, scopes, ..
        } = self.subtrees[node];
        busy_ticks > 0 && each * scopes as f64 > busy_ticks as f64 / 10.0
    }

    /// The length of the run, or of the top level where that is unknown.
    pub fn whole_ticks(&self) -> u64 {
        self.whole_ticks
    }

    /// `ticks` as a fraction of [`whole_ticks`](Self::whole_ticks).
    pub fn share(&self, ticks: u64) -> f64 {
        ticks as f64 / self.whole_ticks.max(1) as f64
    }
}
