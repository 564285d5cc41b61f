//! What many bars of the timeline have in common, which the page holds once.

use std::hash::Hash;

use foldhash::HashMap;
use serde::Serialize;
use sigprof_core::Row;
use sigprof_core::internal::format::chrome::Activity;

use super::rows::RowNumber;
use crate::analyze::{Findings, TimedCall, Timeline};
use crate::calls::{Budget, Ending, LabelId, Visit, VisitKind};
use crate::page::table::Positions;
use crate::page::{hue, printable};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Site {
    label: LabelId,
    row: Option<RowNumber>,
    is_wait: bool,
    is_visit: bool,
    suffix: &'static str,
    mark: &'static str,
    budget: Option<Budget>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PageLabel {
    name: String,
    text: String,
    hue: u32,
    is_wait: bool,
    is_visit: bool,
    mark: &'static str,
    row: Option<u32>,
    /// In nanoseconds.
    budget: Option<u128>,
}

/// Numbers values in the order that they first come.
pub(super) struct Numbering<T> {
    numbers: HashMap<T, u32>,
    values: Vec<T>,
}

impl Site {
    pub fn of_call(call: &TimedCall, row: Option<RowNumber>, timeline: &Timeline) -> Self {
        Self {
            label: call.label,
            row,
            is_wait: call.is_wait,
            is_visit: false,
            suffix: "",
            mark: match call.ending {
                Ending::Open => "[open]",
                Ending::Abandoned => "[abandoned]",
                Ending::Returned | Ending::Instant => "",
            },
            budget: timeline.particulars(call).budget,
        }
    }

    pub fn of_visit(visit: &Visit) -> Self {
        let activity = match visit.kind {
            VisitKind::PoolWait => Activity::PoolWait,
            VisitKind::Task | VisitKind::Stage(_) => Activity::Visit,
        };
        Self {
            label: visit.label,
            row: None,
            is_wait: visit.kind == VisitKind::PoolWait,
            is_visit: true,
            suffix: activity.suffix(),
            mark: "",
            budget: None,
        }
    }

    pub fn has_budget(self) -> bool {
        self.budget.is_some()
    }

    /// In a trace whose calls have no budgets, each is held to that of its row.
    pub fn describe(
        self,
        findings: &Findings,
        positions: &Positions,
        calls_have_budgets: bool,
    ) -> PageLabel {
        let label = findings.names.label(self.label);
        let row = self.row.map(|row| findings.profile.row_at(row.index()));
        PageLabel {
            name: printable(&label.name),
            text: printable(&format!("{label}{}", self.suffix)),
            hue: hue(&label.name),
            is_wait: self.is_wait,
            is_visit: self.is_visit,
            mark: self.mark,
            row: row.and_then(|row| positions.of(row.index())),
            budget: match calls_have_budgets {
                true => self.budget.map(|budget| budget.ticks().into()),
                false => row.and_then(Row::budget).map(|budget| budget.as_nanos()),
            },
        }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    pub fn add(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }

    /// `value` must have been added.
    pub fn number(&self, value: T) -> u32 {
        self.numbers[&value]
    }

    pub fn values(&self) -> impl Iterator<Item = T> {
        self.values.iter().copied()
    }
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self {
            numbers: HashMap::default(),
            values: Vec::new(),
        }
    }
}
