//! The totals of a run: what the recorder and every reader make, and every view takes.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::row::Row;
use super::samples::{Hits, Samples};
use super::span::Stretches;
use super::{Gauge, Header, Metric, ThreadTime, Totals, time};
use crate::Error;
use crate::file;
use crate::format::raw;
use crate::output::background::giving_way;
use crate::table::Table;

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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// The facts about the run.
    pub header: Header,
    /// The program's gauges.
    pub gauges: Vec<Gauge>,
    /// How each thread spent the run. It is empty where that is unknown.
    pub threads: Vec<ThreadTime>,
    #[doc(hidden)]
    pub stretches: Arc<Stretches>,
    #[doc(hidden)]
    pub samples_outside: Samples,
    pub(crate) nodes: Vec<Node>,
    /// One for each node.
    pub(super) subtrees: Vec<Subtree>,
}

/// The data of one [`Row`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// 0 at the top level.
    pub depth: usize,
    /// What was called.
    pub label: Label,
    /// What the calls add up to.
    pub totals: Totals,
}

/// What tells a row from its siblings.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label {
    /// Such as `vmul`.
    pub name: Arc<str>,
    /// Such as `C,C 480`; empty if there is none.
    pub shape: Arc<str>,
}

/// A node's place, and the figures that take all the nodes under it to work out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Subtree {
    /// How many places before this node its parent is; 0 at the top level.
    pub parent_offset: u32,
    pub descendants: u32,
    pub has_wall_time: bool,
    pub ops: u64,
    /// Those that were timed.
    pub calls: u64,
}

/// For the code that makes profiles and reports on them.
#[doc(hidden)]
impl Profile {
    /// A profile of `nodes`, which come depth first: each one's parent is the latest node with a
    /// lesser depth. Their busy and waiting times are added up from their self times.
    #[must_use]
    pub fn new(header: Header, nodes: Vec<Node>) -> Self {
        let mut profile = Self::of_sums(header, nodes);
        let parent_of = |at: usize| match profile.subtrees[at].parent_offset {
            0 => None,
            offset => Some(at - offset as usize),
        };
        time::add_up(&mut profile.nodes, parent_of);
        profile
    }

    /// The same for nodes that have their busy and waiting times, as those of other profiles do.
    #[must_use]
    pub fn of_sums(header: Header, mut nodes: Vec<Node>) -> Self {
        let mut subtrees = vec![Subtree::default(); nodes.len()];
        let mut ancestors: Vec<(usize, u32)> = Vec::new();
        for ((node, subtree), index) in nodes
            .iter_mut()
            .zip(&mut subtrees)
            .zip(0..)
            .inspect(giving_way)
        {
            while ancestors
                .pop_if(|(depth, _)| *depth >= node.depth)
                .is_some()
            {}
            subtree.parent_offset = ancestors.last().map_or(0, |(_, parent)| index - parent);
            ancestors.push((node.depth, index));
            node.depth = ancestors.len() - 1;
        }
        for (index, Node { totals, .. }) in nodes.iter().enumerate().rev().inspect(giving_way) {
            let own = &mut subtrees[index];
            own.include_own(totals);
            let own = *own;
            if own.parent_offset > 0 {
                subtrees[index - own.parent_offset as usize].include_child(&own);
            }
        }
        let mut profile = Self {
            header,
            nodes,
            subtrees,
            ..Self::default()
        };
        profile.find_wall_times();
        profile
    }

    /// The same run with other rows, as for [`of_sums`](Self::of_sums).
    #[must_use]
    pub fn with_nodes(&self, nodes: Vec<Node>) -> Self {
        Self {
            gauges: self.gauges.clone(),
            threads: self.threads.clone(),
            stretches: self.stretches.clone(),
            samples_outside: self.samples_outside.clone(),
            ..Self::of_sums(self.header.clone(), nodes)
        }
    }

    /// The data of every row, in the order of [`rows`](Self::rows).
    #[must_use]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// All its samples, in rows and outside them.
    #[must_use]
    pub fn sampled(&self) -> Hits {
        let mut sum = self.samples_outside.sum();
        for node in self.nodes.iter().inspect(giving_way) {
            sum.add(node.totals.samples().sum());
        }
        sum
    }

    /// Those, and the samples of its incidents, to change.
    pub fn all_samples_mut(&mut self) -> impl Iterator<Item = &mut Samples> {
        let of_rows = self.nodes.iter_mut();
        (of_rows.flat_map(|it| it.totals.all_samples_mut())).chain([&mut self.samples_outside])
    }

    /// Gives up the data of every row.
    #[must_use]
    pub fn into_nodes(self) -> Vec<Node> {
        self.nodes
    }

    /// The row with this [index](Row::index).
    ///
    /// # Panics
    ///
    /// If there are not that many rows.
    #[must_use]
    pub fn row_at(&self, index: usize) -> Row<'_> {
        assert!(index < self.nodes.len(), "there is no row {index}");
        Row {
            profile: self,
            index,
        }
    }
}

impl Profile {
    /// Every row, depth first, with siblings in the order of their first calls.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> + ExactSizeIterator {
        (0..self.nodes.len()).map(|index| self.row_at(index))
    }

    /// The rows that nothing encloses.
    pub fn top_level(&self) -> impl Iterator<Item = Row<'_>> {
        self.siblings(0, self.nodes.len())
    }

    /// The row at `first`, and its later siblings before `end`.
    pub(super) fn siblings(&self, first: usize, end: usize) -> impl Iterator<Item = Row<'_>> {
        let within = move |index: usize| (index < end).then_some(index);
        let next =
            move |&index: &usize| within(index + 1 + self.subtrees[index].descendants as usize);
        std::iter::successors(within(first), next).map(|index| self.row_at(index))
    }

    /// The first row with this [tag](Row::tag), such as `vmmul:vmul`.
    #[must_use]
    pub fn row(&self, tag: &str) -> Option<Row<'_>> {
        self.rows()
            .find(|row| tag.ends_with(row.name()) && row.tag() == tag)
    }

    /// The gauge with this name.
    #[must_use]
    pub fn gauge(&self, name: &str) -> Option<&Gauge> {
        self.gauges.iter().find(|gauge| gauge.name == name)
    }

    /// How many calls have no row because of the caps on depth and rows.
    #[must_use]
    pub fn dropped_calls(&self) -> u64 {
        let dropped = &self.header.dropped;
        dropped.too_deep.saturating_add(dropped.too_many_rows)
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
        file::replace(path, |out| raw::write(self, out))
            .map_err(|cause| Error::output(path.display(), cause))
    }
}

/// The alternate form, `{:#}`, has ANSI styles.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Table::tree(self, |_| true, |_| ()).fmt(f)
    }
}

impl Label {
    /// A label with copies of the two texts.
    #[doc(hidden)]
    #[must_use]
    pub fn new(name: &str, shape: &str) -> Self {
        Self {
            name: name.into(),
            // The default does not allocate, and most run-time names have no shape.
            shape: if shape.is_empty() {
                Arc::default()
            } else {
                shape.into()
            },
        }
    }
}

/// The name, and the shape if there is one: `vmul C,C 480`.
impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let space = if self.shape.is_empty() { "" } else { " " };
        write!(f, "{}{space}{}", self.name, self.shape)
    }
}

impl Subtree {
    /// Comes after the children have been included.
    fn include_own(&mut self, totals: &Totals) {
        let untimed = totals.get(Metric::UntimedCalls).unwrap_or(0);
        self.calls = (self.calls).saturating_add(totals.calls.saturating_sub(untimed));
        // Never a sum of the two, because a count such as `vmmul`'s covers its `vmul` calls.
        if totals.ops > 0 {
            self.ops = totals.ops;
        }
    }

    fn include_child(&mut self, child: &Self) {
        self.descendants += child.descendants + 1;
        self.calls = self.calls.saturating_add(child.calls);
        self.ops = self.ops.saturating_add(child.ops);
    }
}
