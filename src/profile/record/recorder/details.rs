//! Whether anything would keep the text that describes a call.

use super::{OpenCall, Stamp, ThreadRecorder};
use crate::record::call::NewCall;
use crate::record::detail::WhenToDescribe;
use crate::record::journal::Journal;

impl ThreadRecorder {
    #[inline(always)]
    pub fn has_journal(&self) -> bool {
        self.journal.is_some()
    }

    /// When the text of `call` would be wanted, if it began now.
    pub fn when_to_describe<const N: usize>(&mut self, call: &NewCall<'_, N>) -> WhenToDescribe {
        let journal = self.journal.as_mut();
        let granularity = journal.and_then(|journal| {
            let is_kept = journal.tracing().keeps_details && journal.has_room();
            is_kept.then_some(journal.tracing().granularity)
        });
        let is_wanted = (granularity.is_some() || call.budget.is_some())
            && self.rows.of_call(self.nesting.current_row(), call).is_ok();
        match granularity {
            _ if !is_wanted => WhenToDescribe::Never,
            Some(0) => WhenToDescribe::Now,
            _ => WhenToDescribe::AtExit,
        }
    }

    /// Whether the trace would keep the text of a call that this recorder began, if it ended now.
    pub fn would_trace_detail(&self, call: OpenCall) -> bool {
        let is_kept = |journal: &Journal| {
            let elapsed = self.now().saturating_sub(call.start);
            journal.tracing().keeps_details && elapsed >= journal.tracing().granularity
        };
        call.stamp.has(Stamp::TRACED) && self.journal.as_ref().is_some_and(is_kept)
    }
}
