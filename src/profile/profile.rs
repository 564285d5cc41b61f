//! The totals of a run, for a program to print or assert on.

use std::path::Path;
use std::time::Duration;
use std::{fmt, iter};

use crate::Error;
use crate::format::{file, raw};
use crate::table::{TableOptions, write_table};
use crate::tree::{Node, Tree};

/// The totals of a run. Printing it gives the nested report.
///
/// ```
/// # use sigprof_core as sigprof;
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     sigprof::scope!("frame");
///     for _ in 0..3 {
///         sigprof::scope!("pulse", ops = 100);
///     }
/// })?;
/// println!("{profile}");
/// let calls: Vec<_> = profile.rows().map(|row| (row.name(), row.calls())).collect();
/// assert_eq!(calls, [("frame", 1), ("pulse", 3)]);
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Profile {
    tree: Tree,
    /// The index of each row's parent; a top-level row's own.
    parents: Vec<u32>,
}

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
    profile: &'a Profile,
    index: usize,
}

impl Profile {
    pub(crate) fn new(tree: Tree) -> Self {
        let mut ancestors = Vec::new();
        let parent_of = |(node, index): (&Node, u32)| {
            ancestors.truncate(node.depth);
            let parent = ancestors.last().copied().unwrap_or(index);
            ancestors.push(index);
            parent
        };
        Self {
            parents: tree.nodes.iter().zip(0..).map(parent_of).collect(),
            tree,
        }
    }

    /// Every row, depth first, with siblings in the order of their first calls.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.tree.nodes.len()).map(|index| Row {
            profile: self,
            index,
        })
    }

    /// The first row with this [tag](Row::tag), such as `vmmul:vmul`.
    #[must_use]
    pub fn row(&self, tag: &str) -> Option<Row<'_>> {
        self.rows()
            .find(|row| tag.ends_with(row.name()) && row.tag() == tag)
    }

    /// How many calls have no row because of the caps on depth and rows.
    #[must_use]
    pub fn dropped_calls(&self) -> u64 {
        self.tree.header.dropped.too_deep + self.tree.header.dropped.too_many_rows
    }

    /// Writes an accumulate file for `fmt-profile`, whole or not at all.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("raw.txt");
    /// let ((), profile) = sigprof::Config::new().capture(|| sigprof::instant!("start"))?;
    /// profile.save(&path)?;
    /// assert!(std::fs::read_to_string(&path)?.contains("start : 0 : 1"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        file::replace(path, |out| raw::write(&self.tree, out))
            .map_err(|cause| Error::output(path.display(), cause))
    }

    fn duration(&self, ticks: u64) -> Duration {
        Duration::from_nanos(self.tree.header.nanoseconds(ticks))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_table(f, &self.tree, &TableOptions::default())
    }
}

impl<'a> Row<'a> {
    fn node(self) -> &'a Node {
        &self.profile.tree.nodes[self.index]
    }

    /// The scope's own name, such as `vmul`.
    #[must_use]
    pub fn name(self) -> &'a str {
        &self.node().label.name
    }

    /// Element types and sizes, such as `C,C 480`; empty if the scope gave none.
    #[must_use]
    pub fn shape(self) -> &'a str {
        &self.node().label.shape
    }

    /// The enclosing names and this one, joined by `:`. Without `nested-event-names`, the name alone.
    #[must_use]
    pub fn tag(self) -> String {
        let mut names: Vec<_> = iter::successors(Some(self), |row| row.parent())
            .map(Self::name)
            .collect();
        names.reverse();
        names.join(":")
    }

    /// The row that encloses this one.
    #[must_use]
    pub fn parent(self) -> Option<Self> {
        let index = self.profile.parents[self.index] as usize;
        (index != self.index).then_some(Self { index, ..self })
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
        self.descendants()
            .filter(move |row| row.node().depth == self.node().depth + 1)
    }

    fn descendants(self) -> impl Iterator<Item = Self> {
        let later = (self.index + 1..self.profile.tree.nodes.len())
            .map(move |index| Self { index, ..self });
        later.take_while(move |row| row.node().depth > self.node().depth)
    }

    /// Calls begun, open ones included.
    #[must_use]
    pub fn calls(self) -> u64 {
        self.node().totals.calls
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
        self.node().totals.open_calls
    }

    /// Arithmetic operations, summed over all calls.
    #[must_use]
    pub fn ops(self) -> u64 {
        self.node().totals.ops
    }

    /// Bytes read and written, summed over all calls.
    #[must_use]
    pub fn bytes(self) -> u64 {
        self.node().totals.bytes
    }

    /// Each call's wall time, summed. Calls that ran side by side can exceed their parent's.
    #[must_use]
    pub fn total(self) -> Duration {
        self.profile.duration(self.node().totals.ticks)
    }

    /// The time that no child explains.
    #[must_use]
    pub fn self_time(self) -> Duration {
        self.profile.duration(self.node().totals.self_ticks)
    }

    /// The time that all threads together worked under this row. On one thread it is the total.
    #[must_use]
    pub fn busy_time(self) -> Duration {
        let subtree = iter::once(self).chain(self.descendants());
        self.profile
            .duration(subtree.map(|row| row.node().totals.self_ticks).sum())
    }

    /// The shortest call, if any has finished.
    #[must_use]
    pub fn shortest(self) -> Option<Duration> {
        self.node()
            .totals
            .shortest
            .map(|ticks| self.profile.duration(ticks))
    }

    /// The longest call, if any has finished.
    #[must_use]
    pub fn longest(self) -> Option<Duration> {
        self.node()
            .totals
            .longest
            .map(|ticks| self.profile.duration(ticks))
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
