//! A value in a table, which knows how people read it.

use std::fmt;
use std::sync::Arc;

use super::text;
use crate::Row;
use crate::model::{Header, Metric, Totals, Unit};

/// A typed value. Printing it rounds it and adds its unit.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum Cell {
    /// Unknown, or of no meaning on this line.
    Absent,
    /// Any text of the user's.
    Text(Arc<str>),
    /// Names, from the top level down.
    Path(Vec<Arc<str>>),
    /// Threads, each with its name and the path that it was in.
    Threads(Vec<(String, Vec<Arc<str>>)>),
    /// Yes or no.
    Flag(bool),
    /// So many of something.
    Count(u64),
    /// A length of time.
    Seconds(f64),
    /// Seconds since the start, which keep all their digits.
    Moment(f64),
    /// Seconds more, or fewer.
    Difference(f64),
    /// A fraction of the whole.
    Share(f64),
    /// A fraction by which something grew or shrank.
    Change(f64),
    /// Any other number, such as a rate.
    Number(f64),
    /// A value of the user's, which may be of any size.
    Reading(f64),
}

impl Cell {
    /// The value of `metric` in `totals`, which are in the ticks of `header`.
    #[must_use]
    pub fn of_metric(metric: Metric, totals: &Totals, header: &Header) -> Self {
        let value = totals.get(metric);
        match metric.unit() {
            _ if metric == Metric::Calls && totals.lacks_calls => Self::Absent,
            _ if metric.is_perf_event() && totals.lacks_perf_events() => Self::Absent,
            Unit::Count => value.map(Self::Count).into(),
            Unit::Ticks => value.map(|it| Self::Seconds(header.seconds(it))).into(),
            Unit::Flag => Self::Flag(value == Some(1)),
        }
    }

    /// The names of `row` and of those that enclose it.
    #[must_use]
    pub fn path(row: Row<'_>) -> Self {
        let mut names = Vec::from_iter(row.ancestry().map(|row| row.label().name.clone()));
        names.reverse();
        Self::Path(names)
    }

    /// What the worst call left of its budget, which is negative if it overran. It is absent if
    /// the calls had several budgets, and the totals cannot tell.
    #[must_use]
    pub fn margin(totals: &Totals, header: &Header) -> Self {
        let seconds = |metric| Some(header.seconds(totals.get(metric)?));
        let times = seconds(Metric::Budget).zip(seconds(Metric::Longest));
        let overruns = totals.get(Metric::Overruns);
        let agrees = |&margin: &f64| overruns.is_none_or(|count| (count > 0) == (margin < 0.0));
        let of_tightest = times.map(|(budget, longest)| budget - longest);
        let of_worst = (totals.overruns().first()).map(|it| -it.worst_excess.as_secs_f64());
        (of_worst
            .or(of_tightest.filter(agrees))
            .map(Self::Difference))
        .into()
    }

    /// `count` for each of `seconds`, unless either is zero.
    #[must_use]
    pub fn rate(count: f64, seconds: f64) -> Self {
        ((count > 0.0 && seconds > 0.0).then(|| Self::Number(count / seconds))).into()
    }

    /// The value, if it is a number with a fraction.
    #[must_use]
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Seconds(value)
            | Self::Moment(value)
            | Self::Difference(value)
            | Self::Share(value)
            | Self::Change(value)
            | Self::Number(value)
            | Self::Reading(value) => Some(value),
            _ => None,
        }
    }
}

impl From<Option<Self>> for Cell {
    fn from(cell: Option<Self>) -> Self {
        cell.unwrap_or(Self::Absent)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Absent => Ok(()),
            Self::Text(ref text) => f.write_str(text),
            Self::Path(ref names) => f.write_str(&names.join(":")),
            Self::Threads(ref threads) => {
                let each = threads
                    .iter()
                    .map(|(name, path)| format!("{name} in {}", path.join(":")));
                f.write_str(&Vec::from_iter(each).join("; "))
            }
            Self::Flag(flag) => flag.fmt(f),
            Self::Count(count) => f.write_str(&text::count(count)),
            Self::Seconds(seconds) => f.write_str(&text::duration(seconds)),
            Self::Moment(seconds) => write!(f, "{seconds:.9} s"),
            Self::Difference(seconds) if seconds > 0.0 => write!(f, "+{}", text::duration(seconds)),
            Self::Difference(seconds) => f.write_str(&text::duration(seconds)),
            Self::Share(share) => f.write_str(&text::percent(share)),
            // Adding zero turns the -0 that rounding can leave into 0.
            Self::Change(by) => write!(f, "{:+.1}%", (by * 1000.0).round() / 10.0 + 0.0),
            Self::Number(number) => f.write_str(&text::figure(number)),
            Self::Reading(value) => f.write_str(&text::reading(value)),
        }
    }
}
