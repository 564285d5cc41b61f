//! What the threads of one session share. They write to it only for a new thread, row or chunk.

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::counters::DropCounters;
use super::gate;
use super::journal::{self, Tracing};
use super::lane::Lane;
use super::rows::Row;
use crate::Category;
use crate::clock::Clock;

/// Counts a recording's lanes from 0.
pub type LaneId = u32;

/// The recording of every thread that is not inside a capture.
static PROCESS_WIDE: RwLock<Option<Arc<Recording>>> = RwLock::new(None);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub depth: u32,
    /// Over all lanes.
    pub rows: u32,
}

impl Limits {
    /// A journal's records have no room for a higher row number.
    pub const MOST_ROWS: u32 = (1 << journal::ROW_BITS) - 1;
}

/// What recording threads send to the collector.
pub enum Message {
    Lane(LaneId, Arc<DropCounters>),
    /// The lane's next row.
    Row(LaneId, Arc<Row>),
}

pub struct Recording {
    /// The categories being recorded: none before the start and after the end.
    categories: AtomicU8,
    /// The same if the clock is the time-stamp counter, and otherwise none: one test for both.
    categories_on_counter: AtomicU8,
    ended: AtomicBool,
    pub clock: Clock,
    pub limits: Limits,
    pub tracing: Option<Arc<Tracing>>,
    rows: AtomicU32,
    lanes: AtomicU32,
    collector: Sender<Message>,
    /// Lanes of threads that have exited. Reusing them bounds memory however many threads come.
    spare_lanes: Mutex<Vec<Lane>>,
}

impl Recording {
    pub fn new(
        clock: Clock,
        limits: Limits,
        tracing: Option<Arc<Tracing>>,
    ) -> (Arc<Self>, Receiver<Message>) {
        let (collector, messages) = mpsc::channel();
        let recording = Self {
            categories: AtomicU8::new(0),
            categories_on_counter: AtomicU8::new(0),
            ended: AtomicBool::new(false),
            clock,
            limits,
            tracing,
            rows: AtomicU32::new(0),
            lanes: AtomicU32::new(0),
            collector,
            spare_lanes: Mutex::default(),
        };
        (Arc::new(recording), messages)
    }

    pub fn process_wide() -> Option<Arc<Self>> {
        PROCESS_WIDE
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// Fails if another recording is process-wide.
    pub fn become_process_wide(self: &Arc<Self>) -> bool {
        let mut slot = PROCESS_WIDE.write().unwrap_or_else(PoisonError::into_inner);
        Arc::ptr_eq(slot.get_or_insert_with(|| self.clone()), self)
    }

    #[inline(always)]
    pub fn wants(&self, category: Category) -> bool {
        self.categories.load(Ordering::Relaxed) & category.bit() != 0
    }

    #[inline(always)]
    pub fn wants_on_counter(&self, category: Category) -> bool {
        self.categories_on_counter.load(Ordering::Relaxed) & category.bit() != 0
    }

    pub fn switch(&self, categories: u8, on: bool) {
        let mut gate = gate::lock();
        let before = self.categories.load(Ordering::Relaxed);
        let after = if on {
            before | categories
        } else {
            before & !categories
        };
        self.categories.store(after, Ordering::Relaxed);
        if matches!(self.clock, Clock::TimeStampCounter) {
            self.categories_on_counter.store(after, Ordering::Relaxed);
        }
        gate.update(before, after);
    }

    pub fn has_ended(&self) -> bool {
        self.ended.load(Ordering::Relaxed)
    }

    pub fn end(self: &Arc<Self>) {
        self.switch(u8::MAX, false);
        self.ended.store(true, Ordering::Relaxed);
        PROCESS_WIDE
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .take_if(|it| Arc::ptr_eq(it, self));
        // Each spare lane holds this recording alive.
        self.spare_lanes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clear();
    }

    pub fn reserve_row(&self) -> bool {
        let one_more = |rows| (rows < self.limits.rows).then_some(rows + 1);
        self.rows
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more)
            .is_ok()
    }

    /// Sending fails only once the recording is over, when nobody needs the row.
    pub fn publish_row(&self, lane: LaneId, row: &Arc<Row>) {
        let _ = self.collector.send(Message::Row(lane, row.clone()));
        if let Some(tracing) = &self.tracing {
            let _ = tracing
                .writer
                .send(journal::Message::Row(lane, row.clone()));
        }
    }

    /// A lane for the calling thread.
    pub fn take_lane(self: &Arc<Self>) -> Lane {
        let spare = self
            .spare_lanes
            .try_lock()
            .ok()
            .and_then(|mut spare| spare.pop());
        let mut lane = spare.unwrap_or_else(|| {
            let id = self.lanes.fetch_add(1, Ordering::Relaxed);
            let dropped = Arc::<DropCounters>::default();
            let _ = self.collector.send(Message::Lane(id, dropped.clone()));
            Lane::new(self.clone(), id, dropped)
        });
        lane.attach();
        lane
    }

    /// Takes back the lane of a thread that is ending.
    pub fn return_lane(&self, mut lane: Lane) {
        lane.detach();
        let mut spare = self
            .spare_lanes
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if !self.has_ended() {
            spare.push(lane);
        }
    }
}
