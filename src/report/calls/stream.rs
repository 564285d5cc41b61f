//! Where readers put what they find, one run after another.

use std::ops::Range;

use regex::Regex;
use sigprof_core::Profile;
use sigprof_core::model::Header;

use super::accumulator::Accumulator;
use super::declared::Placements;
use super::frame::Frame;
use super::names::Thread;
use super::regroup::{regroup, without_uncalled_rows};
use super::selection::{NameMatches, any_match};
use super::{Details, Excerpt, Listener, Names, Needs, Run, Selection, TextId, ThreadId, Warnings};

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
    pub needs: Needs,
    /// Those that have ended.
    pub runs: Vec<Run>,
    pub(super) listener: &'a mut dyn Listener,
    pub(super) accumulator: Option<Accumulator>,
    pub(super) matches: NameMatches<'a>,
    pub(super) placements: Placements,
    /// Of each thread.
    pub(super) stacks: Vec<Vec<Frame>>,
    pub(super) selected_calls: u64,
    pub(super) excerpt: &'a Excerpt,
    /// The ticks of this run that are kept.
    pub(super) window: Range<u64>,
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
                calls: needs.calls || !excerpt.is_whole(),
                ..needs
            },
            runs: Vec::new(),
            listener,
            accumulator: None,
            matches: NameMatches::new(selection),
            placements: Placements::default(),
            stacks: Vec::new(),
            selected_calls: 0,
            excerpt,
            window: 0..u64::MAX,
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
    pub fn check_totals_will_do(&self) -> Result<(), Refusal> {
        let will_do = !self.needs.calls || self.needs.calls_are_optional;
        will_do.then_some(()).ok_or(Refusal::TotalsOnly)
    }

    /// Whether a file's own totals can stand for the sum of its calls.
    pub fn takes_exact_totals(&self) -> bool {
        self.excerpt.is_whole() && (self.needs.histograms || self.needs.has_rows_by_name())
    }

    /// Takes a whole run that has no calls.
    pub fn run_of_totals(&mut self, profile: Profile) -> Result<(), Refusal> {
        self.check_totals_will_do()?;
        self.begin_run(&profile.header);
        self.end_run_with(profile);
        Ok(())
    }

    /// `header` must have the clock's rate, and say whether rows are nested.
    pub fn begin_run(&mut self, header: &Header) {
        self.listener.begin_run(header.ticks_per_second);
        self.placements = Placements::default();
        let run = self.runs.len();
        self.window = self.excerpt.window(run, header.ticks_per_second);
        if let Some(&origin) = self.excerpt.origins.get(run) {
            self.listener.set_origin(origin);
        }
        let Needs {
            totals,
            percentiles,
            ..
        } = self.needs;
        self.accumulator = totals.map(|by| Accumulator::new(by, percentiles, header.clone()));
    }

    /// Ends a run whose totals are the sum of its calls.
    pub fn end_run(&mut self, header: Header) {
        let accumulator = self.accumulator.take();
        let is_grouped = !(accumulator.as_ref()).is_some_and(|it| it.has_declared_rows);
        let profile = match accumulator {
            Some(accumulator) => accumulator.into_profile(header, &self.names),
            None => Profile::new(header, Vec::new()),
        };
        self.end(profile, is_grouped);
    }

    /// Ends a run whose file has totals of its own. They are exact even where calls are missing.
    pub fn end_run_with(&mut self, exact: Profile) {
        if self.takes_exact_totals() {
            self.accumulator = None;
            return self.end(exact, false);
        }
        let Some(sums) = self.accumulator.take() else {
            return self.end(exact.with_nodes(Vec::new()), true);
        };
        let is_grouped = !sums.has_declared_rows;
        let mut profile = sums.into_profile(exact.header.clone(), &self.names);
        if self.excerpt.is_whole() {
            profile = exact.with_nodes(profile.into_nodes());
        }
        self.end(profile, is_grouped);
    }

    fn end(&mut self, mut profile: Profile, is_grouped: bool) {
        let selection = self.matches.selection;
        if let (false, Some(grouping)) = (is_grouped, self.needs.totals) {
            if !self.excerpt.is_whole() {
                profile = without_uncalled_rows(&profile);
            }
            profile = regroup(profile, grouping, selection);
        }
        if !selection.focus.is_empty() || !self.excerpt.is_whole() {
            // Shares are then of the time that is kept.
            profile.header.run_ticks = None;
        }
        if !self.excerpt.is_whole() {
            // The calls from before a reset are in the excerpt too.
            profile.header.reset_ticks = None;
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
            Details::None => false,
            Details::OfMatches => self.matches.of(name, &self.names).passes_filter,
            Details::WhetherMatching => {
                let detail = String::from_utf8_lossy(detail);
                let matches = !detail.is_empty() && any_match(self.detail_patterns, &detail);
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
