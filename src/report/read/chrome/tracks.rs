//! Numbers the lines on which spans nest: threads, and the chains of `b` and `e` events.

use std::rc::Rc;

use foldhash::HashMap;

use super::event::TraceEvent;
use crate::calls::{CallStream, FLOWS_THREAD, ThreadId};

pub type TrackId = u32;

/// Parts a key. It is in no UTF-8 text.
const SEPARATOR: u8 = 0xff;

/// A key is `pid, tid` for a thread and `pid, tid or nothing, category, id, scope` for a chain.
#[derive(Debug, Default)]
pub struct Tracks {
    ids: HashMap<Rc<[u8]>, TrackId>,
    keys: Vec<Rc<[u8]>>,
    global_chains: HashMap<Vec<u8>, TrackId>,
    key: Vec<u8>,
    /// The pid and tid last looked up, and their track.
    latest_thread: (Vec<u8>, Vec<u8>, Option<TrackId>),
    /// For each track, the one on which its spans are shown.
    homes: Vec<TrackId>,
    thread_names: HashMap<TrackId, String>,
    process_names: HashMap<Vec<u8>, String>,
}

impl Tracks {
    #[inline]
    pub fn thread(&mut self, event: &TraceEvent) -> TrackId {
        // Byte by byte, since these are too short for a call of `memcmp` to pay.
        let (pid, tid, track) = &self.latest_thread;
        if let (true, Some(track)) = (
            pid.iter().eq(&event.pid) && tid.iter().eq(&event.tid),
            *track,
        ) {
            return track;
        }
        let track = self.find(&[&event.pid, &event.tid]);
        self.latest_thread.0.clone_from(&event.pid);
        self.latest_thread.1.clone_from(&event.tid);
        *self.latest_thread.2.insert(track)
    }

    /// Since clang 17 a `Source` span is a `b` and an `e`, but it is still work of its thread.
    pub fn chain(&mut self, event: &TraceEvent) -> TrackId {
        let TraceEvent {
            pid,
            tid,
            category,
            id,
            id_scope,
            ..
        } = event;
        if category == b"Source" {
            let home = self.thread(event);
            let chain = self.find(&[pid, tid, category, id]);
            self.homes[chain as usize] = home;
            return chain;
        }
        let chain = self.find(&[pid, &[], category, id, id_scope]);
        if !event.has_global_id {
            return chain;
        }
        // It is shown in the first process that used it.
        let key = [&**category, id, id_scope].join(&SEPARATOR);
        *self.global_chains.entry(key).or_insert(chain)
    }

    /// A further track, numbered from 2, for spans of `chain` that do not nest there.
    pub fn lane(&mut self, chain: TrackId, number: usize) -> TrackId {
        let key = self.keys[chain as usize].clone();
        let [pid, _, category, id, scope] = parts(&key);
        self.find(&[
            pid,
            &[],
            category,
            &[id, format!(" ({number})").as_bytes()].concat(),
            scope,
        ])
    }

    /// The made-up thread for the flows of the event's process.
    pub fn flows(&mut self, event: &TraceEvent) -> TrackId {
        let track = self.find(&[&event.pid]);
        self.thread_names
            .entry(track)
            .or_insert_with(|| FLOWS_THREAD.into());
        track
    }

    pub fn home(&self, track: TrackId) -> TrackId {
        self.homes[track as usize]
    }

    pub fn len(&self) -> usize {
        self.homes.len()
    }

    #[inline]
    fn find(&mut self, parts: &[&[u8]]) -> TrackId {
        self.key.clear();
        for part in parts {
            self.key.extend_from_slice(part);
            self.key.push(SEPARATOR);
        }
        if let Some(&track) = self.ids.get(&*self.key) {
            return track;
        }
        let track = self.homes.len() as TrackId;
        self.homes.push(track);
        let key = Rc::<[u8]>::from(&*self.key);
        self.keys.push(key.clone());
        self.ids.insert(key, track);
        track
    }

    pub fn read_metadata(&mut self, event: &TraceEvent, is_ours: bool) {
        let name = String::from_utf8_lossy(&event.args.name).into_owned();
        if event.name == b"thread_name" {
            let thread = self.thread(event);
            self.thread_names.insert(thread, name);
            if is_ours && !event.args.overlaps.is_empty() {
                self.homes[thread as usize] = self.find(&[&event.pid, &event.args.overlaps]);
            }
        } else if event.name == b"process_name" {
            self.process_names.insert(event.pid.clone(), name);
        }
    }

    /// Makes a thread of each track, and gives the program's name if there is one process.
    pub fn add_threads(&self, stream: &mut CallStream<'_>) -> (Vec<ThreadId>, String) {
        let keys = &self.keys;
        let first_pid = keys.first().map_or(&[][..], |key| parts(key)[0]);
        let has_one_process = keys.iter().all(|key| parts(key)[0] == first_pid);
        let threads = keys.iter().zip(0..).map(|(key, track)| {
            let process_name = self.process_names.get(parts(key)[0]);
            let [pid, tid, category, id, _] = parts(key).map(String::from_utf8_lossy);
            let process = match process_name {
                _ if has_one_process => String::new(),
                Some(name) => format!("{name} ({pid})"),
                None => format!("process {pid}"),
            };
            match self.thread_names.get(&track) {
                Some(name) => stream.add_thread(&process, name),
                None if tid.is_empty() => {
                    stream.add_thread(&process, &format!("async {category} {id}"))
                }
                None => stream.add_thread(&process, &format!("thread {tid}")),
            }
        });
        let program = self
            .process_names
            .get(first_pid)
            .filter(|_| has_one_process);
        (threads.collect(), program.cloned().unwrap_or_default())
    }
}

fn parts(key: &[u8]) -> [&[u8]; 5] {
    let mut parts = key.split(|&byte| byte == SEPARATOR);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}
