//! The raw trace format: a line for each entry and exit, then the totals.

use std::fmt;
use std::io::{self, Write};

use super::format::{CallEnd, TraceFormat, TraceRowId, TracedCall, TracedFlow, VisitReason};
use crate::Profile;
use crate::format::escape::{self, ABSENT};
use crate::format::raw::{self, END};
use crate::model::{Counts, Header, Metric, SystemUse};
use crate::record::journal::ThreadName;
use crate::record::recording::RecorderId;
use crate::record::row::{RowKind, ThreadRow};

const COLUMNS: &str = "# index : tag : ticks : open id : op count : thread : parent : row : detail";

pub struct RawFormat {
    pending: Vec<u8>,
    /// Of each row. The file counts rows from 1.
    tags: Vec<Box<str>>,
    records: u64,
}

/// What differs between the lines of one call.
struct CallEdge<'a> {
    ticks: u64,
    open_id: i64,
    counts: Counts,
    detail: &'a str,
    budget: Option<u64>,
    system: Option<&'a SystemUse>,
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

    fn push_record(&mut self, call: &TracedCall, edge: CallEdge<'_>) -> u64 {
        self.records += 1;
        let out = &mut self.pending;
        push_number(out, self.records);
        push_field(out, &self.tags[call.row]);
        push_number(out, edge.ticks);
        push_number(out, edge.open_id);
        let ops = edge.counts.get(Metric::Ops);
        for number in [ops, call.thread.into(), call.parent, call.row as u64 + 1] {
            push_number(out, number);
        }
        if edge.detail.is_empty() {
            out.extend_from_slice(ABSENT.as_bytes());
        } else {
            out.extend_from_slice(escaped(edge.detail, escape::push_name).as_bytes());
        }
        for (metric, count) in edge.counts.iter().filter(|&(it, _)| it != Metric::Ops) {
            for piece in [" : ", metric.key(), "=", itoa::Buffer::new().format(count)] {
                out.extend_from_slice(piece.as_bytes());
            }
        }
        // Writing to a vector cannot fail.
        edge.budget
            .inspect(|ticks| _ = write!(out, " : budget={ticks}"));
        (edge.system).inspect(|&&it| _ = write!(out, " : system={}", raw::write_system(it)));
        out.push(b'\n');
        self.records
    }

    fn push_beginning(&mut self, call: &TracedCall, open_id: i64) -> u64 {
        let edge = CallEdge {
            ticks: call.start,
            open_id,
            counts: call.counts,
            detail: &call.detail,
            budget: call.budget,
            system: None,
        };
        self.push_record(call, edge)
    }

    /// A line that a reader skips unless it knows the key.
    fn push_note(&mut self, key: &str, fields: fmt::Arguments<'_>) {
        // Writing to a vector cannot fail.
        let _ = writeln!(self.pending, "# {key}: {fields}");
    }
}

impl TraceFormat for RawFormat {
    fn pending(&mut self) -> &mut Vec<u8> {
        &mut self.pending
    }

    fn row(&mut self, row: &ThreadRow, parent: Option<TraceRowId>) {
        let name = escaped(&row.label.name, escape::push_name);
        let shape = escaped(&row.label.shape, escape::push_optional);
        let (id, parent_id) = (self.tags.len() + 1, parent.map_or(0, |parent| parent + 1));
        if row.kind != RowKind::Gauge {
            self.push_note("row", format_args!("{id} : {parent_id} : {name} : {shape}"));
        }
        if row.kind == RowKind::Wait {
            self.push_note("wait", format_args!("{id}"));
        }
        let prefix = parent.map_or(String::new(), |parent| format!("{}:", self.tags[parent]));
        self.tags.push((prefix + &name).into());
    }

    fn thread(&mut self, _: RecorderId, thread: &ThreadName) {
        let name = escaped(&thread.name, escape::push_name);
        self.push_note("thread", format_args!("{} : {name}", thread.id));
    }

    fn enter(&mut self, call: &TracedCall) -> u64 {
        let Some(reason) = call.visit else {
            return self.push_beginning(call, 0);
        };
        let (thread, row, start) = (call.thread, call.row + 1, call.start);
        self.push_note(
            "begin",
            format_args!("{thread} : {row} : {start} : {reason}"),
        );
        call.parent
    }

    fn exit(&mut self, call: TracedCall, end: CallEnd) {
        if let Some(reason) = call.visit {
            let system =
                (end.system).map_or(String::new(), |it| format!(" : {}", raw::write_system(*it)));
            let (thread, row, start, end) = (call.thread, call.row + 1, call.start, end.at);
            let key = if reason == VisitReason::PoolWait {
                "waited"
            } else {
                "visit"
            };
            self.push_note(
                key,
                format_args!("{thread} : {row} : {start} : {end} : {reason}{system}"),
            );
        } else if !end.is_open {
            let edge = CallEdge {
                ticks: end.at,
                open_id: call.index as i64,
                budget: None,
                system: end.system.as_deref(),
                counts: call.late_counts,
                detail: if call.is_described_late {
                    &call.detail
                } else {
                    ""
                },
            };
            self.push_record(&call, edge);
        }
    }

    fn instant(&mut self, call: &TracedCall) {
        self.push_beginning(call, -1);
    }

    fn flow(&mut self, id: u64, flow: &TracedFlow) {
        let end = match flow.end.is_open {
            true => ABSENT.to_owned(),
            false => flow.end.at.to_string(),
        };
        let (row, start) = (flow.row + 1, flow.start);
        let detail = escaped(&flow.detail, escape::push_optional);
        let more = match (flow.budget, flow.is_abandoned) {
            (None, false) => String::new(),
            (Some(budget), false) => format!(" : {budget}"),
            (None, true) => format!(" : {ABSENT} : abandoned"),
            (Some(budget), true) => format!(" : {budget} : abandoned"),
        };
        self.push_note(
            "flow",
            format_args!("{id} : {row} : {start} : {end} : {detail}{more}"),
        );
    }

    fn late_flow(&mut self, id: u64, flow: &TracedFlow) {
        self.flow(id, flow);
    }

    fn gauge(&mut self, row: TraceRowId, thread: u32, at: u64, value: f64) {
        let name = self.tags[row].clone();
        self.push_note("gauge", format_args!("{thread} : {at} : {value} : {name}"));
    }

    fn mark_time(&mut self, now: u64) {
        self.push_note("now", format_args!("{now}"));
    }

    fn end(&mut self, totals: &Profile, out: &mut dyn io::Write) -> io::Result<()> {
        out.write_all(&self.pending)?;
        raw::for_each_line(totals, |line| writeln!(out, "#| {line}"))?;
        writeln!(out, "{END}")
    }
}

impl fmt::Display for VisitReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Task => f.write_str(ABSENT),
            Self::Stage { flow } => flow.fmt(f),
            Self::PoolWait => f.write_str("wait"),
        }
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
