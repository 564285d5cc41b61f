//! The functions view: where in the code the samples were taken, scope by scope.

use std::rc::Rc;
use std::sync::Arc;

use sigprof_core::Row;
use sigprof_core::internal::table::{Caption, Cell, Table, caveats, text};
use sigprof_core::internal::{Function, Site};

use super::{View, columns, ranking};
use crate::Options;
use crate::analyze::{Findings, Plan};
use crate::choice::Choice;
use crate::error::Result;

impl View {
    /// Each function that samples were taken in, once for each scope that it ran under.
    pub const FUNCTIONS: Self = Self {
        name: "functions",
        help: "Each function that samples were taken in, with its scope, file and line",
        takes: &[Choice::MinPercent, Choice::Sort, Choice::Top],
        plan: |_| Plan::tree(),
        prepare: |_, _| Ok(()),
        table,
    };
}

/// With the row that was open, if any was.
pub type InScope<'a> = (Option<Row<'a>>, Function<'a>);

/// The functions of each row, and then those outside any scope.
pub fn all(findings: &Findings) -> Vec<InScope<'_>> {
    let profile = &findings.profile;
    let of_rows = (profile.rows()).map(|row| (Some(row), row.totals().samples()));
    let scopes = of_rows.chain([(None, &profile.samples_outside)]);
    (scopes.flat_map(|(row, it)| it.functions().into_iter().map(move |it| (row, it)))).collect()
}

/// An item is a position in [`all`].
pub fn table<'a>(findings: &'a Findings, options: &'a Options) -> Result<Table<'a>> {
    let (all, sampled) = (Rc::new(all(findings)), findings.profile.sampled());
    let seconds = |it: Function<'_>| it.hits.time.as_secs_f64();
    let share = move |it: Function<'_>| seconds(it) / sampled.time.as_secs_f64().max(1e-9);
    let passes = |name| options.selection().passes_filter(name);
    let is_shown = |&at: &usize| {
        let (row, function) = all[at];
        share(function) >= options.limits().min_share
            && (passes(function.site.name()) || row.is_some_and(|row| passes(row.name())))
    };
    let of = |cell: fn(InScope<'_>) -> Cell| {
        let all = all.clone();
        move |at: usize| cell(all[at])
    };
    let (captioned, shared) = (all.clone(), all.clone());

    let items = (0..all.len()).filter(is_shown);
    let mut table = Table::new(items, "function", move |at| caption(captioned[at]));
    table
        .field(
            "path",
            of(|(row, _)| row.map_or(Cell::Path(Vec::new()), Cell::path)),
        )
        .field("function", of(|(_, it)| Cell::Text(it.site.name().into())))
        .field(
            "library",
            of(|(_, it)| Cell::Text(it.site.library_name().into())),
        )
        .field("file", of(|(_, it)| if_known(&it.site.file)))
        .field(
            "line",
            of(|(_, it)| it.site.line.map(|line| Cell::Count(line.into())).into()),
        )
        .column(
            "samples",
            "samples",
            of(|(_, it)| Cell::Count(it.hits.count)),
        )
        .column(
            "self_s",
            "self",
            of(|(_, it)| Cell::Seconds(it.hits.time.as_secs_f64())),
        )
        .column("share", "share", move |at| Cell::Share(share(shared[at].1)))
        .field(
            "inlined_into",
            of(|(_, it)| if_known(&it.site.inlined_into)),
        )
        .field(
            "shape",
            of(|(row, _)| row.map(|row| Cell::Text(row.label().shape.clone())).into()),
        );
    if sampled.count > 0 {
        table.notes.push(format!(
            "These are estimates, from {} samples that stand for {} of processor time.",
            text::count(sampled.count),
            text::duration(sampled.time.as_secs_f64())
        ));
    } else if options.picking().is_given() {
        table.if_empty = "Samples are kept for a whole run, not for a part of it.".into();
    } else if options.focus.is_empty() {
        table.if_empty = "This profile has no samples. Record with SIGPROF_SAMPLE=on.".into();
    }
    table.notes.extend(caveats(&findings.profile));
    ranking::rank(&mut table, options, "self")?;
    Ok(table)
}

fn if_known(text: &Arc<str>) -> Cell {
    ((!text.is_empty()).then(|| Cell::Text(text.clone()))).into()
}

/// Such as `agc  src/rx.c:52 in frame:demodulate`.
fn caption((row, Function { site, .. }): InScope<'_>) -> Caption {
    let mut caption = Caption::named(site.name());
    caption.remark = match site {
        Site {
            line: Some(line),
            file,
            ..
        } => format!("{file}:{line}"),
        _ if site.function.is_empty() => String::new(),
        _ => site.library_name().into(),
    };
    if !site.inlined_into.is_empty() {
        caption.add_remark("[inlined]");
    }
    if let Some(row) = row {
        caption.add_remark(&format!("in {}", columns::path(row)));
    }
    caption
}
