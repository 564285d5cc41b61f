//! One thread's tree of rows, and how a call finds its own.

use std::hash::BuildHasher;
use std::ops::Index;
use std::sync::Arc;
use std::{iter, mem};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::call::{Call, ShapeArg, Site};
use super::counters::Counters;
use super::recording::{LaneId, Recording};
use super::site_cache::{Key, SiteCache};
use crate::model::Label;

/// A row's place in its lane. A parent comes before its children.
pub type RowId = u32;

/// The nameless parent of the top level.
pub const ROOT: RowId = 0;

#[derive(Debug)]
pub struct Row {
    pub label: Label,
    pub parent: RowId,
    /// 1 at the top level.
    pub depth: u32,
    pub counters: Counters,
}

/// The cap that kept a row from being made.
#[derive(Clone, Copy)]
pub enum Cap {
    Depth,
    Rows,
}

pub struct Rows {
    recording: Arc<Recording>,
    lane: LaneId,
    rows: Vec<Arc<Row>>,
    by_site: SiteCache,
    by_text: HashTable<RowId>,
    hasher: DefaultHashBuilder,
    shape_buffer: String,
}

impl Row {
    pub fn root() -> Arc<Self> {
        Arc::new(Self {
            label: Label::default(),
            parent: ROOT,
            depth: 0,
            counters: Counters::new(),
        })
    }
}

impl Rows {
    pub fn new(recording: Arc<Recording>, lane: LaneId) -> Self {
        Self {
            recording,
            lane,
            rows: vec![Row::root()],
            by_site: SiteCache::new(),
            by_text: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            shape_buffer: String::new(),
        }
    }

    #[inline(always)]
    pub fn get(&self, id: RowId) -> Option<&Row> {
        self.rows.get(id as usize).map(Arc::as_ref)
    }

    /// The row of `call` under `parent`, if its site has had these arguments there before.
    #[inline(always)]
    pub fn of_known_call<const N: usize, const PROBE: bool>(
        &mut self,
        parent: RowId,
        call: &Call<'_, N>,
    ) -> Option<(RowId, &Row)> {
        let id = self
            .by_site
            .get::<N, PROBE>(&Key::new(parent, call, &self.hasher))?;
        let row = self.get(id)?;
        call.name
            .is_none_or(|name| *row.label.name == *name)
            .then_some((id, row))
    }

    /// Finds or makes the row of `call` under `parent`.
    pub fn of_call<const N: usize>(
        &mut self,
        parent: RowId,
        call: &Call<'_, N>,
    ) -> Result<RowId, Cap> {
        if let Some((id, _)) = self.of_known_call::<N, true>(parent, call) {
            return Ok(id);
        }
        let name = call.name.unwrap_or_else(|| (call.site.name)());
        let id = self.of_shape(parent, name, call.site, &call.shape)?;
        self.by_site
            .insert(&Key::new(parent, call, &self.hasher), id);
        Ok(id)
    }

    fn of_shape(
        &mut self,
        parent: RowId,
        name: &str,
        site: &Site,
        args: &[ShapeArg],
    ) -> Result<RowId, Cap> {
        let mut shape = mem::take(&mut self.shape_buffer);
        shape.clear();
        // Writing integers and text to a `String` cannot fail.
        let _ = (site.write_shape)(&mut shape, &mut args.iter());
        let row = self.of_text(parent, name, &shape);
        self.shape_buffer = shape;
        row
    }

    pub fn of_text(&mut self, parent: RowId, name: &str, shape: &str) -> Result<RowId, Cap> {
        let depth = self[parent].depth + 1;
        if depth > self.recording.limits.depth {
            return Err(Cap::Depth);
        }
        let (rows, hasher) = (&mut self.rows, &self.hasher);
        let key = (parent, name, shape);
        let hash = hasher.hash_one(key);
        if let Some(&id) = self
            .by_text
            .find(hash, |&id| text_key(&rows[id as usize]) == key)
        {
            return Ok(id);
        }
        if !self.recording.reserve_row() {
            return Err(Cap::Rows);
        }
        let id = rows.len() as RowId;
        let row = Arc::new(Row {
            label: Label::new(name, shape),
            parent,
            depth,
            counters: Counters::new(),
        });
        self.recording.publish_row(self.lane, &row);
        rows.push(row);
        self.by_text.insert_unique(hash, id, |&id| {
            hasher.hash_one(text_key(&rows[id as usize]))
        });
        Ok(id)
    }

    /// `row` and the rows that enclose it, innermost first and without the root.
    pub fn ancestry(&self, row: RowId) -> impl Iterator<Item = RowId> {
        iter::successors(Some(row), |&id| Some(self[id].parent)).take_while(|&id| id != ROOT)
    }

    /// The labels from the top level down to `row`.
    pub fn path(&self, row: RowId) -> Vec<Label> {
        let mut path: Vec<_> = self
            .ancestry(row)
            .map(|id| self[id].label.clone())
            .collect();
        path.reverse();
        path
    }

    #[cfg(not(feature = "nested-event-names"))]
    pub fn iter(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().map(Arc::as_ref)
    }
}

fn text_key(row: &Row) -> (RowId, &str, &str) {
    (row.parent, &row.label.name, &row.label.shape)
}

impl Index<RowId> for Rows {
    type Output = Row;

    #[inline(always)]
    fn index(&self, id: RowId) -> &Row {
        &self.rows[id as usize]
    }
}
