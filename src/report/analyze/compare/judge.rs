//! Decides whether one row has changed.

use super::noise::{self, RunFigures};
use super::reading::RunReading;
use super::{Change, Figures, Symptom, Verdict, tail};

/// A smaller change is not worth a remark, unless the limit is smaller still.
const NOTABLE: f64 = 0.05;

/// The most that converting clock rates and loop counts can alter a figure, as a fraction.
const ROUNDING: f64 = 1e-9;

/// A change in the totals that is this many times the greatest disturbance needs no other evidence.
const PLAIN: f64 = 2.0;

/// With fewer calls in a run, its 99th percentile is just its longest call.
const FEWEST_CALLS_FOR_P99: f64 = 100.0;

/// Interrupts alone move a 99th percentile by less than this.
const LEAST_P99_SECONDS: f64 = 100e-6;

pub struct Judge {
    /// How many runs the baseline has, and the new side, whose runs come after them.
    pub runs: [usize; 2],
    pub limit: Option<f64>,
    /// A row that takes less on both sides is not judged.
    pub least_seconds: f64,
    /// How slow the machine was in each run, if that is known.
    pub paces: Option<Vec<f64>>,
    /// The most seconds that the machine is seen to have added to any row.
    pub disturbance: f64,
}

type Sides<'a> = [&'a [RunReading<'a>]; 2];

/// One way of looking at a row, and what it shows.
#[derive(Clone, Copy)]
struct Finding {
    verdict: Verdict,
    symptom: Symptom,
    /// The figure that was judged, on each side.
    figures: [f64; 2],
    noise: Option<f64>,
}

impl Judge {
    pub fn change(&self, readings: &[RunReading<'_>]) -> Change {
        let first_new = readings.partition_point(|it| it.run < self.runs[0]);
        let sides: Sides<'_> = readings.split_at(first_new).into();
        let [old, new] = [0, 1].map(|side| self.medians(sides[side], self.runs[side]));
        let totals = self.find(sides, |it| it.figures.total);
        let finding = match sides.map(<[_]>::is_empty) {
            [true, _] => totals.with_verdict(Verdict::Came),
            [_, true] => totals.with_verdict(Verdict::Gone),
            _ if readings.iter().all(|it| it.is_wait) => totals.with_verdict(Verdict::Wait),
            _ if old.total == 0.0 && new.total == 0.0 => self.of_instants(sides, totals),
            _ => self.of_scopes(sides),
        };
        Change {
            old,
            new,
            judged: finding.figures,
            noise: finding.noise,
            symptom: finding.symptom,
            verdict: finding.verdict,
            self_verdict: self.find(sides, |it| it.figures.self_time).verdict,
            is_cause: false,
            is_over_limit: self.is_over_limit(&finding),
        }
    }

    fn medians(&self, side: &[RunReading<'_>], runs: usize) -> Figures {
        let figures = || side.iter().map(|it| it.figures);
        let median =
            |pick: fn(Figures) -> f64| RunFigures::new(figures().map(pick)).padded(runs).median();
        let where_known = |pick: fn(Figures) -> Option<f64>| {
            (figures().any(|it| pick(it).is_some()))
                .then(|| RunFigures::new(figures().filter_map(pick)).median())
        };
        Figures {
            total: median(|it| it.total),
            self_time: median(|it| it.self_time),
            calls: median(|it| it.calls),
            p99: where_known(|it| it.p99),
            overruns: where_known(|it| it.overruns),
        }
    }

    /// The first finding that fails the gate, or else the first that shows a change.
    fn of_scopes(&self, sides: Sides<'_>) -> Finding {
        let has_tail = tail::has_grown(sides);
        let time = self.of_time(sides, has_tail);
        let p99 = self.of_p99(sides).filter(|_| has_tail);
        let findings = || {
            [Some(time), self.of_overruns(sides), p99]
                .into_iter()
                .flatten()
        };
        (findings().find(|it| self.is_over_limit(it)))
            .or_else(|| findings().find(|it| it.verdict == Verdict::Slower))
            .unwrap_or(time)
    }

    fn of_time(&self, sides: Sides<'_>, has_tail: bool) -> Finding {
        let work = self.find(sides, |it| it.work);
        let knows_steady = sides.into_iter().flatten().all(|it| it.knows_steady);
        let is_plain =
            (work.noise).is_none_or(|noise| work.size() > PLAIN * noise.max(self.disturbance));
        let is_backed = is_plain || (has_tail && work.verdict == Verdict::Slower);
        if !knows_steady || (work.has_changed() && is_backed) {
            return work;
        }
        // The steady times leave out the calls that were disturbed, but not a slow spell that
        // lasted a whole run. So either the quickest runs agree, or a gap parts the two sides.
        let steady = self.find(sides, |it| it.steady);
        let quickest = sides.map(|side| {
            side.iter()
                .map(|it| it.steady)
                .fold(f64::INFINITY, f64::min)
        });
        let agrees = |finding: &Finding| {
            finding.has_changed() && self.verdict(quickest, None) == finding.verdict
        };
        let with_gap = steady
            .noise
            .map(|noise| noise + self.notable() * steady.figures[0]);
        if agrees(&steady) && self.verdict(steady.figures, with_gap) == steady.verdict {
            return steady;
        }
        let paced =
            (self.paces.as_ref()).map(|paces| self.find(sides, |it| it.steady / paces[it.run]));
        paced.filter(agrees).unwrap_or(match work.verdict {
            Verdict::Same => work,
            _ => work.with_verdict(Verdict::WithinNoise),
        })
    }

    fn of_p99(&self, sides: Sides<'_>) -> Option<Finding> {
        let mut all = sides.into_iter().flatten();
        let has_calls = all.all(|it| {
            it.durations
                .is_some_and(|it| it.calls() as f64 >= FEWEST_CALLS_FOR_P99)
        });
        let matters = self.find(sides, |it| it.work).figures[1] >= self.least_seconds;
        let finding = self.measure(sides, Symptom::P99, |it| it.figures.p99.unwrap_or(0.0));
        (has_calls && matters && finding.size() > LEAST_P99_SECONDS).then_some(finding)
    }

    fn of_overruns(&self, sides: Sides<'_>) -> Option<Finding> {
        let [old, new] =
            sides.map(|side| side.iter().map(|it| it.late).collect::<Option<Vec<_>>>());
        let share = |it: &RunReading<'_>| {
            it.late
                .map_or(0.0, |[late, all]| late as f64 / all.max(1) as f64)
        };
        tail::is_more_common([old?, new?]).then(|| self.measure(sides, Symptom::Overruns, share))
    }

    /// An instant takes no time, so only its count can change.
    fn of_instants(&self, sides: Sides<'_>, totals: Finding) -> Finding {
        totals.with_verdict(
            match self
                .measure(sides, Symptom::Time, |it| it.figures.calls)
                .verdict
            {
                Verdict::Slower => Verdict::More,
                Verdict::Faster => Verdict::Fewer,
                other => other,
            },
        )
    }

    /// Judges a time, unless it is too small to matter.
    fn find(&self, sides: Sides<'_>, seconds: impl Fn(&RunReading<'_>) -> f64) -> Finding {
        let finding = self.measure(sides, Symptom::Time, seconds);
        let matters = finding.figures.iter().any(|&it| it >= self.least_seconds);
        if matters {
            finding
        } else {
            finding.with_verdict(Verdict::Same)
        }
    }

    fn measure(
        &self,
        sides: Sides<'_>,
        symptom: Symptom,
        figure: impl Fn(&RunReading<'_>) -> f64,
    ) -> Finding {
        let [old, new] =
            [0, 1].map(|at| RunFigures::new(sides[at].iter().map(&figure)).padded(self.runs[at]));
        let (figures, noise) = ([old.median(), new.median()], noise::margin(&old, &new));
        Finding {
            verdict: self.verdict(figures, noise),
            symptom,
            figures,
            noise,
        }
    }

    fn notable(&self) -> f64 {
        self.limit
            .map_or(NOTABLE, |limit| limit.clamp(ROUNDING, NOTABLE))
    }

    fn verdict(&self, [before, after]: [f64; 2], noise: Option<f64>) -> Verdict {
        let size = (after - before).abs();
        if !is_beyond(size, before * self.notable()) {
            Verdict::Same
        } else if noise.is_some_and(|noise| !is_beyond(size, noise)) {
            Verdict::WithinNoise
        } else if after > before {
            Verdict::Slower
        } else {
            Verdict::Faster
        }
    }

    fn is_over_limit(&self, finding: &Finding) -> bool {
        let exceeds = |limit| is_beyond(finding.size(), finding.figures[0] * limit);
        finding.verdict == Verdict::Slower && self.limit.is_some_and(exceeds)
    }
}

impl Finding {
    fn size(&self) -> f64 {
        (self.figures[1] - self.figures[0]).abs()
    }

    fn has_changed(&self) -> bool {
        matches!(self.verdict, Verdict::Slower | Verdict::Faster)
    }

    fn with_verdict(self, verdict: Verdict) -> Self {
        Self { verdict, ..self }
    }
}

/// A change of exactly the limit is not above it, however the floats round.
fn is_beyond(size: f64, bound: f64) -> bool {
    size > bound * (1.0 + ROUNDING)
}
