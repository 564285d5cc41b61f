//! Books the calls inside a visit under the row that it was for, where the totals will not do.

use foldhash::HashMap;

use crate::calls::{CallStream, DeclaredId, LabelId, Visit};

#[derive(Default)]
pub struct RowLinks {
    /// The row of each label, or `None` if there are several.
    by_label: HashMap<LabelId, Option<DeclaredId>>,
}

impl RowLinks {
    pub fn row_of_call(
        &mut self,
        parent: Option<DeclaredId>,
        label: LabelId,
        stream: &mut CallStream<'_>,
    ) -> Option<DeclaredId> {
        let row = Some(stream.declare_row(parent, label));
        let known = self.by_label.entry(label).or_insert(row);
        known.take_if(|known| Some(*known) != row);
        row
    }

    /// A visit has a name and no path. Where that is ambiguous, its calls stay at the top level.
    pub fn row_of_visit(
        &mut self,
        visit: &Visit,
        stream: &mut CallStream<'_>,
    ) -> Option<DeclaredId> {
        match visit.flow {
            Some(_) => Some(stream.declare_row(None, visit.label)),
            None => *self.by_label.get(&visit.label)?,
        }
    }
}
