//! A call from its entry until its exit.

use super::{Call, Ending, LabelId, Mark, TextId, ThreadId};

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
}

impl From<LabelId> for Entry {
    fn from(label: LabelId) -> Self {
        Self {
            label,
            ..Self::default()
        }
    }
}
