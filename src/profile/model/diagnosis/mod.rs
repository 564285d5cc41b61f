//! Says which scope made a call late, by how much, and why.

mod reason;
#[cfg(test)]
mod tests;
mod usual;

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

pub use self::reason::Reason;
use self::usual::{Habits, Suspect};
use super::{Label, Overrun};
use crate::table::text;
use crate::{Profile, Row};

/// An [`Overrun`] with its cause. Printing it gives a sentence such as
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
    /// The late call.
    pub overrun: &'a Overrun,
    /// The path, from the top level, of the deepest scope that explains at least half of the time
    /// that the call took more than usual. It is the path of `row` if no scope inside it does.
    pub culprit: Vec<Label>,
    /// How much longer the culprit took than it usually does.
    pub excess: Duration,
    /// Whether the call was no slower than the row's other calls, or the only one. The culprit is
    /// then the deepest scope with half of its time, and the excess is the time past the budget.
    pub is_usual: bool,
    /// What the thread did in that time, where the system can tell.
    pub reason: Option<Reason>,
    /// The culprit's whole time in this call, unless it is the call itself.
    inner_time: Option<Duration>,
}

impl Profile {
    /// The cause of each [overrun that was kept](Row::worst_overruns), of all rows. The call that
    /// passed its budget by the most comes first. [`Diagnosis`] has an example.
    #[must_use]
    pub fn diagnoses(&self) -> Vec<Diagnosis<'_>> {
        let mut all = Vec::new();
        for habits in Habits::of_late_rows(self) {
            let overruns = habits.row.worst_overruns().iter();
            all.extend(overruns.map(|overrun| Diagnosis::new(&habits, overrun)));
        }
        all.sort_by_key(|it| Reverse(it.overrun.excess()));
        all
    }
}

impl<'a> Diagnosis<'a> {
    fn new(habits: &Habits<'a>, overrun: &'a Overrun) -> Self {
        let suspects = habits.suspects(overrun);
        let [time, budget, late] =
            [overrun.duration, overrun.budget, overrun.excess()].map(|it| it.as_secs_f64());
        // A row whose calls are mostly late would otherwise have little or nothing to explain.
        let excess = time - habits.usual_seconds.min(budget);
        let stalled = habits.deepest(&suspects, Suspect::excess, excess / 2.0);
        let is_usual = !habits.has_other_calls()
            || (stalled.is_none() && time - habits.usual_seconds < late / 2.0);
        let (at, excess) = match stalled {
            _ if is_usual => (habits.deepest(&suspects, |it| it.seconds, time / 2.0), late),
            Some(at) => (stalled, suspects[at].excess()),
            None => (None, time - habits.usual_seconds),
        };

        let inside = usual::ancestry(&suspects, at).map(|at| suspects[at].part.label.clone());
        let around = (habits.row.ancestry()).filter(|_| habits.is_nested || at.is_none());
        let mut culprit = Vec::from_iter(inside.chain(around.map(|row| row.label().clone())));
        culprit.reverse();
        let to_explain = match at {
            Some(at) if is_usual => suspects[at].seconds,
            None if is_usual => time,
            _ => excess,
        };
        Self {
            row: habits.row,
            overrun,
            culprit,
            excess: Duration::try_from_secs_f64(excess).unwrap_or(overrun.duration),
            is_usual,
            reason: reason::find(habits, overrun, &suspects, at, to_explain),
            inner_time: at.map(|at| suspects[at].part.time),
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
}

impl fmt::Display for Diagnosis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |time: Duration| text::duration(time.as_secs_f64());
        let took = shown(self.overrun.duration);
        let budget = budget_beside(&shown(self.overrun.budget), &took);
        write!(f, "{} took {took} of {budget}: ", self.call_name())?;
        let name = self.culprit.last().map_or("", |label| &label.name);
        match (self.inner_time, self.is_usual) {
            (Some(_), false) => write!(f, "{name} took {} more than usual", shown(self.excess)),
            (Some(time), true) => write!(f, "{name} took {} of that", shown(time)),
            (None, false) => write!(f, "it took {} more than usual", shown(self.excess)),
            (None, true) => write!(f, "no scope inside it stands out"),
        }?;
        (self.reason).map_or(Ok(()), |reason| write!(f, ", {reason}"))
    }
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
