//! The union of all threads' rows: one for each parent, name and shape.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::model::{Label, Node};
use crate::output::background::giving_way;
use crate::record::row::ThreadRow;

/// A parent's number is lower than its children's.
pub type MergedId = u32;

pub const ROOT: MergedId = 0;

pub struct MergedRows {
    /// The first thread's row stands for all, to save a copy of its label.
    rows: Vec<Arc<ThreadRow>>,
    parents: Vec<MergedId>,
    index: HashTable<MergedId>,
    hasher: DefaultHashBuilder,
}

impl MergedRows {
    pub fn new() -> Self {
        Self {
            rows: vec![ThreadRow::root()],
            parents: vec![ROOT],
            index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    pub fn add(&mut self, parent: MergedId, row: &Arc<ThreadRow>) -> MergedId {
        let key_of = |id: &MergedId| -> (MergedId, &Label) {
            (self.parents[*id as usize], &self.rows[*id as usize].label)
        };
        let key = (parent, &row.label);
        let next = self.rows.len() as MergedId;
        // Growing the table hashes every row.
        let hash = |key| {
            giving_way(&key);
            self.hasher.hash_one(key)
        };
        for id in self.index.len() as MergedId + 1..next {
            (self.index).insert_unique(hash(key_of(&id)), id, |id| hash(key_of(id)));
        }
        let entry = self
            .index
            .entry(hash(key), |id| key_of(id) == key, |id| hash(key_of(id)));
        let id = *entry.or_insert(next).get();
        if id == next {
            self.rows.push(row.clone());
            self.parents.push(parent);
        }
        id
    }

    /// Frees the index, which the next [`Self::add`] would have to build again.
    pub fn shrink(&mut self) {
        self.index = HashTable::new();
    }

    pub fn parent(&self, id: MergedId) -> MergedId {
        self.parents[id as usize]
    }

    pub fn label(&self, id: MergedId) -> &Label {
        &self.rows[id as usize].label
    }

    /// Empty nodes in depth-first order, siblings as first called, and each row's place among them.
    pub fn depth_first(&self) -> (Vec<Node>, Vec<u32>) {
        let below_root = || {
            self.parents
                .iter()
                .zip(&self.rows)
                .enumerate()
                .skip(1)
                .inspect(giving_way)
        };
        let mut subtree_sizes = vec![1; self.rows.len()];
        for (id, (parent, _)) in below_root().rev() {
            subtree_sizes[*parent as usize] += subtree_sizes[id];
        }
        let mut nodes = Vec::from_iter(below_root().map(|_| Node::default()));
        let mut positions = vec![0; self.rows.len()];
        let mut next_child_position = vec![0; self.rows.len()];
        for (id, (parent, row)) in below_root() {
            let position = next_child_position[*parent as usize];
            next_child_position[*parent as usize] += subtree_sizes[id];
            next_child_position[id] = position + 1;
            positions[id] = position;
            let node = &mut nodes[position as usize];
            (node.depth, node.label) = (row.depth as usize - 1, row.label.clone());
        }
        (nodes, positions)
    }
}
