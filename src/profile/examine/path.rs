//! Follows the chain of work that decided how long a call took.
//!
//! It goes back from the call's end. Where other threads worked for the call, it takes the piece
//! that ended last, then the one that ended before that began, and so on. Each moment of the call
//! so belongs to one place, and the places' times add up to the call's.
//!
//! ```text
//! caller    | load |    waits     | store |
//! worker 1         | a |   b      |          the path is load, a, b, store
//! worker 2         |  c  | d |
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::places::{Place, Places};
use super::{Directory, Window};
use crate::model::SystemUse;
use crate::model::span::{Span, SpanKind};
use crate::output::background::giving_way;

/// The time of deeper calls stays in the place around them.
const DEEPEST: usize = 64;

/// A path keeps only its longest places.
const MOST_PLACES: usize = 128;

/// A call is not examined if spans longer than its own time over this are gone.
const LEAST_DETAIL: u64 = 8;

/// How many of the things that a thread did while a flow was queued for it are looked at.
const MOST_HOLDERS: usize = 16;

/// The time of one place on a path.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Share {
    /// With the places inside it.
    pub time: u64,
    pub own: u64,
    pub calls: u64,
    /// The longest stretch of its own time.
    pub longest: Span,
    /// For the innermost span around that stretch that the system was asked about.
    pub system: Option<SystemUse>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Path {
    pub shares: BTreeMap<Place, Share>,
    /// Shorter spans may be missing.
    pub shortest: u64,
}

/// All that a verdict rests on.
#[derive(Clone, Debug, Default)]
pub(super) struct Evidence {
    pub path: Path,
    /// What the threads that a flow was queued for did meanwhile, each piece of work whole.
    pub holders: Path,
    /// The part of its queued time in which they worked.
    pub held: u64,
}

impl Path {
    pub fn get(&self, place: Place) -> Share {
        self.shares.get(&place).copied().unwrap_or_default()
    }

    /// Its time, less that in queues.
    pub fn work(&self) -> u64 {
        self.get(Place::CALL).time
    }

    pub fn queued(&self) -> u64 {
        self.get(Place::QUEUE).time
    }

    /// Gives each place the time of those inside it.
    pub fn add_up(&mut self, places: &Places) {
        for place in Vec::from_iter(self.shares.keys().rev().copied()) {
            let share = self.shares.entry(place).or_default();
            share.time = share.time.saturating_add(share.own);
            if let (time, Some(parent)) = (share.time, places.parent(place)) {
                let around = self.shares.entry(parent).or_default();
                around.time = around.time.saturating_add(time);
            }
        }
        let mut by_time =
            Vec::from_iter(self.shares.iter().map(|(&at, it)| (Reverse(it.time), at)));
        by_time.sort_unstable();
        for (_, place) in by_time.iter().skip(MOST_PLACES) {
            self.shares.remove(place);
        }
    }
}

impl Evidence {
    /// Of the span at this position, `from` that time on. There is none if too much of it is gone.
    pub fn of(
        window: &Window,
        at: usize,
        from: u64,
        places: &mut Places,
        names: &dyn Directory,
    ) -> Option<Self> {
        let call = window.span(at);
        let shortest = window.shortest_kept(call, from);
        if shortest > call.duration() / LEAST_DETAIL {
            return None;
        }
        let mut walk = Walk {
            window,
            places,
            names,
            path: Path {
                shortest,
                ..Path::default()
            },
        };
        let top = Step {
            place: Place::CALL,
            row: call.row,
            system: None,
            depth: 0,
        };
        walk.path.shares.entry(Place::CALL).or_default().longest = Span {
            end: call.start,
            ..*call
        };
        let queues = match call.kind {
            SpanKind::Flow(flow) => walk.stages(call, flow, from, top),
            _ => {
                walk.inside(at, from..call.end, top);
                Vec::new()
            }
        };
        let path = walk.take_path();
        let held = (queues
            .into_iter()
            .map(|(stage, gap)| walk.holders(stage, gap, top)))
        .fold(0, u64::saturating_add);
        Some(Self {
            path,
            holders: walk.take_path(),
            held,
        })
    }
}

struct Walk<'a> {
    window: &'a Window,
    places: &'a mut Places,
    names: &'a dyn Directory,
    path: Path,
}

/// Where a walk has come to.
#[derive(Clone, Copy)]
struct Step {
    place: Place,
    row: u32,
    system: Option<SystemUse>,
    depth: usize,
}

impl Walk<'_> {
    fn take_path(&mut self) -> Path {
        self.path.add_up(self.places);
        let shares = std::mem::take(&mut self.path.shares);
        Path {
            shares,
            ..self.path
        }
    }

    /// Returns each stretch in a queue, with the stage that came after it.
    fn stages(&mut self, call: &Span, flow: u32, from: u64, top: Step) -> Vec<(usize, Range<u64>)> {
        let mut stages = self.window.stages(flow).to_vec();
        stages.sort_by_key(|&stage| Reverse(self.window.span(stage).end));
        let (mut until, mut next, mut queues) = (call.end, None, Vec::new());
        let mut queue = |walk: &mut Self, gap: Range<u64>, next: Option<usize>| {
            let stage = next.map_or(call, |stage| walk.window.span(stage));
            let (place, system) = (Place::QUEUE, walk.window.system(stage));
            walk.book(
                stage.thread,
                &gap,
                Step {
                    place,
                    system,
                    ..top
                },
            );
            queues.extend(next.filter(|_| !gap.is_empty()).map(|stage| (stage, gap)));
        };
        for stage in stages {
            let span = self.window.span(stage);
            if span.start <= until && span.end >= from {
                queue(self, span.end.min(until)..until, next);
                self.follow(stage, span.start.max(from)..span.end.min(until), top);
                (until, next) = (span.start.max(from), Some(stage));
            }
        }
        queue(self, from..until, next);
        queues
    }

    /// Walks what the thread of `stage` did in the `gap` before it. Returns for how long it worked.
    fn holders(&mut self, stage: usize, gap: Range<u64>, top: Step) -> u64 {
        let window = self.window;
        let in_gap = (window.before(stage)).take_while(|&at| window.span(at).end > gap.start);
        let mut holders = Vec::from_iter(in_gap.take(MOST_HOLDERS));
        let seen_from = match holders.get(MOST_HOLDERS - 1) {
            Some(&last) => window.span(last).start.clamp(gap.start, gap.end - 1),
            None => gap.start,
        };
        let mut held = 0.0;
        while let Some(at) = holders.pop() {
            let span = window.span(at);
            let is_stage = |at| matches!(window.span(at).kind, SpanKind::Stage(_));
            if !is_stage(at) && window.children(at).any(is_stage) {
                holders.extend(window.children(at));
            } else if let Some(times) = span.within(&gap).filter(|_| !span.kind.waits()) {
                held += (times.end - times.start) as f64;
                let row = if is_stage(at) { span.row } else { top.row };
                self.path.shares.entry(Place::CALL).or_default().calls += u64::from(is_stage(at));
                self.follow(at, span.times(), Step { row, ..top });
            }
        }
        (held / (gap.end - seen_from) as f64 * (gap.end - gap.start) as f64) as u64
    }

    /// Books `times`, which are of the span at this position.
    fn follow(&mut self, at: usize, times: Range<u64>, mut step: Step) {
        let span = self.window.span(at);
        if span.kind.is_call() {
            (step.place, step.row) = (
                self.places.of_row(step.place, span.row, self.names),
                span.row,
            );
            let share = self.path.shares.entry(step.place).or_default();
            share.calls += u64::from(times.end == span.end);
            if share.own == 0 {
                share.longest = Span {
                    end: span.start,
                    ..*span
                };
            }
        }
        step.depth += 1;
        self.inside(at, times, step);
    }

    fn inside(&mut self, at: usize, times: Range<u64>, mut step: Step) {
        let window = self.window;
        let span = window.span(at);
        step.system = window.system(span).or(step.system);
        let shortest = self.path.shortest;
        let is_followed = |&at: &usize| {
            let span = window.span(at);
            step.depth < DEEPEST && span.duration() >= shortest && span.within(&times).is_some()
        };
        let children = Vec::from_iter(window.children(at).filter(is_followed));
        let mut pieces = Vec::from_iter(window.tasks(at).iter().copied().filter(is_followed));
        if !pieces.is_empty() {
            // A wait may be for those tasks, so it gets only the time that they leave.
            pieces.extend(children.iter().filter(|&&at| !window.span(at).kind.waits()));
        }
        pieces.sort_by_key(|&at| Reverse(window.span(at).end));
        let mut until = times.end;
        for at in pieces {
            let piece = window.span(at);
            if piece.end <= until {
                self.on_own_thread(span.thread, &children, piece.end..until, step);
                until = piece.start.max(times.start);
                self.follow(at, until..piece.end, step);
            }
        }
        self.on_own_thread(span.thread, &children, times.start..until, step);
    }

    fn on_own_thread(
        &mut self,
        thread: u32,
        children: &[usize],
        mut times: Range<u64>,
        step: Step,
    ) {
        let window = self.window;
        let first = children.partition_point(|&at| window.span(at).end <= times.start);
        for &child in children[first..].iter().inspect(giving_way) {
            let Some(inside) = window.span(child).within(&times) else {
                break;
            };
            self.book(thread, &(times.start..inside.start), step);
            times.start = inside.end;
            self.follow(child, inside, step);
        }
        self.book(thread, &times, step);
    }

    fn book(&mut self, thread: u32, &Range { start, end }: &Range<u64>, step: Step) {
        if start >= end {
            return;
        }
        let share = self.path.shares.entry(step.place).or_default();
        share.own = share.own.saturating_add(end - start);
        if end - start > share.longest.duration() {
            let row = step.row;
            share.longest = Span {
                thread,
                row,
                start,
                end,
                ..Span::default()
            };
            share.system = step.system;
        }
    }
}
