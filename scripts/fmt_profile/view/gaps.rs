//! The gaps view: where a scope is missing.

use anyhow::Result;

use super::{Print, Sheet, Title, Value, View, runs};
use crate::analyze::{Gap, GapSink};
use crate::calls::{Names, TextId};
use crate::job::Job;

pub const VIEW: View = View {
    name: "gaps",
    help: "The longest stretches that no child covers, and the calls on either side (needs a trace)",
    options: &["--top"],
    show,
};

const DEFAULT_TOP: usize = 20;

fn show(job: &Job<'_>, print: Print<'_>) -> Result<()> {
    let wanted = job.options.top.map_or(DEFAULT_TOP, Into::into);
    let mut sink = GapSink::new(wanted, !job.options.selection.filter.is_empty());
    let names = &job.stream(&mut sink)?;
    let GapSink { gaps, runs, .. } = &sink;
    let name = |id: Option<TextId>| Value::from(id.map(|id| Value::text(&names[id])));
    let thread = |row: usize| runs::thread_name(gaps[row].place.thread, names, runs);

    let mut sheet = Sheet::new(0..gaps.len(), "inside", |row| title(&gaps[row], names));
    sheet
        .figure("duration_s", "gap", |row| Value::Seconds(gaps[row].seconds))
        .figure("start_s", "start", |row| {
            Value::Seconds(gaps[row].start_seconds)
        })
        .figure("thread", "thread", |row| Value::Text(thread(row).into()))
        .data("inside", |row| name(gaps[row].place.inside))
        .data("after", |row| name(gaps[row].place.after))
        .data("before", |row| name(gaps[row].place.before));
    sheet.notes = runs::trace_notes(runs);
    print(&sheet)
}

fn title(Gap { place, .. }: &Gap, names: &Names) -> Title {
    let name = |id: Option<TextId>, otherwise| id.map_or(otherwise, |id| &*names[id]);
    let (after, before) = (
        name(place.after, "its start"),
        name(place.before, "its end"),
    );
    Title {
        name: name(place.inside, "(top level)").into(),
        remark: format!("between {after} and {before}"),
        ..Title::default()
    }
}
