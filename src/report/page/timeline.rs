//! A trace's calls as columns of small numbers, which keeps a page of a million calls quick to load.

use std::borrow::Cow;
use std::hash::Hash;

use foldhash::HashMap;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use sigprof_core::table::text;

use super::{hue, printable};
use crate::Options;
use crate::analyze::{Findings, TimedCall};
use crate::calls::{Ending, LabelId, TextId};
use crate::view::runs;

/// Keeps a page near 30 MB.
const MAX_CALLS: usize = 2_000_000;

/// The columns are written straight from the calls, so that no second copy of them is held.
pub(super) struct PageTimeline<'a> {
    findings: &'a Findings,
    labels: Numbering<LabelId>,
    details: Numbering<TextId>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct PageLabel {
    text: String,
    hue: u32,
}

#[derive(Serialize)]
struct PageThread<L> {
    name: String,
    lanes: L,
}

/// The calls at one depth of one thread.
struct Level<'a> {
    calls: &'a [TimedCall],
    timeline: &'a PageTimeline<'a>,
}

/// A sequence that is made as it is written.
struct Lazy<F>(F);

/// Numbers values in the order that they first come.
#[derive(Default)]
struct Numbering<T> {
    numbers: HashMap<T, usize>,
    values: Vec<T>,
}

/// Puts the calls of each level together.
pub fn prepare(findings: &mut Findings) {
    findings.timeline.keep_longest(MAX_CALLS);
    (findings.timeline.calls).sort_unstable_by_key(|call| (call.thread, call.depth, call.serial));
}

impl<'a> PageTimeline<'a> {
    /// `None` if there are no calls.
    pub fn new(findings: &'a Findings, options: &Options) -> Option<Self> {
        let calls = &findings.timeline.calls;
        let notes = Vec::from_iter(findings.timeline.left_out.map(|(count, longest)| {
            format!(
                "Calls of {} or less are left out of the timeline: {}. Use {} to see them.",
                text::duration(longest as f64 / 1e9),
                text::count(count as u64),
                options.name("focus"),
            )
        }));
        (!calls.is_empty() || !notes.is_empty()).then(|| Self {
            findings,
            labels: calls.iter().map(|call| call.label).collect(),
            details: calls.iter().map(|call| call.detail).collect(),
            notes,
        })
    }
}

impl Serialize for PageTimeline<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Findings {
            timeline, names, ..
        } = self.findings;
        let label = |&label: &LabelId| PageLabel {
            text: printable(&names.label(label).to_string()),
            hue: hue(&names[label.name]),
        };
        let detail = |&detail: &TextId| -> Cow<'_, str> { text::printable(&names[detail]) };
        let threads = || {
            let threads = timeline.calls.chunk_by(|a, b| a.thread == b.thread);
            threads.map(|calls| PageThread {
                name: printable(&runs::thread_name(calls[0].thread, self.findings)),
                lanes: Lazy(move || {
                    let levels = calls.chunk_by(|a, b| a.depth == b.depth);
                    levels.map(move |calls| Level {
                        calls,
                        timeline: self,
                    })
                }),
            })
        };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("labels", &Lazy(|| self.labels.values.iter().map(label)))?;
        map.serialize_entry("details", &Lazy(|| self.details.values.iter().map(detail)))?;
        map.serialize_entry("threads", &Lazy(threads))?;
        map.serialize_entry("notes", &self.notes)?;
        map.end()
    }
}

impl Serialize for Level<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (
            calls,
            PageTimeline {
                labels, details, ..
            },
        ) = (|| self.calls.iter(), self.timeline);
        let step = |last_start: &mut u64, call: &TimedCall| {
            let step = call.start.saturating_sub(*last_start);
            *last_start += step;
            Some(step)
        };
        let open = || (0..self.calls.len()).filter(|&at| self.calls[at].ending == Ending::Open);
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("steps", &Lazy(|| calls().scan(0, step)))?;
        map.serialize_entry("durations", &Lazy(|| calls().map(|it| it.duration)))?;
        map.serialize_entry(
            "labels",
            &Lazy(|| calls().map(|it| labels.numbers[&it.label])),
        )?;
        map.serialize_entry(
            "details",
            &Lazy(|| calls().map(|it| details.numbers[&it.detail])),
        )?;
        map.serialize_entry("open", &Lazy(open))?;
        map.end()
    }
}

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Lazy<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

impl<T: Copy + Default + Eq + Hash> FromIterator<T> for Numbering<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut numbering = Self::default();
        for value in values {
            numbering.numbers.entry(value).or_insert_with(|| {
                numbering.values.push(value);
                numbering.values.len() - 1
            });
        }
        numbering
    }
}
