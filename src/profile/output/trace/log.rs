//! VSIPL++'s log format: `TAG (entered)` and `TAG (left)`, indented a space for each level.

use std::io;

use super::format::{CallEnd, TraceFormat, TraceRowId, TracedCall};
use crate::Profile;
use crate::format::escape;
use crate::record::row::ThreadRow;

/// Deeper calls are not indented further, so that deep recursion does not write a square.
const DEEPEST_INDENT: usize = 1024;

#[derive(Default)]
pub struct LogFormat {
    pending: Vec<u8>,
    /// Each row's name and shape.
    labels: Vec<Box<str>>,
}

impl LogFormat {
    fn push_line(&mut self, call: &TracedCall, suffix: &str) {
        if call.visit.is_some() {
            return;
        }
        let out = &mut self.pending;
        if call.thread > 1 {
            out.extend(format!("[{}] ", call.thread).bytes());
        }
        out.resize(out.len() + call.depth.min(DEEPEST_INDENT), b' ');
        for piece in [&self.labels[call.row], suffix, "\n"] {
            out.extend_from_slice(piece.as_bytes());
        }
    }
}

impl TraceFormat for LogFormat {
    fn pending(&mut self) -> &mut Vec<u8> {
        &mut self.pending
    }

    fn row(&mut self, row: &ThreadRow, _parent: Option<TraceRowId>) {
        let mut label = String::new();
        escape::push_name(&mut label, &row.label.name);
        if !row.label.shape.is_empty() {
            label.push(' ');
            escape::push_name(&mut label, &row.label.shape);
        }
        self.labels.push(label.into());
    }

    fn enter(&mut self, call: &TracedCall) -> u64 {
        self.push_line(call, " (entered)");
        0
    }

    fn exit(&mut self, call: TracedCall, end: CallEnd) {
        if !end.is_open {
            self.push_line(&call, " (left)");
        }
    }

    fn instant(&mut self, call: &TracedCall) {
        self.push_line(call, "");
    }

    fn end(&mut self, totals: &Profile, out: &mut dyn io::Write) -> io::Result<()> {
        out.write_all(&self.pending)?;
        let mut dropped = totals.header.dropped;
        let mut counts = (dropped.counts_mut().into_iter()).filter(|(_, count)| **count > 0);
        counts.try_for_each(|(key, count)| writeln!(out, "# {key}: {count}"))
    }
}
