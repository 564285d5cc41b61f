//! The threads view: how busy each thread was, which shows the stage that limits a chain.

use std::time::Duration;

use sigprof_core::internal::table::{Caption, Cell, Table, text};
use sigprof_core::model::ThreadTime;

use super::{View, ranking, runs};
use crate::Options;
use crate::analyze::{Findings, Plan};
use crate::choice::Choice;
use crate::error::Result;

impl View {
    /// Each thread's busy and waiting time, the busiest first. Threads with one name share a row.
    pub const THREADS: Self = Self {
        name: "threads",
        help: "How much of its time each thread worked and waited, the busiest first",
        takes: &[Choice::Sort, Choice::Top],
        plan: |_| Plan::tree(),
        prepare: |_, _| Ok(()),
        table,
    };
}

pub fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let threads = &findings.profile.threads;
    let time = |pick: fn(&ThreadTime) -> Duration| {
        move |at: usize| Cell::Seconds(pick(&threads[at]).as_secs_f64())
    };
    let passes = |&at: &usize| options.selection().passes_filter(&threads[at].name);

    let items = (0..threads.len()).filter(passes);
    let mut table = Table::new(items, "thread", |at| caption(&threads[at]));
    table
        .field("name", |at| Cell::Text(threads[at].name.as_str().into()))
        .field("threads", |at| Cell::Count(threads[at].threads))
        .field("is_helper", |at| Cell::Flag(threads[at].is_helper))
        .column("utilisation", "utilisation", |at| {
            threads[at].utilisation().map(Cell::Share).into()
        })
        .column("busy_s", "busy", time(|it| it.busy))
        .column("waiting_s", "waiting", time(|it| it.waiting))
        .column("outside_s", "in no scope", time(ThreadTime::outside))
        .column("present_s", "present", time(|it| it.present));
    if options.picking().picks_calls() {
        table.if_empty =
            "Threads have figures for a run or a stretch of time, not for calls.".into();
    } else if threads.is_empty() {
        table.if_empty = "This profile does not say how its threads spent their time.".into();
    } else if !options.focus.is_empty() || !options.hide.is_empty() {
        let note = "A thread's times cover all its scopes, also those hidden or out of focus.";
        table.notes.push(note.into());
    }
    table.notes.extend(runs::totals_notes(findings));
    ranking::rank(&mut table, options, "utilisation")?;
    Ok(table)
}

fn caption(thread: &ThreadTime) -> Caption {
    let mut caption = Caption::named(&thread.name);
    if thread.threads > 1 {
        caption.add_remark(&format!("[{} threads]", text::count(thread.threads)));
    }
    if thread.is_helper {
        caption.add_remark("[pool]");
    }
    caption
}
