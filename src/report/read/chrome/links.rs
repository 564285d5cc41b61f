//! Finds the rows of a trace of ours, in which work that was handed out is under another thread's.

use foldhash::HashMap;
use sigprof_core::internal::format::escape;

use crate::calls::{CallKind, CallStream, DeclaredId, Entry, LabelId, TextId, VisitKind};

#[derive(Default)]
pub struct RowLinks {
    by_path: HashMap<TextId, Option<DeclaredId>>,
    /// The row of each label, or `None` if there are several.
    by_label: HashMap<LabelId, Option<DeclaredId>>,
}

impl RowLinks {
    /// `around` is the row of the event around it, and `within` the path that it gives instead.
    pub fn row_of(
        &mut self,
        entry: &Entry,
        around: Option<DeclaredId>,
        within: Option<TextId>,
        stream: &mut CallStream<'_>,
    ) -> Option<DeclaredId> {
        let parent = match (within, entry.kind) {
            (Some(path), _) => *self
                .by_path
                .entry(path)
                .or_insert_with(|| declare(path, stream)),
            (None, CallKind::Visit(VisitKind::Stage(_))) => None,
            // Where a task's name alone is ambiguous, its calls stay at the top level.
            (None, CallKind::Visit(_)) => return *self.by_label.get(&entry.label)?,
            (None, _) => around,
        };
        let row = Some(stream.declare_row(parent, entry.label));
        let known = self.by_label.entry(entry.label).or_insert(row);
        known.take_if(|known| Some(*known) != row);
        row
    }
}

fn declare(path: TextId, stream: &mut CallStream<'_>) -> Option<DeclaredId> {
    let path = stream.names[path].clone();
    escape::split_path(&path).fold(None, |parent, (name, shape)| {
        let (name, shape) = (stream.names.intern(&name), stream.names.intern(&shape));
        Some(stream.declare_row(parent, LabelId { name, shape }))
    })
}
