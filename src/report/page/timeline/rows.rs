//! Finds the row of the tree that each call of the timeline was booked to.

use std::num::NonZeroU32;

use foldhash::HashMap;
use sigprof_core::model::Label;

use crate::analyze::{Findings, TimedCall};
use crate::calls::{LabelId, Names};

/// How many levels of a run are searched for the call that handed work to another thread.
const MOST_HOST_LEVELS: usize = 64;

/// A row's index, kept so that an `Option` of it takes four bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RowNumber(NonZeroU32);

pub(super) struct RowFinder<'a> {
    names: &'a Names,
    by_parent: HashMap<(Option<RowNumber>, &'a Label), RowNumber>,
    /// `None` if several rows have the label.
    by_label: HashMap<&'a Label, Option<RowNumber>>,
}

impl RowNumber {
    fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<'a> RowFinder<'a> {
    pub fn new(Findings { profile, names, .. }: &'a Findings) -> Self {
        let (mut by_parent, mut by_label) = (HashMap::default(), HashMap::default());
        for row in profile.rows() {
            let number = RowNumber::new(row.index());
            let parent = row.parent().map(|parent| RowNumber::new(parent.index()));
            by_parent.insert((parent, row.label()), number);
            (by_label.entry(row.label()))
                .and_modify(|only| *only = None)
                .or_insert(Some(number));
        }
        Self {
            names,
            by_parent,
            by_label,
        }
    }

    pub fn child(&self, parent: Option<RowNumber>, label: LabelId) -> Option<RowNumber> {
        (self.by_parent.get(&(parent, &self.names.label(label)))).copied()
    }

    pub fn only(&self, label: LabelId) -> Option<RowNumber> {
        *self.by_label.get(&self.names.label(label))?
    }

    /// One for each of `calls`, which must be in order of thread, depth and beginning.
    ///
    /// A call's row is usually under that of the call around it. Work that was handed over is under
    /// a call that ran at the same time on another thread.
    pub fn of_calls(&self, calls: &[TimedCall]) -> Vec<Option<RowNumber>> {
        let run = |call: &TimedCall| self.names[call.thread].run;
        let mut rows = Vec::with_capacity(calls.len());
        for calls in calls.chunk_by(|a, b| run(a) == run(b)) {
            // The levels so far, each with the position of its first call.
            let mut levels: Vec<(&[TimedCall], usize)> = Vec::new();
            for level in calls.chunk_by(|a, b| (a.thread, a.depth) == (b.thread, b.depth)) {
                let first = rows.len();
                let above = levels
                    .last()
                    .filter(|(it, _)| it[0].thread == level[0].thread);
                for call in level {
                    let parent = above.and_then(|&(above, first)| {
                        let earlier = above.partition_point(|it| it.serial < call.serial);
                        rows[first + earlier.checked_sub(1)?]
                    });
                    let mut hosts = levels.iter().take(MOST_HOST_LEVELS).rev();
                    let under_host = |&(level, first): &(&[TimedCall], usize)| {
                        let host = rows[first + running_at(level, call.start)?];
                        self.child(host, call.label)
                    };
                    let row = (self.child(parent, call.label))
                        .or_else(|| self.only(call.label))
                        .or_else(|| hosts.find_map(under_host));
                    rows.push(row);
                }
                levels.push((level, first));
            }
        }
        rows
    }
}

fn running_at(level: &[TimedCall], time: u64) -> Option<usize> {
    let at = (level.partition_point(|call| call.start <= time)).checked_sub(1)?;
    (time - level[at].start <= level[at].duration).then_some(at)
}
