//! Adds up all threads' counters into one tree, while those threads go on.

mod merged;
mod self_time;

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use hashbrown::HashMap;

use self::merged::{MergedId, MergedRows};
use self::self_time::Waiting;
use crate::Profile;
use crate::model::{Dropped, Header, Node, Totals};
use crate::record::counters::{DropCounters, Reading};
use crate::record::recording::{LaneId, Message};
use crate::record::rows::Row;

pub struct Collector {
    messages: Receiver<Message>,
    header: Header,
    /// When recording began, or was last reset.
    since: u64,
    lanes: Vec<LaneView>,
    merged: MergedRows,
}

/// What the collector knows of one lane. The vectors are indexed by the lane's row numbers.
struct LaneView {
    rows: Vec<Arc<Row>>,
    merged_ids: Vec<MergedId>,
    dropped: Arc<DropCounters>,
    /// Only its owner may write a counter, so a reset remembers the values to subtract.
    at_reset: Vec<Reading>,
    dropped_at_reset: [u64; 4],
}

impl Collector {
    pub fn new(messages: Receiver<Message>, header: Header, now: u64) -> Self {
        Self {
            messages,
            header,
            since: now,
            lanes: Vec::new(),
            merged: MergedRows::new(),
        }
    }

    pub fn snapshot(&mut self, now: u64) -> Profile {
        self.receive();
        let (mut nodes, positions) = self.merged.depth_first();
        let mut waiting: HashMap<usize, Waiting> = HashMap::new();
        for lane in &self.lanes {
            for (id, reading, self_ticks) in self_time::of_lane(&lane.rows, |id| lane.read(id, now))
            {
                let at = positions[lane.merged_ids[id] as usize] as usize;
                nodes[at].totals.add(&totals(&reading, self_ticks));
                if reading.guest_ticks > 0 || reading.outside_ticks > 0 {
                    waiting.entry(at).or_default().add(&reading, self_ticks);
                }
            }
        }
        for (at, waiting) in waiting {
            let self_ticks = &mut nodes[at].totals.self_ticks;
            *self_ticks -= waiting.ticks(*self_ticks);
        }
        remove_unused(&mut nodes);
        let run_ticks = Some(now.saturating_sub(self.since));
        let header = Header {
            run_ticks,
            dropped: self.dropped(),
            ..self.header.clone()
        };
        Profile::new(header, nodes)
    }

    pub fn reset(&mut self, now: u64) {
        self.receive();
        self.since = now;
        for lane in &mut self.lanes {
            lane.rows
                .iter()
                .for_each(|row| row.counters.forget_extremes());
            lane.at_reset = lane.rows.iter().map(|row| row.counters.read(now)).collect();
            lane.dropped_at_reset = lane.read_dropped();
        }
    }

    fn receive(&mut self) {
        while let Ok(message) = self.messages.try_recv() {
            match message {
                Message::Lane(id, dropped) => LaneView::at(&mut self.lanes, id).dropped = dropped,
                Message::Row(id, row) => {
                    let lane = LaneView::at(&mut self.lanes, id);
                    let parent = lane.merged_ids[row.parent as usize];
                    lane.merged_ids.push(self.merged.add(parent, &row));
                    lane.rows.push(row);
                }
            }
        }
    }

    fn dropped(&self) -> Dropped {
        let sum = |cause: usize| {
            self.lanes
                .iter()
                .map(|lane| lane.read_dropped()[cause] - lane.dropped_at_reset[cause])
                .sum()
        };
        let [too_deep, too_many_rows, trace_full, details] = std::array::from_fn(sum);
        Dropped {
            too_deep,
            too_many_rows,
            trace_full,
            details,
            below_granularity: 0,
        }
    }
}

impl LaneView {
    fn at(lanes: &mut Vec<Self>, id: LaneId) -> &mut Self {
        while lanes.len() <= id as usize {
            lanes.push(Self {
                rows: vec![Row::root()],
                merged_ids: vec![merged::ROOT],
                dropped: Arc::default(),
                at_reset: Vec::new(),
                dropped_at_reset: [0; 4],
            });
        }
        &mut lanes[id as usize]
    }

    fn read(&self, id: usize, now: u64) -> Reading {
        let reading = self.rows[id].counters.read(now);
        self.at_reset
            .get(id)
            .map_or(reading, |earlier| reading.since(earlier))
    }

    fn read_dropped(&self) -> [u64; 4] {
        let DropCounters {
            too_deep,
            too_many_rows,
            trace_full,
            details,
        } = &*self.dropped;
        [
            too_deep.get(),
            too_many_rows.get(),
            trace_full.get(),
            details.get(),
        ]
    }
}

fn totals(reading: &Reading, self_ticks: u64) -> Totals {
    let mut totals = Totals::default();
    (totals.calls, totals.open_calls) = (reading.calls, reading.running + reading.unfinished);
    (totals.ticks, totals.self_ticks) = (reading.ticks, self_ticks);
    (totals.ops, totals.bytes) = (reading.ops, reading.bytes);
    (totals.shortest, totals.longest) = reading.extremes.unzip();
    totals
}

/// Removes the rows in whose subtree nothing happened, as after a reset.
fn remove_unused(nodes: &mut Vec<Node>) {
    let mut keep = vec![false; nodes.len()];
    let mut depth_of_next_kept = 0;
    for (node, keep) in nodes.iter().zip(&mut keep).rev() {
        *keep = node.totals != Totals::default() || node.depth < depth_of_next_kept;
        if *keep {
            depth_of_next_kept = node.depth;
        }
    }
    let mut keep = keep.into_iter();
    nodes.retain(|_| keep.next() == Some(true));
}
