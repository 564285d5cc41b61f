//! Hides, focuses and flattens the rows of a profile that was not added up from calls.

use sigprof_core::Profile;
use sigprof_core::internal::Node;
use sigprof_core::model::Label;

use super::selection::Visibility;
use super::{By, Grouping, ProfileBuilder, RowId, Selection, outermost_rows};

pub fn regroup(mut profile: Profile, grouping: Grouping, selection: Selection<'_>) -> Profile {
    if !selection.hide.is_empty() || !selection.focus.is_empty() {
        profile = select(&profile, selection);
    }
    match grouping {
        Grouping::Path => profile,
        Grouping::Flat(by) => flatten(&profile, by),
    }
}

fn select(profile: &Profile, selection: Selection<'_>) -> Profile {
    let mut rows = ProfileBuilder::default();
    let mut outside = profile.samples_outside.clone();
    // For each level, whether its row is shown, and the nearest row that is.
    let mut ancestors: Vec<(Visibility, Option<RowId>)> = Vec::new();
    for node in profile.nodes() {
        ancestors.truncate(node.depth);
        let (around, mut nearest) = ancestors.last().copied().unwrap_or_default();
        let visibility = selection.matches(&node.label.name).inside(around);
        if visibility.is_shown {
            let row = add_under(nearest, node, profile, &mut rows);
            rows[row].hide_culprits(|name| selection.matches(name).is_hidden);
            nearest = Some(row);
        } else if let Some(row) = nearest {
            rows[row].absorb(&node.totals);
        } else {
            outside.add(node.totals.samples());
        }
        ancestors.push((visibility, nearest));
    }
    let mut selected = profile.with_nodes(rows.into_nodes(Label::clone));
    selected.samples_outside = Some(outside)
        .filter(|_| selection.focus.is_empty())
        .unwrap_or_default();
    selected
}

/// What an excerpt keeps under a row that it has nothing else of moves up.
pub fn without_uncalled_rows(profile: &Profile) -> Profile {
    let mut rows = ProfileBuilder::default();
    let mut nearest: Vec<Option<RowId>> = Vec::new();
    for node in profile.nodes() {
        nearest.truncate(node.depth);
        let parent = nearest.last().copied().flatten();
        let totals = &node.totals;
        let is_used = totals.calls | totals.self_ticks | totals.self_waiting_ticks() > 0;
        let row = is_used.then(|| add_under(parent, node, profile, &mut rows));
        nearest.push(row.or(parent));
    }
    profile.with_nodes(rows.into_nodes(Label::clone))
}

/// Rows that become one may have run side by side, unless there was only one thread.
fn add_under(
    parent: Option<RowId>,
    node: &Node,
    profile: &Profile,
    rows: &mut ProfileBuilder<Label>,
) -> RowId {
    let row = rows.child(parent, node.label.clone());
    rows[row].is_side_by_side |= rows[row].ticks > 0 && profile.threads.len() > 1;
    rows[row].add(&node.totals);
    row
}

fn flatten(profile: &Profile, by: By) -> Profile {
    let label = |label: &Label| match by {
        By::Shape => label.clone(),
        By::Name | By::Detail => Label {
            name: label.name.clone(),
            ..Label::default()
        },
    };
    let mut rows = ProfileBuilder::default();
    let is_outermost = outermost_rows(profile, |node| label(&node.label));
    for (node, is_outermost) in profile.nodes().iter().zip(is_outermost) {
        let row = rows.child(None, label(&node.label));
        if is_outermost {
            rows[row].add(&node.totals);
        } else {
            rows[row].add_inner(&node.totals);
        }
    }
    profile.with_nodes(rows.into_nodes(Label::clone))
}
