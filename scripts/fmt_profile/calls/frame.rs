//! A call from its entry until its exit, and the self time that it adds up to.

use sigprof_core::__private::Totals;

use super::{Call, Ending, Irregular, LabelId, Mark, Sink, TextId, ThreadId, Warnings};

/// What a reader knows of a call as it begins.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub label: LabelId,
    pub detail: TextId,
    pub ops: u64,
}

/// A call that has been taken off its stack but has not ended.
#[derive(Debug)]
pub struct Suspended(pub(super) Frame);

#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub call: Call,
    /// When it last entered.
    pub since: u64,
    pub resumed: bool,
    pub children_ticks: u64,
    /// The self time of hidden calls inside it.
    pub inherited_ticks: u64,
    pub focused: bool,
    pub visible: bool,
    /// Its own if it is visible, or else that of the nearest visible call around it.
    pub mark: Option<Mark>,
}

impl Frame {
    #[inline]
    pub fn new(thread: ThreadId, entry: Entry, at: u64, serial: u64) -> Self {
        Self {
            call: Call {
                thread,
                depth: 0,
                label: entry.label,
                detail: entry.detail,
                ops: entry.ops,
                start: at,
                end: at,
                ending: Ending::Open,
                serial,
                passes_filter: true,
            },
            since: at,
            resumed: false,
            children_ticks: 0,
            inherited_ticks: 0,
            focused: true,
            visible: true,
            mark: None,
        }
    }

    /// Completes the call, and tells `sink` of it.
    #[inline]
    pub fn end(&mut self, at: u64, ending: Ending, sink: &mut dyn Sink, warnings: &mut Warnings) {
        if at < self.call.start {
            warnings.count(Irregular::EndBeforeBegin);
        }
        self.call.end = at;
        self.call.ending = ending;
        if self.visible {
            sink.call(&self.call, self.mark.unwrap_or_default());
        }
    }

    /// Books the time since it last entered to `parent`, and returns what that adds up to.
    #[inline]
    pub fn stretch(&self, until: u64, parent: Option<&mut Self>) -> Totals {
        let ticks = until.abs_diff(self.since);
        if let Some(parent) = parent {
            parent.children_ticks = parent.children_ticks.saturating_add(ticks);
        }
        Totals {
            calls: u64::from(!self.resumed),
            ops: if self.resumed { 0 } else { self.call.ops },
            ticks,
            self_ticks: ticks.saturating_sub(self.children_ticks),
            ..Totals::default()
        }
    }

    /// Gives `totals` to `sink`, or if this call is hidden, its self time to `parent`.
    #[inline]
    pub fn leave(
        &self,
        at: u64,
        mut totals: Totals,
        parent: Option<&mut Self>,
        sink: &mut dyn Sink,
    ) {
        totals.self_ticks = totals.self_ticks.saturating_add(self.inherited_ticks);
        if let (true, Some(mark)) = (self.visible, self.mark) {
            sink.leave(&self.call, at, mark, &totals);
        } else if let Some(parent) = parent {
            parent.inherited_ticks = parent.inherited_ticks.saturating_add(totals.self_ticks);
        }
    }
}

impl From<LabelId> for Entry {
    fn from(label: LabelId) -> Self {
        Self {
            label,
            ..Self::default()
        }
    }
}
