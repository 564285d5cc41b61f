//! Puts an incident into words.

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

use super::samples::Function;
use super::{Finding, Label, Overrun, Reason};
use crate::table::text;
use crate::{Profile, Row};

/// An [`Overrun`] with its row. Printing it gives a sentence such as
/// `dwell 36 took 157 ms of 64: compress took 150 ms more than usual, blocked`.
///
/// ```
/// # use sigprof_core as sigprof;
/// use std::{thread, time::Duration};
///
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     sigprof::scope!("dwell", budget = Duration::from_millis(1));
///     sigprof::scope!("compress");
///     thread::sleep(Duration::from_millis(5));
/// })?;
/// let worst = &profile.diagnoses()[0];
/// assert_eq!(worst.row.name(), "dwell");
/// println!("{worst}");
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnosis<'a> {
    /// The row that has the budget.
    pub row: Row<'a>,
    /// The incident.
    pub overrun: &'a Overrun,
    /// The path, from the top level, of the deepest scope that explains the delay. It is the path of
    /// `row` if that is the call's own code, and empty if the evidence does not decide.
    pub culprit: Vec<Label>,
    /// How much time the culprit cost the call.
    pub excess: Duration,
    /// Whether the call was no slower than calls like it, or the only one. The culprit is then the
    /// deepest scope with much of its time, and the excess is the time past the budget.
    pub is_usual: bool,
    /// What the thread did in that time, where the system can tell.
    pub reason: Option<Reason>,
}

impl Profile {
    /// Each [incident that was kept](Row::worst_overruns), of all rows. The one with the latest call
    /// comes first. [`Diagnosis`] has an example.
    #[must_use]
    pub fn diagnoses(&self) -> Vec<Diagnosis<'_>> {
        let of_row = |row| (Row::worst_overruns(row).iter()).map(move |it| Diagnosis::new(row, it));
        let mut all = Vec::from_iter(self.rows().flat_map(of_row));
        all.sort_by_key(|it| Reverse(it.overrun.worst_excess));
        all
    }
}

impl<'a> Diagnosis<'a> {
    fn new(row: Row<'a>, overrun: &'a Overrun) -> Self {
        Self {
            row,
            overrun,
            culprit: overrun.cause.culprit.clone(),
            excess: match overrun.finding {
                Finding::Stalled | Finding::HeldUp => overrun.culprit_time,
                Finding::Usual | Finding::NotExamined => overrun.excess(),
            },
            is_usual: overrun.finding == Finding::Usual,
            reason: overrun.cause.reason,
        }
    }

    /// What the late call goes by, such as `dwell 36`: its detail, after the row's name unless it
    /// begins with that, and its rank if it has one.
    #[must_use]
    pub fn call_name(&self) -> String {
        let (name, detail) = (self.row.name(), &*self.overrun.detail);
        let call = match detail {
            "" => name.to_owned(),
            _ if detail.starts_with(name) => detail.to_owned(),
            _ => format!("{name} {detail}"),
        };
        match self.overrun.rank {
            Some(rank) => format!("{call} on rank {rank}"),
            None => call,
        }
    }

    /// The function that the culprit ran most, if its samples stand for much of the culprit's time.
    #[doc(hidden)]
    #[must_use]
    pub fn function(&self) -> Option<Function<'a>> {
        let busiest = self.overrun.samples.functions().into_iter().next();
        let is_stopped = matches!(self.reason, Some(Reason::Blocked | Reason::Preempted));
        busiest.filter(|it| !is_stopped && it.hits.time >= self.overrun.culprit_time / 3)
    }

    /// The time that the culprit waited for a core, if that is much of the excess.
    fn wait_for_core(&self) -> Option<Duration> {
        let ready = self.overrun.system?.ready?;
        (self.overrun.finding == Finding::Stalled && ready > self.excess / 4).then_some(ready)
    }

    fn write_finding(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = shown(self.overrun.culprit_time);
        let is_itself = self.culprit.last() == Some(self.row.label());
        match (self.overrun.finding, self.culprit.last().map(|it| &it.name)) {
            (Finding::NotExamined, _) => write!(f, "its calls were gone before they were examined"),
            (Finding::Stalled, None) => {
                write!(f, "it took {time} more than usual, in no one scope")
            }
            (Finding::HeldUp, None) => write!(f, "it was queued {time} more than usual"),
            (Finding::Usual, None) => write!(f, "no scope inside it stands out"),
            (Finding::Stalled, _) if is_itself => write!(f, "it took {time} more than usual"),
            (Finding::Usual, _) if is_itself => write!(f, "its own code took {time} of that"),
            (Finding::HeldUp, _) if is_itself => write!(f, "it was queued {time} behind others"),
            (Finding::Stalled, Some(name)) => write!(f, "{name} took {time} more than usual"),
            (Finding::Usual, Some(name)) => write!(f, "{name} took {time} of that"),
            (Finding::HeldUp, Some(name)) => write!(f, "it was queued {time} behind {name}"),
        }
    }
}

impl fmt::Display for Diagnosis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let took = shown(self.overrun.duration);
        let budget = budget_beside(&shown(self.overrun.budget), &took);
        write!(f, "{} took {took} of {budget}: ", self.call_name())?;
        self.write_finding(f)?;
        if let Some(reason) = self.reason {
            write!(f, ", {reason}")?;
        }
        if let Some(Function { site, hits }) = self.function() {
            let (name, all) = (site.name(), self.overrun.samples.sum().count);
            write!(f, ", in {name} for {} of {all} samples", hits.count)?;
        }
        if let Some(ready) = self.wait_for_core() {
            write!(f, " ({} waiting for a core)", shown(ready))?;
        }
        let is_stopped = matches!(self.reason, Some(Reason::Blocked | Reason::Preempted));
        let other = (self.overrun.meanwhile.first()).filter(|it| is_stopped && !it.is_wait);
        match other.and_then(|other| Some((&other.thread, &other.path.last()?.name))) {
            Some((thread, scope)) => write!(f, " while {thread} was in {scope}"),
            None => Ok(()),
        }
    }
}

fn shown(time: Duration) -> String {
    text::duration(time.as_secs_f64())
}

/// A budget as it was written in the program: `64` beside `157 ms`, and `2.5 ms` beside `1.20 s`.
fn budget_beside(budget: &str, took: &str) -> String {
    let (mut number, unit) = budget.split_once(' ').unwrap_or((budget, ""));
    if number.contains('.') {
        number = number.trim_end_matches('0').trim_end_matches('.');
    }
    if unit.is_empty() || took.rsplit(' ').next() == Some(unit) {
        number.into()
    } else {
        format!("{number} {unit}")
    }
}
