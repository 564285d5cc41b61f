//! Writes the table of VSIPL++'s fmt-profile.pl, for scripts and eyes that expect it.

use std::cmp::Reverse;
use std::io::{self, Write};

use sigprof_core::internal::convert_ticks;
use sigprof_core::internal::table::text;
use sigprof_core::{Profile, Row};

use super::{Format, Writer};
use crate::Options;
use crate::analyze::Findings;
use crate::choice::Choice;

impl Format {
    /// The table of VSIPL++'s `fmt-profile.pl`.
    pub const VSIPL: Self = Self::new(
        "vsipl",
        "The table of VSIPL++'s fmt-profile.pl",
        Writer::Profile(write),
    );
}

/// Longer tags stick out instead of widening every line.
const MAX_TAG_WIDTH: usize = 200;

struct ScriptLine {
    depth: usize,
    tag: String,
    /// In ticks, or with `-sec` in whole microseconds, which the script rounds to before all else.
    time: i128,
    calls: u64,
    ops: u64,
    mops: f64,
    node: Option<usize>,
}

struct ScriptTable<'a> {
    profile: &'a Profile,
    is_shown: &'a dyn Fn(Row<'_>) -> bool,
    options: &'a Options,
}

fn write(findings: &Findings, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let profile = &findings.profile;
    let is_shown = &options.limits().shown(profile);
    ScriptTable {
        profile,
        is_shown,
        options,
    }
    .write(out)
}

/// A warning for each tag that was to get an extra row, and that no row has.
pub fn unknown_tags(profile: &Profile, options: &Options) -> Vec<String> {
    let unknown = (options.extra.iter()).filter(|tag| !profile.rows().any(|it| has_tag(it, tag)));
    let warning = |tag| {
        format!(
            "{}: no row has the tag `{tag}`",
            options.name(Choice::Extra)
        )
    };
    unknown.map(warning).collect()
}

fn has_tag(row: Row<'_>, tag: &str) -> bool {
    row.name() == tag || row.label().to_string() == tag
}

impl ScriptTable<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let lines = self.lines();
        let time = if self.options.sec { "secs" } else { "ticks" };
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
        writeln!(
            out,
            "# timer: {}",
            text::printable(&self.profile.header.timer)
        )?;
        writeln!(
            out,
            "# clocks_per_sec: {}\n# ",
            self.profile.header.ticks_per_second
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

    fn cells(&self, line: &ScriptLine) -> [String; 5] {
        let time = if self.options.sec {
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

    fn lines(&self) -> Vec<ScriptLine> {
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
    fn under(&self, parent: Option<usize>, depth: usize) -> Vec<ScriptLine> {
        let parent = parent.map(|parent| self.profile.row_at(parent));
        let mut children = match parent {
            Some(parent) => Vec::from_iter(parent.children()),
            None => Vec::from_iter(self.profile.top_level()),
        };
        children.sort_by_key(|row| (Reverse(row.totals().ticks), row.label()));
        let mut lines = Vec::from_iter(children.into_iter().map(|row| self.line(row)));
        let wants_extra = |&row: &Row<'_>| self.options.extra.iter().any(|tag| has_tag(row, tag));
        if let Some(parent) = parent.filter(wants_extra) {
            lines.push(ScriptLine {
                depth,
                tag: "*extra-time*".into(),
                time: self.line(parent).time - lines.iter().map(|line| line.time).sum::<i128>(),
                calls: 0,
                ops: 0,
                mops: 0.0,
                node: None,
            });
        }
        lines.retain(|line| {
            line.node
                .is_none_or(|node| (self.is_shown)(self.profile.row_at(node)))
        });
        lines.sort_by_key(|line| Reverse(line.time));
        lines.reverse();
        lines
    }

    fn line(&self, row: Row<'_>) -> ScriptLine {
        let is_summed = self.options.sum && row.totals().ops == 0;
        let ops = if is_summed {
            row.covered_ops()
        } else {
            row.totals().ops
        };
        let microseconds = convert_ticks(
            row.totals().ticks,
            self.profile.header.ticks_per_second,
            1_000_000,
        );
        let seconds = if is_summed && self.options.sec {
            microseconds as f64 / 1e6
        } else {
            self.profile.header.seconds(row.totals().ticks)
        };
        let mops = if seconds > 0.0 {
            ops as f64 / 1e6 / seconds
        } else {
            0.0
        };
        ScriptLine {
            depth: row.depth(),
            tag: row.label().to_string(),
            time: (if self.options.sec {
                microseconds
            } else {
                row.totals().ticks
            })
            .into(),
            calls: row.totals().calls,
            ops: ops / row.totals().calls.max(1),
            // The script copies a row's own rate from the file, where it has six digits.
            mops: if is_summed {
                mops
            } else {
                format!("{mops:.5e}").parse().unwrap_or(mops)
            },
            node: Some(row.index()),
        }
    }
}
