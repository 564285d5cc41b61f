//! A trace's calls as columns of small numbers, which keeps a page of a million calls quick to load.

use std::borrow::Cow;
use std::hash::Hash;

use foldhash::HashMap;
use serde::Serialize;
use sigprof_core::__private::text;

use super::{hue, printable};
use crate::analyze::Timeline;
use crate::calls::{Call, Ending, LabelId, Names, TextId};
use crate::view::runs;

/// Keeps a page near 30 MB.
const MAX_CALLS: usize = 2_000_000;

#[derive(Serialize)]
pub(super) struct Threads<'a> {
    labels: Vec<Label>,
    details: Vec<Cow<'a, str>>,
    threads: Vec<Thread>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Label {
    text: String,
    hue: u32,
}

#[derive(Serialize)]
struct Thread {
    name: String,
    lanes: Vec<Lane>,
}

/// The calls at one depth.
#[derive(Default, Serialize)]
struct Lane {
    /// From the start of the call before.
    steps: Vec<u64>,
    durations: Vec<u64>,
    labels: Vec<usize>,
    details: Vec<usize>,
    open: Vec<usize>,
    #[serde(skip)]
    last_start: u64,
}

/// Numbers values in the order that they first come.
#[derive(Default)]
struct Numbering<T> {
    numbers: HashMap<T, usize>,
    values: Vec<T>,
}

impl<'a> Threads<'a> {
    /// `None` if there are no calls.
    pub fn new(mut timeline: Timeline, names: &'a Names) -> Option<Self> {
        let notes = Vec::from_iter(keep_longest(&mut timeline.calls, MAX_CALLS));
        let (mut labels, mut details) = (Numbering::default(), Numbering::default());
        let threads = timeline.calls.chunk_by(|a, b| a.thread == b.thread);
        let threads = Vec::from_iter(threads.map(|calls| Thread {
            name: printable(&runs::thread_name(calls[0].thread, names, &timeline.runs)),
            lanes: lanes(calls, &mut labels, &mut details),
        }));
        let label = |LabelId { name, shape }| Label {
            text: printable(&text::with_shape(&names[name], &names[shape])),
            hue: hue(&names[name]),
        };
        (!threads.is_empty() || !notes.is_empty()).then(|| Self {
            labels: labels.values.into_iter().map(label).collect(),
            details: (details.values.into_iter())
                .map(|detail| text::printable(&names[detail]))
                .collect(),
            threads,
            notes,
        })
    }
}

/// Returns a note if any had to go.
fn keep_longest(calls: &mut Vec<Call>, most: usize) -> Option<String> {
    let all = calls.len();
    let last_to_go = all.checked_sub(most + 1)?;
    let mut durations = Vec::from_iter(calls.iter().map(Call::ticks));
    let (_, &mut too_short, _) = durations.select_nth_unstable(last_to_go);
    calls.retain(|call| call.ticks() > too_short);
    Some(format!(
        "Calls of {} or less are left out of the timeline: {}. Use --focus to see them.",
        text::duration(too_short as f64 / 1e9),
        text::count((all - calls.len()) as u64),
    ))
}

fn lanes(
    calls: &[Call],
    labels: &mut Numbering<LabelId>,
    details: &mut Numbering<TextId>,
) -> Vec<Lane> {
    let mut lanes = Vec::<Lane>::new();
    for call in calls {
        let depth = call.depth as usize;
        lanes.resize_with(lanes.len().max(depth + 1), Lane::default);
        let lane = &mut lanes[depth];
        if call.ending == Ending::Open {
            lane.open.push(lane.steps.len());
        }
        lane.steps.push(call.start.saturating_sub(lane.last_start));
        lane.last_start = lane.last_start.max(call.start);
        lane.durations.push(call.ticks());
        lane.labels.push(labels.number(call.label));
        lane.details.push(details.number(call.detail));
    }
    lanes.retain(|lane| !lane.steps.is_empty());
    lanes
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn number(&mut self, value: T) -> usize {
        *self.numbers.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_the_shortest_calls_go_and_are_counted() {
        let call = |end| Call {
            thread: Default::default(),
            depth: 0,
            label: LabelId::default(),
            detail: TextId::default(),
            ops: 0,
            start: 0,
            end,
            ending: Ending::Returned,
            serial: 0,
            passes_filter: true,
        };
        let mut calls = Vec::from([50, 10, 90, 20, 70].map(call));
        assert_eq!(keep_longest(&mut calls, 5), None);
        let note = keep_longest(&mut calls, 3).unwrap();
        assert!(note.starts_with("Calls of 20.0 ns or less are left out of the timeline: 2."));
        assert_eq!(Vec::from_iter(calls.iter().map(Call::ticks)), [50, 90, 70]);
    }
}
