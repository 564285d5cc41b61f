//! One row of a profile, with its place in the tree and its times as durations.

use std::time::Duration;
use std::{fmt, iter};

use super::profile::{Profile, Subtree};
use super::{Label, Metric, Node, Overrun, Totals, Unit};

/// All calls with one name and shape under one parent, on all threads.
///
/// ```
/// # use sigprof_core as sigprof;
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     sigprof::scope!("copy", shape = ("C {}", 512), bytes = 8192);
/// })?;
/// let row = profile.row("copy").unwrap();
/// assert_eq!((row.shape(), row.calls(), row.bytes()), ("C 512", 1, 8192));
/// assert_eq!(row.longest(), Some(row.total()));
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(crate) profile: &'a Profile,
    pub(super) index: usize,
}

/// What the row is, and where.
impl<'a> Row<'a> {
    fn node(self) -> &'a Node {
        &self.profile.nodes()[self.index]
    }

    fn sums(self) -> &'a Subtree {
        &self.profile.subtrees[self.index]
    }

    /// The scope's own name, such as `vmul`.
    #[must_use]
    pub fn name(self) -> &'a str {
        &self.label().name
    }

    /// Element types and sizes, such as `C,C 480`; empty if the scope gave none.
    #[must_use]
    pub fn shape(self) -> &'a str {
        &self.label().shape
    }

    /// The name and the shape.
    #[must_use]
    pub fn label(self) -> &'a Label {
        &self.node().label
    }

    /// The enclosing names and this one, joined by `:`. Without `nested-event-names`, the name alone.
    #[must_use]
    pub fn tag(self) -> String {
        let mut names: Vec<_> = self.ancestry().map(Self::name).collect();
        names.reverse();
        names.join(":")
    }

    /// Its position among [`Profile::rows`].
    #[doc(hidden)]
    #[must_use]
    pub fn index(self) -> usize {
        self.index
    }

    /// How many rows enclose it.
    #[must_use]
    pub fn depth(self) -> usize {
        self.node().depth
    }

    /// The row that encloses this one.
    #[must_use]
    pub fn parent(self) -> Option<Self> {
        let index = self.index - self.sums().parent_offset as usize;
        (index != self.index).then_some(Self { index, ..self })
    }

    /// This row and those that enclose it, innermost first.
    pub fn ancestry(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |row| row.parent())
    }

    /// This row and all under it, depth first.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        let last = self.index + self.sums().descendants as usize;
        (self.index..=last).map(move |index| Self { index, ..self })
    }

    /// The rows directly under this one.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let ((), profile) = sigprof::Config::new().capture(|| {
    ///     sigprof::scope!("frame");
    ///     sigprof::scope!("pulse");
    /// })?;
    /// let frame = profile.row("frame").unwrap();
    /// for child in frame.children() {
    ///     assert_eq!(child.tag(), "frame:pulse");
    ///     assert_eq!(child.parent().unwrap().name(), "frame");
    ///     assert!(frame.self_time() <= frame.busy_time());
    /// }
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    pub fn children(self) -> impl Iterator<Item = Self> {
        let first = self.index + 1;
        (self.profile).siblings(first, first + self.sums().descendants as usize)
    }
}

/// What its calls add up to.
impl<'a> Row<'a> {
    fn duration(self, ticks: u64) -> Duration {
        self.profile.header.duration(ticks)
    }

    fn time(self, metric: Metric) -> Option<Duration> {
        self.totals().get(metric).map(|ticks| self.duration(ticks))
    }

    /// Every metric, with times in the ticks of the profile's clock.
    #[doc(hidden)]
    #[must_use]
    pub fn totals(self) -> &'a Totals {
        &self.node().totals
    }

    /// The value of any metric, if it was measured. A time is in nanoseconds, and a flag is 1.
    #[must_use]
    pub fn get(self, metric: Metric) -> Option<u64> {
        let value = self.totals().get(metric)?;
        Some(match metric.unit() {
            Unit::Ticks => self.profile.header.nanoseconds(value),
            Unit::Count | Unit::Flag => value,
        })
    }

    /// Calls begun, open ones included. It is 0 for a file that does not count them.
    #[must_use]
    pub fn calls(self) -> u64 {
        self.totals().calls
    }

    /// Calls that were still running when the profile was taken, or were cut short by a panic.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let session = sigprof::Config::new().start()?;
    /// sigprof::scope!("run");
    /// let so_far = session.snapshot();
    /// let run = so_far.row("run").unwrap();
    /// assert_eq!((run.open_calls(), run.shortest()), (1, None));
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    #[must_use]
    pub fn open_calls(self) -> u64 {
        self.totals().open_calls
    }

    /// Arithmetic operations, summed over all calls.
    #[must_use]
    pub fn ops(self) -> u64 {
        self.totals().ops
    }

    /// Its own operations, or if it counts none, those of the rows under it.
    #[doc(hidden)]
    #[must_use]
    pub fn covered_ops(self) -> u64 {
        self.sums().ops
    }

    /// Bytes read and written, summed over all calls.
    #[must_use]
    pub fn bytes(self) -> u64 {
        self.totals().bytes
    }

    /// Items processed, summed over all calls.
    #[must_use]
    pub fn items(self) -> u64 {
        self.totals().get(Metric::Items).unwrap_or(0)
    }

    /// The sum of the calls' times. Calls that ran side by side can add up to more than their parent.
    #[must_use]
    pub fn total(self) -> Duration {
        self.duration(self.totals().ticks)
    }

    /// How long the calls took by the clock on the wall. It is `None` if they may have run side by
    /// side, and is never more than that of a row around this one.
    #[must_use]
    pub fn wall_time(self) -> Option<Duration> {
        self.has_wall_time().then(|| self.total())
    }

    pub(crate) fn has_wall_time(self) -> bool {
        self.sums().has_wall_time
    }

    /// The time that all threads together worked under this row: its self time, and its children's
    /// busy time. On one thread it is the total, less the waits.
    #[must_use]
    pub fn busy_time(self) -> Duration {
        self.duration(self.busy_ticks())
    }

    /// [`busy_time`](Self::busy_time) in ticks.
    #[doc(hidden)]
    #[must_use]
    pub fn busy_ticks(self) -> u64 {
        self.totals().busy_ticks.unwrap_or(0)
    }

    /// The busy time that no child explains.
    #[must_use]
    pub fn self_time(self) -> Duration {
        self.duration(self.totals().self_ticks)
    }

    /// The time spent under this row in waits, and by flows in queues. It is no part of busy time.
    #[must_use]
    pub fn waiting_time(self) -> Duration {
        self.duration(self.totals().waiting_ticks)
    }

    /// How many threads worked under this row on average, if it has a wall time.
    #[doc(hidden)]
    #[must_use]
    pub fn threads(self) -> Option<f64> {
        let ticks = Some(self.totals().ticks).filter(|&ticks| ticks > 0 && self.has_wall_time())?;
        Some(self.busy_ticks() as f64 / ticks as f64)
    }

    /// The calls of this row and of all under it.
    pub(crate) fn covered_calls(self) -> u64 {
        self.sums().calls
    }

    /// Whether every call was a wait.
    #[must_use]
    pub fn is_wait(self) -> bool {
        self.totals().is_wait
    }

    /// The time that a flow spent in none of its stages. It is `None` unless the row is a flow's.
    #[must_use]
    pub fn queued(self) -> Option<Duration> {
        self.time(Metric::Queued)
    }

    /// The time for which the calls had a processor, if that was counted.
    #[must_use]
    pub fn cpu_time(self) -> Option<Duration> {
        self.time(Metric::CpuTime)
    }

    /// The shortest call, if any has finished.
    #[must_use]
    pub fn shortest(self) -> Option<Duration> {
        self.time(Metric::Shortest)
    }

    /// The longest call, if any has finished.
    #[must_use]
    pub fn longest(self) -> Option<Duration> {
        self.time(Metric::Longest)
    }

    /// The call that has this `fraction` of the finished calls before it, within 2%: 0.5 gives the
    /// median. It is `None` if none has finished, or the file kept no durations.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let ((), profile) = sigprof::Config::new().capture(|| {
    ///     for _ in 0..100 {
    ///         sigprof::scope!("pulse");
    ///     }
    /// })?;
    /// let pulse = profile.row("pulse").unwrap();
    /// assert!(pulse.percentile(0.5) <= pulse.percentile(0.99));
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    #[must_use]
    pub fn percentile(self, fraction: f64) -> Option<Duration> {
        let seconds = self.totals().durations.percentile(fraction)?;
        let estimate = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        // The ends are known exactly, and the middle of a bucket may lie beyond them.
        let estimate = estimate.max(self.shortest().unwrap_or(estimate));
        Some(estimate.min(self.longest().unwrap_or(estimate)))
    }

    /// The time that a call is allowed, if it has a budget.
    #[must_use]
    pub fn budget(self) -> Option<Duration> {
        self.time(Metric::Budget)
    }

    /// How many calls took longer than their budget.
    #[must_use]
    pub fn overruns(self) -> u64 {
        self.totals().get(Metric::Overruns).unwrap_or(0)
    }

    /// How many of a flow's calls were [given up](crate::Flow::abandon).
    #[must_use]
    pub fn abandoned(self) -> u64 {
        self.totals().get(Metric::Abandoned).unwrap_or(0)
    }

    /// The incidents that its late calls make, worst first. The [worst](Overrun::MOST_KEPT) of each cause
    /// are kept.
    #[must_use]
    pub fn worst_overruns(self) -> &'a [Overrun] {
        self.totals().overruns()
    }
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = f.debug_struct("Row");
        row.field("tag", &self.tag()).field("shape", &self.shape());
        row.field("calls", &self.calls())
            .field("total", &self.total())
            .finish_non_exhaustive()
    }
}
