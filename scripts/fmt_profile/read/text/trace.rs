//! Reads the lines of a trace file, in either dialect, into records.

use foldhash::HashMap;
use sigprof_core::__private::{Header, escape};

use super::accumulate::{Embedded, vsipl_ops};
use super::fields::{self, Layout, number, optional_number, split_numbers, unescape};
use super::head::Head;
use super::player::{Edge, Player, Record};
use crate::calls::{Entry, Feed, LabelId, RowId, TextId};
use crate::read::fault::{Fault, Kind, Result};

const COLUMNS: [&str; 9] = [
    "index", "tag", "ticks", "open id", "op count", "thread", "parent", "row", "detail",
];

pub fn is_declaration(comment: &str) -> bool {
    ["#|", "# thread:", "# row:"]
        .iter()
        .any(|start| comment.starts_with(start))
}

pub struct Trace {
    /// `None` for VSIPL++'s dialect.
    layout: Option<Layout<{ COLUMNS.len() }>>,
    player: Player,
    rows: HashMap<u64, RowId>,
    /// Records wait here when details are wanted, since a call's detail may come with its exit.
    held: Vec<Record>,
    totals: Embedded,
}

impl Trace {
    pub fn new(head: &Head) -> Self {
        Self {
            layout: head.is_ours.then(|| Layout::new(&head.columns, COLUMNS)),
            player: Player::new(head),
            rows: HashMap::default(),
            held: Vec::new(),
            totals: Embedded::default(),
        }
    }

    pub fn declare(&mut self, line: &str, feed: &mut Feed<'_>) -> Result<()> {
        if let Some(line) = line.strip_prefix("#|") {
            return self.totals.read_line(line.trim_ascii_start(), feed);
        }
        let (kind, rest) = line.split_once(':').unwrap_or_default();
        match (kind, &*fields::split(rest).collect::<Vec<_>>()) {
            ("# thread", [id, name, ..]) => {
                (self.player).declare_thread(number(id, "thread")?, &unescape(name)?, feed);
            }
            ("# row", [id, parent, name, shape, ..]) => {
                let parent = self.row(number(parent, "the parent row")?)?;
                let label = LabelId {
                    name: feed.names.intern(&unescape(name)?),
                    shape: feed.names.intern(&unescape(shape)?),
                };
                let row = self.player.declare_row(parent, label);
                self.rows.insert(number(id, "row")?, row);
            }
            _ => {}
        }
        Ok(())
    }

    fn row(&self, id: u64) -> Result<Option<RowId>> {
        match self.rows.get(&id) {
            None if id > 0 => Err(Fault::unusable(format!(
                "no `# row:` line declares row {id}"
            ))),
            row => Ok(row.copied()),
        }
    }

    pub fn read_record(&mut self, line: &str, feed: &mut Feed<'_>) -> Result<()> {
        let record = match &self.layout {
            Some(layout) => self.our_record(layout.pick(line)?, feed)?,
            None => vsipl_record(line, feed)?,
        };
        if !feed.needs.details {
            return self.player.play(&record, feed);
        }
        if let Edge::Exit { entry } = record.edge
            && record.entry.detail != TextId::default()
            && let Ok(at) = self.held.binary_search_by_key(&entry, |held| held.index)
        {
            self.held[at].entry.detail = record.entry.detail;
        }
        self.held.push(record);
        Ok(())
    }

    fn our_record(&self, fields: [&str; COLUMNS.len()], feed: &mut Feed<'_>) -> Result<Record> {
        let [index, tag, ticks, open_id, ops, thread, parent, row, detail] = fields;
        let row = self.row(optional_number(row, "row")?.unwrap_or(0))?;
        let label = match row {
            Some(row) => self.player.label(row),
            None => {
                let name = escape::split_tag(tag).last().unwrap_or_default();
                feed.names.intern(&unescape(name)?).into()
            }
        };
        let detail = if feed.needs.details { detail } else { "" };
        Ok(Record {
            index: number(index, "index")?,
            edge: edge(open_id)?,
            at: number(ticks, "ticks")?,
            thread: optional_number(thread, "thread")?.unwrap_or(1),
            parent: optional_number(parent, "parent")?,
            row,
            entry: Entry {
                label,
                detail: feed.names.intern(&unescape(detail)?),
                ops: number(ops, "op count")?,
            },
        })
    }

    pub fn finish(mut self, header: Header, feed: &mut Feed<'_>) -> Result<()> {
        for record in &std::mem::take(&mut self.held) {
            self.player.play(record, feed)?;
        }
        if self.totals.is_whole() {
            self.player
                .close_open_calls(self.totals.header().run_ticks, feed);
            drop(self.player);
            self.totals.finish(feed)
        } else {
            self.player.finish(header, feed)
        }
    }
}

fn vsipl_record(line: &str, feed: &mut Feed<'_>) -> Result<Record> {
    let (start, [ticks, open_id, ops]) = split_numbers(line)?;
    let (index, tag) = start
        .split_once(" :")
        .ok_or_else(|| fields::too_few(5, 4))?;
    let index = index.trim_ascii().parse();
    Ok(Record {
        index: index.map_err(|_| Fault::new(Kind::Foreign, "no index"))?,
        edge: edge(open_id)?,
        at: number(ticks, "ticks")?,
        thread: 1,
        parent: None,
        row: None,
        entry: Entry {
            ops: vsipl_ops(ops, &mut feed.warnings)?,
            ..LabelId::from(feed.names.intern(tag.trim_ascii())).into()
        },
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
