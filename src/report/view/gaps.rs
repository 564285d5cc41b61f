//! The gaps view: where a scope is missing.

use sigprof_core::internal::table::{Caption, Cell, Table};

use super::{View, runs};
use crate::Options;
use crate::analyze::{Findings, Gap, Kept, Plan};
use crate::calls::{Names, TextId};
use crate::choice::Choice;
use crate::error::Result;

const DEFAULT_TOP: usize = 20;

impl View {
    /// The longest stretches of a trace that no child covers, and the calls on either side.
    pub const GAPS: Self = Self {
        name: "gaps",
        help: "The longest stretches that no child covers, and the calls on either side (needs a trace)",
        takes: &[Choice::Top],
        plan: |options| Plan::calls(Kept::Gaps(options.top.unwrap_or(DEFAULT_TOP).max(1))),
        prepare: |_, _| Ok(()),
        table,
    };
}

fn table<'a>(findings: &'a Findings, _: &'a Options) -> Result<Table<'a>> {
    let Findings { gaps, names, .. } = findings;
    let name = |id: Option<TextId>| Cell::from(id.map(|id| Cell::Text(names[id].clone())));
    let thread = |at: usize| runs::thread_name(gaps[at].place.thread, findings);

    let mut table = Table::new(0..gaps.len(), "inside", |at| caption(&gaps[at], names));
    table
        .column("duration_s", "gap", |at| Cell::Seconds(gaps[at].seconds))
        .column("start_s", "start", |at| {
            Cell::Seconds(gaps[at].start_seconds)
        })
        .column("thread", "thread", move |at| Cell::Text(thread(at).into()))
        .field("inside", move |at| name(gaps[at].place.inside))
        .field("after", move |at| name(gaps[at].place.after))
        .field("before", move |at| name(gaps[at].place.before));
    table.notes = runs::trace_notes(findings);
    Ok(table)
}

fn caption(Gap { place, .. }: &Gap, names: &Names) -> Caption {
    let name = |id: Option<TextId>, otherwise| id.map_or(otherwise, |id| &*names[id]);
    let (after, before) = (
        name(place.after, "its start"),
        name(place.before, "its end"),
    );
    let mut caption = Caption::named(name(place.inside, "(top level)"));
    caption.remark = format!("between {after} and {before}");
    caption
}
