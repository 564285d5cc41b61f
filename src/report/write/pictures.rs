//! The formats that the [`page`](crate::page) module draws.

use super::{Format, Writer};
use crate::analyze::{Kept, Plan};
use crate::page;

impl Format {
    /// One page that needs no network, with all that there is data for.
    pub const HTML: Self = Self {
        plan: Some(Plan {
            calls: Kept::TimelineIfAny,
            ..Plan::tree()
        }),
        prepare: page::prepare,
        ..Self::new(
            "html",
            "A page with the tree, a flame graph, a timeline, the roofline and the comparison",
            Writer::Page(page::write),
        )
        .with_extension("html")
        .with_percentiles()
    };

    /// A flame graph with no script.
    pub const SVG: Self =
        Self::new("svg", "A flame graph", Writer::Profile(page::write_svg)).with_extension("svg");
}
