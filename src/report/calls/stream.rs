//! Where readers put what they find, one run after another.

use std::ops::Range;

use regex::Regex;
use sigprof_core::Profile;
use sigprof_core::internal::convert_ticks;
use sigprof_core::model::Header;

use super::accumulator::Accumulator;
use super::declared::Placements;
use super::frame::Frame;
use super::gauges::GaugeTally;
use super::lateness::Lateness;
use super::names::Thread;
use super::regroup::{regroup, without_uncalled_rows};
use super::selection::{NameMatches, any_match};
use super::{
    Demand, Details, Excerpt, Grouping, Listener, Names, Needs, Rows, Run, Selection, TextId,
    ThreadId, Warnings,
};

/// The most levels that calls or rows may nest.
const MAX_DEPTH: usize = 1_000_000;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("calls nest deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error(
        "this file has only totals, and what was asked for needs each call's own times \
         (record a trace, with SIGPROF_MODE=trace)"
    )]
    TotalsOnly,
}

/// Between `begin_run` and the end of that run, every call must exit. `stacks.rs` has the methods
/// for calls.
pub struct CallStream<'a> {
    pub names: Names,
    pub warnings: Warnings,
    pub(super) needs: Needs,
    /// Those that have ended.
    pub runs: Vec<Run>,
    pub(super) listener: &'a mut dyn Listener,
    pub(super) accumulator: Option<Accumulator>,
    pub(super) gauges: GaugeTally,
    /// Only for a run that has budgets or flows.
    pub(super) lateness: Option<Box<Lateness>>,
    /// Whether any calls were those that a file of totals keeps around its incidents.
    pub has_played_stretches: bool,
    pub(super) matches: NameMatches<'a>,
    pub(super) placements: Placements,
    /// Of each thread.
    pub(super) stacks: Vec<Vec<Frame>>,
    pub(super) selected_calls: u64,
    pub(super) excerpt: &'a Excerpt,
    /// The ticks of this run that are kept.
    pub(super) window: Range<u64>,
    /// Of this run's events.
    pub(super) ticks_per_second: u64,
    /// For [`Details::WhetherMatching`].
    pub detail_patterns: &'a [Regex],
    /// Gets the profile of each run. It has no rows unless totals are needed.
    deliver: &'a mut dyn FnMut(Profile),
}

impl<'a> CallStream<'a> {
    pub fn new(
        needs: Needs,
        selection: Selection<'a>,
        excerpt: &'a Excerpt,
        listener: &'a mut dyn Listener,
        deliver: &'a mut dyn FnMut(Profile),
    ) -> Self {
        Self {
            names: Names::default(),
            warnings: Warnings::default(),
            needs: Needs {
                calls: match needs.calls {
                    Demand::No if !excerpt.is_whole() => Demand::Required,
                    calls => calls,
                },
                ..needs
            },
            runs: Vec::new(),
            listener,
            accumulator: None,
            gauges: GaugeTally::default(),
            lateness: None,
            has_played_stretches: false,
            matches: NameMatches::new(selection),
            placements: Placements::default(),
            stacks: Vec::new(),
            selected_calls: 0,
            excerpt,
            window: 0..u64::MAX,
            ticks_per_second: 1,
            detail_patterns: &[],
            deliver,
        }
    }

    /// Refuses input that nests `levels` deep, before any memory is spent on it.
    #[inline]
    pub fn check_depth(levels: usize) -> Result<(), Refusal> {
        (levels <= MAX_DEPTH).then_some(()).ok_or(Refusal::TooDeep)
    }

    /// Refuses a file that has only totals, unless those will do.
    pub(super) fn check_totals_will_do(&self) -> Result<(), Refusal> {
        let will_do = self.needs.calls != Demand::Required;
        will_do.then_some(()).ok_or(Refusal::TotalsOnly)
    }

    /// If not, a reader that has a file's own totals can save itself the calls.
    pub fn wants_calls(&self) -> bool {
        self.needs.calls != Demand::No
    }

    /// Says that the file lacks calls that its recorder found too short.
    pub fn note_short_calls_missing(&self, header: &mut Header, note: &str) {
        header
            .notes
            .extend((self.needs.rows == Rows::Stored).then(|| note.into()));
    }

    /// Takes a whole run that has no calls.
    pub fn run_of_totals(&mut self, profile: Profile) -> Result<(), Refusal> {
        self.begin_run(&profile.header);
        self.end_run_of_totals(profile)
    }

    /// `header` must have the clock's rate, and say whether rows are nested.
    pub fn begin_run(&mut self, header: &Header) {
        self.listener.begin_run(header.ticks_per_second);
        (self.placements, self.lateness) = (Placements::default(), None);
        self.gauges = GaugeTally::default();
        let run = self.runs.len();
        self.window = self.excerpt.window(run, header.ticks_per_second);
        if let Some(&origin) = self.excerpt.origins.get(run) {
            self.listener.set_origin(origin);
        }
        self.ticks_per_second = header.ticks_per_second;
        let keeps_durations = self.needs.rows == Rows::WithPercentiles;
        let grouping = self.needs.rows.grouping();
        self.accumulator = grouping.map(|by| Accumulator::new(by, keeps_durations, header.clone()));
    }

    /// Ends a run whose totals are the sum of its calls.
    pub fn end_run(&mut self, header: Header) {
        self.end_with_sums(Profile::new(header, Vec::new()));
    }

    /// Ends a run whose file has totals of its own. They are exact even where calls are missing.
    pub fn end_run_with(&mut self, stored: Profile) {
        self.mark_helpers(&stored.threads);
        if stored.rows().any(|row| row.budget().is_some()) {
            self.listener.set_origin(0);
        }
        if !(self.needs.rows.are_by_name() && self.keeps_all_of(&stored.header)) {
            return self.end_with_sums(stored);
        }
        self.accumulator = None;
        let grouping = self.needs.rows.grouping();
        self.end(stored, grouping);
    }

    /// The ticks of this run's events that its totals cover, if the header says.
    fn extent_of(&self, header: &Header) -> Option<Range<u64>> {
        let of_events =
            |ticks| convert_ticks(ticks, header.ticks_per_second, self.ticks_per_second);
        let start = header.reset_ticks.unwrap_or(0);
        Some(of_events(start)..of_events(start.saturating_add(header.run_ticks?)))
    }

    fn keeps_all_of(&self, header: &Header) -> bool {
        // The two clocks of a Chrome trace may round a moment differently.
        let holds =
            |run: Range<u64>| self.window.start <= run.start + 1 && run.end <= self.window.end;
        self.excerpt.is_whole()
            || (self.excerpt.picks.is_none() && self.extent_of(header).is_some_and(holds))
    }

    /// Of `stored`, it uses all but the rows.
    fn end_with_sums(&mut self, stored: Profile) {
        self.carry_readings_in();
        let sums = self.accumulator.take();
        let is_declared = sums.as_ref().is_some_and(|sums| sums.has_declared_rows);
        let mut profile = stored.with_nodes(Vec::new());
        if let Some(mut sums) = sums {
            let stretches = (self.lateness.take()).map(|it| it.conclude(&mut sums, &self.names));
            let end = self
                .extent_of(&profile.header)
                .map_or(sums.latest_end, |run| run.end);
            profile = sums.into_profile(profile.header, &self.window, &stored.threads, &self.names);
            let gauges = std::mem::take(&mut self.gauges);
            profile.gauges =
                gauges.finish(end.min(self.window.end), self.ticks_per_second, &self.names);
            profile.stretches = stretches.unwrap_or_default().into();
        }
        if self.excerpt.is_whole() && !stored.threads.is_empty() {
            (profile.threads, profile.gauges) = (stored.threads, stored.gauges);
        } else if !self.excerpt.is_whole() {
            profile = without_uncalled_rows(&profile);
            let run = self
                .extent_of(&profile.header)
                .filter(|_| self.excerpt.picks.is_none());
            let header = &mut profile.header;
            header.reset_ticks = None;
            header.run_ticks = run.map(|run| {
                let kept =
                    (run.end.min(self.window.end)).saturating_sub(run.start.max(self.window.start));
                convert_ticks(kept, self.ticks_per_second, header.ticks_per_second)
            });
        }
        self.end(profile, self.needs.rows.grouping().filter(|_| is_declared));
    }

    /// `grouping` is given unless the rows have been chosen and grouped already.
    fn end(&mut self, mut profile: Profile, grouping: Option<Grouping>) {
        let selection = self.matches.selection;
        if let Some(grouping) = grouping {
            profile = regroup(profile, grouping, selection);
        }
        if !selection.focus.is_empty() {
            // Shares are then of the time that is kept.
            profile.header.run_ticks = None;
        }
        self.listener.end_run();
        self.runs.push(Run {
            file: self.warnings.file().into(),
            header: profile.header.clone(),
        });
        (self.deliver)(profile);
    }

    /// Stores the detail of a call of `name`, if it will be shown.
    #[inline]
    pub fn detail(&mut self, name: TextId, detail: &[u8]) -> TextId {
        let is_kept = match self.needs.details {
            _ if detail.is_empty() => false,
            Details::None => false,
            Details::OfMatches => self.matches.of(name, &self.names).passes_filter,
            Details::WhetherMatching => {
                let matches = any_match(self.detail_patterns, &String::from_utf8_lossy(detail));
                return self.names.intern(if matches { "match" } else { "" });
            }
            Details::All => true,
        };
        self.names.intern_bytes(if is_kept { detail } else { b"" })
    }

    pub fn add_thread(&mut self, process: &str, name: &str) -> ThreadId {
        self.stacks.push(Vec::new());
        let thread = Thread {
            run: self.runs.len(),
            process: self.names.intern(process),
            name: self.names.intern(name),
        };
        self.names.add_thread(thread)
    }

    /// Frees the stack of a thread that has no more calls.
    pub fn end_thread(&mut self, thread: ThreadId) {
        self.stacks[thread.index()].shrink_to_fit();
    }
}
