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

/// Makes a tree of each run, where [`TreeSink`] makes one of them all.
#[derive(Debug, Default)]
pub struct EachRunSink {
    current: TreeSink,
    ended: Vec<(Rows, Run)>,
}

impl EachRunSink {
    pub fn into_profiles(self, names: &Names) -> Vec<Profile> {
        (self.ended.into_iter().map(|run| merge([run], names))).collect()
    }

    pub fn sum(&self, names: &Names) -> Profile {
        merge(self.ended.iter().cloned(), names)
    }
}

fn merge(runs: impl IntoIterator<Item = (Rows, Run)>, names: &Names) -> Profile {
    let mut merger = Merger::default();
    runs.into_iter()
        .for_each(|(rows, run)| merger.add(rows, run));
    merger.into_profile(names)
}

impl Sink for EachRunSink {
    fn needs(&self) -> Needs {
        self.current.needs()
    }

    fn enter(&mut self, call: &Call, at: u64, parent: Option<Mark>) -> Mark {
        self.current.enter(call, at, parent)
    }

    fn leave(&mut self, call: &Call, at: u64, row: Mark, totals: &Totals) {
        self.current.leave(call, at, row, totals);
    }

    fn begin_totals(&mut self) {
        self.current.begin_totals();
    }

    fn end_run(&mut self, run: Run) {
        self.ended
            .push((std::mem::take(&mut self.current.rows), run));
    }
}
