//! What the threads of one session share. They write to it only for a new thread, row or chunk.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock, RwLockWriteGuard, Weak};
use std::thread::{self, ThreadId};

use super::flow_progress::FlowProgress;
use super::gauge::InForce;
use super::journal::{ToTraceWriter, Tracing};
use super::recent::Lookout;
use super::recorder::ThreadRecorder;
use super::row::{RowId, ThreadRow};
use super::summary::{ThreadSummary, ThreadTitle};
use super::{fork, gate};
use crate::Category;
use crate::clock::Clock;
use crate::examine::LateCall;
use crate::mutex::lock;
use crate::sample::Timers;
use crate::usage::CounterSet;

/// Counts a recording's recorders from 0.
pub type RecorderId = u32;

/// With this many recorders idle, a new thread takes one whatever its last thread was called.
const MOST_SPARE_RECORDERS: usize = 64;

/// The recording of every thread that is not inside a capture.
static PROCESS_WIDE: RwLock<Option<Arc<Recording>>> = RwLock::new(None);

pub(super) type ProcessWideLock = RwLockWriteGuard<'static, Option<Arc<Recording>>>;

pub(super) fn lock_process_wide() -> ProcessWideLock {
    PROCESS_WIDE.write().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone, Copy, Debug)]
pub struct RowLimits {
    pub depth: u32,
    /// Over all threads.
    pub rows: u32,
}

impl RowLimits {
    /// As many as take some gigabytes.
    pub const MOST_ROWS: u32 = (1 << 24) - 1;
}

/// What recording threads send to the collector.
pub enum ToCollector {
    Recorder(RecorderId, Arc<ThreadSummary>),
    /// The recorder's next row.
    Row(RecorderId, Arc<ThreadRow>),
    /// Its span has the recorder's row number, and its times are ticks.
    LateCall(RecorderId, Box<LateCall>),
    /// A flow that its row could not take, because the collector was reading the others.
    Flow(RecorderId, Box<(RowId, Weak<FlowProgress>)>),
}

pub struct Recording {
    /// The categories being recorded: none before the start and after the end.
    categories: AtomicU8,
    ended: AtomicBool,
    is_process_wide: AtomicBool,
    generation: u32,
    pub clock: Clock,
    pub limits: RowLimits,
    /// What every scope reads besides the clock.
    pub counters: CounterSet,
    pub tracing: Option<Arc<Tracing>>,
    pub lookout: Lookout,
    /// If it takes samples.
    pub timers: OnceLock<Arc<Timers>>,
    /// When the totals were last reset, and how often they have been.
    reset_at: AtomicU64,
    resets: AtomicU64,
    /// The thread that made it, and when.
    pub(super) maker: (ThreadId, u64),
    collector: Sender<ToCollector>,
    issued: Issued,
    /// A thread looks here only for its first reading of each.
    gauges: Mutex<BTreeMap<Box<str>, Arc<InForce>>>,
    /// Those of threads that have exited. Reusing them bounds memory however many threads come.
    #[allow(clippy::vec_box, reason = "they move to and from threads")]
    spare_recorders: Mutex<Vec<Box<ThreadRecorder>>>,
}

/// How many of each thing there have been. Apart from what every scope reads, since it is written.
#[derive(Default)]
#[repr(align(64))]
struct Issued {
    rows: AtomicU32,
    recorders: AtomicU32,
    flows: AtomicU64,
}

impl Recording {
    pub fn new(
        clock: Clock,
        limits: RowLimits,
        counters: CounterSet,
        tracing: Option<Arc<Tracing>>,
    ) -> (Arc<Self>, Receiver<ToCollector>) {
        fork::watch();
        let (collector, messages) = mpsc::channel();
        let recording = Self {
            categories: AtomicU8::new(0),
            ended: AtomicBool::new(false),
            is_process_wide: AtomicBool::new(false),
            generation: fork::generation(),
            maker: (thread::current().id(), clock.now()),
            clock,
            limits,
            counters,
            tracing,
            lookout: Lookout::default(),
            timers: OnceLock::new(),
            reset_at: AtomicU64::new(0),
            resets: AtomicU64::new(0),
            collector,
            issued: Issued::default(),
            gauges: Mutex::default(),
            spare_recorders: Mutex::default(),
        };
        (Arc::new(recording), messages)
    }

    pub fn process_wide() -> Option<Arc<Self>> {
        let slot = gate::reaches_all_threads().then(|| PROCESS_WIDE.read())?;
        slot.unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Fails if another recording is process-wide.
    pub fn become_process_wide(self: &Arc<Self>) -> bool {
        let mut slot = lock_process_wide();
        let has_become = Arc::ptr_eq(slot.get_or_insert_with(|| self.clone()), self);
        self.is_process_wide.store(has_become, Ordering::Relaxed);
        gate::reach_all_threads(true);
        has_become
    }

    #[inline(always)]
    pub fn wants(&self, category: Category) -> bool {
        self.categories.load(Ordering::Relaxed) & category.bit() != 0
    }

    pub fn switch(&self, categories: u8, on: bool) {
        if self.is_inherited() {
            return;
        }
        if on {
            let before = self.categories.fetch_or(categories, Ordering::Relaxed);
            gate::update(before, before | categories);
        } else {
            let before = self.categories.fetch_and(!categories, Ordering::Relaxed);
            gate::update(before, before & !categories);
        }
    }

    /// Whether it belongs to the parent of a `fork`. It has then ended, as far as this process goes.
    pub fn is_inherited(&self) -> bool {
        self.generation != fork::generation()
    }

    pub fn has_ended(&self) -> bool {
        self.ended.load(Ordering::Relaxed) || self.is_inherited()
    }

    pub fn end(&self) {
        if self.is_inherited() {
            return;
        }
        self.switch(u8::MAX, false);
        self.ended.store(true, Ordering::Relaxed);
        if self.is_process_wide.swap(false, Ordering::Relaxed) {
            let mut slot = lock_process_wide();
            gate::reach_all_threads(false);
            *slot = None;
        }
        // Each holds this recording alive. They are freed once the lock is released.
        let _spare = std::mem::take(&mut *self.spare_recorders());
    }

    pub fn note_reset(&self, now: u64) {
        self.reset_at.store(now, Ordering::Relaxed);
        self.resets.fetch_add(1, Ordering::Relaxed);
    }

    pub fn resets(&self) -> u64 {
        self.resets.load(Ordering::Relaxed)
    }

    pub(super) fn reset_at(&self) -> u64 {
        self.reset_at.load(Ordering::Relaxed)
    }

    pub(super) fn reserve_row(&self) -> bool {
        let one_more = |rows| (rows < self.limits.rows).then_some(rows + 1);
        (self.issued.rows)
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more)
            .is_ok()
    }

    pub(super) fn gauge(&self, name: &str) -> Arc<InForce> {
        lock(&self.gauges).entry(name.into()).or_default().clone()
    }

    pub(super) fn next_flow_id(&self) -> u64 {
        self.issued.flows.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// Sending fails only once the recording is over, when nobody needs the message.
    pub(super) fn tell_collector(&self, message: ToCollector) {
        let _ = self.collector.send(message);
    }

    pub(super) fn announce_row(&self, recorder: RecorderId, row: &Arc<ThreadRow>) {
        self.tell_collector(ToCollector::Row(recorder, row.clone()));
        if let Some(tracing) = &self.tracing {
            let _ = (tracing.writer).send(ToTraceWriter::Row(recorder, row.clone()));
        }
    }

    /// A recorder for the calling thread.
    pub(super) fn take_recorder(self: &Arc<Self>, title: ThreadTitle) -> Box<ThreadRecorder> {
        let spare = self.spare_recorders.try_lock().ok().and_then(|mut spare| {
            let alike = (spare.iter()).rposition(|recorder| recorder.summary.title == title);
            let any = spare.len().checked_sub(1);
            let at = alike.or(any.filter(|_| spare.len() >= MOST_SPARE_RECORDERS))?;
            Some(spare.swap_remove(at))
        });
        let mut recorder = spare.unwrap_or_else(|| {
            let id = self.issued.recorders.fetch_add(1, Ordering::Relaxed);
            let summary = Arc::new(ThreadSummary::new(title.clone()));
            self.tell_collector(ToCollector::Recorder(id, summary.clone()));
            Box::new(ThreadRecorder::new(self.clone(), id, summary))
        });
        recorder.attach(&title);
        recorder
    }

    /// Takes back the recorder of a thread that is ending.
    pub(super) fn return_recorder(&self, mut recorder: Box<ThreadRecorder>) {
        recorder.detach();
        let mut spare = self.spare_recorders();
        if !self.has_ended() {
            spare.push(recorder);
        }
    }

    #[allow(clippy::vec_box)]
    fn spare_recorders(&self) -> MutexGuard<'_, Vec<Box<ThreadRecorder>>> {
        lock(&self.spare_recorders)
    }
}
