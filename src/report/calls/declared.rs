//! What follows from the path of a row that a trace of ours books its calls to.

use super::{CallStream, DeclaredId, LabelId, RowId};

#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    /// Its row of the totals, if those follow the file's rows.
    pub booked_to: Option<RowId>,
    pub is_at_top_level: bool,
    pub is_in_focus: bool,
    /// Its path without the rows that are hidden or out of focus.
    pub shown_as: Option<DeclaredId>,
}

/// Those of one run.
#[derive(Debug, Default)]
pub(super) struct Placements(Vec<Option<Placement>>);

impl Placements {
    #[inline]
    pub fn of(&self, row: Option<DeclaredId>) -> Option<Placement> {
        *self.0.get(row?.index())?
    }

    #[inline]
    pub fn booked_to(&self, row: Option<DeclaredId>) -> Option<RowId> {
        self.of(row)?.booked_to
    }
}

impl CallStream<'_> {
    /// The row to give as [`Entry::row`](super::Entry::row) for calls that the file books there.
    pub fn declare_row(&mut self, parent: Option<DeclaredId>, label: LabelId) -> DeclaredId {
        let id = self.names.intern_row(parent, label);
        if self.placements.of(Some(id)).is_some() {
            return id;
        }
        let around = self.placements.of(parent);
        let matches = self.matches.of(label.name, &self.names);
        let is_in_focus = matches.is_focused || around.is_some_and(|it| it.is_in_focus);
        let shown_around = around.and_then(|around| around.shown_as);
        let is_followed = self.follows_declared_rows();
        let accumulator = self.accumulator.as_mut().filter(|_| is_followed);
        let booked_to = around.and_then(|around| around.booked_to);
        let all = &mut self.placements.0;
        all.resize(all.len().max(id.index() + 1), None);
        all[id.index()] = Some(Placement {
            booked_to: accumulator.map(|it| it.declare_row(booked_to, label)),
            is_at_top_level: parent.is_none(),
            is_in_focus,
            shown_as: match is_in_focus && !matches.is_hidden {
                true => Some(self.names.intern_row(shown_around, label)),
                false => shown_around,
            },
        });
        id
    }

    /// Calls that are picked on one thread make a tree of their own, by their nesting.
    fn follows_declared_rows(&self) -> bool {
        let is_nested = (self.accumulator.as_ref()).is_some_and(|it| it.is_nested());
        let suits_excerpt = self.excerpt.picks.is_none() || (is_nested && self.excerpt.has_visits);
        self.needs.rows.are_by_name() && suits_excerpt
    }
}
