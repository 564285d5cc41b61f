//! Picks scopes by name: the filter, and what is hidden or in focus.

use regex::Regex;

use super::declared::Placement;
use super::{Names, TextId};

/// A name matches a list if any of its patterns is found in it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection<'a> {
    pub filter: &'a [Regex],
    pub hide: &'a [Regex],
    pub focus: &'a [Regex],
}

/// What the patterns say of one name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Matches {
    pub passes_filter: bool,
    pub is_hidden: bool,
    pub is_focused: bool,
}

/// What becomes of a call or a row. The default is that of the top level's parent.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Visibility {
    pub is_in_focus: bool,
    /// Whether it or a call around it is one that an excerpt keeps.
    pub is_picked: bool,
    /// Whether it began before an excerpt's stretch of time, which has not come yet.
    pub is_early: bool,
    /// Whether an excerpt has it, be it hidden or not.
    pub is_kept: bool,
    pub is_shown: bool,
}

impl Visibility {
    /// The same, around a call that the file gives a `placement`. Its path says best what it is in.
    #[inline]
    pub fn around(self, placement: Option<Placement>) -> Self {
        let by_path = placement.filter(|it| !it.is_at_top_level);
        Self {
            is_in_focus: by_path.map_or(self.is_in_focus, |it| it.is_in_focus),
            ..self
        }
    }
}

impl Selection<'_> {
    pub fn passes_filter(self, name: &str) -> bool {
        self.filter.is_empty() || any_match(self.filter, name)
    }

    pub(super) fn matches(self, name: &str) -> Matches {
        Matches {
            passes_filter: self.passes_filter(name),
            is_hidden: any_match(self.hide, name),
            is_focused: self.focus.is_empty() || any_match(self.focus, name),
        }
    }
}

pub(super) fn any_match(patterns: &[Regex], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(name))
}

impl Matches {
    #[inline]
    pub fn inside(self, parent: Visibility) -> Visibility {
        let is_in_focus = self.is_focused || parent.is_in_focus;
        Visibility {
            is_in_focus,
            is_shown: is_in_focus && !self.is_hidden,
            ..parent
        }
    }
}

/// Runs the patterns once for each name, however many calls it has.
#[derive(Debug)]
pub(super) struct NameMatches<'a> {
    pub selection: Selection<'a>,
    by_name: Vec<Option<Matches>>,
}

impl<'a> NameMatches<'a> {
    pub fn new(selection: Selection<'a>) -> Self {
        Self {
            selection,
            by_name: Vec::new(),
        }
    }

    #[inline]
    pub fn of(&mut self, name: TextId, names: &Names) -> Matches {
        match self.by_name.get(name.index()) {
            Some(&Some(matches)) => matches,
            _ => self.decide(name, &names[name]),
        }
    }

    #[cold]
    fn decide(&mut self, id: TextId, name: &str) -> Matches {
        if id.index() >= self.by_name.len() {
            self.by_name.resize(id.index() + 1, None);
        }
        *self.by_name[id.index()].insert(self.selection.matches(name))
    }
}
