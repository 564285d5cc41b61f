//! A scene as a table, folded, sorted and searched as the user has asked.

use std::collections::HashSet;

use sigprof_core::Row;
use sigprof_core::internal::table::{Caption, Cell, Line, Table, Tone};

use super::scene::{HISTORY_LENGTH, RowKey, Scene};

pub const NAME_HEADING: &str = "scope";

/// The headings that the rows can be sorted by, in the order that the key goes through them.
const ORDERS: [&str; 6] = ["share", "calls/s", "p99", "margin", "late", NAME_HEADING];

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MAX_INDENT: usize = 24;

#[derive(Default)]
pub struct Outline {
    pub folded: HashSet<RowKey>,
    /// Text that a row's name and shape must contain, in either case.
    pub search: String,
    order: usize,
}

impl Outline {
    /// The heading that the rows are sorted by.
    pub fn order(&self) -> &'static str {
        ORDERS[self.order]
    }

    pub fn next_order(&mut self) {
        self.order = (self.order + 1) % ORDERS.len();
    }

    /// An item is the index of a row of the scene's profile.
    pub fn table<'a>(&'a self, scene: &'a Scene) -> Table<'a> {
        let row = |at| scene.profile.row_at(at);
        let (header, whole_ticks) = (&scene.profile.header, scene.profile.whole_ticks());
        let mut table = Table::new([], NAME_HEADING, move |at| self.caption(row(at), scene));
        table
            .figure("calls/s", move |at| {
                Cell::rate(row(at).calls() as f64, scene.seconds)
            })
            .figure("items/s", move |at| {
                Cell::rate(row(at).items() as f64, scene.seconds)
            })
            .figure("share", move |at| Cell::share(row(at), whole_ticks))
            .figure("p99", move |at| {
                (row(at).percentile(0.99))
                    .map(|it| Cell::Seconds(it.as_secs_f64()))
                    .into()
            })
            .figure("margin", move |at| Cell::margin(row(at).totals(), header))
            .figure("late", move |at| {
                row(at)
                    .budget()
                    .map(|_| Cell::Count(row(at).overruns()))
                    .into()
            })
            .figure("history", |at| {
                Cell::Text(sparkline(&scene.rows[at].history).into())
            });
        table.items = self.arrange(&table, scene);
        table.title = Some(scene.title.clone());
        table.notes.clone_from(&scene.notes);
        if !self.search.is_empty() {
            table.if_empty = "No scope matches the search.".into();
        }
        table
    }

    /// Depth first. A search looks inside folded rows too.
    fn arrange(&self, table: &Table<'_>, scene: &Scene) -> Vec<usize> {
        let search = self.search.to_lowercase();
        let mut is_shown = vec![false; scene.rows.len()];
        for row in scene.profile.rows().rev() {
            let is_match =
                || search.is_empty() || row.label().to_string().to_lowercase().contains(&search);
            is_shown[row.index()] |= scene.rows[row.index()].is_chosen && is_match();
            if let Some(parent) = row.parent() {
                is_shown[parent.index()] |= is_shown[row.index()];
            }
        }
        let column = table.find(self.order());
        // The greatest comes first, except that it is the least margin which matters.
        let urgency = |row: &Row<'_>| match column.map(|it| it.cell(Line::Item(row.index()))) {
            Some(Cell::Difference(margin)) => -margin,
            Some(Cell::Count(count)) => count as f64,
            cell => cell.and_then(|it| it.as_f64()).unwrap_or(f64::NEG_INFINITY),
        };
        let push = |pending: &mut Vec<usize>, siblings: &mut dyn Iterator<Item = Row<'_>>| {
            let mut rows = Vec::from_iter(siblings.filter(|row| is_shown[row.index()]));
            let is_apart = |row: &Row<'_>| column.is_some() && row.is_wait();
            rows.sort_by(|a, b| {
                (is_apart(a).cmp(&is_apart(b)))
                    .then(urgency(b).total_cmp(&urgency(a)))
                    .then(a.label().cmp(b.label()))
            });
            pending.extend(rows.into_iter().rev().map(Row::index));
        };
        let (mut items, mut pending) = (Vec::new(), Vec::new());
        push(&mut pending, &mut scene.profile.top_level());
        while let Some(at) = pending.pop() {
            items.push(at);
            if !self.is_folded(at, scene) {
                push(&mut pending, &mut scene.profile.row_at(at).children());
            }
        }
        items
    }

    fn is_folded(&self, at: usize, scene: &Scene) -> bool {
        self.search.is_empty() && self.folded.contains(&scene.rows[at].key)
    }

    fn caption(&self, row: Row<'_>, scene: &Scene) -> Caption {
        let mut caption = Caption::from(row.label());
        let mark = match row.children().find(|it| scene.rows[it.index()].is_chosen) {
            None => "  ",
            Some(_) if self.is_folded(row.index(), scene) => "▸ ",
            Some(_) => "▾ ",
        };
        caption.depth = row.depth();
        caption.guides = "  ".repeat(row.depth().min(MAX_INDENT)) + mark;
        if row.is_wait() {
            caption.tone = Tone::Waiting;
            caption.add_remark("[wait]");
        }
        if row.open_calls() > 0 {
            caption.add_remark("[open]");
        }
        if row.overruns() > 0 {
            caption.tone = Tone::Slower;
        }
        caption
    }
}

/// Scaled to the row's own highest value, and blank where it did nothing.
fn sparkline(history: &[f32]) -> String {
    let most = history.iter().copied().fold(0.0, f32::max);
    let bar = |&share: &f32| match share {
        0.0 => ' ',
        _ => BARS[(share / most * (BARS.len() - 1) as f32).round() as usize],
    };
    format!(
        "{:>HISTORY_LENGTH$}",
        String::from_iter(history.iter().map(bar))
    )
}
