//! Keeps each thread's call stack, and passes the selected calls to a sink.

use sigprof_core::__private::Header;

use super::frame::{Entry, Frame, Suspended};
use super::selection::Verdicts;
use super::{Call, Ending, Names, Needs, Rows, Run, Selection, Sink, Thread, ThreadId, Warnings};

const MAX_DEPTH: usize = 1_000_000;
const UNBALANCED: &str = "a reader ends only the calls that it began";

#[derive(Debug, thiserror::Error)]
#[error("calls nest deeper than the limit of {MAX_DEPTH} levels")]
pub struct TooDeep;

/// Where readers put what they find. Between `begin_run` and `end_run`, every call must exit.
pub struct Feed<'a> {
    pub names: Names,
    pub warnings: Warnings,
    pub needs: Needs,
    sink: &'a mut dyn Sink,
    verdicts: Verdicts<'a>,
    stacks: Vec<Vec<Frame>>,
    runs: usize,
    calls: u64,
}

impl<'a> Feed<'a> {
    pub fn new(sink: &'a mut dyn Sink, selection: &'a Selection) -> Self {
        Self {
            names: Names::default(),
            warnings: Warnings::default(),
            needs: sink.needs(),
            sink,
            verdicts: Verdicts::new(selection),
            stacks: Vec::new(),
            runs: 0,
            calls: 0,
        }
    }

    pub fn begin_run(&mut self, ticks_per_second: u64) {
        self.sink.begin_run(ticks_per_second);
    }

    pub fn end_run(&mut self, mut header: Header) {
        if !self.verdicts.selection.focus.is_empty() {
            // Shares are then of the time in focus.
            header.run_ticks = None;
        }
        let file = self.warnings.file().into();
        self.sink.end_run(Run { file, header });
        self.runs += 1;
    }

    pub fn add_thread(&mut self, process: &str, name: &str) -> ThreadId {
        self.stacks.push(Vec::new());
        let thread = Thread {
            run: self.runs,
            process: self.names.intern(process),
            name: self.names.intern(name),
        };
        self.names.add_thread(thread)
    }

    /// Frees the stack of a thread that has no more calls.
    pub fn end_thread(&mut self, thread: ThreadId) {
        self.stacks[thread.index()].shrink_to_fit();
    }

    #[inline]
    pub fn enter(&mut self, thread: ThreadId, entry: Entry, at: u64) -> Result<(), TooDeep> {
        if self.stacks[thread.index()].len() >= MAX_DEPTH {
            return Err(TooDeep);
        }
        self.calls += 1;
        self.push(Frame::new(thread, entry, at, self.calls));
        Ok(())
    }

    /// Ends the innermost call of `thread`.
    #[inline]
    pub fn exit(&mut self, thread: ThreadId, at: u64, ending: Ending) {
        // The frame is used where it lies: copying it out took a tenth of an XRay log's time.
        let stack = &mut self.stacks[thread.index()];
        let (frame, around) = stack.split_last_mut().expect(UNBALANCED);
        frame.end(at, ending, self.sink, &mut self.warnings);
        let mut totals = frame.stretch(at, around.last_mut());
        if ending == Ending::Open {
            totals.open_calls = 1;
        } else {
            totals.shortest = Some(frame.call.ticks());
            totals.longest = totals.shortest;
        }
        frame.leave(at, totals, around.last_mut(), self.sink);
        stack.pop();
    }

    /// Notes a point in time, which adds to no totals.
    pub fn instant(&mut self, thread: ThreadId, entry: Entry, at: u64) {
        self.calls += 1;
        self.place(Frame::new(thread, entry, at, self.calls));
        (self.pop(thread)).end(at, Ending::Instant, self.sink, &mut self.warnings);
    }

    /// Takes the innermost call off `thread`, so that one around it can end first.
    pub fn suspend(&mut self, thread: ThreadId, at: u64) -> Suspended {
        let frame = self.pop(thread);
        let around = &mut self.stacks[thread.index()];
        let totals = frame.stretch(at, around.last_mut());
        frame.leave(at, totals, around.last_mut(), self.sink);
        Suspended(frame)
    }

    /// Puts a call back as the innermost of its thread.
    pub fn resume(&mut self, Suspended(frame): Suspended, at: u64) {
        self.push(Frame {
            since: at,
            resumed: true,
            children_ticks: 0,
            inherited_ticks: 0,
            ..frame
        });
    }

    /// Ends a call that has enclosed nothing since it was suspended.
    pub fn finish(&mut self, Suspended(mut frame): Suspended, at: u64, ending: Ending) {
        frame.end(at, ending, self.sink, &mut self.warnings);
    }

    /// Gives the sink a run's exact totals, if it takes them, in place of the sums of its calls.
    pub fn totals(&mut self, rows: &Rows) -> Result<(), TooDeep> {
        if !self.needs.totals {
            return Ok(());
        }
        self.sink.begin_totals();
        let thread = self.add_thread("", "");
        let mut open = Vec::new();
        for next in rows.depth_first().map(Some).chain([None]) {
            for row in open.drain(next.map_or(0, |(_, depth)| depth)..).rev() {
                let frame = self.pop(thread);
                let parent = self.stacks[thread.index()].last_mut();
                frame.leave(0, rows[row].totals.clone(), parent, self.sink);
            }
            if let Some((row, _)) = next {
                self.enter(thread, rows[row].label.into(), 0)?;
                open.push(row);
            }
        }
        Ok(())
    }

    /// Puts `frame` on its stack, with what depends on the calls around it.
    #[inline(always)]
    fn place(&mut self, frame: Frame) {
        let verdict = self.verdicts.on(frame.call.label.name, &self.names);
        let stack = &mut self.stacks[frame.call.thread.index()];
        let parent = stack.last();
        let focused = verdict.focused || parent.is_some_and(|parent| parent.focused);
        let depth = parent.map_or(0, |up| up.call.depth + u32::from(up.visible));
        stack.push(Frame {
            call: Call {
                depth: if frame.resumed {
                    frame.call.depth
                } else {
                    depth
                },
                passes_filter: verdict.passes_filter,
                ..frame.call
            },
            focused,
            visible: focused && !verdict.hidden,
            mark: parent.and_then(|parent| parent.mark),
            ..frame
        });
    }

    #[inline(always)]
    fn push(&mut self, frame: Frame) {
        self.place(frame);
        let stack = &mut self.stacks[frame.call.thread.index()];
        if let Some(top) = stack.last_mut().filter(|top| top.visible) {
            top.mark = Some(self.sink.enter(&top.call, top.since, top.mark));
        }
    }

    fn pop(&mut self, thread: ThreadId) -> Frame {
        self.stacks[thread.index()].pop().expect(UNBALANCED)
    }
}
