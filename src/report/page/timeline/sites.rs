//! What many bars of the timeline have in common, which the page holds once.

use std::hash::Hash;

use foldhash::HashMap;
use serde::Serialize;
use sigprof_core::Row;

use super::rows::RowNumber;
use crate::analyze::Findings;
use crate::calls::LabelId;
use crate::page::table::Positions;
use crate::page::{hue, printable};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Site {
    label: LabelId,
    row: Option<RowNumber>,
}

#[derive(Serialize)]
pub(super) struct PageLabel {
    name: String,
    text: String,
    hue: u32,
    kind: &'static str,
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
    pub fn of_call(label: LabelId, row: Option<RowNumber>) -> Self {
        Self { label, row }
    }

    pub fn describe(self, findings: &Findings, positions: &Positions) -> PageLabel {
        let label = findings.names.label(self.label);
        let row = self.row.map(|row| findings.profile.row_at(row.index()));
        PageLabel {
            name: printable(&label.name),
            text: printable(&label.to_string()),
            hue: hue(&label.name),
            kind: if row.is_some_and(Row::is_wait) {
                "wait"
            } else {
                "call"
            },
            row: row.and_then(|row| positions.of(row.index())),
            budget: row.and_then(Row::budget).map(|budget| budget.as_nanos()),
        }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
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

impl<T: Copy + Eq + Hash> FromIterator<T> for Numbering<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut numbering = Self::default();
        for value in values {
            numbering.numbers.entry(value).or_insert_with(|| {
                numbering.values.push(value);
                numbering.values.len() as u32 - 1
            });
        }
        numbering
    }
}
