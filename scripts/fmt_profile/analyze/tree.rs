//! Adds calls up by their path.

use sigprof_core::__private::Totals;

use super::merge::{Merger, Profile};
use crate::calls::{Call, Mark, Names, Needs, Rows, Run, Sink};

#[derive(Debug, Default)]
pub struct TreeSink {
    rows: Rows,
    merger: Merger,
}

impl TreeSink {
    pub fn into_profile(self, names: &Names) -> Profile {
        self.merger.into_profile(names)
    }
}

impl Sink for TreeSink {
    fn needs(&self) -> Needs {
        Needs {
            totals: true,
            ..Needs::default()
        }
    }

    fn enter(&mut self, call: &Call, _at: u64, parent: Option<Mark>) -> Mark {
        self.rows.child(parent, call.label)
    }

    fn leave(&mut self, _call: &Call, _at: u64, row: Mark, totals: &Totals) {
        self.rows[row].totals.add(totals);
    }

    fn begin_totals(&mut self) {
        self.rows = Rows::default();
    }

    fn end_run(&mut self, run: Run) {
        self.merger.add(std::mem::take(&mut self.rows), run);
    }
}
