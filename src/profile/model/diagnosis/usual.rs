//! Works out what each scope usually takes in one call of a row, to set a late call against.

use std::collections::{HashMap, HashSet};
use std::iter;
use std::rc::Rc;

use crate::model::{Label, Metric, Overrun, Part};
use crate::{Profile, Row};

/// Each row by its parent's index and its label.
type RowsByLabel<'a> = HashMap<(Option<usize>, &'a Label), Row<'a>>;

/// The ordinary calls of a row that has overruns.
pub(super) struct Habits<'a> {
    pub row: Row<'a>,
    pub is_nested: bool,
    /// Of a whole call.
    pub usual_seconds: f64,
    profile: &'a Profile,
    rows: Rc<RowsByLabel<'a>>,
    /// By a row's index, or `None` for a flow's queue: the usual seconds in one call.
    usual_inside: HashMap<Option<usize>, Usual>,
}

/// Two estimates, each of which errs upwards in cases where the other does not.
#[derive(Clone, Copy)]
struct Usual {
    /// The time in one call, over the calls that were not kept as overruns.
    in_other_calls: Option<f64>,
    /// The time of one of its own calls, leaving out as many of the longest as there were overruns.
    each: Option<f64>,
}

/// A part of a late call, beside what is usual for it.
pub(super) struct Suspect<'a> {
    pub part: &'a Part,
    /// A position among the suspects.
    pub parent: Option<usize>,
    /// `None` for a flow's queue.
    pub row: Option<Row<'a>>,
    pub seconds: f64,
    pub usual_seconds: f64,
}

impl<'a> Habits<'a> {
    pub fn of_late_rows(profile: &'a Profile) -> impl Iterator<Item = Self> {
        let mut rows = None;
        let key = |row: Row<'a>| ((row.parent().map(Row::index), row.label()), row);
        let late = profile.rows().filter(|it| !it.worst_overruns().is_empty());
        late.map(move |row| {
            let rows = rows.get_or_insert_with(|| Rc::new(profile.rows().map(key).collect()));
            Self::new(profile, row, Rc::clone(rows))
        })
    }

    fn new(profile: &'a Profile, row: Row<'a>, rows: Rc<RowsByLabel<'a>>) -> Self {
        let mut habits = Self {
            row,
            is_nested: profile.header.nested,
            usual_seconds: 0.0,
            profile,
            rows,
            usual_inside: HashMap::new(),
        };
        let kept = row.worst_overruns();
        let mut in_kept = HashMap::new();
        for suspect in kept.iter().flat_map(|overrun| habits.suspects(overrun)) {
            *in_kept.entry(suspect.row.map(Row::index)).or_insert(0.0) += suspect.seconds;
        }
        let usual = |(at, in_kept): (Option<usize>, f64)| {
            let inner = at.map(|at| profile.row_at(at));
            (at, habits.estimate(inner, in_kept))
        };
        habits.usual_inside = in_kept.into_iter().map(usual).collect();
        let in_kept = kept.iter().map(|it| it.duration.as_secs_f64()).sum();
        habits.usual_seconds = habits.settle(habits.estimate(Some(row), in_kept), Some(row), 1);
        habits
    }

    fn finished_calls(&self) -> u64 {
        self.row.calls().saturating_sub(self.row.open_calls())
    }

    pub fn has_other_calls(&self) -> bool {
        self.finished_calls() > 1
    }

    /// What one of the calls that were not kept has of `all`, of which the kept ones have `in_kept`.
    pub fn in_other_calls(&self, all: f64, in_kept: f64) -> Option<f64> {
        let kept = self.row.worst_overruns().len() as u64;
        let others = self.finished_calls().saturating_sub(kept);
        (others > 0).then(|| (all - in_kept).max(0.0) / others as f64)
    }

    fn estimate(&self, inner: Option<Row<'_>>, in_kept: f64) -> Usual {
        let ticks = match inner {
            Some(inner) => inner.totals().ticks,
            None => self.row.totals().get(Metric::Queued).unwrap_or(0),
        };
        let stalls = self.row.overruns().min(self.finished_calls() / 2);
        Usual {
            in_other_calls: self.in_other_calls(self.profile.header.seconds(ticks), in_kept),
            each: inner.and_then(|inner| mean_without_longest(inner, stalls)),
        }
    }

    /// The usual seconds of `inner`, which a late call made `calls` calls of.
    fn settle(&self, usual: Usual, inner: Option<Row<'_>>, calls: u64) -> f64 {
        let others_were_on_time = self.row.overruns() <= self.row.worst_overruns().len() as u64;
        // A flat row also has calls from elsewhere, and an open call may have hung.
        let is_exact = others_were_on_time && self.is_nested && self.row.open_calls() == 0;
        let usual_calls = inner.map_or(0, Row::calls) as f64 / self.finished_calls().max(1) as f64;
        let by_calls = (usual.each).map(|each| each * usual_calls.min(calls as f64));
        match usual.in_other_calls {
            Some(seconds) if is_exact => seconds,
            seconds => (seconds.into_iter().chain(by_calls).reduce(f64::min)).unwrap_or(0.0),
        }
    }

    /// The parts of `overrun`, depth first. One whose row a report has hidden is left out, and those
    /// inside it move up.
    pub fn suspects(&self, overrun: &'a Overrun) -> Vec<Suspect<'a>> {
        let mut suspects: Vec<Suspect<'a>> = Vec::new();
        let mut nearest: Vec<Option<usize>> = Vec::new();
        for (position, part) in overrun.parts.iter().enumerate() {
            nearest.truncate(part.depth);
            let parent = nearest.last().copied().flatten();
            let top = self.is_nested.then_some(self.row);
            let around = parent.map_or(top, |at| suspects[at].row);
            let row = (self.rows.get(&(around.map(Row::index), &part.label))).copied();
            let is_queue = position == 0 && self.row.queued().is_some();
            if row.is_none() && !is_queue {
                nearest.push(parent);
                continue;
            }
            let usual = self.usual_inside.get(&row.map(Row::index));
            nearest.push(Some(suspects.len()));
            suspects.push(Suspect {
                part,
                parent,
                row,
                seconds: part.time.as_secs_f64(),
                usual_seconds: usual.map_or(0.0, |&usual| self.settle(usual, row, part.calls)),
            });
        }
        if self.is_nested {
            self.add_other_shapes(&mut suspects);
        }
        suspects
    }

    /// A scope's shapes may take turns, so what is usual for those that this call lacks counts for
    /// the one that it has. That is shared out among the scopes inside it.
    fn add_other_shapes(&self, suspects: &mut [Suspect<'a>]) {
        let present: HashSet<_> = suspects
            .iter()
            .flat_map(|it| it.row.map(Row::index))
            .collect();
        let parents = iter::once(self.row).chain(suspects.iter().flat_map(|it| it.row));
        let mut lacking = HashMap::new();
        for row in (parents.flat_map(Row::children)).filter(|it| !present.contains(&it.index())) {
            let in_kept = self.usual_inside.get(&Some(row.index())).copied();
            let usual = in_kept.unwrap_or_else(|| self.estimate(Some(row), 0.0));
            *lacking.entry(namesakes(row)).or_insert(0.0) +=
                self.settle(usual, Some(row), u64::MAX);
        }
        let mut added = vec![0.0; suspects.len()];
        for at in 0..suspects.len() {
            let Some(row) = suspects[at].row else {
                continue;
            };
            let inherited = suspects[at].parent.and_then(|parent| {
                let whole = suspects[parent].row?.totals().ticks.max(1);
                Some(added[parent] * row.totals().ticks as f64 / whole as f64)
            });
            added[at] = inherited.unwrap_or(0.0) + lacking.remove(&namesakes(row)).unwrap_or(0.0);
            suspects[at].usual_seconds += added[at];
        }
    }

    /// The deepest of the suspects whose `measure` is at least `least`. Work goes before a wait,
    /// which is often only for that work.
    pub fn deepest(
        &self,
        suspects: &[Suspect<'a>],
        measure: impl Fn(&Suspect<'a>) -> f64,
        least: f64,
    ) -> Option<usize> {
        let rank = |suspect: &Suspect<'a>| {
            // Without nesting, a scope that is inside another is the shorter of the two.
            let weight = if self.is_nested {
                measure(suspect)
            } else {
                -suspect.seconds
            };
            (!suspect.is_wait(), weight)
        };
        let mut best_under: HashMap<Option<usize>, usize> = HashMap::new();
        let enough = (suspects.iter().enumerate()).filter(|(_, it)| measure(it) >= least);
        for (at, suspect) in enough {
            let best = best_under.entry(suspect.parent).or_insert(at);
            if rank(suspect) > rank(&suspects[*best]) {
                *best = at;
            }
        }
        let under = |parent| best_under.get(&parent).copied();
        iter::successors(under(None), |&at| under(Some(at))).last()
    }
}

impl Suspect<'_> {
    pub fn excess(&self) -> f64 {
        self.seconds - self.usual_seconds
    }

    pub fn is_wait(&self) -> bool {
        self.row.is_none_or(Row::is_wait)
    }
}

/// The position `at` and those of the suspects around it, innermost first.
pub(super) fn ancestry(suspects: &[Suspect<'_>], at: Option<usize>) -> impl Iterator<Item = usize> {
    iter::successors(at, |&at| suspects[at].parent)
}

/// What the rows that differ only in shape have in common.
fn namesakes(row: Row<'_>) -> (Option<usize>, &str) {
    (row.parent().map(Row::index), row.name())
}

/// It is 0 for a scope that is called only when there is a stall.
fn mean_without_longest(row: Row<'_>, left_out: u64) -> Option<f64> {
    let durations = &row.totals().durations;
    let calls = Some(durations.calls()).filter(|&calls| calls > 0)?;
    let (mut wanted, mut sum) = (calls.saturating_sub(left_out), 0.0);
    for (seconds, calls) in durations.buckets() {
        sum += seconds * calls.min(wanted) as f64;
        wanted = wanted.saturating_sub(calls);
    }
    Some(sum / calls.saturating_sub(left_out).max(1) as f64)
}
