//! The raw trace format: a line for each entry and exit, then the totals.

use std::io;

use super::Format;
use super::replay::{Call, TraceRow};
use crate::Profile;
use crate::format::escape::{self, ABSENT};
use crate::format::raw::{self, END};
use crate::model::Header;
use crate::record::journal::ThreadName;

const COLUMNS: &str = "# index : tag : ticks : open id : op count : thread : parent : row : detail";

pub struct RawFormat {
    pending: Vec<u8>,
    /// Of each row, by its id less one.
    tags: Vec<Box<str>>,
    records: u64,
}

/// What differs between the lines of one call.
struct Line<'a> {
    ticks: u64,
    open_id: i64,
    ops: u64,
    detail: &'a str,
}

impl RawFormat {
    pub fn new(header: &Header) -> Self {
        let lines = raw::header_lines(header, "pm_trace").chain([COLUMNS.to_owned()]);
        let pending = lines.flat_map(|line| (line + "\n").into_bytes()).collect();
        Self {
            pending,
            tags: Vec::new(),
            records: 0,
        }
    }

    fn push_line(&mut self, call: &Call, row: &TraceRow, line: Line<'_>) -> u64 {
        self.records += 1;
        let out = &mut self.pending;
        push_number(out, self.records);
        push_field(out, &self.tags[row.id - 1]);
        push_number(out, line.ticks);
        push_number(out, line.open_id);
        for number in [line.ops, call.thread.into(), call.parent, row.id as u64] {
            push_number(out, number);
        }
        if line.detail.is_empty() {
            out.extend_from_slice(ABSENT.as_bytes());
        } else {
            out.extend_from_slice(escaped(line.detail, escape::push_name).as_bytes());
        }
        out.push(b'\n');
        self.records
    }
}

impl Format for RawFormat {
    fn pending(&mut self) -> &mut Vec<u8> {
        &mut self.pending
    }

    fn row(&mut self, row: &TraceRow, parent: Option<&TraceRow>) {
        let name = escaped(&row.label().name, escape::push_name);
        let shape = escaped(&row.label().shape, escape::push_optional);
        let parent_id = parent.map_or(0, |parent| parent.id);
        self.pending
            .extend(format!("# row: {} : {parent_id} : {name} : {shape}\n", row.id).bytes());
        let prefix = parent.map_or(String::new(), |parent| {
            format!("{}:", self.tags[parent.id - 1])
        });
        self.tags.push((prefix + &name).into());
    }

    fn thread(&mut self, thread: &ThreadName) {
        let name = escaped(&thread.name, escape::push_name);
        self.pending
            .extend(format!("# thread: {} : {name}\n", thread.id).bytes());
    }

    fn enter(&mut self, call: &Call, row: &TraceRow) -> u64 {
        self.push_line(
            call,
            row,
            Line {
                ticks: call.start,
                open_id: 0,
                ops: call.ops,
                detail: &call.detail,
            },
        )
    }

    fn exit(&mut self, call: &Call, row: &TraceRow, end: u64) {
        let detail = if call.is_described_late {
            &call.detail
        } else {
            ""
        };
        self.push_line(
            call,
            row,
            Line {
                ticks: end,
                open_id: call.index as i64,
                ops: 0,
                detail,
            },
        );
    }

    fn instant(&mut self, call: &Call, row: &TraceRow) {
        self.push_line(
            call,
            row,
            Line {
                ticks: call.start,
                open_id: -1,
                ops: call.ops,
                detail: &call.detail,
            },
        );
    }

    fn end(&mut self, totals: &Profile, out: &mut dyn io::Write) -> io::Result<()> {
        out.write_all(&self.pending)?;
        raw::for_each_line(totals, |line| writeln!(out, "#| {line}"))?;
        writeln!(out, "{END}")
    }
}

#[inline]
fn push_field(out: &mut Vec<u8>, text: &str) {
    out.extend_from_slice(text.as_bytes());
    out.extend_from_slice(b" : ");
}

#[inline]
fn push_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    push_field(out, itoa::Buffer::new().format(number));
}

fn escaped(text: &str, push: fn(&mut String, &str)) -> String {
    let mut escaped = String::new();
    push(&mut escaped, text);
    escaped
}
