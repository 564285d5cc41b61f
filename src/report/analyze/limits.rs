//! Decides which rows of a profile are shown. No figure changes.

use sigprof_core::internal::Node;
use sigprof_core::{Profile, Row};

use crate::calls::Selection;

#[derive(Clone, Copy, Debug)]
pub struct Limits<'a> {
    pub depth: usize,
    pub min_share: f64,
    pub selection: Selection<'a>,
}

impl Limits<'_> {
    /// Tells whether a row of `profile` or one under it passes, and it is not too deep.
    pub fn shown(&self, profile: &Profile) -> impl Fn(Row<'_>) -> bool + use<> {
        self.shown_of(profile, profile.whole_ticks())
    }

    /// The same, where shares are of `whole_ticks`.
    pub fn shown_of(
        &self,
        profile: &Profile,
        whole_ticks: u64,
    ) -> impl Fn(Row<'_>) -> bool + use<> {
        let passes = |row: Row<'_>| {
            row.busy_ticks() as f64 / whole_ticks.max(1) as f64 >= self.min_share
                && self.selection.passes_filter(row.name())
        };
        let has_one_under = has_one_under(profile, passes);
        let shown = Vec::from_iter((profile.rows().zip(has_one_under)).map(
            |(row, has_one_under)| row.depth() < self.depth && (has_one_under || passes(row)),
        ));
        move |row| shown[row.index()]
    }

    /// A profile of the shown rows that still adds up: the rest are in their parents' self time.
    pub fn prune(&self, profile: &Profile) -> Profile {
        let is_shown = self.shown(profile);
        let nodes = profile.rows().filter(|&row| is_shown(row)).map(|row| {
            let mut node: Node = profile.nodes()[row.index()].clone();
            let hidden = row.children().filter(|&child| !is_shown(child));
            (hidden.flat_map(Row::subtree)).for_each(|hidden| node.totals.absorb(hidden.totals()));
            node
        });
        profile.with_nodes(nodes.collect())
    }
}

/// The rows that pass `test`, and have none under them that does.
pub fn innermost<'a>(profile: &'a Profile, test: impl Fn(Row<'_>) -> bool) -> Vec<Row<'a>> {
    let has_one_under = has_one_under(profile, &test);
    (profile
        .rows()
        .filter(|&row| !has_one_under[row.index()] && test(row)))
    .collect()
}

/// For each row, whether a row under it passes `test`.
fn has_one_under(profile: &Profile, test: impl Fn(Row<'_>) -> bool) -> Vec<bool> {
    let mut has_one = vec![false; profile.nodes().len()];
    for row in profile.rows().rev() {
        if let Some(parent) = row.parent().filter(|parent| !has_one[parent.index()]) {
            has_one[parent.index()] = has_one[row.index()] || test(row);
        }
    }
    has_one
}

/// How deep `profile` goes.
pub fn levels(profile: &Profile) -> usize {
    profile.rows().map(|row| row.depth() + 1).max().unwrap_or(0)
}
