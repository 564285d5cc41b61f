//! One row of the timeline as columns of small numbers, which keeps a large page quick to load.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::page::lazy::Lazy;

/// A call, a flow or a visit. Times are in nanoseconds.
#[derive(Clone, Copy)]
pub(super) struct Bar {
    pub start: u64,
    pub duration: u64,
    /// Positions in the page's lists.
    pub label: u32,
    pub detail: u32,
    /// The flow that it is, or is a stage of, counted from 1. It is 0 for none.
    pub flow: u32,
}

/// Makes the bars, in the order that they start, once for each column.
pub(super) struct Lane<'a>(Box<dyn Fn() -> Bars<'a> + 'a>);

type Bars<'a> = Box<dyn Iterator<Item = Bar> + 'a>;

impl<'a> Lane<'a> {
    /// `None` if there are no bars.
    pub fn new<I: Iterator<Item = Bar> + 'a>(bars: impl Fn() -> I + 'a) -> Option<Self> {
        bars().next()?;
        Some(Self(Box::new(move || Box::new(bars()))))
    }
}

impl Serialize for Lane<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(bars) = self;
        let has_flows = bars().any(|bar| bar.flow > 0);
        let flows = || bars().take_while(|_| has_flows).map(|bar| bar.flow);
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("steps", &Lazy(|| steps(bars().map(|bar| bar.start))))?;
        map.serialize_entry("durations", &Lazy(|| bars().map(|bar| bar.duration)))?;
        map.serialize_entry("labels", &Lazy(|| bars().map(|bar| bar.label)))?;
        map.serialize_entry("details", &Lazy(|| bars().map(|bar| bar.detail)))?;
        map.serialize_entry("flows", &Lazy(flows))?;
        map.end()
    }
}

/// The time from each moment to the next, which has fewer digits.
pub(super) fn steps(moments: impl Iterator<Item = u64>) -> impl Iterator<Item = u64> {
    moments.scan(0, |last: &mut u64, moment| {
        let step = moment.saturating_sub(*last);
        *last += step;
        Some(step)
    })
}
