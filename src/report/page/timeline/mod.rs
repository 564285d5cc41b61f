//! A trace, for the page to paint. Its calls are written straight from the [`Findings`].

mod gauges;
mod handovers;
mod lane;
mod rows;
mod sites;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use sigprof_core::internal::table::{caveats, text};

use self::lane::{Bar, Lane};
use self::rows::{RowFinder, RowNumber};
use self::sites::{Numbering, Site};
use super::lazy::Lazy;
use super::printable;
use super::table::Positions;
use crate::Options;
use crate::analyze::Findings;
use crate::calls::{FLOWS_THREAD, TextId, ThreadId};
use crate::choice::Choice;
use crate::view::runs;

/// Keeps a page near 30 MB.
const MAX_CALLS: usize = 2_000_000;

pub(super) struct PageTimeline<'a> {
    findings: &'a Findings,
    positions: &'a Positions,
    /// One for each call.
    rows: Vec<Option<RowNumber>>,
    handovers: BTreeMap<ThreadId, Vec<Vec<Bar>>>,
    sites: Numbering<Site>,
    details: Numbering<TextId>,
    excerpt: Option<Stretch>,
    notes: Vec<String>,
}

/// In nanoseconds.
#[derive(Serialize)]
struct Stretch {
    from: Option<u128>,
    to: Option<u128>,
}

#[derive(Serialize)]
struct PageThread<'a> {
    name: String,
    lanes: Vec<Lane<'a>>,
}

/// Puts the calls of each level together.
pub fn prepare(findings: &mut Findings) {
    findings.timeline.keep_longest(MAX_CALLS);
    (findings.timeline.calls).sort_unstable_by_key(|call| (call.thread, call.depth, call.serial));
}

impl<'a> PageTimeline<'a> {
    /// `None` if there is nothing to put on it.
    pub fn new(
        findings: &'a Findings,
        positions: &'a Positions,
        options: &Options,
    ) -> Option<Self> {
        let timeline = &findings.timeline;
        let counts = [
            timeline.calls.len(),
            timeline.flows.len(),
            timeline.readings.len(),
        ];
        if counts == [0; 3] && timeline.left_out.is_none() {
            return None;
        }
        let rows = RowFinder::new(findings);
        let mut page = Self {
            findings,
            positions,
            rows: rows.of_calls(&timeline.calls),
            handovers: BTreeMap::new(),
            sites: Numbering::default(),
            details: Numbering::default(),
            excerpt: options.picking().is_given().then(|| Stretch {
                from: options.from.map(|time| time.as_nanos()),
                to: options.to.map(|time| time.as_nanos()),
            }),
            notes: runs::trace_notes(findings),
        };
        // The tree has these.
        let caveats = caveats(&findings.profile);
        page.notes.retain(|note| !caveats.contains(note));

        let mut hidden = 0;
        for (call, &row) in timeline.calls.iter().zip(&page.rows) {
            if page.is_shown(row) {
                page.sites.add(Site::of_call(call, row, timeline));
                page.details.add(call.detail);
            } else {
                hidden += 1;
            }
        }
        page.handovers = page.handovers(&rows);

        page.notes.extend(timeline.left_out.map(|(count, longest)| {
            format!(
                "Calls of {} or less are left out of the timeline: {}. Use {} to see them.",
                text::duration(longest as f64 / 1e9),
                text::count(count as u64),
                options.name(Choice::Focus),
            )
        }));
        page.notes.extend((hidden > 0).then(|| {
            let hidden = text::count(hidden);
            format!("Calls of rows that the tree does not show are left out here too: {hidden}.")
        }));
        Some(page)
    }

    /// A call whose row is unknown is shown.
    fn is_shown(&self, row: Option<RowNumber>) -> bool {
        row.is_none_or(|row| self.positions.of(row.index()).is_some())
    }

    /// Of the calls at these positions.
    fn bars(&self, range: Range<usize>) -> impl Iterator<Item = Bar> {
        let timeline = &self.findings.timeline;
        let calls = timeline.calls[range.clone()].iter();
        let shown = (calls.zip(&self.rows[range])).filter(|&(_, &row)| self.is_shown(row));
        shown.map(|(call, &row)| Bar {
            start: call.start,
            duration: call.duration,
            label: self.sites.number(Site::of_call(call, row, timeline)),
            detail: self.details.number(call.detail),
            flow: 0,
        })
    }

    /// Run by run: the flows, the threads in the order that flows pass them, and the rest. A thread's
    /// handovers stand above its calls.
    fn threads(&self) -> impl Iterator<Item = PageThread<'_>> {
        let Findings {
            timeline, names, ..
        } = self.findings;
        let mut stages = BTreeMap::new();
        for flow in &timeline.flows {
            for (at, stage) in timeline.stages(flow).iter().enumerate() {
                // A flow whose first stages are not known makes the later ones seem early.
                let latest = stages.entry(stage.thread).or_default();
                *latest = at.max(*latest);
            }
        }
        let mut threads = BTreeMap::<_, Vec<_>>::new();
        let mut add = |thread: ThreadId, lane| {
            let is_real = *names[names[thread].name] != *FLOWS_THREAD;
            let stage = stages.get(&thread).copied().unwrap_or(usize::MAX);
            threads
                .entry((names[thread].run, is_real, stage, thread))
                .or_default()
                .extend(lane);
        };
        for (&thread, lanes) in &self.handovers {
            for bars in lanes {
                add(thread, Lane::new(|| bars.iter().copied()));
            }
        }
        let mut end = 0;
        for level in (timeline.calls).chunk_by(|a, b| (a.thread, a.depth) == (b.thread, b.depth)) {
            let range = end..end + level.len();
            end = range.end;
            add(level[0].thread, Lane::new(move || self.bars(range.clone())));
        }
        threads.retain(|_, lanes| !lanes.is_empty());
        threads.into_iter().map(|((.., thread), lanes)| PageThread {
            name: printable(&runs::thread_name(thread, self.findings)),
            lanes,
        })
    }
}

impl Serialize for PageTimeline<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self {
            findings,
            positions,
            ..
        } = *self;
        let has_budgets = self.sites.values().any(Site::has_budget);
        let labels =
            || (self.sites.values()).map(|it| it.describe(findings, positions, has_budgets));
        let is_of_incidents = findings.has_stretches && findings.runs.len() == 1;
        let details = || (self.details.values()).map(|it| text::printable(&findings.names[it]));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("labels", &Lazy(labels))?;
        map.serialize_entry("details", &Lazy(details))?;
        map.serialize_entry("threads", &Lazy(|| self.threads()))?;
        map.serialize_entry("gauges", &Lazy(|| gauges::all(findings)))?;
        map.serialize_entry("excerpt", &self.excerpt)?;
        map.serialize_entry("isOfIncidents", &is_of_incidents)?;
        map.serialize_entry("notes", &self.notes)?;
        map.end()
    }
}
