//! VSIPL++'s log format: `TAG (entered)` and `TAG (left)`, indented a space for each level.

use std::io;

use super::Format;
use super::replay::{Call, TraceRow};
use crate::Profile;
use crate::format::escape;

/// Deeper calls are not indented further, so that deep recursion does not write a square.
const DEEPEST_INDENT: usize = 1024;

#[derive(Default)]
pub struct LogFormat {
    pending: Vec<u8>,
}

impl LogFormat {
    fn push_line(&mut self, call: &Call, row: &TraceRow, suffix: &str) {
        let mut line = if call.thread > 1 {
            format!("[{}] ", call.thread)
        } else {
            String::new()
        };
        line.extend(std::iter::repeat_n(' ', call.depth.min(DEEPEST_INDENT)));
        escape::push_name(&mut line, &row.label().name);
        if !row.label().shape.is_empty() {
            line.push(' ');
            escape::push_name(&mut line, &row.label().shape);
        }
        line.extend([suffix, "\n"]);
        self.pending.extend_from_slice(line.as_bytes());
    }
}

impl Format for LogFormat {
    fn pending(&mut self) -> &mut Vec<u8> {
        &mut self.pending
    }

    fn enter(&mut self, call: &Call, row: &TraceRow) -> u64 {
        self.push_line(call, row, " (entered)");
        1
    }

    fn exit(&mut self, call: &Call, row: &TraceRow, _end: u64) {
        self.push_line(call, row, " (left)");
    }

    fn instant(&mut self, call: &Call, row: &TraceRow) {
        self.push_line(call, row, "");
    }

    fn end(&mut self, totals: &Profile, out: &mut dyn io::Write) -> io::Result<()> {
        out.write_all(&self.pending)?;
        let mut dropped = totals.header.dropped;
        let mut counts = dropped
            .counts_mut()
            .into_iter()
            .filter(|(_, count)| **count > 0);
        counts.try_for_each(|(key, count)| writeln!(out, "# {key}: {count}"))
    }
}
