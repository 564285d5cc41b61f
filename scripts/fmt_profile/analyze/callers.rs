//! Turns a tree upside down: each name at the top, and under it the callers that its time came from.

use foldhash::HashMap;
use sigprof_core::__private::outline::Outline;
use sigprof_core::__private::{Node, Tree};

use super::Limits;
use crate::calls::{Names, Rows};

/// Every row holds figures of the name at its top: those of the calls that came by that route.
/// Total time counts outermost calls only.
pub fn callers(tree: &Tree, limits: &Limits<'_>) -> Tree {
    let outline = Outline::new(tree);
    let mut names = Names::default();
    let ids: Vec<_> = (tree.nodes.iter().map(|node| names.intern(&node.label.name))).collect();
    let mut rows = Rows::default();
    let mut ancestors = Vec::new();
    let mut open_calls = HashMap::<_, usize>::default();
    for (index, node) in tree.nodes.iter().enumerate() {
        for closed in ancestors.drain(node.depth..) {
            open_calls.entry(closed).and_modify(|open| *open -= 1);
        }
        ancestors.push(ids[index]);
        let open = open_calls.entry(ids[index]).or_default();
        *open += 1;
        if !limits.selection.passes_filter(&node.label.name) {
            continue;
        }
        let mut totals = node.totals.clone();
        if *open > 1 {
            totals.ticks = 0;
        }
        let mut row = None;
        for &name in ancestors.iter().rev().take(limits.depth) {
            let caller = rows.child(row, name.into());
            rows[caller].totals.add(&totals);
            row = Some(caller);
        }
    }
    let nodes = rows.depth_first().map(|(row, depth)| Node {
        depth,
        label: names.label(rows[row].label),
        totals: rows[row].totals.clone(),
    });
    let mut header = tree.header.clone();
    header.run_ticks = Some(outline.whole_ticks());
    Tree::new(header, nodes.collect())
}
