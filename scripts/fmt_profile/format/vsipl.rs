//! Writes the table of VSIPL++'s fmt-profile.pl, for scripts and eyes that expect it.

use std::cmp::Reverse;
use std::io::{self, Write};

use anyhow::Result;
use sigprof_core::__private::outline::Outline;
use sigprof_core::__private::{Header, text};

use super::{Format, Writer};
use crate::analyze::levels;
use crate::calls::convert_ticks;
use crate::cli::Classic;
use crate::job::Job;
use crate::output;

pub const FORMAT: Format = Format {
    name: "vsipl",
    help: "The table of VSIPL++'s fmt-profile.pl",
    extension: None,
    writer: Writer::Profile(write),
};

/// Longer tags stick out instead of widening every line.
const MAX_TAG_WIDTH: usize = 200;

struct Line {
    depth: usize,
    tag: String,
    /// In ticks, or with `-sec` in whole microseconds, which the script rounds to before all else.
    time: i128,
    calls: u64,
    ops: u64,
    mops: f64,
    node: Option<usize>,
}

struct Table<'a> {
    outline: Outline<'a>,
    shown: Vec<bool>,
    header: &'a Header,
    flags: &'a Classic,
}

fn write(job: &Job<'_>) -> Result<()> {
    let profile = job.tree()?;
    let outline = Outline::new(&profile.tree);
    let table = Table {
        shown: job.limits(levels(&profile.tree)).shown(&outline),
        outline,
        header: &profile.tree.header,
        flags: &job.options.classic,
    };
    for tag in &table.flags.extra {
        if !(0..profile.tree.nodes.len()).any(|node| table.has_tag(node, tag)) {
            output::warn(&format!("-extra: no row has the tag `{tag}`"));
        }
    }
    job.output.write(|out| table.write(out))
}

impl Table<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let lines = self.lines();
        let time = if self.flags.sec { "secs" } else { "ticks" };
        let headings = ["tag", time, "calls", "ops", "mop/s"];
        let mut widths = headings.map(str::len);
        for line in &lines {
            for (width, cell) in widths.iter_mut().zip(self.cells(line)) {
                *width = cell.chars().count().min(MAX_TAG_WIDTH).max(*width);
            }
        }
        let widths = widths.map(|width| width + 2);
        let write_figures = |out: &mut dyn Write, cells: &[&str]| {
            for (cell, width) in cells.iter().zip(widths).skip(1) {
                write!(out, ": {cell:>width$} ")?;
            }
            writeln!(out)
        };
        writeln!(out, "# mode: pm_accum")?;
        writeln!(out, "# timer: {}", text::printable(&self.header.timer))?;
        writeln!(
            out,
            "# clocks_per_sec: {}\n# ",
            self.header.ticks_per_second
        )?;
        write!(out, "#{:>1$} ", headings[0], widths[0])?;
        write_figures(out, &headings)?;
        for line in &lines {
            let cells = self.cells(line);
            write!(out, "{:1$}  ", cells[0], widths[0])?;
            write_figures(out, &cells.each_ref().map(String::as_str))?;
        }
        Ok(())
    }

    fn cells(&self, line: &Line) -> [String; 5] {
        let time = if self.flags.sec {
            format!("{:.6}", line.time as f64 / 1e6)
        } else {
            line.time.to_string()
        };
        [
            "  ".repeat(line.depth + 1) + &text::printable(&line.tag),
            time,
            line.calls.to_string(),
            line.ops.to_string(),
            format!("{:.6}", line.mops),
        ]
    }

    fn lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut pending = self.under(None, 0);
        while let Some(line) = pending.pop() {
            if line.node.is_some() {
                pending.extend(self.under(line.node, line.depth + 1));
            }
            lines.push(line);
        }
        lines
    }

    /// The lines directly under `parent`, last first.
    fn under(&self, parent: Option<usize>, depth: usize) -> Vec<Line> {
        let children = self.outline.children(parent).into_iter();
        let mut lines: Vec<_> = children.map(|node| self.line(node)).collect();
        let wants_extra =
            |&node: &usize| self.flags.extra.iter().any(|tag| self.has_tag(node, tag));
        if let Some(parent) = parent.filter(wants_extra) {
            lines.push(Line {
                depth,
                tag: "*extra-time*".into(),
                time: self.line(parent).time - lines.iter().map(|line| line.time).sum::<i128>(),
                calls: 0,
                ops: 0,
                mops: 0.0,
                node: None,
            });
        }
        lines.retain(|line| line.node.is_none_or(|node| self.shown[node]));
        lines.sort_by_key(|line| Reverse(line.time));
        lines.reverse();
        lines
    }

    fn line(&self, node: usize) -> Line {
        let row = &self.outline.tree().nodes[node];
        let is_summed = self.flags.sum && row.totals.ops == 0;
        let ops = if is_summed {
            self.outline.ops(node)
        } else {
            row.totals.ops
        };
        let microseconds = convert_ticks(row.totals.ticks, self.header.ticks_per_second, 1_000_000);
        let seconds = if is_summed && self.flags.sec {
            microseconds as f64 / 1e6
        } else {
            self.header.seconds(row.totals.ticks)
        };
        let mops = if seconds > 0.0 {
            ops as f64 / 1e6 / seconds
        } else {
            0.0
        };
        Line {
            depth: row.depth,
            tag: self.tag(node),
            time: (if self.flags.sec {
                microseconds
            } else {
                row.totals.ticks
            })
            .into(),
            calls: row.totals.calls,
            ops: ops / row.totals.calls.max(1),
            // The script copies a row's own rate from the file, where it has six digits.
            mops: if is_summed {
                mops
            } else {
                format!("{mops:.5e}").parse().unwrap_or(mops)
            },
            node: Some(node),
        }
    }

    fn tag(&self, node: usize) -> String {
        let label = &self.outline.tree().nodes[node].label;
        text::with_shape(&label.name, &label.shape)
    }

    fn has_tag(&self, node: usize, tag: &str) -> bool {
        *self.outline.tree().nodes[node].label.name == *tag || self.tag(node) == tag
    }
}
