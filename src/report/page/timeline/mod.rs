//! A trace's calls, for the page to paint. They are written straight from the [`Findings`].

mod lane;
mod rows;
mod sites;

use std::ops::Range;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use sigprof_core::table::text;

use self::lane::{Bar, Lane};
use self::rows::{RowFinder, RowNumber};
use self::sites::{Numbering, Site};
use super::lazy::Lazy;
use super::printable;
use super::table::Positions;
use crate::Options;
use crate::analyze::{Findings, TimedCall};
use crate::calls::{Ending, TextId};
use crate::view::runs;

/// Keeps a page near 30 MB.
const MAX_CALLS: usize = 2_000_000;

pub(super) struct PageTimeline<'a> {
    findings: &'a Findings,
    positions: &'a Positions,
    /// One for each call.
    rows: Vec<Option<RowNumber>>,
    sites: Numbering<Site>,
    details: Numbering<TextId>,
    notes: Vec<String>,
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
    /// `None` if there are no calls.
    pub fn new(
        findings: &'a Findings,
        positions: &'a Positions,
        options: &Options,
    ) -> Option<Self> {
        let timeline = &findings.timeline;
        if timeline.calls.is_empty() && timeline.left_out.is_none() {
            return None;
        }
        let mut page = Self {
            findings,
            positions,
            rows: RowFinder::new(findings).of_calls(&timeline.calls),
            sites: Numbering::default(),
            details: Numbering::default(),
            notes: Vec::new(),
        };
        let calls = || page.shown(0..timeline.calls.len());
        let sites = calls().map(|(_, site)| site).collect();
        let details = calls().map(|(call, _)| call.detail).collect();
        let hidden = timeline.calls.len() - calls().count();
        (page.sites, page.details) = (sites, details);

        page.notes.extend(timeline.left_out.map(|(count, longest)| {
            format!(
                "Calls of {} or less are left out of the timeline: {}. Use {} to see them.",
                text::duration(longest as f64 / 1e9),
                text::count(count as u64),
                options.name("focus"),
            )
        }));
        page.notes.extend((hidden > 0).then(|| {
            let hidden = text::count(hidden as u64);
            format!("Calls of rows that the tree does not show are left out here too: {hidden}.")
        }));
        Some(page)
    }

    /// The calls at these positions, less those of rows that the tree leaves out.
    fn shown(&self, range: Range<usize>) -> impl Iterator<Item = (&'a TimedCall, Site)> {
        let calls = self.findings.timeline.calls[range.clone()].iter();
        calls.zip(&self.rows[range]).filter_map(|(call, &row)| {
            let is_shown = row.is_none_or(|row| self.positions.of(row.index()).is_some());
            is_shown.then_some((call, Site::of_call(call.label, row)))
        })
    }

    fn bar(&self, (call, site): (&TimedCall, Site)) -> Bar {
        Bar {
            start: call.start,
            duration: call.duration,
            label: self.sites.number(site),
            detail: self.details.number(call.detail),
            is_open: call.ending == Ending::Open,
            flow: 0,
        }
    }

    fn threads(&self) -> impl Iterator<Item = PageThread<'_>> {
        let mut end = 0;
        let threads = (self.findings.timeline.calls).chunk_by(|a, b| a.thread == b.thread);
        let threads = threads.map(move |calls| {
            let lanes = calls
                .chunk_by(|a, b| a.depth == b.depth)
                .filter_map(|level| {
                    let range = end..end + level.len();
                    end = range.end;
                    Lane::new(move || self.shown(range.clone()).map(|call| self.bar(call)))
                });
            PageThread {
                name: printable(&runs::thread_name(calls[0].thread, self.findings)),
                lanes: lanes.collect(),
            }
        });
        threads.filter(|thread| !thread.lanes.is_empty())
    }
}

impl Serialize for PageTimeline<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let labels = || (self.sites.values()).map(|it| it.describe(self.findings, self.positions));
        let details =
            || (self.details.values()).map(|it| text::printable(&self.findings.names[it]));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("labels", &Lazy(labels))?;
        map.serialize_entry("details", &Lazy(details))?;
        map.serialize_entry("threads", &Lazy(|| self.threads()))?;
        map.serialize_entry("gauges", &[0; 0])?;
        map.serialize_entry("notes", &self.notes)?;
        map.end()
    }
}
