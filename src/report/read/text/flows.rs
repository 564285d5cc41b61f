//! Follows the flows of a text trace, whose own line comes after those of their stages.

use std::collections::BTreeMap;

use crate::calls::{
    CallKind, CallStream, Ending, Entry, FLOWS_THREAD, FlowId, Order, ThreadId, VisitKind,
};
use crate::read::fault::ReadResult;

#[derive(Default)]
pub struct FlowLines {
    thread: Option<ThreadId>,
    /// Those that have not ended.
    open: BTreeMap<FlowId, OpenFlow>,
}

struct OpenFlow {
    entry: Entry,
    start: u64,
    /// If not, it is known only by its stages, and starts with the first of them.
    has_line: bool,
}

impl FlowLines {
    pub fn note_visit(&mut self, entry: Entry, start: u64, stream: &mut CallStream<'_>) {
        if let CallKind::Visit(VisitKind::Stage(id)) = entry.kind {
            stream.expect_budgets(Order::OfTime);
            let flow = (self.open.entry(id)).or_insert(OpenFlow {
                entry,
                start,
                has_line: false,
            });
            flow.start = flow.start.min(start);
        }
    }

    pub fn add_flow(
        &mut self,
        id: FlowId,
        (entry, detail): (Entry, &str),
        start: u64,
        end: Option<(u64, Ending)>,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        if entry.budget.is_some() {
            stream.note_budgets(Order::OfTime);
        }
        let thread = self.thread(stream);
        if let Some(annotation) = end.and_then(|_| stream.annotation(thread, start, entry.row)) {
            detail.clone_into(&mut annotation.detail);
        }
        let flow = OpenFlow {
            entry,
            start,
            has_line: true,
        };
        let Some(end) = end else {
            self.open.insert(id, flow);
            return Ok(());
        };
        self.open.remove(&id);
        self.end(id, &flow, end, stream)
    }

    /// A trace that `is_cut` has no line for the flows that were on their way.
    pub fn close_open(
        mut self,
        at: u64,
        is_cut: bool,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        let open = std::mem::take(&mut self.open).into_iter();
        (open.filter(|(_, flow)| flow.has_line || is_cut))
            .try_for_each(|(id, flow)| self.end(id, &flow, (at, Ending::Open), stream))
    }

    fn thread(&mut self, stream: &mut CallStream<'_>) -> ThreadId {
        *(self.thread).get_or_insert_with(|| stream.add_thread("", FLOWS_THREAD))
    }

    fn end(
        &mut self,
        id: FlowId,
        &OpenFlow {
            mut entry, start, ..
        }: &OpenFlow,
        (end, ending): (u64, Ending),
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        let thread = self.thread(stream);
        entry.kind = CallKind::Flow(id);
        Ok(stream.flow(thread, entry, (start, end), ending)?)
    }
}
