//! The gauges view: the values that a program reported, such as the depths of its queues.

use sigprof_core::internal::table::{Caption, Cell, Table, caveats};
use sigprof_core::model::Gauge;

use super::{View, ranking};
use crate::Options;
use crate::analyze::{Findings, Plan};
use crate::choice::Choice;
use crate::error::Result;

impl View {
    /// The least, mean, most and last value of each gauge.
    pub const GAUGES: Self = Self {
        name: "gauges",
        help: "The least, mean, most and last value of each gauge",
        takes: &[Choice::Sort, Choice::Top],
        plan: |_| Plan::tree(),
        prepare: |_, _| Ok(()),
        table,
    };
}

pub fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let gauges = &findings.profile.gauges;
    let value = |pick: fn(&Gauge) -> f64| move |at: usize| Cell::Reading(pick(&gauges[at]));
    let passes = |&at: &usize| options.selection().passes_filter(&gauges[at].name);

    let items = (0..gauges.len()).filter(passes);
    let mut table = Table::new(items, "gauge", |at| Caption::named(&gauges[at].name));
    table
        .field("name", |at| Cell::Text(gauges[at].name.as_str().into()))
        .column("readings", "readings", |at| {
            Cell::Count(gauges[at].readings)
        })
        .column("least", "least", value(|it| it.least))
        .column("mean", "mean", value(Gauge::mean))
        .column("most", "most", value(|it| it.most))
        .column("last", "last", value(|it| it.last));
    if options.picking().picks_calls() {
        table.if_empty =
            "Gauges have figures for a run or a stretch of time, not for calls.".into();
    } else if gauges.is_empty() && options.picking().is_given() {
        table.if_empty = "No gauge was set in this stretch of time.".into();
    } else if gauges.is_empty() {
        table.if_empty = "This profile has no gauges. Set one with `gauge!`.".into();
    } else if findings.runs.len() > 1 {
        let note = "Readings are pooled, and the last is that of the last file with the gauge.";
        table.notes.push(note.into());
    }
    if gauges
        .iter()
        .any(|it| it.time.is_zero() && it.least < it.most)
    {
        let note = "This file does not say when its gauges were set, so a mean is of the readings.";
        table.notes.push(note.into());
    }
    table.notes.extend(caveats(&findings.profile));
    ranking::rank(&mut table, options, "name")?;
    Ok(table)
}
