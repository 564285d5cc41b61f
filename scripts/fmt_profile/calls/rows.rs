//! A call tree under construction: totals for each parent and label, in any order.

use std::ops::{Index, IndexMut};

use foldhash::HashMap;
use sigprof_core::__private::Totals;

use super::LabelId;

/// A position in [`Rows`]. A parent's is always less than its children's.
pub type RowId = usize;

#[derive(Clone, Debug)]
pub struct Row {
    pub parent: Option<RowId>,
    pub label: LabelId,
    pub totals: Totals,
}

#[derive(Clone, Debug, Default)]
pub struct Rows {
    rows: Vec<Row>,
    /// Parents are counted from 1 here, which halves the size of a key.
    ids: HashMap<(u32, LabelId), u32>,
}

impl Rows {
    /// Finds or adds the row for `label` under `parent`.
    #[inline]
    pub fn child(&mut self, parent: Option<RowId>, label: LabelId) -> RowId {
        let key = (parent.map_or(0, |parent| parent as u32 + 1), label);
        let id = self.ids.entry(key).or_insert_with(|| {
            self.rows.push(Row {
                parent,
                label,
                totals: Totals::default(),
            });
            self.rows.len() as u32 - 1
        });
        *id as RowId
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Each row with its depth, parents first and siblings in the order that they were added.
    pub fn depth_first(&self) -> impl Iterator<Item = (RowId, usize)> + use<> {
        let mut first_child = vec![None; self.len()];
        let mut next_sibling = vec![None; self.len()];
        let mut first_root = None;
        for (id, row) in self.rows.iter().enumerate().rev() {
            let first = row
                .parent
                .map_or(&mut first_root, |up| &mut first_child[up]);
            next_sibling[id] = first.replace(id);
        }
        let mut pending = Vec::from_iter(first_root.map(|root| (root, 0)));
        std::iter::from_fn(move || {
            let (id, depth) = pending.pop()?;
            pending.extend(next_sibling[id].map(|sibling| (sibling, depth)));
            pending.extend(first_child[id].map(|child| (child, depth + 1)));
            Some((id, depth))
        })
    }

    /// Visits each row after its children, with the sum of their total ticks.
    pub fn bottom_up(&mut self, mut visit: impl FnMut(RowId, &mut Totals, u64)) {
        let mut below = vec![0u64; self.len()];
        for (id, Row { parent, totals, .. }) in self.rows.iter_mut().enumerate().rev() {
            visit(id, totals, below[id]);
            if let Some(parent) = *parent {
                below[parent] = below[parent].saturating_add(totals.ticks);
            }
        }
    }
}

impl Index<RowId> for Rows {
    type Output = Row;

    fn index(&self, id: RowId) -> &Row {
        &self.rows[id]
    }
}

impl IndexMut<RowId> for Rows {
    fn index_mut(&mut self, id: RowId) -> &mut Row {
        &mut self.rows[id]
    }
}
