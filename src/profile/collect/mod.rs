//! Adds up all threads' counters into one profile, while those threads go on.

mod figures;
mod late_calls;
mod merged;
mod open_calls;
mod samples;
mod self_time;
mod thread_view;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use hashbrown::{HashMap, HashSet};

use self::merged::MergedRows;
use self::samples::BookedSamples;
use self::thread_view::{ThreadView, TimeSpent};
use crate::Profile;
use crate::clock::continuity::{Continuity, WENT_BACK};
use crate::examine::{Examiner, LateCall};
use crate::model::time::{PoolWait, ThreadPart};
use crate::model::{Gauge, Header, Metric, Node, ThreadTime, Totals};
use crate::output::background::{give_way, giving_way};
use crate::record::recording::{RecorderId, Recording, ToCollector};
use crate::record::repeats;
use crate::record::row::{RowKind, ThreadRow};
use crate::sample::Sampler;

pub struct Collector {
    recording: Arc<Recording>,
    messages: Receiver<ToCollector>,
    header: Header,
    began: u64,
    /// When recording began, or was last reset.
    since: u64,
    continuity: Continuity,
    threads: BTreeMap<RecorderId, ThreadView>,
    merged: MergedRows,
    /// The merged rows under which some thread has worked for another.
    hosts: HashSet<usize>,
    /// The late calls that have yet to be examined.
    late: Vec<(RecorderId, LateCall)>,
    examiner: Examiner,
    learnt_until: Option<u64>,
    samples: Option<BookedSamples>,
}

impl Collector {
    pub fn new(recording: Arc<Recording>, messages: Receiver<ToCollector>, header: Header) -> Self {
        let began = recording.clock.now();
        Self {
            continuity: Continuity::new(&recording.clock),
            samples: (recording.timers.get())
                .map(|it| BookedSamples::new(Sampler::new(it.clone()))),
            recording,
            messages,
            header,
            began,
            since: began,
            threads: BTreeMap::new(),
            merged: MergedRows::new(),
            hosts: HashSet::new(),
            late: Vec::new(),
            examiner: Examiner::default(),
            learnt_until: None,
        }
    }

    /// The clock's reading when recording began.
    pub fn began(&self) -> u64 {
        self.began
    }

    pub fn snapshot(&mut self, now: u64) -> Profile {
        self.receive();
        self.examine(now);
        self.find_hosts();
        if self.recording.has_ended() {
            self.merged.shrink();
        }
        let mut header = self.header.clone();
        let mended = self.continuity.elapsed_if_broken();
        let run = mended.is_none().then(|| now.saturating_sub(self.since));
        header.run_ticks = run.or(mended);
        header.notes.extend(mended.map(|_| WENT_BACK.into()));
        header.reset_ticks = (self.since > self.began).then(|| self.since - self.began);
        (self.threads.values()).for_each(|thread| thread.add_dropped(&mut header.dropped));
        let (mut nodes, positions) = self.merged.depth_first();
        let spent = self.add_up_rows(&mut nodes, &positions, now, run);
        let open = self.add_open(&mut nodes, &positions, now);
        let threads = self.thread_times(&spent, now, &header);
        let found = self.conclude(open, now);
        for (row, totals) in &found.rows {
            nodes[positions[*row as usize] as usize].totals.add(totals);
        }
        let outside = self.add_samples(&mut nodes, &positions);
        drop(positions);
        remove_unused(&mut nodes);
        let is_estimated = |node: &Node| node.totals.get(Metric::UntimedCalls).is_some();
        (header.notes).extend(nodes.iter().any(is_estimated).then(|| repeats::NOTE.into()));
        let mut profile = Profile::new(header, nodes);
        (profile.threads, profile.gauges) = (threads, self.gauges(now));
        (profile.stretches, profile.samples_outside) = (Arc::new(found.stretches), outside);
        self.finish_samples(&mut profile);
        profile
    }

    pub fn reset(&mut self, now: u64) {
        self.receive();
        self.since = now;
        self.continuity.reset();
        self.recording.note_reset(now);
        self.examiner.reset();
        self.samples.iter_mut().for_each(BookedSamples::reset);
        self.threads.values_mut().for_each(|it| it.reset(now));
    }

    /// A thread's messages come in the order in which it sent them.
    fn receive(&mut self) {
        while let Ok(message) = self.messages.try_recv() {
            give_way();
            match message {
                ToCollector::Recorder(id, summary) => {
                    self.threads.insert(id, ThreadView::new(summary));
                }
                ToCollector::Row(id, row) => {
                    let thread = self.threads.get_mut(&id).expect("it came first");
                    let parent = thread.merged_ids[row.parent as usize];
                    let merged_id = match row.kind {
                        RowKind::Gauge => merged::ROOT,
                        _ => self.merged.add(parent, &row),
                    };
                    (self.samples.iter_mut()).for_each(|it| it.add_row(&row, id, merged_id));
                    thread.merged_ids.push(merged_id);
                    thread.rows.push(row);
                }
                ToCollector::LateCall(id, call) => self.late.push((id, *call)),
                ToCollector::Flow(id, begun) => {
                    let (row, flow) = *begun;
                    if let Some(extras) = self.threads[&id].rows[row as usize].extras_if_any() {
                        extras.begun_flows.add(flow);
                    }
                }
            }
        }
    }

    fn find_hosts(&mut self) {
        for thread in self.threads.values() {
            for (row, &id) in thread
                .rows
                .iter()
                .zip(&thread.merged_ids)
                .inspect(giving_way)
            {
                if row
                    .extras_if_any()
                    .is_some_and(|it| it.has_loose_children())
                {
                    self.hosts.insert(id as usize);
                }
            }
        }
    }

    /// Returns how each thread spent its time.
    fn add_up_rows(
        &self,
        nodes: &mut [Node],
        positions: &[u32],
        now: u64,
        run: Option<u64>,
    ) -> Vec<TimeSpent> {
        let mut pool_waits: HashMap<usize, PoolWait<usize>> = HashMap::new();
        let mut callers = vec![None; nodes.len()];
        let mut open_flows: HashMap<usize, i64> = HashMap::new();
        let add_thread = |(index, thread): (usize, &ThreadView)| {
            // A thread has a row of its own for the waits of a name, and for what is under them.
            let mut parts: HashMap<usize, ThreadPart> = HashMap::new();
            let spent = self_time::of_thread(thread, now, run, |own| {
                give_way();
                let (row, id) = (&thread.rows[own.id], thread.merged_ids[own.id]);
                if row.kind == RowKind::Gauge {
                    return;
                }
                let at = positions[id as usize] as usize;
                let totals = &mut nodes[at].totals;
                own.figures.add_to(totals, row.kind, &self.header);
                totals.add_self_time(own.part.working, own.waiting);
                if own.figures.ticks > 0 {
                    totals.is_side_by_side |=
                        *callers[at].get_or_insert(index as u32) != index as u32;
                }
                if row.kind == RowKind::Flow {
                    *open_flows.entry(at).or_default() += own.figures.open_flows;
                } else if self.hosts.contains(&(id as usize)) {
                    parts.entry(at).or_default().add(&own.part);
                }
            });
            for (at, part) in parts {
                pool_waits.entry(at).or_default().add(index, &part);
            }
            spent
        };
        let mut spent = Vec::from_iter(self.threads.values().enumerate().map(add_thread));
        for (at, wait) in pool_waits {
            wait.book(&mut nodes[at].totals, |thread, ticks| {
                spent[thread].busy -= ticks;
                spent[thread].waiting += ticks;
            });
        }
        for (at, open) in open_flows.into_iter().filter(|&(_, open)| open > 0) {
            let open = open.unsigned_abs();
            for (metric, value) in [
                (Metric::Calls, open),
                (Metric::OpenCalls, open),
                (Metric::Queued, 0),
            ] {
                nodes[at].totals.merge(metric, value);
            }
        }
        spent
    }

    fn thread_times(&self, spent: &[TimeSpent], now: u64, header: &Header) -> Vec<ThreadTime> {
        let threads = self.threads.iter().zip(spent);
        let times = threads
            .filter(|(_, spent)| spent.busy + spent.waiting > 0)
            .map(|((&id, thread), &spent)| thread.time(id, spent, now, header));
        let (mut sums, mut places) = (Vec::<ThreadTime>::new(), HashMap::new());
        for time in times {
            let at = *places.entry(time.name.clone()).or_insert(sums.len());
            match sums.get_mut(at) {
                Some(sum) => sum.add(&time),
                None => sums.push(time),
            }
        }
        sums
    }

    fn gauges(&self, now: u64) -> Vec<Gauge> {
        let rows = self
            .threads
            .values()
            .flat_map(|thread| &thread.rows)
            .inspect(giving_way);
        let read = |row: &ThreadRow| {
            (row.extras_if_any()?.gauge).read(
                &row.label.name,
                self.recording.resets(),
                &self.header,
            )
        };
        let mut gauges = BTreeMap::<String, Gauge>::new();
        for (mut gauge, since) in rows
            .filter(|row| row.kind == RowKind::Gauge)
            .filter_map(|row| read(row))
        {
            if !gauges.contains_key(&gauge.name) {
                gauge.hold(gauge.last, self.header.duration(now.saturating_sub(since)));
            }
            (gauges
                .entry(gauge.name.clone())
                .and_modify(|sum| sum.add(&gauge)))
            .or_insert(gauge);
        }
        gauges.into_values().collect()
    }
}

/// Removes the rows in whose subtree nothing happened, as after a reset.
fn remove_unused(nodes: &mut Vec<Node>) {
    let mut keep = vec![false; nodes.len()];
    let mut depth_of_next_kept = 0;
    for (node, keep) in nodes.iter().zip(&mut keep).rev().inspect(giving_way) {
        *keep = node.totals != Totals::default() || node.depth < depth_of_next_kept;
        if *keep {
            depth_of_next_kept = node.depth;
        }
    }
    let mut keep = keep.into_iter().inspect(giving_way);
    nodes.retain(|_| keep.next() == Some(true));
}
