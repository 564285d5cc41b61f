//! Plays sorted spans as calls that enter and exit.

use super::links::RowLinks;
use super::pair::Anchors;
use super::spans::{Span, Spans};
use crate::calls::{
    CallKind, CallStream, DeclaredId, Ending, Irregular, Order, Reading, Suspended, ThreadId,
    VisitKind,
};
use crate::read::fault::{Fault, ReadResult};

/// Each span that outlives another enters again, so this bounds the work and the rows per span.
const MAX_OVERLAPS: usize = 64;

/// `threads` has one for each track.
pub fn play(
    spans: &Spans,
    anchors: &Anchors,
    threads: &[ThreadId],
    stream: &mut CallStream<'_>,
) -> ReadResult<()> {
    let readings = &spans.handovers.readings;
    let tracks = || spans.whole.chunk_by(|a, b| a.track == b.track);
    let firsts = (tracks().map(|track| &track[0])).chain(readings.iter().map(|(point, _)| point));
    // Ours count from the start of recording, as their totals do.
    let firsts = firsts
        .map(|span| span.start)
        .chain(spans.is_ours.then_some(0));
    let origin = firsts.min().unwrap_or(0);
    if spans.has_budgets {
        stream.note_budgets(Order::ThreadByThread);
    }
    let mut stack = SpanStack {
        spans,
        thread: ThreadId::default(),
        origin,
        open: Vec::new(),
        outliving: Vec::new(),
        links: spans.has_own_rows.then(RowLinks::default),
    };
    for track in tracks() {
        stack.thread = threads[track[0].track as usize];
        for span in track {
            match (span.start == span.end).then(|| anchors.get(&span.order)) {
                Some(Some(anchor)) => stack.end_inside(anchor.parent, span.start, stream)?,
                _ => stack.end_until(span.start, stream)?,
            }
            stack.begin(span, stream)?;
        }
        stack.end_until(i64::MAX, stream)?;
        stream.end_thread(stack.thread);
    }
    for &(point, value) in readings {
        stream.reading(Reading {
            thread: threads[point.track as usize],
            name: point.name,
            at: point.start.abs_diff(origin),
            value,
        });
    }
    Ok(())
}

struct SpanStack<'a> {
    spans: &'a Spans,
    thread: ThreadId,
    origin: i64,
    open: Vec<OpenSpan<'a>>,
    outliving: Vec<(OpenSpan<'a>, Suspended)>,
    links: Option<RowLinks>,
}

#[derive(Clone, Copy)]
struct OpenSpan<'a> {
    span: &'a Span,
    /// The earliest end of this span and those around it.
    next_end: i64,
    /// What the calls inside it are under.
    row: Option<DeclaredId>,
}

impl<'a> SpanStack<'a> {
    fn begin(&mut self, span: &'a Span, stream: &mut CallStream<'_>) -> ReadResult<()> {
        let extra = self.spans.extra(span);
        let (mut entry, at) = (extra.entry(span.name), span.start.abs_diff(self.origin));
        if entry.kind == CallKind::Visit(VisitKind::Task)
            && let Some(flow) = self.spans.handovers.flow_of(span)
        {
            entry.kind = CallKind::Visit(VisitKind::Stage(flow));
        }
        if let Some(links) = &mut self.links {
            let around = self.open.last().and_then(|around| around.row);
            entry.row = links.row_of(&entry, around, extra.within, stream);
        }
        if self.spans.has_budgets
            && let Some((detail, system)) = self.spans.annotations.get(&span.order)
            && let Some(annotation) = stream.annotation(self.thread, at, entry.row)
        {
            (annotation.detail, annotation.system) = (detail.clone(), *system);
        }
        if let CallKind::Flow(_) = entry.kind {
            let extent = (at, span.end.abs_diff(self.origin));
            return Ok(stream.flow(self.thread, entry, extent, extra.ending())?);
        }
        if extra.ending() == Ending::Instant && stream.wants_calls() {
            stream.instant(self.thread, entry, at);
            return Ok(());
        }
        if let Some(around) = self.open.last().filter(|around| span.end > around.span.end) {
            // It is usual for a header to end inside a declaration, and for our sections to overlap.
            let is_source = |span: &Span| &*stream.names[span.name] == "Source";
            if !is_source(span) && !is_source(around.span) && !self.spans.is_ours {
                stream.warnings.count(Irregular::PartialOverlap);
            }
        }
        stream.enter(self.thread, entry, at)?;
        self.push(
            span,
            entry
                .row
                .filter(|_| entry.kind != CallKind::Visit(VisitKind::PoolWait)),
        );
        Ok(())
    }

    fn push(&mut self, span: &'a Span, row: Option<DeclaredId>) {
        let next_end = (self.open.last()).map_or(span.end, |around| around.next_end.min(span.end));
        self.open.push(OpenSpan {
            span,
            next_end,
            row,
        });
    }

    #[inline]
    fn end(&self, OpenSpan { span, .. }: OpenSpan<'_>, stream: &mut CallStream<'_>) {
        let ending = self.spans.extra(span).ending();
        stream.exit(self.thread, span.end.abs_diff(self.origin), ending);
    }

    /// As [`end_until`](Self::end_until), but the span with the order `parent` stays open.
    fn end_inside(
        &mut self,
        parent: u32,
        time: i64,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        self.end_until(time - 1, stream)?;
        let is_over = |top: &mut OpenSpan<'_>| top.span.end == time && top.span.order != parent;
        while let Some(top) = self.open.pop_if(is_over) {
            self.end(top, stream);
        }
        Ok(())
    }

    /// Ends every span that is over by `time`, earliest first.
    fn end_until(&mut self, time: i64, stream: &mut CallStream<'_>) -> ReadResult<()> {
        while let Some(&OpenSpan { next_end: end, .. }) = self.open.last()
            && end <= time
        {
            while let Some(top) = self.open.pop_if(|top| top.next_end == end) {
                if top.span.end == end {
                    self.end(top, stream);
                } else {
                    let call = stream.suspend(self.thread, end.abs_diff(self.origin));
                    self.outliving.push((top, call));
                }
            }
            if self.outliving.len() > MAX_OVERLAPS {
                return Err(Fault::unusable(format!(
                    "more spans than the limit of {MAX_OVERLAPS} overlap on one thread without \
                     nesting (write concurrent work as b and e events with ids)"
                )));
            }
            while let Some((OpenSpan { span, row, .. }, call)) = self.outliving.pop() {
                stream.resume(call);
                self.push(span, row);
            }
        }
        Ok(())
    }
}
