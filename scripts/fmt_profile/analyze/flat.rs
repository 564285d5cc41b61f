//! Adds calls up by name, in memory that does not grow with the number of calls or of paths.

use sigprof_core::__private::Totals;

use super::merge::{Merger, Profile};
use crate::calls::{ActiveCalls, Call, LabelId, Mark, Names, Needs, Rows, Run, Sink};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum By {
    /// A row for each name
    #[default]
    Name,
    /// A row for each name and shape, such as each size of FFT
    Shape,
    /// A row for each name and detail, such as each header or template
    Detail,
}

impl By {
    /// The label of the row for `call`. A detail takes the place of the shape.
    #[inline]
    pub fn label(self, call: &Call) -> LabelId {
        match self {
            Self::Name => call.label.name.into(),
            Self::Shape => call.label,
            Self::Detail => LabelId {
                name: call.label.name,
                shape: call.detail,
            },
        }
    }
}

/// Makes a tree of one level, whose total times and operations count outermost calls only.
#[derive(Debug, Default)]
pub struct FlatSink {
    by: By,
    rows: Rows,
    active: ActiveCalls,
    merger: Merger,
}

impl FlatSink {
    pub fn new(by: By) -> Self {
        Self {
            by,
            ..Self::default()
        }
    }

    pub fn into_profile(self, names: &Names) -> Profile {
        self.merger.into_profile(names)
    }
}

impl Sink for FlatSink {
    fn needs(&self) -> Needs {
        let details = self.by == By::Detail;
        Needs {
            calls: details,
            totals: !details,
            details,
            ..Needs::default()
        }
    }

    fn enter(&mut self, call: &Call, _at: u64, _parent: Option<Mark>) -> Mark {
        let row = self.rows.child(None, self.by.label(call));
        self.active.enter(call.thread, row);
        row
    }

    fn leave(&mut self, call: &Call, _at: u64, row: Mark, totals: &Totals) {
        let mut totals = totals.clone();
        if !self.active.leave(call.thread, row).is_outermost() {
            (totals.ticks, totals.ops, totals.bytes) = (0, 0, 0);
        }
        self.rows[row].totals.add(&totals);
    }

    fn begin_totals(&mut self) {
        self.rows = Rows::default();
    }

    fn end_run(&mut self, run: Run) {
        self.merger.add(std::mem::take(&mut self.rows), run);
    }
}
