//! Writes totals in the raw format.

use std::io::{self, Write};

use super::escape::{self, ABSENT};
use crate::tree::{Header, Node, Tree};

/// The value of the `format` key.
pub const FORMAT: &str = "sigprof 1";

/// The last line of a whole file.
pub const END: &str = "# end";

const COLUMNS: &str = "# tag : total ticks : num calls : op count : mops : total ops : \
    total bytes : self ticks : min ticks : max ticks : open calls : shape";

/// Writes `tree` as a whole accumulate file.
pub fn write(tree: &Tree, out: &mut dyn Write) -> io::Result<()> {
    for_each_line(tree, |line| writeln!(out, "{line}"))
}

/// Gives each line of `tree`'s accumulate file to `emit`, without its line ending.
pub fn for_each_line(tree: &Tree, mut emit: impl FnMut(&str) -> io::Result<()>) -> io::Result<()> {
    header_lines(&tree.header, "pm_accum").try_for_each(|line| emit(&line))?;
    emit(COLUMNS)?;
    let mut line = String::new();
    // The line begins with the previous row's tag, which holds this row's ancestors.
    let mut tag_ends: Vec<usize> = Vec::new();
    for node in &tree.nodes {
        tag_ends.truncate(node.depth);
        line.truncate(tag_ends.last().copied().unwrap_or(0));
        if !tag_ends.is_empty() {
            line.push(':');
        }
        escape::push_name(&mut line, &node.label.name);
        tag_ends.push(line.len());
        push_columns(&mut line, node, &tree.header);
        emit(&line)?;
    }
    emit(END)
}

/// The `# key: value` lines of what is known.
pub(crate) fn header_lines(header: &Header, mode: &str) -> impl Iterator<Item = String> {
    let text = |value: &str| {
        let mut escaped = String::new();
        escape::push_name(&mut escaped, value);
        (!value.is_empty()).then_some(escaped)
    };
    let mut dropped = header.dropped;
    let dropped = dropped
        .counts_mut()
        .map(|(key, &mut n)| (key, (n > 0).then(|| n.to_string())));
    [
        ("format", text(FORMAT)),
        ("mode", text(mode)),
        ("nesting", text(if header.nested { "on" } else { "off" })),
        ("timer", text(&header.timer)),
        ("clocks_per_sec", Some(header.ticks_per_second.to_string())),
        ("run_ticks", header.run_ticks.map(|ticks| ticks.to_string())),
        (
            "scope_cost_ticks",
            header.scope_cost_ticks.map(|ticks| format!("{ticks:.1}")),
        ),
        ("running", header.running.then(|| "yes".into())),
        ("program", text(&header.program)),
        ("pid", header.pid.map(|pid| pid.to_string())),
        ("host", text(&header.host)),
        ("rank", header.rank.map(|rank| rank.to_string())),
        ("cpu", text(&header.cpu)),
        ("build", text(&header.build)),
    ]
    .into_iter()
    .chain(dropped)
    .filter_map(|(key, value)| Some(format!("# {key}: {}", value?)))
}

fn push_columns(line: &mut String, Node { label, totals, .. }: &Node, header: &Header) {
    let mops = match totals.ticks {
        0 => 0.0,
        ticks => totals.ops as f64 / 1e6 / header.seconds(ticks),
    };
    for count in [totals.ticks, totals.calls, totals.ops / totals.calls.max(1)] {
        push_count(line, Some(count));
    }
    line.push_str(&format!(" : {}", six_digits(mops)));
    for count in [totals.ops, totals.bytes, totals.self_ticks] {
        push_count(line, Some(count));
    }
    for count in [totals.shortest, totals.longest, Some(totals.open_calls)] {
        push_count(line, count);
    }
    line.push_str(" : ");
    escape::push_optional(line, &label.shape);
}

/// Appends a separator and a column.
pub(crate) fn push_count(line: &mut String, count: Option<u64>) {
    line.push_str(" : ");
    match count {
        Some(count) => line.push_str(itoa::Buffer::new().format(count)),
        None => line.push_str(ABSENT),
    }
}

/// Rounds to the six significant digits that VSIPL++ prints.
fn six_digits(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}
