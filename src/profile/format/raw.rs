//! Writes totals in the raw format.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::escape::{self, ABSENT};
use super::records;
use crate::Profile;
use crate::model::{Header, Histogram, Metric, Node};

pub(crate) use super::facts::header_lines;
pub use super::facts::read_fact;
pub use super::records::{SideRecord, read_record};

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
    /// The histogram of the finished calls.
    Durations,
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
            Self::Durations => "durations",
        }
    }

    /// In the order of a file. The shape stays where it is as metrics are added.
    fn all() -> impl Iterator<Item = Self> {
        let metrics = |is_basic| {
            let metrics = Metric::ALL
                .iter()
                .filter(move |it| it.is_basic() == is_basic);
            (metrics.copied().map(Self::Metric)).filter(|field| !Self::FIXED.contains(field))
        };
        (Self::FIXED.into_iter().chain(metrics(true)))
            .chain([Self::Shape, Self::Durations])
            .chain(metrics(false))
    }

    fn is_needed_by(self, nodes: &[Node]) -> bool {
        let mut totals = nodes.iter().map(|node| &node.totals);
        match self {
            Self::Metric(metric) => metric.is_basic() || totals.any(|it| it.get(metric).is_some()),
            Self::Durations => totals.any(|it| it.durations.calls() > 0),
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
            Self::Durations => push_durations(line, &totals.durations),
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
    let fields = Vec::from_iter(Field::all().filter(|field| field.is_needed_by(profile.nodes())));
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
        records::of_overruns(node.totals.overruns()).try_for_each(|line| emit(&line))?;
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

fn push_rounded(line: &mut String, value: f64, digits: usize) {
    let rounded = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    let _ = write!(line, "{rounded}");
}

/// Such as `25.06*980 31.02 1004000*2`: nanoseconds, and the number of calls if it is not one.
fn push_durations(line: &mut String, durations: &Histogram) {
    let start = line.len();
    for (seconds, calls) in durations.buckets() {
        if line.len() > start {
            line.push(' ');
        }
        // Four digits are enough to find the same bucket again.
        push_rounded(line, seconds * 1e9, 4);
        if calls > 1 {
            line.push('*');
            push_count(line, Some(calls));
        }
    }
    if line.len() == start {
        line.push_str(ABSENT);
    }
}

/// Reads the [`Field::Durations`] of a row. It is `None` if that is malformed.
#[must_use]
pub fn read_durations(field: &str) -> Option<Histogram> {
    let mut durations = Histogram::default();
    for bucket in field.split_ascii_whitespace().filter(|&it| it != ABSENT) {
        let (nanoseconds, calls) = bucket.split_once('*').unwrap_or((bucket, "1"));
        // No clock counts past 2⁶⁴ seconds or finer than 2⁻⁶⁴, which bounds the buckets of a row.
        let is_possible = |&time: &f64| time == 0.0 || (1e-11..1e29).contains(&time);
        let nanoseconds = nanoseconds.parse().ok().filter(is_possible)?;
        durations.record(nanoseconds / 1e9, calls.parse().ok()?);
    }
    Some(durations)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bucket_survives_being_written() {
        let mut durations = Histogram::default();
        let seconds = std::iter::successors(Some(1e-10), |seconds| Some(seconds * 1.002));
        for (seconds, calls) in seconds.take_while(|&it| it < 1e5).chain([0.0]).zip(1..) {
            durations.record(seconds, calls % 3);
        }
        let mut field = String::new();
        push_durations(&mut field, &durations);
        assert_eq!(read_durations(&field), Some(durations));
    }
}
