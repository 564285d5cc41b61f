//! Books the calls inside a visit under the row that it was for, in a trace with no totals.

use foldhash::HashMap;

use crate::calls::{CallStream, LabelId, RowId, Visit};

#[derive(Default)]
pub struct RowLinks {
    /// The row of each label, or `None` if there are several.
    by_label: HashMap<LabelId, Option<RowId>>,
}

impl RowLinks {
    pub fn row_of_call(
        &mut self,
        parent: Option<RowId>,
        label: LabelId,
        stream: &mut CallStream<'_>,
    ) -> Option<RowId> {
        let row = stream.declare_row(parent, label);
        let known = self.by_label.entry(label).or_insert(row);
        known.take_if(|known| Some(*known) != row);
        row
    }

    /// A visit has a name and no path. Where that is ambiguous, its calls stay at the top level.
    pub fn row_of_visit(&mut self, visit: &Visit, stream: &mut CallStream<'_>) -> Option<RowId> {
        match visit.flow {
            Some(_) => stream.declare_row(None, visit.label),
            None => *self.by_label.get(&visit.label)?,
        }
    }
}
