//! Arranges the rows of a profile as the lines of a tree, busiest first.

use std::cmp::Reverse;
use std::iter;

use super::{Caption, Cell, MadeUpLine, Table};
use crate::{Profile, Row};

/// Deeper lines state their depth instead of indenting further, so output stays linear.
const MAX_INDENT: usize = 24;

/// A made-up line among siblings.
pub(super) struct Remainder {
    /// It is sorted with them by this, or else comes last.
    pub weight: Option<Weight>,
    pub line: MadeUpLine,
    /// The lines that hang under it.
    pub inside: Vec<MadeUpLine>,
}

/// What siblings are sorted by, in ticks. So work comes first, and then what only waits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Weight {
    pub busy: u64,
    pub waiting: u64,
}

impl Weight {
    pub fn of(row: Row<'_>) -> Self {
        let (busy, waiting) = (row.busy_ticks(), row.totals().waiting_ticks);
        Self { busy, waiting }
    }

    pub fn working(busy: u64) -> Self {
        Self { busy, waiting: 0 }
    }

    pub fn waiting(waiting: u64) -> Self {
        Self { busy: 0, waiting }
    }
}

impl iter::Sum for Weight {
    fn sum<I: Iterator<Item = Self>>(weights: I) -> Self {
        weights.fold(Self::default(), |sum, it| Self {
            busy: sum.busy.saturating_add(it.busy),
            waiting: sum.waiting.saturating_add(it.waiting),
        })
    }
}

impl<'a> Table<'a> {
    /// The rows of `profile` for which `is_shown` holds, each under its parent and busiest first.
    /// An item is a row's [index](Row::index), and the only column so far is the field `path`.
    pub fn nested(
        profile: &'a Profile,
        is_shown: impl Fn(Row<'a>) -> bool,
        caption_heading: &'static str,
    ) -> Self {
        Self::with_remainders(profile, &is_shown, caption_heading, |_, _, _| Vec::new())
    }

    /// `remainders` gets a parent, or `None` for the top level, whether any of its children are
    /// shown, and those that are not.
    pub(super) fn with_remainders(
        profile: &'a Profile,
        is_shown: &dyn Fn(Row<'a>) -> bool,
        caption_heading: &'static str,
        remainders: impl Fn(Option<Row<'a>>, bool, &[Row<'a>]) -> Vec<Remainder>,
    ) -> Self {
        let under = |parent: Option<(Row<'a>, Branch)>| {
            let (mut shown, hidden): (Vec<_>, Vec<_>) = match parent {
                Some((row, _)) => row.children().partition(|&row| is_shown(row)),
                None => profile.top_level().partition(|&row| is_shown(row)),
            };
            shown.sort_by_key(|row| row.label());
            let mut siblings = Vec::from_iter(shown.into_iter().map(Sibling::Row));
            let remainders = remainders(parent.map(|(row, _)| row), !siblings.is_empty(), &hidden);
            siblings.extend(remainders.into_iter().map(|it| Sibling::MadeUp(it.into())));
            siblings.sort_by_key(Sibling::order);
            let branch = move |later: usize| match parent {
                Some((_, branch)) => branch.child(later > 0),
                None => Branch::default(),
            };
            // Last first, to go on a stack.
            (siblings.into_iter().rev().zip(0..)).map(move |(it, later)| (it, branch(later)))
        };

        let mut table = Self::new([], caption_heading, |at| profile.row_at(at).label().into());
        let mut branches = vec![Branch::default(); profile.nodes().len()];
        let mut pending = Vec::from_iter(under(None));
        while let Some((sibling, branch)) = pending.pop() {
            match sibling {
                Sibling::Row(row) => {
                    table.items.push(row.index());
                    branches[row.index()] = branch;
                    pending.extend(under(Some((row, branch))));
                }
                Sibling::MadeUp(remainder) => {
                    let Remainder { line, inside, .. } = *remainder;
                    let later = (0..inside.len()).rev();
                    let branches = later.map(|later| branch.child(later > 0));
                    for (mut line, branch) in
                        iter::once((line, branch)).chain(iter::zip(inside, branches))
                    {
                        branch.place(&mut line.caption);
                        table.add_line(table.items.len(), line);
                    }
                }
            }
        }
        table.change_captions(move |at, caption| branches[at].place(caption));
        table.field("path", |at| Cell::path(profile.row_at(at)));
        table
    }
}

enum Sibling<'a> {
    Row(Row<'a>),
    MadeUp(Box<Remainder>),
}

impl Sibling<'_> {
    fn order(&self) -> Reverse<Option<Weight>> {
        Reverse(match self {
            Self::Row(row) => Some(Weight::of(*row)),
            Self::MadeUp(remainder) => remainder.weight,
        })
    }
}

/// A line's place in the drawing of a tree. The default is the top level.
#[derive(Clone, Copy, Debug, Default)]
struct Branch {
    depth: usize,
    /// Bit `n` is set if the line's ancestor at depth `n` (or the line itself) has a later sibling.
    continues: u32,
}

impl Branch {
    fn child(mut self, has_later_sibling: bool) -> Self {
        self.depth += 1;
        if has_later_sibling && self.depth <= MAX_INDENT {
            self.continues |= 1 << self.depth;
        }
        self
    }

    fn place(self, caption: &mut Caption) {
        let guide = |level| match (level == self.depth, self.continues >> level & 1 == 1) {
            (true, true) => "├─ ",
            (true, false) => "└─ ",
            (false, true) => "│  ",
            (false, false) => "   ",
        };
        caption.depth = self.depth;
        caption.guides = (1..=self.depth.min(MAX_INDENT)).map(guide).collect();
        if self.depth > MAX_INDENT {
            caption.guides += &format!("[level {}] ", self.depth + 1);
        }
    }
}
