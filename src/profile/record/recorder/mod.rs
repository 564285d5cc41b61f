//! One thread's part of a recording: its rows, its open calls and its journal.

mod details;
mod flows;
mod helping;
mod metering;
mod scopes;
mod stamp;
mod visits;

use std::sync::Arc;

pub use self::flows::FlowState;
use self::metering::Metering;
pub use self::scopes::OpenCall;
pub use self::stamp::Stamp;
use self::visits::Origins;
pub use self::visits::{OpenVisit, Origin, Purpose};
use super::budget::Watches;
use super::call::NewCall;
use super::journal::{Journal, Record};
use super::nesting::Nesting;
use super::recording::{RecorderId, Recording};
use super::row::{RowKind, RowRef};
use super::rows::{Cap, RowTable};
use super::stopwatch::Epoch;
use super::summary::{ThreadSummary, ThreadTitle};
use crate::clock::Clock;
use crate::model::SystemUse;

pub struct ThreadRecorder {
    pub recording: Arc<Recording>,
    pub summary: Arc<ThreadSummary>,
    id: RecorderId,
    clock: Clock,
    rows: RowTable,
    nesting: Nesting,
    journal: Option<Journal>,
    epoch: Epoch,
    /// What a usual call carries.
    stamp: Stamp,
    /// For the code that reads the processor's counter: without a journal, and with one.
    on_counter: [Expected; 2],
    watches: Watches,
    /// When the system was last asked about this thread for a visit, and what it said.
    last_system_use: Option<(u64, Option<SystemUse>)>,
    metering: Metering,
    origins: Origins,
}

/// The recorder's epoch and stamp where some compiled form of the path suits it, or else values that
/// nothing matches. So the tests that a call needs anyway also turn it away from the wrong form.
#[derive(Clone, Copy)]
struct Expected {
    epoch: Epoch,
    stamp: Stamp,
}

impl Expected {
    const NOTHING: Self = Self {
        epoch: Epoch::NEVER,
        stamp: Stamp::NONE,
    };
}

impl ThreadRecorder {
    pub fn new(recording: Arc<Recording>, id: RecorderId, summary: Arc<ThreadSummary>) -> Self {
        let rows = RowTable::new(recording.clone(), id, summary.root.clone());
        let stamp = Stamp::unique().with(Stamp::TRACED, recording.tracing.is_some());
        let mut recorder = Self {
            id,
            nesting: Nesting::new(rows.root()),
            rows,
            journal: None,
            epoch: Epoch::FIRST,
            stamp,
            on_counter: [Expected::NOTHING; 2],
            watches: Watches::default(),
            last_system_use: None,
            metering: Metering::default(),
            origins: Origins::default(),
            clock: recording.clock.clone(),
            summary,
            recording,
        };
        recorder.begin_epoch(Epoch::FIRST);
        recorder
    }

    /// Makes this the calling thread's recorder.
    pub fn attach(&mut self, title: &ThreadTitle) {
        let tracing = self.recording.tracing.clone();
        self.journal = tracing.map(|tracing| Journal::new(tracing, self.id, title));
        self.metering = Metering::on_this_thread(self.recording.counters);
        self.summary.note_title(title);
        let (maker, made_at) = self.recording.maker;
        let is_maker = maker == std::thread::current().id();
        let lives = &self.summary.lives;
        lives.count_call(Default::default());
        lives.time.open(if is_maker { made_at } else { self.now() });
    }

    pub fn detach(&mut self) {
        let now = self.now();
        self.stop_all_meters(now);
        self.nesting.abandon_all(&self.rows, now);
        self.watches.end_all();
        self.last_system_use = None;
        (self.journal, self.metering) = (None, Metering::default());
        let lives = &self.summary.lives;
        let since = lives.time.open_since().unwrap_or(now);
        lives.time.close(now.saturating_sub(since), Epoch::FIRST);
    }

    pub fn gave(&self, stamp: Stamp) -> bool {
        self.stamp.is_of_same_recorder(stamp)
    }

    pub fn set_gauge(&mut self, name: &str, value: f64) -> Option<()> {
        let row = self.top_level_row(name, RowKind::Gauge)?;
        let (ticks, resets) = (self.now(), self.recording.resets());
        row.extras().gauge.note(value, ticks, resets);
        let row = row.id;
        self.journal_with_room()?
            .push(Record::Gauge { ticks, row, value });
        Some(())
    }

    fn begin_epoch(&mut self, epoch: Epoch) {
        self.epoch = epoch;
        if self.clock.is_counter() && self.recording.counters.is_empty() {
            let stamp = self.stamp.with(Stamp::WHILE_WAITING, false);
            self.on_counter[usize::from(stamp.has(Stamp::TRACED))] = Expected { epoch, stamp };
        }
    }

    #[inline]
    fn now(&self) -> u64 {
        self.clock.now()
    }

    /// The journal, if there is one and it can take a new call. If it cannot, that is counted.
    fn journal_with_room(&mut self) -> Option<&mut Journal> {
        let journal = self.journal.as_mut()?;
        if journal.has_room() {
            return Some(journal);
        }
        self.summary.dropped.trace_full.add(1);
        None
    }

    fn row_of<const N: usize>(&mut self, call: &NewCall<'_, N>) -> Option<RowRef> {
        let row = self.rows.of_call(self.nesting.current_row(), call);
        self.count_if_capped(row)
    }

    fn top_level_row(&mut self, name: &str, kind: RowKind) -> Option<RowRef> {
        let row = self.rows.of_text(self.rows.root(), name, "", kind);
        self.count_if_capped(row)
    }

    fn count_if_capped(&self, row: Result<RowRef, Cap>) -> Option<RowRef> {
        let count = |cap| match cap {
            Cap::Depth => self.summary.dropped.too_deep.add(1),
            Cap::Rows => self.summary.dropped.too_many_rows.add(1),
        };
        row.map_err(count).ok()
    }
}
