//! The spans of all threads over a stretch of time, and how they hang together.

use std::cmp::Reverse;
use std::iter;

use hashbrown::HashMap;

use crate::model::SystemUse;
use crate::model::span::{Outcome, Span, SpanKind};
use crate::output::background::giving_way;

/// A thread may be so deep in calls of its own as a task that it handed out begins.
const MOST_LEVELS_IN_HOST: usize = 1024;

/// Spans that are gone, as when a ring has overwritten them.
#[derive(Clone, Copy, Debug)]
pub struct Loss {
    /// The thread, or `None` if it may have worked for any other.
    pub thread: Option<u32>,
    /// They ended no later than this.
    pub until: u64,
    /// They were shorter than this.
    pub shorter_than: u64,
}

/// Spans are known by their position.
#[derive(Debug, Default)]
pub struct Window {
    /// Thread by thread, each before those inside it. Then the flows.
    spans: Vec<Span>,
    parents: Vec<Option<usize>>,
    /// For each span, the position after all that is inside it.
    ends: Vec<usize>,
    /// By a span's position, the tasks that other threads ran for it.
    tasks: HashMap<usize, Vec<usize>>,
    stages: HashMap<u32, Vec<usize>>,
    /// By thread, start and end.
    system: HashMap<(u32, u64, u64), SystemUse>,
    losses: Vec<Loss>,
}

/// The order of a window's spans.
pub(super) fn order(span: &Span) -> impl Ord + use<> {
    (
        span.kind.is_flow(),
        span.thread,
        span.start,
        Reverse(span.end),
    )
}

impl Window {
    /// Of two `spans` of a thread that begin and end together, the later must enclose the other.
    #[must_use]
    pub fn new(
        mut spans: Vec<Span>,
        system: impl IntoIterator<Item = ((u32, u64, u64), SystemUse)>,
        losses: Vec<Loss>,
    ) -> Self {
        spans.reverse();
        spans.sort_by_key(|span| {
            giving_way(span);
            order(span)
        });
        let mut window = Self {
            spans,
            system: system.into_iter().collect(),
            losses,
            ..Self::default()
        };
        window.nest();
        window.join_threads();
        window
    }

    fn nest(&mut self) {
        self.ends = Vec::from_iter(1..=self.spans.len());
        // Each with its end. A span that outlives its parent encloses nothing from then on.
        let mut open: Vec<(usize, u64)> = Vec::new();
        for (at, span) in self.spans.iter().enumerate().inspect(giving_way) {
            let is_apart = |&mut (outer, end): &mut (usize, u64)| {
                span.kind.is_flow() || self.spans[outer].thread != span.thread || end <= span.start
            };
            while open.pop_if(is_apart).is_some() {}
            self.parents.push(open.last().map(|&(outer, _)| outer));
            open.push((at, open.last().map_or(span.end, |it| it.1.min(span.end))));
        }
        for at in (0..self.spans.len()).rev() {
            if let Some(parent) = self.parents[at] {
                self.ends[parent] = self.ends[parent].max(self.ends[at]);
            }
        }
    }

    fn join_threads(&mut self) {
        let mut callers = HashMap::<u32, Vec<u32>>::new();
        let has_unknown_owner = self.spans.iter().any(|it| it.kind == SpanKind::Task(None));
        for span in self.spans.iter().filter(|_| has_unknown_owner) {
            let threads = callers.entry(span.row).or_default();
            if !matches!(span.kind, SpanKind::Task(_)) && threads.last() != Some(&span.thread) {
                threads.push(span.thread);
            }
        }
        for (at, span) in self.spans.iter().enumerate().inspect(giving_way) {
            let owners = match &span.kind {
                SpanKind::Task(Some(owner)) => std::slice::from_ref(owner),
                SpanKind::Task(None) => &callers[&span.row],
                &SpanKind::Stage(flow) => {
                    self.stages.entry(flow).or_default().push(at);
                    continue;
                }
                _ => continue,
            };
            for &owner in owners.iter().filter(|&&owner| owner != span.thread) {
                if let Some(host) = self.host(span, owner) {
                    self.tasks.entry(host).or_default().push(at);
                }
            }
        }
    }

    /// The span of `owner` that `task` ran for. Without nesting a task names no row, and is for the
    /// innermost call around it.
    fn host(&self, task: &Span, owner: u32) -> Option<usize> {
        let is_before =
            |it: &Span| (it.kind.is_flow(), it.thread, it.start) <= (false, owner, task.start);
        let latest = self.spans.partition_point(is_before).checked_sub(1);
        let mut around = iter::successors(latest, |&at| self.parents[at]).take(MOST_LEVELS_IN_HOST);
        around.find(|&at| {
            let span = &self.spans[at];
            let is_for_it = task.row == span.row || task.row == Self::NO_ROW;
            span.thread == owner && span.end >= task.end && is_for_it && !span.kind.waits()
        })
    }

    /// The row of a task in a build without nesting.
    pub const NO_ROW: u32 = u32::MAX;

    pub(super) fn spans(&self) -> impl Iterator<Item = (usize, &Span)> {
        self.spans.iter().enumerate()
    }

    pub(super) fn span(&self, at: usize) -> &Span {
        &self.spans[at]
    }

    /// One that was open may have ended since.
    pub(super) fn position(&self, wanted: &Span) -> Option<usize> {
        let begins = |it: &Span| (it.kind.is_flow(), it.thread, it.start);
        let first = self.spans.partition_point(|it| begins(it) < begins(wanted));
        let mut alike =
            (first..self.spans.len()).take_while(|&at| begins(&self.spans[at]) == begins(wanted));
        alike.find(|&at| {
            let span = &self.spans[at];
            let ends_alike = span.end == wanted.end || wanted.outcome == Outcome::Open;
            (span.row, span.kind) == (wanted.row, wanted.kind) && ends_alike
        })
    }

    /// Earliest first.
    pub(super) fn children(&self, at: usize) -> impl Iterator<Item = usize> {
        let within = move |child: usize| (child < self.ends[at]).then_some(child);
        iter::successors(within(at + 1), move |&child| within(self.ends[child]))
    }

    /// What the thread of a span did before it, latest first, apart from the spans around it.
    pub(super) fn before(&self, at: usize) -> impl Iterator<Item = usize> {
        let Span { thread, start, .. } = self.spans[at];
        let has_ended = move |at: &usize| self.spans[*at].end <= start;
        let previous = move |&at: &usize| {
            let earlier = (0..at)
                .rev()
                .take_while(|&it| self.spans[it].thread == thread);
            let last = earlier.into_iter().find(has_ended);
            iter::successors(last, |&it| self.parents[it].filter(has_ended)).last()
        };
        iter::successors(previous(&at), previous)
    }

    pub(super) fn tasks(&self, at: usize) -> &[usize] {
        self.tasks.get(&at).map_or(&[], Vec::as_slice)
    }

    pub(super) fn stages(&self, flow: u32) -> &[usize] {
        self.stages.get(&flow).map_or(&[], Vec::as_slice)
    }

    pub(super) fn system(&self, span: &Span) -> Option<SystemUse> {
        (self.system.get(&(span.thread, span.start, span.end))).copied()
    }

    /// How long a span inside `call` must be, for it to be sure to be here.
    pub(super) fn shortest_kept(&self, call: &Span, from: u64) -> u64 {
        let matters = |it: &&Loss| it.until > from && it.thread.is_none_or(|it| it == call.thread);
        let losses = self.losses.iter().filter(matters);
        losses.map(|loss| loss.shorter_than).max().unwrap_or(0)
    }
}
