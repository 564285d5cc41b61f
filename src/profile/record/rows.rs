//! One thread's tree of rows, and how a call finds its own.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::mem;
use std::sync::Arc;

use hashbrown::DefaultHashBuilder;

use super::arguments::ShapeArg;
use super::call::{Naming, NewCall};
use super::durations::SpareWindows;
use super::recording::{RecorderId, Recording};
use super::row::{RowId, RowKind, RowRef, ThreadRow};
use super::site_cache::{SiteCache, SiteKey};
use crate::model::Label;

/// The cap that kept a row from being made.
#[derive(Clone, Copy)]
pub enum Cap {
    Depth,
    Rows,
}

pub struct RowTable {
    recording: Arc<Recording>,
    recorder: RecorderId,
    root: Arc<ThreadRow>,
    /// By a hash of the parent and the texts. A B-tree grows a node at a time, where a hash table
    /// would hold up one call while it doubles.
    by_text: BTreeMap<(u32, RowId), Arc<ThreadRow>>,
    by_site: SiteCache,
    hasher: DefaultHashBuilder,
    shape_buffer: String,
    pub spare_windows: SpareWindows,
}

impl RowTable {
    pub fn new(recording: Arc<Recording>, recorder: RecorderId, root: Arc<ThreadRow>) -> Self {
        Self {
            recording,
            recorder,
            root,
            by_text: BTreeMap::new(),
            by_site: SiteCache::new(),
            hasher: DefaultHashBuilder::default(),
            shape_buffer: String::new(),
            spare_windows: SpareWindows::default(),
        }
    }

    pub fn root(&self) -> RowRef {
        RowRef::to(&self.root)
    }

    /// The row of `call` under `parent`, if its site has lately had these arguments there.
    #[inline(always)]
    pub fn of_known_call<const N: usize, const PROBE: bool>(
        &mut self,
        parent: RowRef,
        call: &NewCall<'_, N>,
    ) -> Option<RowRef> {
        let key = SiteKey::new(parent, call, &self.hasher);
        let row = self.by_site.get::<N, PROBE>(&key)?;
        let is_right = match call.naming {
            Naming::Macro(_) | Naming::Site(_) => true,
            Naming::MacroNamed(_, name) => *row.label.name == *name,
            Naming::Text(name, shape) => *row.label.name == *name && *row.label.shape == *shape,
        };
        is_right.then_some(row)
    }

    /// Finds or makes the row of `call` under `parent`.
    pub fn of_call<const N: usize>(
        &mut self,
        parent: RowRef,
        call: &NewCall<'_, N>,
    ) -> Result<RowRef, Cap> {
        if let Some(row) = self.of_known_call::<N, true>(parent, call) {
            return Ok(row);
        }
        let row = self.of_naming(parent, call.naming, &call.shape, RowKind::of(call.category))?;
        self.by_site
            .insert(&SiteKey::new(parent, call, &self.hasher), row);
        Ok(row)
    }

    fn of_naming(
        &mut self,
        parent: RowRef,
        naming: Naming<'_>,
        args: &[ShapeArg],
        kind: RowKind,
    ) -> Result<RowRef, Cap> {
        let (site, name) = match naming {
            Naming::Macro(site) => (site, (site.name)()),
            Naming::MacroNamed(site, name) => (site, name),
            Naming::Site(site) => return self.of_text(parent, &site.name, &site.shape, kind),
            Naming::Text(name, shape) => return self.of_text(parent, name, shape, kind),
        };
        let mut shape = mem::take(&mut self.shape_buffer);
        shape.clear();
        // Writing integers and text to a `String` cannot fail.
        let _ = (site.write_shape)(&mut shape, &mut args.iter());
        let row = self.of_text(parent, name, &shape, kind);
        self.shape_buffer = shape;
        row
    }

    pub fn of_text(
        &mut self,
        parent: RowRef,
        name: &str,
        shape: &str,
        kind: RowKind,
    ) -> Result<RowRef, Cap> {
        if parent.depth >= self.recording.limits.depth {
            return Err(Cap::Depth);
        }
        let key = (parent.id, name, shape, kind);
        let hash = self.hasher.hash_one(key) as u32;
        let alike = self.by_text.range((hash, 0)..);
        let found = alike
            .take_while(|((other, _), _)| *other == hash)
            .find(|(_, row)| (row.parent, &*row.label.name, &*row.label.shape, row.kind) == key);
        if let Some((_, row)) = found {
            return Ok(RowRef::to(row));
        }
        if !self.recording.reserve_row() {
            return Err(Cap::Rows);
        }
        let id = self.by_text.len() as RowId + 1;
        let row = ThreadRow::under(parent, Label::new(name, shape), kind, id);
        self.recording.announce_row(self.recorder, &row);
        self.by_site.make_room_for(id as usize);
        self.spare_windows.stock_for_new_row();
        Ok(RowRef::to(self.by_text.entry((hash, id)).or_insert(row)))
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = RowRef> {
        self.by_text.values().map(RowRef::to)
    }
}
