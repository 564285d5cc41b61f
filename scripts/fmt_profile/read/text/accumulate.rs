//! Reads the rows of an accumulate file, in either dialect.

use foldhash::HashSet;
use sigprof_core::__private::{Header, Totals, escape, raw};

use super::fields::{Layout, number, optional_number, split_numbers, unescape};
use super::head::{self, Head};
use crate::calls::{Feed, Irregular, LabelId, RowId, Rows, Warnings};
use crate::read::fault::Result;

const COLUMNS: [&str; 12] = [
    "tag",
    "total ticks",
    "num calls",
    "op count",
    "mops",
    "total ops",
    "total bytes",
    "self ticks",
    "min ticks",
    "max ticks",
    "open calls",
    "shape",
];

pub struct Accumulate {
    dialect: Dialect,
    rows: Rows,
    /// The latest row and its ancestors, outermost first.
    path: Vec<RowId>,
    has_self_time: bool,
    /// Rows made as parents, whose own line has not come.
    missing: HashSet<RowId>,
}

enum Dialect {
    Sigprof(Layout<{ COLUMNS.len() }>),
    Vsipl,
    /// What fmt-profile.pl made of a file, which it overwrote.
    Formatted {
        in_seconds: bool,
    },
}

impl Accumulate {
    pub fn new(head: &Head) -> Self {
        let has_column = |name: &str| head.columns.iter().any(|column| column == name);
        let dialect = if head.is_ours {
            Dialect::Sigprof(Layout::new(&head.columns, COLUMNS))
        } else if has_column("mop/s") {
            let in_seconds = has_column("secs");
            Dialect::Formatted { in_seconds }
        } else {
            Dialect::Vsipl
        };
        Self {
            dialect,
            rows: Rows::default(),
            path: Vec::new(),
            has_self_time: head.is_ours && has_column("self ticks"),
            missing: HashSet::default(),
        }
    }

    pub fn read_row(&mut self, line: &str, head: &Head, feed: &mut Feed<'_>) -> Result<()> {
        match self.dialect {
            Dialect::Sigprof(ref layout) => self.read_ours(layout.pick(line)?, feed),
            Dialect::Vsipl => {
                let (tag, [ticks, calls, ops, _]) = split_numbers(line)?;
                let ticks = number(ticks, "total ticks")?;
                let totals = vsipl_totals(ticks, calls, ops, &mut feed.warnings)?;
                let mut names: Vec<_> = tag.trim_ascii().split(r"\,").collect();
                let own = names.pop().unwrap_or_default();
                // Rows are sorted by their bytes, so a parent need not be the row before.
                let parent = names.into_iter().fold(None, |parent, name| {
                    Some(self.parent_row(parent, feed.names.intern(name).into()))
                });
                self.add(parent, feed.names.intern(own).into(), &totals);
                Ok(())
            }
            Dialect::Formatted { in_seconds } => {
                let (tag, [time, calls, ops, _]) = split_numbers(line)?;
                let name = tag.trim_ascii();
                if name.is_empty() || name == "*extra-time*" {
                    return Ok(());
                }
                let ticks = if in_seconds {
                    let rate = head.header.ticks_per_second as f64;
                    (number::<f64>(time, "secs")? * rate).round() as i128
                } else {
                    number(time, "ticks")?
                };
                let totals = vsipl_totals(ticks, calls, ops, &mut feed.warnings)?;
                let indent = tag.len() - tag.trim_ascii_start().len();
                self.path.truncate((indent / 2).saturating_sub(1));
                self.add_to_path(feed.names.intern(name).into(), &totals);
                Ok(())
            }
        }
    }

    fn read_ours(&mut self, fields: [&str; COLUMNS.len()], feed: &mut Feed<'_>) -> Result<()> {
        let required = |at: usize| number::<u64>(fields[at], COLUMNS[at]);
        let optional = |at: usize| optional_number(fields[at], COLUMNS[at]);
        let [tag, .., shape] = fields;
        let (ticks, calls, ops_per_call) = (required(1)?, required(2)?, required(3)?);
        let totals = Totals {
            ticks,
            calls,
            ops: optional(5)?.unwrap_or(ops_per_call.saturating_mul(calls)),
            bytes: optional(6)?.unwrap_or(0),
            self_ticks: optional(7)?.unwrap_or(0),
            shortest: optional(8)?,
            longest: optional(9)?,
            open_calls: optional(10)?.unwrap_or(0),
            ..Totals::default()
        };
        let shape = feed.names.intern(&unescape(shape)?);
        let mut names = escape::split_tag(tag).enumerate().peekable();
        while let Some((depth, name)) = names.next() {
            let name = unescape(name)?;
            if names.peek().is_none() {
                self.path.truncate(depth);
                let name = feed.names.intern(&name);
                self.add_to_path(LabelId { name, shape }, &totals);
            } else if (self.path.get(depth))
                .is_none_or(|&row| *feed.names[self.rows[row].label.name] != *name)
            {
                self.path.truncate(depth);
                let parent = self.path.last().copied();
                let row = self.parent_row(parent, feed.names.intern(&name).into());
                self.path.push(row);
            }
        }
        Ok(())
    }

    fn parent_row(&mut self, parent: Option<RowId>, label: LabelId) -> RowId {
        let before = self.rows.len();
        let row = self.rows.child(parent, label);
        self.missing.extend(before..self.rows.len());
        row
    }

    fn add_to_path(&mut self, label: LabelId, totals: &Totals) {
        let row = self.add(self.path.last().copied(), label, totals);
        self.path.push(row);
    }

    fn add(&mut self, parent: Option<RowId>, label: LabelId, totals: &Totals) -> RowId {
        let row = self.rows.child(parent, label);
        self.missing.remove(&row);
        self.rows[row].totals.add(totals);
        row
    }

    /// Hands the rows over as the totals of the run, and ends it.
    pub fn finish(mut self, mut header: Header, feed: &mut Feed<'_>) -> Result<()> {
        for _ in &self.missing {
            feed.warnings.count(Irregular::MissingParent);
        }
        let is_ours = matches!(self.dialect, Dialect::Sigprof(_));
        if !is_ours {
            // VSIPL++ does not say whether it was built with nested names.
            header.nested = (0..self.rows.len()).any(|row| self.rows[row].parent.is_some());
        }
        self.rows.bottom_up(|row, totals, below| {
            if self.missing.contains(&row) || (!is_ours && totals.open_calls > 0) {
                totals.ticks = below;
            }
            if !self.has_self_time {
                totals.self_ticks = totals.ticks.saturating_sub(below);
            }
        });
        feed.totals(&self.rows)?;
        drop(self);
        feed.end_run(header);
        Ok(())
    }
}

fn vsipl_totals(ticks: i128, calls: &str, ops: &str, warnings: &mut Warnings) -> Result<Totals> {
    let calls: u64 = number(calls, "num calls")?;
    let ops = vsipl_ops(ops, warnings)?;
    // A scope still open has had its start time subtracted, and no end time added.
    let ticks = (i64::try_from(ticks).ok()).and_then(|ticks| u64::try_from(ticks).ok());
    if ticks.is_none() {
        warnings.count(Irregular::BeginWithoutEnd);
    }
    let calls = calls.max(ticks.is_none().into());
    Ok(Totals {
        calls,
        open_calls: if ticks.is_none() { calls } else { 0 },
        ticks: ticks.unwrap_or(0),
        ops: ops.saturating_mul(calls),
        ..Totals::default()
    })
}

/// VSIPL++ keeps an op count in an `int`.
pub fn vsipl_ops(field: &str, warnings: &mut Warnings) -> Result<u64> {
    if !field.starts_with('-') {
        return number(field, "op count");
    }
    let wrapped: i32 = number(field, "op count")?;
    warnings.count(Irregular::WrappedCount);
    Ok(wrapped.cast_unsigned().into())
}

/// The accumulate file that ends a trace of ours.
#[derive(Default)]
pub struct Embedded {
    head: Head,
    body: Option<Accumulate>,
    has_end: bool,
}

impl Embedded {
    pub fn read_line(&mut self, line: &str, feed: &mut Feed<'_>) -> Result<()> {
        if line == raw::END {
            self.has_end = true;
            self.head.mode().map(drop)
        } else if head::is_comment(line) {
            self.head.read_comment(line)
        } else if feed.needs.totals {
            let body = (self.body).get_or_insert_with(|| Accumulate::new(&self.head));
            body.read_row(line, &self.head, feed)
        } else {
            Ok(())
        }
    }

    pub fn is_whole(&self) -> bool {
        self.has_end
    }

    pub fn header(&self) -> &Header {
        &self.head.header
    }

    /// Hands over the totals, and ends the run.
    pub fn finish(self, feed: &mut Feed<'_>) -> Result<()> {
        let body = self.body.unwrap_or_else(|| Accumulate::new(&self.head));
        body.finish(self.head.header, feed)
    }
}
