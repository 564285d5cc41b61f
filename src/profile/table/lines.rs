//! Decides which lines the table has, in what order, and how they hang together.

use std::cmp::Reverse;

use super::outline::Outline;

/// Deeper lines state their depth instead of indenting further, so output stays linear.
const MAX_INDENT: usize = 24;

/// One line of the table.
pub struct Line {
    /// What it is about.
    pub subject: Subject,
    /// Its total time.
    pub ticks: u64,
    /// Where it hangs.
    pub branch: Branch,
}

/// What a line is about.
#[derive(Clone, Copy)]
pub enum Subject {
    /// A position in the tree's nodes.
    Node(usize),
    /// The parent's time that its children don't explain.
    Unexplained,
    /// The run's time that the top level doesn't explain.
    OutsideScopes,
    /// This many siblings that the caller left out.
    NotShown(u64),
}

/// A line's place in the drawing of a tree. The default is the top level.
#[derive(Clone, Copy, Debug, Default)]
pub struct Branch {
    depth: usize,
    /// Bit `n` is set if the line's ancestor at depth `n` (or the line itself) has a later sibling.
    continues: u32,
}

impl Branch {
    /// The place of a line under this one.
    pub fn child(mut self, has_later_sibling: bool) -> Self {
        self.depth += 1;
        if has_later_sibling && self.depth <= MAX_INDENT {
            self.continues |= 1 << self.depth;
        }
        self
    }

    /// 0 at the top level.
    pub fn depth(self) -> usize {
        self.depth
    }

    /// What is drawn before the line's name.
    pub fn guides(self) -> String {
        let indent = self.depth.min(MAX_INDENT);
        let mut guides: String = (1..=indent)
            .map(
                |level| match (level == self.depth, self.continues >> level & 1 == 1) {
                    (true, true) => "├─ ",
                    (true, false) => "└─ ",
                    (false, true) => "│  ",
                    (false, false) => "   ",
                },
            )
            .collect();
        if self.depth > MAX_INDENT {
            guides += &format!("[level {}] ", self.depth + 1);
        }
        guides
    }
}

/// The table's lines from top to bottom.
pub fn arrange(outline: &Outline<'_>, shown: Option<&[bool]>) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut pending = siblings(outline, shown, None, Branch::default());
    while let Some(line) = pending.pop() {
        if let Subject::Node(node) = line.subject {
            pending.extend(siblings(outline, shown, Some(node), line.branch));
        }
        lines.push(line);
    }
    lines
}

/// The lines directly under `parent`, which is on `branch`, last first.
fn siblings(
    outline: &Outline<'_>,
    shown: Option<&[bool]>,
    parent: Option<usize>,
    branch: Branch,
) -> Vec<Line> {
    let tree = outline.tree();
    let ticks = |node: usize| tree.nodes[node].totals.ticks;
    let sum = |nodes: &[usize]| (nodes.iter()).fold(0, |sum, &n| ticks(n).saturating_add(sum));
    let (listed, left_out): (Vec<_>, Vec<_>) =
        (outline.children(parent).into_iter()).partition(|&node| shown.is_none_or(|s| s[node]));
    if listed.is_empty() && parent.is_some() {
        return Vec::new();
    }
    let remainder = match parent {
        Some(parent) => (Subject::Unexplained, tree.nodes[parent].totals.self_ticks),
        None => {
            // Flat rows overlap, so their sum says nothing about what is left.
            let run = tree.header.run_ticks.filter(|_| tree.header.nested);
            let explained = sum(&listed).saturating_add(sum(&left_out));
            let outside = run.unwrap_or(0).saturating_sub(explained);
            (Subject::OutsideScopes, outside)
        }
    };
    let mut subjects: Vec<_> = (listed.iter())
        .map(|&node| (Subject::Node(node), ticks(node)))
        .chain((remainder.1 > 0).then_some(remainder))
        .collect();
    subjects.sort_by_key(|&(_, ticks)| Reverse(ticks));
    if !left_out.is_empty() {
        subjects.push((Subject::NotShown(left_out.len() as u64), sum(&left_out)));
    }
    let line = |(later_siblings, (subject, ticks))| Line {
        subject,
        ticks,
        branch: parent.map_or(branch, |_| branch.child(later_siblings > 0)),
    };
    subjects.into_iter().rev().enumerate().map(line).collect()
}
