//! Sorts spans, and plays them as calls that enter and exit.

use std::cmp::Reverse;

use super::spans::{Extra, Span};
use crate::calls::{CallStream, Ending, Irregular, Suspended, ThreadId};
use crate::read::fault::{Fault, Result};

/// Each span that outlives another enters again, so this bounds the work and the rows per span.
const MAX_OVERLAPS: usize = 64;

/// Which of two spans with equal extents is the outer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outer {
    FirstInFile,
    /// As where each is written when it ends.
    LastInFile,
}

pub fn play(
    spans: &mut [Span],
    extras: &[Extra],
    outer: Outer,
    threads: &[ThreadId],
    stream: &mut CallStream<'_>,
) -> Result<()> {
    let flip = if outer == Outer::LastInFile { !0 } else { 0 };
    // An empty span on the edge of another is its neighbour, so it sorts before it.
    let tie = |span: &Span| match span.end > span.start {
        true => (Reverse(span.end), span.order ^ flip),
        false => (Reverse(i64::MAX), span.order),
    };
    // One integer compares without a branch, and ties are few.
    let place = |span: &Span| (i128::from(span.track) << 64) + i128::from(span.start);
    spans.sort_unstable_by_key(place);
    for tied in spans.chunk_by_mut(|a, b| place(a) == place(b)) {
        tied.sort_unstable_by_key(tie);
    }
    let tracks = || spans.chunk_by(|a, b| a.track == b.track);
    let mut stack = Stack {
        thread: ThreadId::default(),
        origin: tracks().map(|track| track[0].start).min().unwrap_or(0),
        open: Vec::new(),
        outliving: Vec::new(),
    };
    for track in tracks() {
        stack.thread = threads[track[0].track as usize];
        for span in track {
            stack.end_until(span.start, stream)?;
            stack.begin(span, extras[span.extra as usize], stream)?;
        }
        stack.end_until(i64::MAX, stream)?;
        stream.end_thread(stack.thread);
    }
    Ok(())
}

struct Stack {
    thread: ThreadId,
    origin: i64,
    open: Vec<Open>,
    outliving: Vec<(Open, Suspended)>,
}

#[derive(Clone, Copy)]
struct Open {
    end: i64,
    /// The earliest end of this span and those around it.
    next_end: i64,
    ending: Ending,
    is_source: bool,
}

impl Stack {
    fn begin(&mut self, span: &Span, extra: Extra, stream: &mut CallStream<'_>) -> Result<()> {
        let (entry, at) = (extra.entry(span.name), span.start.abs_diff(self.origin));
        if extra.is_instant && stream.needs.calls {
            stream.instant(self.thread, entry, at);
            return Ok(());
        }
        let is_source = &*stream.names[span.name] == "Source";
        // It is usual for a header to end inside a declaration.
        let overlaps = |around: &Open| span.end > around.end && !around.is_source && !is_source;
        if self.open.last().is_some_and(overlaps) {
            stream.warnings.count(Irregular::PartialOverlap);
        }
        stream.enter(self.thread, entry, at)?;
        self.push(Open {
            end: span.end,
            next_end: span.end,
            ending: if extra.is_open {
                Ending::Open
            } else {
                Ending::Returned
            },
            is_source,
        });
        Ok(())
    }

    fn push(&mut self, mut open: Open) {
        open.next_end = (self.open.last()).map_or(open.end, |around| around.next_end.min(open.end));
        self.open.push(open);
    }

    /// Ends every span that is over by `time`, earliest first.
    fn end_until(&mut self, time: i64, stream: &mut CallStream<'_>) -> Result<()> {
        while let Some(&Open { next_end: end, .. }) = self.open.last()
            && end <= time
        {
            let at = end.abs_diff(self.origin);
            while let Some(top) = self.open.pop_if(|top| top.next_end == end) {
                if top.end == end {
                    stream.exit(self.thread, at, top.ending);
                } else {
                    self.outliving.push((top, stream.suspend(self.thread, at)));
                }
            }
            if self.outliving.len() > MAX_OVERLAPS {
                return Err(Fault::unusable(format!(
                    "more spans than the limit of {MAX_OVERLAPS} overlap on one thread without \
                     nesting (write concurrent work as b and e events with ids)"
                )));
            }
            while let Some((open, call)) = self.outliving.pop() {
                stream.resume(call);
                self.push(open);
            }
        }
        Ok(())
    }
}
