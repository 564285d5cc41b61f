//! Writes totals in the raw format.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::escape::{self, ABSENT};
use super::records;
use crate::Profile;
use crate::model::time::can_infer_side_by_side;
use crate::model::{Header, Metric, Node, Source};
use crate::output::background::giving_way;

pub(crate) use super::facts::header_lines;
pub use super::facts::read_fact;
pub use super::incidents::{read_system, write_system};
pub use super::records::{SideRecord, read_record};
pub use super::samples::Sampled;

/// The value of the `format` key.
pub const FORMAT: &str = "sigprof 1";

/// The last line of a whole file.
pub const END: &str = "# end";

/// A column of an accumulate file, after the tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// The value of a metric.
    Metric(Metric),
    /// Operations in one call, as VSIPL++ gives them.
    OpsPerCall,
    /// Millions of operations a second, as VSIPL++ gives them.
    Mops,
    /// Element types and sizes.
    Shape,
}

impl Field {
    /// The columns that VSIPL++ has too. They come first, whatever a file calls them.
    pub const FIXED: [Self; 4] = [
        Self::Metric(Metric::Time),
        Self::Metric(Metric::Calls),
        Self::OpsPerCall,
        Self::Mops,
    ];

    /// The column that has this name in the column line.
    #[must_use]
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|field| field.name() == name)
    }

    /// Its name in the column line.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Metric(metric) => metric.column(),
            Self::OpsPerCall => "op count",
            Self::Mops => "mops",
            Self::Shape => "shape",
        }
    }

    /// In the order of a file. The shape stays where it is as metrics are added.
    fn all() -> impl Iterator<Item = Self> {
        let metrics = |is_basic| {
            let metrics = (Metric::ALL.iter())
                .filter(move |it| it.is_basic() == is_basic && !it.is_from(Source::Subtree));
            (metrics.copied().map(Self::Metric)).filter(|field| !Self::FIXED.contains(field))
        };
        (Self::FIXED.into_iter().chain(metrics(true)))
            .chain([Self::Shape])
            .chain(metrics(false))
    }

    fn is_needed_by(self, profile: &Profile) -> bool {
        let mut totals = profile
            .nodes()
            .iter()
            .map(|node| &node.totals)
            .inspect(giving_way);
        match self {
            Self::Metric(Metric::SideBySide) => !can_infer_side_by_side(profile),
            Self::Metric(metric) => metric.is_basic() || totals.any(|it| it.get(metric).is_some()),
            Self::OpsPerCall | Self::Mops | Self::Shape => true,
        }
    }

    fn push(self, line: &mut String, Node { label, totals, .. }: &Node, header: &Header) {
        match self {
            Self::Metric(metric) => push_count(line, totals.get(metric)),
            Self::OpsPerCall => push_count(line, Some(totals.ops / totals.calls.max(1))),
            Self::Mops if totals.ticks == 0 => line.push('0'),
            Self::Mops => {
                let mops = totals.ops as f64 / 1e6 / header.seconds(totals.ticks);
                push_rounded(line, mops, 6);
            }
            Self::Shape => escape::push_optional(line, &label.shape),
        }
    }
}

/// Writes `profile` as a whole accumulate file.
///
/// # Errors
///
/// If `out` fails.
pub fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    for_each_line(profile, |line| writeln!(out, "{line}"))
}

/// Gives each line of `profile`'s accumulate file to `emit`, without its line ending.
pub(crate) fn for_each_line(
    profile: &Profile,
    mut emit: impl FnMut(&str) -> io::Result<()>,
) -> io::Result<()> {
    header_lines(&profile.header, "pm_accum").try_for_each(|line| emit(&line))?;
    let fields = Vec::from_iter(Field::all().filter(|field| field.is_needed_by(profile)));
    let names = Vec::from_iter(fields.iter().map(|field| field.name()));
    emit(&format!("# tag : {}", names.join(" : ")))?;

    let mut line = String::new();
    // The line begins with the previous row's tag, which holds this row's ancestors.
    let mut tag_ends: Vec<usize> = Vec::new();
    for node in profile.nodes() {
        tag_ends.truncate(node.depth);
        line.truncate(tag_ends.last().copied().unwrap_or(0));
        if !tag_ends.is_empty() {
            line.push(':');
        }
        escape::push_name(&mut line, &node.label.name);
        tag_ends.push(line.len());
        for field in &fields {
            line.push_str(" : ");
            field.push(&mut line, node, &profile.header);
        }
        emit(&line)?;
        records::of_row(&node.totals).try_for_each(|line| emit(&line))?;
    }
    records::of_run(profile).try_for_each(|line| emit(&line))?;
    emit(END)
}

fn push_count(line: &mut String, count: Option<u64>) {
    match count {
        Some(count) => line.push_str(itoa::Buffer::new().format(count)),
        None => line.push_str(ABSENT),
    }
}

pub(super) fn push_rounded(line: &mut String, value: f64, digits: usize) {
    let rounded = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    let _ = write!(line, "{rounded}");
}
