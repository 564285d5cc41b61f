//! A profile under construction: totals for each parent and label, in any order.

use std::hash::Hash;
use std::ops::{Index, IndexMut};

use foldhash::HashMap;
use sigprof_core::Profile;
use sigprof_core::internal::{Node, Totals};
use sigprof_core::model::{Header, Label};

/// A position in a [`ProfileBuilder`]. A parent's is always less than its children's.
pub type RowId = usize;

/// `L` is a [`Label`], or something cheaper that stands for one.
#[derive(Debug)]
pub struct ProfileBuilder<L> {
    /// Parents are counted from 1 here and below, which halves the size of a key.
    keys: Vec<(u32, L)>,
    ids: HashMap<(u32, L), u32>,
    totals: Vec<Totals>,
}

impl<L> Default for ProfileBuilder<L> {
    fn default() -> Self {
        Self {
            keys: Vec::new(),
            ids: HashMap::default(),
            totals: Vec::new(),
        }
    }
}

impl<L: Clone + Eq + Hash> ProfileBuilder<L> {
    /// Finds or adds the row for `label` under `parent`.
    #[inline]
    pub fn child(&mut self, parent: Option<RowId>, label: L) -> RowId {
        let key = (parent.map_or(0, |parent| parent as u32 + 1), label);
        *self.ids.entry(key).or_insert_with_key(|key| {
            self.keys.push(key.clone());
            self.totals.push(Totals::default());
            self.keys.len() as u32 - 1
        }) as RowId
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn parent(&self, row: RowId) -> Option<RowId> {
        (self.keys[row].0 as usize).checked_sub(1)
    }

    pub fn label(&self, row: RowId) -> &L {
        &self.keys[row].1
    }

    /// Each row with its depth, parents first and siblings in the order that they were added.
    /// It is the order of the finished profile.
    pub fn depth_first(&self) -> impl Iterator<Item = (RowId, usize)> + use<L> {
        let mut first_child = vec![None; self.len()];
        let mut next_sibling = vec![None; self.len()];
        let mut first_root = None;
        for row in (0..self.len()).rev() {
            let first = (self.parent(row)).map_or(&mut first_root, |up| &mut first_child[up]);
            next_sibling[row] = first.replace(row as u32);
        }
        let mut pending = Vec::from_iter(first_root.map(|root| (root as RowId, 0)));
        std::iter::from_fn(move || {
            let (row, depth) = pending.pop()?;
            pending.extend(next_sibling[row].map(|sibling| (sibling as RowId, depth)));
            pending.extend(first_child[row].map(|child| (child as RowId, depth + 1)));
            Some((row, depth))
        })
    }

    /// For input that gives no self times: a row's is what its children leave of its total. A row
    /// for which `lacks_total` holds first gets the sum of its children's.
    pub fn derive_self_times(&mut self, lacks_total: impl Fn(RowId, &Totals) -> bool) {
        self.bottom_up(|row, totals, below| {
            if lacks_total(row, totals) {
                totals.ticks = below;
                totals.lacks_calls = totals.calls == 0 && below > 0;
            }
            totals.derive_self_time(below);
        });
    }

    /// For input that gives self times: a row for which `lacks_total` holds gets that and the
    /// totals of its children.
    pub fn derive_totals(&mut self, lacks_total: impl Fn(RowId, &Totals) -> bool) {
        self.bottom_up(|row, totals, below| {
            if lacks_total(row, totals) {
                totals.derive_total(below);
            }
        });
    }

    /// Visits each row after its children, with the sum of their total ticks.
    fn bottom_up(&mut self, mut visit: impl FnMut(RowId, &mut Totals, u64)) {
        let mut below = vec![0u64; self.len()];
        for row in (0..self.len()).rev() {
            visit(row, &mut self.totals[row], below[row]);
            if let Some(parent) = self.parent(row) {
                below[parent] = below[parent].saturating_add(self.totals[row].ticks);
            }
        }
    }

    pub fn finish(self, header: Header, label: impl Fn(&L) -> Label) -> Profile {
        Profile::new(header, self.into_nodes(label))
    }

    /// For rows that are sums of those of other profiles.
    pub fn finish_sums(self, header: Header, label: impl Fn(&L) -> Label) -> Profile {
        Profile::of_sums(header, self.into_nodes(label))
    }

    pub fn into_nodes(mut self, label: impl Fn(&L) -> Label) -> Vec<Node> {
        self.ids = HashMap::default();
        let mut nodes = Vec::with_capacity(self.len());
        nodes.extend(self.depth_first().map(|(row, depth)| Node {
            depth,
            label: label(self.label(row)),
            totals: std::mem::take(&mut self.totals[row]),
        }));
        nodes
    }
}

impl<L> Index<RowId> for ProfileBuilder<L> {
    type Output = Totals;

    fn index(&self, row: RowId) -> &Totals {
        &self.totals[row]
    }
}

impl<L> IndexMut<RowId> for ProfileBuilder<L> {
    fn index_mut(&mut self, row: RowId) -> &mut Totals {
        &mut self.totals[row]
    }
}
