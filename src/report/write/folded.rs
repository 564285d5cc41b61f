//! Writes folded stacks, with each row's self time in nanoseconds. Waits are left out.
//!
//! The functions that samples were taken in are frames under their row, and take their part of that.

use std::io::{self, Write};

use sigprof_core::Profile;
use sigprof_core::internal::format::escape;
use sigprof_core::internal::table::parts_of;
use sigprof_core::internal::{Samples, convert_ticks};

use super::{Format, Writer};
use crate::Options;
use crate::analyze::Findings;
use crate::calls::NANOSECONDS_PER_SECOND;
use crate::read::NUMBER_GUARD;

const OUTSIDE: &str = "(outside any scope)";

impl Format {
    /// Stacks with their self time in nanoseconds, for flame graph tools.
    pub const FOLDED: Self = Self::new(
        "folded",
        "Stacks with self time in nanoseconds, for flame graph tools",
        Writer::Profile(write),
    )
    .with_extension("folded");
}

fn write(findings: &Findings, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let profile = options.limits().prune(&findings.profile);
    let mut stack = String::new();
    let mut frame_ends = Vec::new();
    for node in profile.nodes() {
        frame_ends.truncate(node.depth);
        stack.truncate(frame_ends.last().copied().unwrap_or(0));
        if node.depth > 0 {
            stack.push(';');
        }
        push_frame(&mut stack, &node.label.name);
        frame_ends.push(stack.len());
        let (samples, ticks) = (node.totals.samples(), node.totals.self_ticks);
        write_self_time(&mut stack, samples, ticks, &profile, out)?;
    }
    let outside = &profile.samples_outside;
    let ticks = profile.header.ticks_in(outside.sum().time);
    write_self_time(&mut OUTSIDE.into(), outside, ticks, &profile, out)
}

fn write_self_time(
    stack: &mut String,
    samples: &Samples,
    mut ticks: u64,
    profile: &Profile,
    out: &mut dyn Write,
) -> io::Result<()> {
    let rate = profile.header.ticks_per_second;
    let mut write = |stack: &str, ticks| match convert_ticks(ticks, rate, NANOSECONDS_PER_SECOND) {
        0 => Ok(()),
        nanoseconds => writeln!(out, "{stack} {nanoseconds}"),
    };
    let end = stack.len();
    for (function, part) in parts_of(samples, ticks, profile) {
        stack.push(';');
        push_frame(stack, function.site.name());
        write(stack, part)?;
        stack.truncate(end);
        ticks = ticks.saturating_sub(part);
    }
    write(stack, ticks)
}

/// The format has no escapes of its own, so this borrows the raw format's.
fn push_frame(stack: &mut String, name: &str) {
    if name.is_empty() || name == "-" {
        return escape::push_name(stack, name);
    }
    for (at, c) in name.char_indices() {
        let is_at_edge = at == 0 || at + c.len_utf8() == name.len();
        let is_active = matches!(c, ';' | '\\' | '\u{feff}' | NUMBER_GUARD)
            || c.is_control()
            || (c.is_whitespace() && is_at_edge)
            || (c == '#' && name.starts_with("# "));
        if is_active {
            stack.extend(c.escape_unicode());
        } else {
            stack.push(c);
        }
    }
    let before_number = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if before_number.ends_with(' ') && before_number != name {
        stack.push(NUMBER_GUARD);
    }
}
