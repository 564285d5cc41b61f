//! Reads the lines of a trace file, in either dialect, into records.

use sigprof_core::internal::Counts;
use sigprof_core::internal::format::escape::{self, ABSENT};
use sigprof_core::internal::format::raw;
use sigprof_core::model::{Header, Metric, SystemUse};

use super::embedded::EmbeddedTotals;
use super::fields::{self, Layout, number, optional_number, split_numbers, unescape};
use super::flows::FlowLines;
use super::head::Head;
use super::pairing::{Edge, Pairing, TraceRecord};
use super::rows::DeclaredRows;
use super::vsipl;
use crate::calls::{
    Budget, CallKind, CallStream, Ending, Entry, FlowId, Irregular, LabelId, Order, Reading,
    VisitKind,
};
use crate::read::fault::{Fault, Kind, ReadResult};

const COLUMNS: [&str; 9] = [
    "index", "tag", "ticks", "open id", "op count", "thread", "parent", "row", "detail",
];

pub fn is_declaration(comment: &str) -> bool {
    let key = comment.split_once(':').unwrap_or_default().0;
    comment.starts_with("#|")
        || matches!(
            key,
            "# thread"
                | "# row"
                | "# wait"
                | "# now"
                | "# begin"
                | "# visit"
                | "# waited"
                | "# flow"
                | "# gauge"
        )
}

pub struct TraceReader {
    /// `None` for VSIPL++'s dialect.
    layout: Option<Layout<{ COLUMNS.len() }>>,
    pairing: Pairing,
    rows: DeclaredRows,
    flows: FlowLines,
    /// When the program was last known to be alive.
    now: Option<u64>,
    totals: EmbeddedTotals,
}

impl TraceReader {
    pub fn new(head: &Head) -> Self {
        Self {
            layout: head.is_ours.then(|| Layout::new(&head.columns, COLUMNS)),
            pairing: Pairing::new(head.is_ours),
            rows: DeclaredRows::default(),
            flows: FlowLines::default(),
            now: None,
            totals: EmbeddedTotals::default(),
        }
    }

    pub fn declare(&mut self, line: &str, stream: &mut CallStream<'_>) -> ReadResult<()> {
        if let Some(line) = line.strip_prefix("#|") {
            return self.totals.read_line(line.trim_ascii_start(), stream);
        }
        let (kind, rest) = line.split_once(':').unwrap_or_default();
        match (kind, &*Vec::from_iter(fields::split(rest).take(7))) {
            ("# thread", [id, name, ..]) => {
                (self.pairing).thread(number(id, "thread")?, &unescape(name)?, stream);
            }
            ("# row", &[id, parent, name, shape, ..]) => {
                self.rows.declare([id, parent, name, shape], stream)?;
            }
            ("# wait", [id, ..]) => self.rows.mark_wait(id)?,
            ("# now", [ticks, ..]) => self.now = self.now.max(Some(number(ticks, "now")?)),
            ("# begin", &[thread, row, start, purpose, ..]) => {
                let (entry, start) = (self.visit(row, purpose)?, number(start, "ticks")?);
                self.flows.note_visit(entry, start, stream);
                (self.pairing).begin_visit(number(thread, "thread")?, entry, start, stream)?;
            }
            ("# visit" | "# waited", &[thread, row, start, end, purpose, ref more @ ..]) => {
                let (entry, thread) = (self.visit(row, purpose)?, number(thread, "thread")?);
                let times = number(start, "ticks")?..number(end, "ticks")?;
                self.flows.note_visit(entry, times.start, stream);
                if let Some(counts) = more.first() {
                    let (thread, system) =
                        (self.pairing.thread(thread, "", stream), system(counts)?);
                    (stream.annotation(thread, times.start, entry.row))
                        .map(|it| it.system.insert(system));
                }
                self.pairing.end_visit(thread, entry, times, stream);
            }
            ("# flow", &[id, row, start, end, detail, ref more @ ..]) => {
                let (mut entry, detail) = (self.rows.entry(row)?, unescape(detail)?);
                entry.detail = stream.detail(entry.label.name, detail.as_bytes());
                entry.budget =
                    optional_number(more.first().unwrap_or(&ABSENT), "budget")?.map(Budget::of);
                let (start, end) = (number(start, "ticks")?, optional_number(end, "ticks")?);
                self.pairing.see(end.unwrap_or(start));
                let ending = match more.get(1) {
                    Some(&"abandoned") => Ending::Abandoned,
                    _ => Ending::Returned,
                };
                let (id, end) = (
                    number::<u64>(id, "flow")? as FlowId,
                    end.map(|at| (at, ending)),
                );
                self.flows
                    .add_flow(id, (entry, &detail), start, end, stream)?;
            }
            ("# gauge", &[thread, at, value, name, ..]) => {
                let reading = Reading {
                    thread: self.pairing.thread(number(thread, "thread")?, "", stream),
                    name: stream.names.intern(&unescape(name)?),
                    at: number(at, "ticks")?,
                    value: number(value, "the gauge")?,
                };
                self.pairing.see(reading.at);
                stream.reading(reading);
            }
            _ => {}
        }
        Ok(())
    }

    fn visit(&self, row: &str, purpose: &str) -> ReadResult<Entry> {
        let kind = match purpose {
            "wait" => VisitKind::PoolWait,
            _ => optional_number(purpose, "flow")?
                .map_or(VisitKind::Task, |id| VisitKind::Stage(id as FlowId)),
        };
        Ok(Entry {
            kind: CallKind::Visit(kind),
            ..self.rows.entry(row)?
        })
    }

    pub fn read_record(&mut self, line: &str, stream: &mut CallStream<'_>) -> ReadResult<()> {
        let Some(layout) = &self.layout else {
            return self.pairing.add(&vsipl_record(line, stream)?, stream);
        };
        let (record, detail, system) = self.our_record(layout, line, stream)?;
        if record.entry.budget.is_some() {
            stream.note_budgets(Order::OfTime);
        }
        if detail != ABSENT || system.is_some() {
            self.pairing
                .annotate(&record, &unescape(detail)?, system, stream);
        }
        self.pairing.add(&record, stream)
    }

    /// With its detail, still escaped, and what the system counted.
    fn our_record<'a>(
        &self,
        layout: &Layout<{ COLUMNS.len() }>,
        line: &'a str,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<(TraceRecord, &'a str, Option<SystemUse>)> {
        let mut fields = fields::split(line);
        let [index, tag, ticks, open_id, ops, thread, parent, row, detail] =
            layout.pick(&mut fields)?;
        let mut entry = match optional_number(row, "row")? {
            Some(id @ 1..) => self.rows.get(id)?.entry,
            _ => {
                let name = escape::split_tag(tag).last().unwrap_or_default();
                LabelId::from(stream.names.intern(&unescape(name)?)).into()
            }
        };
        if detail != ABSENT {
            entry.detail = stream.detail(entry.label.name, unescape(detail)?.as_bytes());
        }
        entry.counts.set(Metric::Ops, number(ops, "op count")?);
        let mut counted = None;
        for (key, value) in fields.filter_map(|field| field.split_once('=')) {
            match (key, Counts::metric_named(key.as_bytes())) {
                (_, Some(metric)) => entry.counts.set(metric, number(value, key)?),
                ("budget", _) => entry.budget = Some(Budget::of(number(value, key)?)),
                ("system", _) => counted = Some(system(value)?),
                _ => {}
            }
        }
        let record = TraceRecord {
            index: number(index, "index")?,
            edge: edge(open_id)?,
            at: number(ticks, "ticks")?,
            thread: optional_number(thread, "thread")?.unwrap_or(1),
            parent: optional_number(parent, "parent")?,
            entry,
        };
        Ok((record, detail, counted))
    }

    pub fn end_run(self, mut header: Header, stream: &mut CallStream<'_>) -> ReadResult<()> {
        if self.totals.is_whole() {
            let end = self.now.or(self.totals.header().run_ticks).unwrap_or(0);
            let end = end.max(self.pairing.latest);
            self.flows.close_open(end, false, stream)?;
            self.pairing.close_open_calls(end, stream);
            self.totals.end_run(stream);
            return Ok(());
        }
        let end = self.pairing.latest.max(self.now.unwrap_or(0));
        if self.rows.is_empty() {
            header.nested = true;
        } else {
            header.run_ticks = Some(end);
        }
        self.flows.close_open(end, true, stream)?;
        for _ in 0..self.pairing.close_open_calls(end, stream) {
            stream.warnings.count(Irregular::BeginWithoutEnd);
        }
        stream.end_run(header);
        Ok(())
    }
}

fn vsipl_record(line: &str, stream: &mut CallStream<'_>) -> ReadResult<TraceRecord> {
    let (start, [ticks, open_id, ops]) = split_numbers(line)?;
    let (index, tag) = start
        .split_once(" :")
        .ok_or_else(|| fields::too_few(5, 4))?;
    let index = index.trim_ascii().parse();
    let index = index.map_err(|_| Fault::new(Kind::Foreign, "no index"))?;
    let (edge, at) = (edge(open_id)?, number(ticks, "ticks")?);
    let mut entry = Entry::from(LabelId::from(stream.names.intern(tag.trim_ascii())));
    let ops = vsipl::ops(ops, &mut stream.warnings)?;
    if !matches!(edge, Edge::Exit { .. }) {
        entry.counts.set(Metric::Ops, ops);
    }
    Ok(TraceRecord {
        index,
        edge,
        at,
        thread: 1,
        parent: None,
        entry,
    })
}

fn edge(open_id: &str) -> ReadResult<Edge> {
    Ok(match open_id {
        "0" => Edge::Enter,
        "-1" => Edge::Instant,
        _ => Edge::Exit {
            entry: number(open_id, "open id")?,
        },
    })
}

fn system(field: &str) -> ReadResult<SystemUse> {
    raw::read_system(field).map_err(|expected| Fault::unusable(format!("expected {expected}")))
}
