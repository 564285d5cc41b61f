//! One thread's calls with one name and shape under one parent.

use std::iter;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::{Arc, Weak};

use once_cell::race::OnceBox;

use super::counters::RowCounters;
use super::durations::Durations;
use super::extras::RowExtras;
use crate::Category;
use crate::model::Label;
use crate::model::span::SpanKind;

/// A row's number on its thread. A parent's is lower than its children's.
pub type RowId = u32;

/// The nameless parent of the top level.
pub const ROOT: RowId = 0;

/// What a row records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RowKind {
    Work,
    Wait,
    Flow,
    Gauge,
}

/// Its thread writes it, while the collector and the trace writer read it.
///
/// More than a cache line of fields that calls do not write lies between the counters of any two
/// rows, so threads never write to the same line.
#[derive(Debug)]
#[repr(C)]
pub struct ThreadRow {
    pub label: Label,
    /// 1 at the top level.
    pub depth: u32,
    pub kind: RowKind,
    pub id: RowId,
    pub parent: RowId,
    /// The root's is itself.
    parent_ref: RowRef,
    pub counters: RowCounters,
    pub durations: Durations,
    extras: OnceBox<RowExtras>,
}

/// A row of the calling thread's recorder, reached without a look-up or a count of references.
///
/// It is valid for as long as the table that made it, which never removes a row. So it may be kept
/// only by that table's recorder, or beside the recorder's stamp, which is checked before use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct RowRef(NonNull<ThreadRow>);

#[allow(unsafe_code)]
// SAFETY: it stands for a shared reference to a `ThreadRow`, whose other fields are all `Sync`.
unsafe impl Send for RowRef {}

#[allow(unsafe_code)]
// SAFETY: as for `Send`.
unsafe impl Sync for RowRef {}

impl Deref for RowRef {
    type Target = ThreadRow;

    #[inline(always)]
    #[allow(unsafe_code)]
    fn deref(&self) -> &ThreadRow {
        // SAFETY: the row's table is alive; see the type's comment.
        unsafe { self.0.as_ref() }
    }
}

impl RowKind {
    #[inline(always)]
    pub fn of(category: Category) -> Self {
        match category {
            Category::Wait => Self::Wait,
            _ => Self::Work,
        }
    }

    /// What a call of it is among the recent calls.
    #[inline(always)]
    pub fn of_span(self) -> SpanKind {
        match self {
            Self::Wait => SpanKind::Wait,
            _ => SpanKind::Call,
        }
    }
}

impl RowRef {
    /// The caller is the table, which keeps `row` and its ancestors.
    pub(super) fn to(row: &Arc<ThreadRow>) -> Self {
        Self(NonNull::from(&**row))
    }

    #[inline(always)]
    pub(super) fn address(self) -> usize {
        self.0.addr().get()
    }

    #[inline(always)]
    pub(super) fn up(self) -> Self {
        self.parent_ref
    }

    /// This row and those that enclose it, innermost first and without the root.
    pub(super) fn ancestry(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |row| Some(row.up())).take_while(|row| row.id != ROOT)
    }
}

impl ThreadRow {
    pub fn root() -> Arc<Self> {
        Arc::new_cyclic(|itself: &Weak<Self>| {
            let itself = NonNull::new(itself.as_ptr().cast_mut()).expect("it is allocated");
            Self::new(Label::default(), RowKind::Work, ROOT, RowRef(itself))
        })
    }

    pub(super) fn under(parent: RowRef, label: Label, kind: RowKind, id: RowId) -> Arc<Self> {
        Arc::new(Self {
            depth: parent.depth + 1,
            parent: parent.id,
            ..Self::new(label, kind, id, parent)
        })
    }

    fn new(label: Label, kind: RowKind, id: RowId, parent_ref: RowRef) -> Self {
        Self {
            label,
            depth: 0,
            kind,
            id,
            parent: ROOT,
            parent_ref,
            counters: RowCounters::default(),
            durations: Durations::default(),
            extras: OnceBox::new(),
        }
    }

    /// For the row's own thread. They are allocated the first time.
    pub(super) fn extras(&self) -> &RowExtras {
        self.extras.get_or_init(Box::default)
    }

    pub fn extras_if_any(&self) -> Option<&RowExtras> {
        self.extras.get()
    }

    pub(super) fn is_open(&self) -> bool {
        self.counters.time.open_since().is_some()
    }

    pub(super) fn was_open_by(&self, tick: u64) -> bool {
        (self.counters.time.open_since()).is_some_and(|since| since <= tick)
    }

    /// Begins a call while another is open: recursion with nesting off, or stolen work with it on.
    pub(super) fn reenter(&self) {
        self.extras().inner_open.add(1);
        self.counters.time.set_reentered(true);
    }

    /// Stops timing an open call that began at `start`, in whatever order it ends.
    pub(super) fn close_any(&self, start: u64, now: u64) {
        match (self.extras_if_any()).filter(|extras| extras.inner_open.get() > 0) {
            Some(extras) => {
                extras.inner_open.decrement();
                extras.inner_ticks.add(now.saturating_sub(start));
                self.counters
                    .time
                    .set_reentered(extras.inner_open.get() > 0);
            }
            None => {
                let since = self.counters.time.open_since().unwrap_or(now);
                self.counters.time.close(now.saturating_sub(since));
            }
        }
    }

    /// Stops timing a call whose guard has not been dropped.
    pub(super) fn abandon(&self, now: u64) {
        self.close_any(now, now);
        self.extras().unfinished.add(1);
    }
}
