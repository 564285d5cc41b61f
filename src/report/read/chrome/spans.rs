//! Gathers events as spans. All must be held, since the last in the file may enclose the rest.

use foldhash::HashMap;
use sigprof_core::internal::Counts;
use sigprof_core::internal::format::chrome::Activity;
use sigprof_core::internal::format::raw;
use sigprof_core::model::SystemUse;

use super::depth::LeastDepth;
use super::event::{Time, TraceEvent};
use super::handovers::Handovers;
use super::rounding::Resolution;
use super::tracks::{TrackId, Tracks};
use crate::calls::{
    Budget, CallKind, CallStream, Ending, Entry, Irregular, LabelId, TextId, VisitKind,
};
use crate::read::fault::{Fault, ReadResult};

/// A duration of so many nanoseconds is a negative one, written as unsigned.
const WRAPPED: i128 = 1 << 63;

/// Times are nanoseconds from the first event in the file, or in ours from the start of recording. At 32 bytes it is smaller than any event.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: i64,
    pub end: i64,
    pub track: TrackId,
    /// Its position in the file.
    pub order: u32,
    pub name: TextId,
    /// A position in [`Spans::extras`].
    pub extra: u32,
}

/// What few spans have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extra {
    pub shape: TextId,
    pub detail: TextId,
    pub counts: Counts,
    pub kind: CallKind,
    pub within: Option<TextId>,
    pub budget: Option<Budget>,
    /// Unless it returned.
    pub ending: Option<Ending>,
}

#[derive(Default)]
pub struct Spans {
    pub whole: Vec<Span>,
    /// `B` and `E` events, and `b` and `e` events, each as a span whose end is a marker.
    pub thread_edges: Vec<Span>,
    pub chain_edges: Vec<Span>,
    pub extras: Vec<Extra>,
    pub tracks: Tracks,
    pub handovers: Handovers,
    /// Whether sigprof wrote the file, so that its `cat` and `args` mean what they do there.
    pub is_ours: bool,
    pub has_totals: bool,
    /// Outermost calls, by clang's own count.
    pub calls_in_totals: u64,
    /// Whether any event's row is not simply under that of the event around it.
    pub has_own_rows: bool,
    pub has_budgets: bool,
    /// By a span's position in the file: the detail of one with a budget, and what the system counted.
    pub annotations: HashMap<u32, (String, Option<SystemUse>)>,
    /// Whether tracing-chrome wrote it, in which spans that share an id need not nest.
    pub ids_are_of_roots: bool,
    /// How many events had a phase.
    pub events: u32,
    origin: Option<i128>,
    precision: Option<Resolution>,
    depth: LeastDepth,
}

impl Span {
    /// The ends of edges that are still to be paired, and of those that have been used up.
    pub const BEGINS: i64 = i64::MAX;
    pub const ENDS: i64 = i64::MIN;
    pub const SPENT: i64 = i64::MIN + 1;
}

impl Spans {
    pub fn new() -> Self {
        Self {
            extras: vec![Extra::default()],
            ..Self::default()
        }
    }

    pub fn add(
        &mut self,
        phase: u8,
        event: &TraceEvent,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        self.events = (self.events.checked_add(1))
            .ok_or_else(|| Fault::unusable("there are more events than the limit of 2³²"))?;
        let is_of_flow = self.is_ours && event.category == b"flow";
        match phase {
            b'X' if event.is_total() => {
                self.has_totals = true;
                self.calls_in_totals = self.calls_in_totals.saturating_add(event.args.calls);
            }
            b'X' if event.is_profiling_window() => {}
            b'X' => self.add_whole(event, stream)?,
            b'M' => self.tracks.read_metadata(event, self.is_ours),
            b'b' | b'e' if is_of_flow => {
                let track = self.tracks.flows(event);
                let edge = self.span(track, event, stream)?;
                self.whole.extend(self.handovers.add_edge(&event.id, edge));
            }
            b'B' | b'E' | b'b' | b'e' => self.add_edge(phase, event, stream)?,
            b'C' if matches!(event.time, Time::Nanoseconds(_)) => {
                self.add_counter(event, stream)?
            }
            b'i' | b's' | b't' | b'f' if self.is_ours => {
                let track = self.tracks.thread(event);
                let mut point = self.span(track, event, stream)?;
                point.track = self.tracks.home(track);
                match phase {
                    b'i' => self.whole.push(point),
                    _ => self.handovers.add_arrow(&event.id, &point),
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A counter with several values makes a gauge of each.
    fn add_counter(&mut self, event: &TraceEvent, stream: &mut CallStream<'_>) -> ReadResult<()> {
        let track = self.tracks.thread(event);
        let point = self.span(self.tracks.home(track), event, stream)?;
        let has_several = event.args.series().nth(1).is_some();
        for (series, value) in event.args.series() {
            let parts = [
                &*event.name,
                &event.id,
                if has_several { series } else { b"" },
            ];
            let parts = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty()));
            let name = stream.names.intern_bytes(&parts.join(&b' '));
            self.handovers
                .readings
                .push((Span { name, ..point }, value));
        }
        Ok(())
    }

    #[inline]
    fn add_whole(&mut self, event: &TraceEvent, stream: &mut CallStream<'_>) -> ReadResult<()> {
        match event.duration {
            Time::Nanoseconds(duration @ 0..WRAPPED) => {
                let track = self.tracks.thread(event);
                let mut span = self.span(track, event, stream)?;
                span.end = in_range(i128::from(span.start).saturating_add(duration))?;
                self.precision.get_or_insert_default().see(&span);
                self.depth.check_whole(&span)?;
                self.whole.push(span);
            }
            Time::Nanoseconds(_) => stream.warnings.count(Irregular::NegativeDuration),
            Time::Absent => stream.warnings.count(Irregular::NoDuration),
            Time::Malformed => return Err(Fault::unusable("an event has no numeric dur")),
        }
        Ok(())
    }

    #[inline]
    fn add_edge(
        &mut self,
        phase: u8,
        event: &TraceEvent,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        let is_async = phase.is_ascii_lowercase();
        let track = if is_async {
            self.tracks.chain(event)
        } else {
            self.tracks.thread(event)
        };
        let mut edge = self.span(track, event, stream)?;
        edge.end = if matches!(phase, b'B' | b'b') {
            Span::BEGINS
        } else {
            Span::ENDS
        };
        self.depth.check_edge(&edge)?;
        self.ids_are_of_roots |= event.has_source_line;
        if is_async {
            self.chain_edges.push(edge);
        } else {
            self.thread_edges.push(edge);
        }
        Ok(())
    }

    #[inline]
    fn span(
        &mut self,
        track: TrackId,
        event: &TraceEvent,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<Span> {
        let Time::Nanoseconds(time) = event.time else {
            return Err(Fault::unusable("an event has no numeric ts"));
        };
        let origin = *(self.origin).get_or_insert(if self.is_ours { 0 } else { time });
        let start = in_range(time.saturating_sub(origin))?;
        let (mut name, mut extra) = (&*event.name, Extra::default());
        if self.is_ours {
            extra.shape = stream.names.intern_bytes(&event.args.shape);
            extra.counts = event.args.counts;
            let endings = [
                (event.args.is_open, Ending::Open),
                (event.args.is_abandoned, Ending::Abandoned),
                (event.phase == Some(b'i'), Ending::Instant),
            ];
            extra.ending = endings
                .into_iter()
                .find_map(|(is_it, ending)| is_it.then_some(ending));
            extra.budget = self.note_budget(event);
            extra.within = (event.args.within.as_ref()).map(|path| stream.names.intern_bytes(path));
            let is_it = |it: &Activity| it.category().as_bytes() == event.category;
            let activity = Activity::ALL.into_iter().find(is_it).unwrap_or_default();
            name = name
                .strip_suffix(activity.suffix().as_bytes())
                .unwrap_or(name);
            extra.kind = match activity {
                _ if event.category == b"flow" => CallKind::Flow(self.handovers.flow_id(&event.id)),
                Activity::Call => CallKind::Work,
                Activity::Wait => CallKind::Wait,
                Activity::Visit if event.args.flow.is_empty() => CallKind::Visit(VisitKind::Task),
                Activity::Visit => {
                    CallKind::Visit(VisitKind::Stage(self.handovers.flow_id(&event.args.flow)))
                }
                Activity::PoolWait => CallKind::Visit(VisitKind::PoolWait),
            };
            self.has_own_rows |= extra.within.is_some()
                || self.has_budgets
                || matches!(extra.kind, CallKind::Visit(_) | CallKind::Flow(_));
        }
        let name = stream.names.intern_bytes(name);
        extra.detail = stream.detail(name, &event.args.detail);
        Ok(Span {
            start,
            end: start,
            track,
            order: self.events,
            name,
            extra: self.store(extra),
        })
    }

    fn note_budget(&mut self, TraceEvent { args, .. }: &TraceEvent) -> Option<Budget> {
        let budget = match args.budget {
            Time::Nanoseconds(budget) => budget.try_into().ok().map(Budget::of),
            Time::Absent | Time::Malformed => None,
        };
        self.has_budgets |= budget.is_some();
        if budget.is_some() || !args.system.is_empty() {
            let system = raw::read_system(&String::from_utf8_lossy(&args.system)).ok();
            let detail = String::from_utf8_lossy(&args.detail).into_owned();
            self.annotations.insert(self.events, (detail, system));
        }
        budget
    }

    /// How far apart rounding can have put times that were equal, if any was written as a `dur`.
    pub fn rounding_error(&self) -> Option<i64> {
        Some(self.precision?.error(self.origin?))
    }

    #[inline]
    pub fn extra(&self, span: &Span) -> &Extra {
        &self.extras[span.extra as usize]
    }

    #[inline]
    pub fn store(&mut self, extra: Extra) -> u32 {
        if extra == Extra::default() {
            return 0;
        }
        if self.extras.last() != Some(&extra) {
            self.extras.push(extra);
        }
        self.extras.len() as u32 - 1
    }
}

impl Extra {
    pub fn ending(&self) -> Ending {
        self.ending.unwrap_or(Ending::Returned)
    }

    pub fn entry(&self, name: TextId) -> Entry {
        Entry {
            label: LabelId {
                name,
                shape: self.shape,
            },
            detail: self.detail,
            counts: self.counts,
            kind: self.kind,
            budget: self.budget,
            row: None,
        }
    }
}

/// Keeps clear of the markers, and lets any two times be subtracted.
fn in_range(time: i128) -> ReadResult<i64> {
    const LIMIT: i128 = 100 * 366 * 86_400 * 1_000_000_000;
    match time {
        ..=LIMIT if time >= -LIMIT => Ok(time as i64),
        _ => Err(Fault::unusable(
            "times span more than the limit of 100 years",
        )),
    }
}
