//! Follows each thread's stack of calls and visits, and so finds which row each moment belongs to.
//!
//! A call that outlives its parent is suspended when that ends. The reader then either resumes it
//! one level up, or finishes it later as a call that enclosed nothing more.

use super::accumulator::Stretch;
use super::excerpt::counts_within;
use super::frame::{Entry, Frame, Suspended};
use super::{Call, CallKind, CallStream, Ending, Irregular, Refusal, ThreadId};

const UNBALANCED: &str = "a reader ends only the calls that it began";

impl CallStream<'_> {
    #[inline]
    pub fn enter(&mut self, thread: ThreadId, entry: Entry, at: u64) -> Result<(), Refusal> {
        Self::check_depth(self.stacks[thread.index()].len() + 1)?;
        self.begin(thread, entry, at);
        self.enter_innermost(thread);
        Ok(())
    }

    /// The innermost call of `thread`, for what a file says of it only at its exit.
    pub fn innermost_mut(&mut self, thread: ThreadId) -> &mut Call {
        &mut (self.stacks[thread.index()].last_mut().expect(UNBALANCED)).call
    }

    /// Ends the innermost call of `thread`.
    #[inline]
    pub fn exit(&mut self, thread: ThreadId, at: u64, ending: Ending) {
        self.catch_up(thread, at.saturating_sub(1));
        self.end_innermost(thread, at, ending);
        self.leave_innermost(thread, at);
        self.stacks[thread.index()].pop();
    }

    /// Notes a point in time. It adds to the totals only if it has a declared row.
    pub fn instant(&mut self, thread: ThreadId, entry: Entry, at: u64) {
        self.begin(thread, entry, at);
        if self.placements.booked_to(entry.row).is_some() {
            self.enter_innermost(thread);
            return self.exit(thread, at, Ending::Instant);
        }
        self.end_innermost(thread, at, Ending::Instant);
        self.stacks[thread.index()].pop();
    }

    /// Takes the innermost call off `thread`, so that one around it can end first.
    pub fn suspend(&mut self, thread: ThreadId, at: u64) -> Suspended {
        self.catch_up(thread, at.saturating_sub(1));
        self.leave_innermost(thread, at);
        Suspended(Frame {
            since: at,
            inside: Stretch::default(),
            ..self.stacks[thread.index()].pop().expect(UNBALANCED)
        })
    }

    /// Puts a call back as the innermost of its thread.
    pub fn resume(&mut self, Suspended(frame): Suspended) {
        self.push(frame);
        self.innermost_mut(frame.call.thread).depth = frame.call.depth;
        self.enter_innermost(frame.call.thread);
    }

    /// Ends a call that has enclosed nothing since it was suspended.
    pub fn finish(&mut self, Suspended(frame): Suspended, at: u64, ending: Ending) {
        let thread = frame.call.thread;
        self.stacks[thread.index()].push(frame);
        self.end_innermost(thread, at, ending);
        self.stacks[thread.index()].pop();
        // In a tree made from the nesting, the rest of it has no parent to be under.
        let declared_row = self.placements.booked_to(frame.declared_row);
        if let (Some(accumulator), Some(booking), Some(_)) =
            (&mut self.accumulator, frame.booking, declared_row)
        {
            let at = at.min(self.window.end).max(frame.since);
            accumulator.add_time(&frame.call, booking, frame.stretch(at));
        }
    }

    #[inline(always)]
    pub(super) fn begin(&mut self, thread: ThreadId, entry: Entry, at: u64) {
        self.catch_up(thread, at);
        self.push(Frame::new(thread, entry, at));
    }

    /// Puts `frame` on its stack, with what depends on the calls around it.
    #[inline(always)]
    fn push(&mut self, mut frame: Frame) {
        let matches = self.matches.of(frame.call.label.name, &self.names);
        let stack = &mut self.stacks[frame.call.thread.index()];
        let parent = stack.last();
        frame.nearest_row = parent.and_then(|it| it.nearest_row);
        frame.call.depth = parent.map_or(0, |it| it.call.depth + u32::from(it.is_shown_call()));
        frame.call.passes_filter = matches.passes_filter;
        let placement = self.placements.of(frame.declared_row);
        frame.call.row = placement.and_then(|it| it.shown_as);
        frame.call.is_under_shown_row =
            (frame.call.row).is_some_and(|row| self.names[row].parent.is_some());

        let around = parent.map(|it| it.visibility).unwrap_or_default();
        let mut visibility = matches.inside(around.around(placement));
        if visibility.is_in_focus && frame.call.serial == 0 && !frame.call.kind.is_visit() {
            self.selected_calls += 1;
            frame.call.serial = self.selected_calls;
        }
        visibility.is_picked |=
            self.excerpt
                .picks(frame.call.serial, frame.call.thread, frame.call.start);
        visibility.is_early = frame.since < self.window.start;
        let is_late = frame.since >= self.window.end && self.window.end < u64::MAX;
        visibility.is_kept = visibility.is_picked && !visibility.is_early && !is_late;
        visibility.is_shown &= visibility.is_kept;
        stack.push(Frame {
            visibility,
            ..frame
        });
    }

    /// Once the thread has lasted `until` the kept stretch of time, shows the calls that are open.
    #[inline(always)]
    pub(super) fn catch_up(&mut self, thread: ThreadId, until: u64) {
        let is_early = |frame: &Frame| frame.visibility.is_early;
        if self.stacks[thread.index()].last().is_some_and(is_early) && until >= self.window.start {
            self.show_early_calls(thread);
        }
    }

    #[cold]
    fn show_early_calls(&mut self, thread: ThreadId) {
        let stack = &mut self.stacks[thread.index()];
        let first = stack.iter().rposition(|frame| !frame.visibility.is_early);
        for frame in stack.split_off(first.map_or(0, |shown| shown + 1)) {
            self.push(Frame {
                since: self.window.start,
                inside: Stretch::default(),
                ..frame
            });
            self.enter_innermost(thread);
        }
    }

    // These three use the frame where it lies: copying it out took a tenth of an XRay log's time.

    #[inline(always)]
    pub(super) fn enter_innermost(&mut self, thread: ThreadId) {
        let frame = self.stacks[thread.index()].last_mut().expect(UNBALANCED);
        let is_shown = frame.is_shown_call();
        if is_shown {
            frame.mark = self.listener.enter(&frame.call, frame.since);
        }
        if let Some(accumulator) = &mut self.accumulator {
            let by_nesting =
                || is_shown.then(|| accumulator.row_of(&frame.call, frame.nearest_row));
            let declared = self.placements.booked_to(frame.declared_row);
            let row = (declared.filter(|_| frame.visibility.is_kept)).or_else(by_nesting);
            frame.booking = row.map(|row| accumulator.enter(thread, row));
            frame.home = frame.home.or(frame.booking);
            frame.nearest_row = row.or(frame.nearest_row);
        }
    }

    #[inline(always)]
    fn end_innermost(&mut self, thread: ThreadId, at: u64, ending: Ending) {
        let frame = self.stacks[thread.index()].last_mut().expect(UNBALANCED);
        if at < frame.call.start {
            self.warnings.count(Irregular::EndBeforeBegin);
        }
        (frame.call.end, frame.call.ending) = (at, ending);
        if self.lateness.is_some() {
            self.note_for_lateness(thread);
        }
        let frame = self.stacks[thread.index()].last().expect(UNBALANCED);
        if let Some(accumulator) = &mut self.accumulator {
            accumulator.see(&frame.call);
        }
        if let CallKind::Visit(kind) = frame.call.kind {
            let frame = *frame;
            return self.report_visit(&frame, kind);
        }
        if frame.visibility.is_shown {
            self.listener.call(&frame.call, frame.mark);
        }
        if let (Some(accumulator), Some(home)) = (&mut self.accumulator, frame.home) {
            accumulator.count(&frame.call, &counts_within(&frame.call, &self.window), home);
        }
    }

    #[inline(always)]
    fn leave_innermost(&mut self, thread: ThreadId, at: u64) {
        let (frame, around) = self.stacks[thread.index()]
            .split_last_mut()
            .expect(UNBALANCED);
        let at = at.min(self.window.end.max(frame.since));
        if frame.is_shown_call() {
            self.listener.leave(&frame.call, at, frame.mark);
        }
        let Some(accumulator) = &mut self.accumulator else {
            return;
        };
        let mut stretch = frame.stretch(at);
        if let Some(booking) = frame.booking {
            accumulator.leave(&frame.call, booking, stretch, at);
            (stretch.self_working, stretch.self_waiting) = (0, 0);
        }
        if let Some(parent) = around.last_mut() {
            parent.inside.add(stretch);
        }
    }
}
