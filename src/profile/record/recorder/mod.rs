//! One thread's part of a recording: its rows, its open calls and its journal.

mod budgets;
mod details;
mod flows;
mod metering;
mod repeating;
mod scopes;
mod stamp;
mod suspension;
mod visits;

use std::sync::Arc;

pub use self::flows::FlowState;
use self::metering::Metering;
pub use self::repeating::Repeat;
pub use self::scopes::OpenCall;
pub use self::stamp::Stamp;
use self::visits::Origins;
pub use self::visits::{OpenVisit, Origin, Purpose};
use super::call::NewCall;
use super::journal::{Journal, Record};
use super::nesting::Nesting;
use super::recent::{RecentCalls, SystemWatch};
use super::recording::{RecorderId, Recording};
use super::row::{RowKind, RowRef};
use super::rows::{Cap, RowTable};
use super::stopwatch::Stopped;
use super::summary::{ThreadSummary, ThreadTitle};
use crate::clock::Clock;
use crate::sample::ShownRow;

pub struct ThreadRecorder {
    pub recording: Arc<Recording>,
    pub summary: Arc<ThreadSummary>,
    id: RecorderId,
    clock: Clock,
    rows: RowTable,
    nesting: Nesting,
    journal: Option<Journal>,
    recent: Option<Arc<RecentCalls>>,
    /// What a usual call carries.
    stamp: Stamp,
    /// For the code that reads the processor's counter: in its plain form, and in its full one.
    on_counter: [Expected; 2],
    system: SystemWatch,
    metering: Metering,
    origins: Origins,
    permits: Option<repeating::GivenPermits>,
    /// It points into `nesting`, which stays where it is since a recorder is always in its box.
    shown_row: Option<ShownRow>,
}

/// What a stopped row holds and the recorder's stamp, where some compiled form of the path suits the
/// recorder, or else values that nothing matches. So the tests that a call needs anyway also turn
/// it away from the wrong form.
#[derive(Clone, Copy)]
struct Expected {
    stopped: Stopped,
    stamp: Stamp,
}

impl Expected {
    fn new(stamp: Stamp, suits: bool) -> Self {
        match suits {
            true => Self {
                stopped: Stopped::USUAL,
                stamp,
            },
            false => Self {
                stopped: Stopped::NEVER,
                stamp: Stamp::NONE,
            },
        }
    }
}

impl ThreadRecorder {
    pub fn new(recording: Arc<Recording>, id: RecorderId, summary: Arc<ThreadSummary>) -> Self {
        let rows = RowTable::new(recording.clone(), id, summary.root.clone());
        let stamp = Stamp::unique().with(Stamp::TRACED, recording.tracing.is_some());
        let is_quick = recording.clock.is_counter() && recording.counters.is_empty();
        let is_plain = is_quick && recording.tracing.is_none();
        Self {
            id,
            nesting: Nesting::new(rows.root()),
            rows,
            journal: None,
            recent: None,
            stamp,
            on_counter: [is_plain, is_quick].map(|suits| Expected::new(stamp, suits)),
            system: SystemWatch::default(),
            metering: Metering::default(),
            origins: Origins::default(),
            permits: None,
            shown_row: None,
            clock: recording.clock.clone(),
            summary,
            recording,
        }
    }

    /// Makes this the calling thread's recorder.
    pub fn attach(&mut self, title: &ThreadTitle) {
        let tracing = self.recording.tracing.clone();
        self.journal = tracing.map(|tracing| Journal::new(tracing, self.id, title));
        self.metering = Metering::on_this_thread(self.recording.counters);
        self.summary.note_title(title);
        if let Some(timers) = self.recording.timers.get() {
            self.shown_row = ShownRow::at(self.nesting.place_of_current_row().cast());
            timers.add_this_thread();
        }
        let (maker, made_at) = self.recording.maker;
        let is_maker = maker == std::thread::current().id();
        let lives = &self.summary.lives;
        lives.count_call(Default::default());
        lives.time.open(if is_maker { made_at } else { self.now() });
    }

    pub fn detach(&mut self) {
        let now = self.now();
        self.close_all_budgets(now);
        self.nesting.abandon_all(&self.rows, now);
        (self.system, self.shown_row) = (SystemWatch::default(), None);
        (self.journal, self.metering) = (None, Metering::default());
        let lives = &self.summary.lives;
        let since = lives.time.open_since().unwrap_or(now);
        lives.time.close(now.saturating_sub(since));
    }

    pub fn gave(&self, stamp: Stamp) -> bool {
        self.stamp.is_of_same_recorder(stamp)
    }

    pub fn set_gauge(&mut self, name: &str, value: f64) -> Option<()> {
        let row = self.top_level_row(name, RowKind::Gauge)?;
        let (gauge, recording) = (&row.extras().gauge, &self.recording);
        let (in_force, ticks) = (
            gauge.in_force.get_or_init(|| recording.gauge(name)),
            self.now(),
        );
        gauge.note(
            value,
            ticks,
            in_force,
            [recording.resets(), recording.reset_at()],
        );
        let row = row.id;
        self.journal_with_room()?
            .push(Record::Gauge { ticks, row, value });
        Some(())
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
