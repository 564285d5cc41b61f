//! Keeps the rows that the `# row:` lines of a trace declare, by the file's numbers.

use foldhash::HashMap;

use super::fields::{number, unescape};
use crate::calls::{CallKind, CallStream, Entry, LabelId};
use crate::read::fault::{Fault, ReadResult};

#[derive(Default)]
pub struct DeclaredRows(HashMap<u64, DeclaredRow>);

#[derive(Clone, Copy, Default)]
pub struct DeclaredRow {
    /// What every call of it begins with.
    pub entry: Entry,
    levels: usize,
}

impl DeclaredRows {
    pub fn declare(&mut self, fields: [&str; 4], stream: &mut CallStream<'_>) -> ReadResult<()> {
        let [id, parent, name, shape] = fields;
        let parent = match number(parent, "the parent row")? {
            0 => DeclaredRow::default(),
            parent => self.get(parent)?,
        };
        let levels = parent.levels + 1;
        CallStream::check_depth(levels)?;
        let label = LabelId {
            name: stream.names.intern(&unescape(name)?),
            shape: stream.names.intern(&unescape(shape)?),
        };
        let entry = Entry {
            row: Some(stream.declare_row(parent.entry.row, label)),
            ..label.into()
        };
        self.0
            .insert(number(id, "row")?, DeclaredRow { entry, levels });
        Ok(())
    }

    pub fn mark_wait(&mut self, id: &str) -> ReadResult<()> {
        let id = number(id, "row")?;
        let mut row = self.get(id)?;
        row.entry.kind = CallKind::Wait;
        self.0.insert(id, row);
        Ok(())
    }

    pub fn get(&self, id: u64) -> ReadResult<DeclaredRow> {
        let undeclared = || Fault::unusable(format!("no `# row:` line declares row {id}"));
        self.0.get(&id).copied().ok_or_else(undeclared)
    }

    pub fn entry(&self, id: &str) -> ReadResult<Entry> {
        Ok(self.get(number(id, "row")?)?.entry)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
