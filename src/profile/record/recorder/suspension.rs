//! Calls of tasks that take turns on one thread.

use super::{OpenCall, ThreadRecorder};
use crate::Scope;
use crate::record::thread;

/// For the bindings.
#[doc(hidden)]
impl Scope {
    /// Lets the call last on while the thread works on other things, and is not busy with it.
    /// The result is for [`end_suspended`](Self::end_suspended).
    #[must_use]
    pub fn suspend(&self) -> Option<u64> {
        self.with_recorder(ThreadRecorder::suspend)
    }

    pub fn end_suspended(self, since: u64) {
        self.with_recorder(|recorder, call| recorder.prepare_end(call, since));
    }

    fn with_recorder<T>(
        &self,
        work: impl FnOnce(&mut ThreadRecorder, OpenCall) -> Option<T>,
    ) -> Option<T> {
        let call = self.0.as_ref()?.0;
        thread::with(|state| work(state.recorder_of(call.stamp)?, call))
    }
}

#[cfg(feature = "nested-event-names")]
impl ThreadRecorder {
    fn suspend(&mut self, OpenCall { row, start, .. }: OpenCall) -> Option<u64> {
        let now = self.now();
        self.nesting.make_innermost(row, start, now).then(|| {
            row.abandon(now);
            self.nesting.pop(row, now);
            now
        })
    }

    /// The call then ends as one does that has only just outlived its parent.
    fn prepare_end(&mut self, OpenCall { row, .. }: OpenCall, since: u64) -> Option<()> {
        let (now, since) = (self.now(), since.max(self.recording.reset_at()));
        row.extras().flow_ticks.add(now.saturating_sub(since));
        self.nesting.add_orphan(row, now);
        Some(())
    }
}

/// No call encloses another, so none has to make way.
#[cfg(not(feature = "nested-event-names"))]
impl ThreadRecorder {
    fn suspend(&mut self, _: OpenCall) -> Option<u64> {
        None
    }

    fn prepare_end(&mut self, _: OpenCall, _since: u64) -> Option<()> {
        None
    }
}

#[cfg(feature = "tracing")]
mod retraction {
    use std::mem;
    use std::time::Duration;

    use super::{OpenCall, Scope, ThreadRecorder};
    use crate::record::journal::Record;
    use crate::record::recorder::Stamp;

    impl Scope {
        pub(crate) fn elapsed(&self) -> Option<Duration> {
            self.with_recorder(|recorder, call| {
                Some((recorder.clock).duration(recorder.now().saturating_sub(call.start)))
            })
        }

        /// Ends it so that its row keeps the time but not the call, if the trace has nothing in it.
        /// Returns whether that was so.
        pub(crate) fn retract(self) -> bool {
            let is_retracted = self.with_recorder(ThreadRecorder::retract).is_some();
            if is_retracted {
                mem::forget(self);
            }
            is_retracted
        }
    }

    impl ThreadRecorder {
        fn retract(&mut self, call: OpenCall) -> Option<()> {
            let (OpenCall { row, start, stamp }, now) = (call, self.now());
            (self.nesting.is_innermost(row) && row.counters.time.is_alone(start)).then_some(())?;
            if let Some(journal) = self.journal.as_mut().filter(|_| stamp.has(Stamp::TRACED)) {
                journal.blank_entry(row.id, start).then_some(())?;
                // In case the writer has read the entry already.
                let (ticks, row) = (now, row.id);
                journal.push(Record::Exit { ticks, row });
            }
            if stamp.has(Stamp::METERED) {
                self.stop_meters(call);
            }
            row.close_any(start, now);
            self.nesting.pop(row, now);
            row.counters.uncount_call();
            Some(())
        }
    }
}
