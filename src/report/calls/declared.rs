//! The rows that a trace of ours books its calls to.
//!
//! Work that was handed out is under a row of another thread, which no stack of calls can show.

use foldhash::HashMap;

use super::{CallStream, LabelId, RowId};

/// The same in every reading of one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeclaredId(u32);

/// What follows from a row's path.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    /// Its row of the totals, if those follow the file's rows.
    pub booked_to: Option<RowId>,
    pub is_at_top_level: bool,
    pub is_in_focus: bool,
    /// Whether a row around it is in focus and not hidden.
    pub is_under_shown_row: bool,
    is_shown: bool,
}

/// Those of one run.
#[derive(Debug, Default)]
pub(super) struct Placements {
    ids: HashMap<(Option<DeclaredId>, LabelId), DeclaredId>,
    all: Vec<Placement>,
}

impl Placements {
    #[inline]
    pub fn of(&self, row: Option<DeclaredId>) -> Option<Placement> {
        row.map(|DeclaredId(at)| self.all[at as usize])
    }

    #[inline]
    pub fn booked_to(&self, row: Option<DeclaredId>) -> Option<RowId> {
        self.of(row)?.booked_to
    }
}

impl CallStream<'_> {
    /// The row to give as [`Entry::row`](super::Entry::row) for calls that the file books there.
    pub fn declare_row(&mut self, parent: Option<DeclaredId>, label: LabelId) -> DeclaredId {
        if let Some(&known) = self.placements.ids.get(&(parent, label)) {
            return known;
        }
        let around = self.placements.of(parent);
        let matches = self.matches.of(label.name, &self.names);
        let is_in_focus = matches.is_focused || around.is_some_and(|it| it.is_in_focus);
        let is_followed = self.follows_declared_rows();
        let accumulator = self.accumulator.as_mut().filter(|_| is_followed);
        let booked_to = around.and_then(|around| around.booked_to);
        let id = DeclaredId(self.placements.all.len() as u32);
        self.placements.ids.insert((parent, label), id);
        self.placements.all.push(Placement {
            booked_to: accumulator.map(|it| it.declare_row(booked_to, label)),
            is_at_top_level: parent.is_none(),
            is_in_focus,
            is_under_shown_row: around.is_some_and(|it| it.is_shown || it.is_under_shown_row),
            is_shown: is_in_focus && !matches.is_hidden,
        });
        id
    }

    /// Calls that are picked on one thread make a tree of their own, by their nesting.
    fn follows_declared_rows(&self) -> bool {
        let is_nested = (self.accumulator.as_ref()).is_some_and(|it| it.is_nested());
        let suits_excerpt = is_nested && (self.excerpt.picks.is_none() || self.excerpt.has_visits);
        self.takes_exact_totals() || (self.needs.has_rows_by_name() && suits_excerpt)
    }
}
