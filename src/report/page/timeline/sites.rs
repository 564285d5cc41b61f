//! What many bars of the timeline have in common, which the page holds once.

use std::hash::Hash;

use foldhash::HashMap;
use serde::Serialize;
use sigprof_core::Row;
use sigprof_core::internal::format::chrome::Activity;

use super::rows::RowNumber;
use crate::analyze::{Findings, TimedCall};
use crate::calls::{LabelId, Visit, VisitKind};
use crate::page::table::Positions;
use crate::page::{hue, printable};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Site {
    label: LabelId,
    row: Option<RowNumber>,
    kind: BarKind,
    suffix: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
enum BarKind {
    Call,
    Wait,
    Visit,
}

#[derive(Serialize)]
pub(super) struct PageLabel {
    name: String,
    text: String,
    hue: u32,
    kind: BarKind,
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
    pub fn of_call(call: &TimedCall, row: Option<RowNumber>) -> Self {
        let kind = if call.is_wait {
            BarKind::Wait
        } else {
            BarKind::Call
        };
        Self {
            label: call.label,
            row,
            kind,
            suffix: "",
        }
    }

    pub fn of_visit(visit: &Visit) -> Self {
        let (kind, activity) = match visit.kind {
            VisitKind::PoolWait => (BarKind::Wait, Activity::PoolWait),
            VisitKind::Task | VisitKind::Stage(_) => (BarKind::Visit, Activity::Visit),
        };
        Self {
            label: visit.label,
            row: None,
            kind,
            suffix: activity.suffix(),
        }
    }

    pub fn describe(self, findings: &Findings, positions: &Positions) -> PageLabel {
        let label = findings.names.label(self.label);
        let row = self.row.map(|row| findings.profile.row_at(row.index()));
        PageLabel {
            name: printable(&label.name),
            text: printable(&format!("{label}{}", self.suffix)),
            hue: hue(&label.name),
            kind: self.kind,
            row: row.and_then(|row| positions.of(row.index())),
            budget: row.and_then(Row::budget).map(|budget| budget.as_nanos()),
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
