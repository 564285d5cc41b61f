//! Reads the lines of a trace file, in either dialect, into records.

use foldhash::HashMap;
use sigprof_core::format::escape;
use sigprof_core::model::{Counts, Header, Metric};

use super::embedded::EmbeddedTotals;
use super::fields::{self, Layout, number, optional_number, split_numbers, unescape};
use super::head::Head;
use super::pairing::{Edge, Pairing, TraceRecord};
use super::vsipl;
use crate::calls::{CallStream, Details, Entry, Irregular, LabelId, RowId};
use crate::read::fault::{Fault, Kind, Result};

const COLUMNS: [&str; 9] = [
    "index", "tag", "ticks", "open id", "op count", "thread", "parent", "row", "detail",
];

pub fn is_declaration(comment: &str) -> bool {
    ["#|", "# thread:", "# row:", "# wait:", "# now:"]
        .iter()
        .any(|start| comment.starts_with(start))
}

pub struct TraceReader {
    /// `None` for VSIPL++'s dialect.
    layout: Option<Layout<{ COLUMNS.len() }>>,
    pairing: Pairing,
    /// By the file's numbers. The stream has a row for one only if totals are needed.
    rows: HashMap<u64, (LabelId, Option<RowId>)>,
    /// When the program was last known to be alive.
    now: Option<u64>,
    totals: EmbeddedTotals,
}

impl TraceReader {
    pub fn new(head: &Head) -> Self {
        Self {
            layout: head.is_ours.then(|| Layout::new(&head.columns, COLUMNS)),
            pairing: Pairing::new(head.is_ours),
            rows: HashMap::default(),
            now: None,
            totals: EmbeddedTotals::default(),
        }
    }

    pub fn declare(&mut self, line: &str, stream: &mut CallStream<'_>) -> Result<()> {
        if let Some(line) = line.strip_prefix("#|") {
            return self.totals.read_line(line.trim_ascii_start(), stream);
        }
        let (kind, rest) = line.split_once(':').unwrap_or_default();
        match (kind, &*fields::split(rest).collect::<Vec<_>>()) {
            ("# thread", [id, name, ..]) => {
                (self.pairing).declare_thread(number(id, "thread")?, &unescape(name)?, stream);
            }
            ("# row", [id, parent, name, shape, ..]) => {
                let parent = self.row(number(parent, "the parent row")?)?;
                let label = LabelId {
                    name: stream.names.intern(&unescape(name)?),
                    shape: stream.names.intern(&unescape(shape)?),
                };
                let row = stream.declare_row(parent.and_then(|(_, row)| row), label);
                self.rows.insert(number(id, "row")?, (label, row));
            }
            ("# wait", [id, ..]) => {
                if let Some((_, Some(row))) = self.row(number(id, "row")?)? {
                    stream.declare_wait(row);
                }
            }
            ("# now", [ticks, ..]) => self.now = self.now.max(Some(number(ticks, "now")?)),
            _ => {}
        }
        Ok(())
    }

    fn row(&self, id: u64) -> Result<Option<(LabelId, Option<RowId>)>> {
        match self.rows.get(&id) {
            None if id > 0 => Err(Fault::unusable(format!(
                "no `# row:` line declares row {id}"
            ))),
            row => Ok(row.copied()),
        }
    }

    pub fn read_record(&mut self, line: &str, stream: &mut CallStream<'_>) -> Result<()> {
        let record = match &self.layout {
            Some(layout) => self.our_record(layout, line, stream)?,
            None => vsipl_record(line, stream)?,
        };
        self.pairing.add(&record, stream)
    }

    fn our_record(
        &self,
        layout: &Layout<{ COLUMNS.len() }>,
        line: &str,
        stream: &mut CallStream<'_>,
    ) -> Result<TraceRecord> {
        let mut fields = fields::split(line);
        let [index, tag, ticks, open_id, ops, thread, parent, row, detail] =
            layout.pick(&mut fields)?;
        let (label, row) = match self.row(optional_number(row, "row")?.unwrap_or(0))? {
            Some(declared) => declared,
            None => {
                let name = escape::split_tag(tag).last().unwrap_or_default();
                (stream.names.intern(&unescape(name)?).into(), None)
            }
        };
        let mut entry = Entry {
            row,
            ..label.into()
        };
        if stream.needs.details != Details::None {
            entry.detail = stream.detail(label.name, unescape(detail)?.as_bytes());
        }
        entry.counts.set(Metric::Ops, number(ops, "op count")?);
        for (key, count) in fields.filter_map(|field| field.split_once('=')) {
            if let Some(&metric) = Counts::METRICS.iter().find(|it| it.key() == key) {
                entry.counts.set(metric, number(count, key)?);
            }
        }
        Ok(TraceRecord {
            index: number(index, "index")?,
            edge: edge(open_id)?,
            at: number(ticks, "ticks")?,
            thread: optional_number(thread, "thread")?.unwrap_or(1),
            parent: optional_number(parent, "parent")?,
            entry,
        })
    }

    pub fn end_run(self, mut header: Header, stream: &mut CallStream<'_>) {
        if self.totals.is_whole() {
            let end = self.now.or(self.totals.header().run_ticks);
            self.pairing.close_open_calls(end, stream);
            return self.totals.end_run(stream);
        }
        if self.rows.is_empty() {
            header.nested = true;
        } else {
            header.run_ticks = self.now.max(Some(self.pairing.latest));
        }
        for _ in 0..self.pairing.close_open_calls(self.now, stream) {
            stream.warnings.count(Irregular::BeginWithoutEnd);
        }
        stream.end_run(header);
    }
}

fn vsipl_record(line: &str, stream: &mut CallStream<'_>) -> Result<TraceRecord> {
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

fn edge(open_id: &str) -> Result<Edge> {
    Ok(match open_id {
        "0" => Edge::Enter,
        "-1" => Edge::Instant,
        _ => Edge::Exit {
            entry: number(open_id, "open id")?,
        },
    })
}
