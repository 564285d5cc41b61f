//! Decides whether one row has changed.

use super::evidence::Evidence;
use super::noise::Estimate;
use super::{Certainty, Change, Finding, Rules, Symptom, Verdict};

/// A smaller change is not worth a remark, unless the limit is smaller still.
const NOTABLE: f64 = 0.05;

/// With no limit, more runs are wanted while a change of this much could be hiding in the noise.
pub const WORTH_MORE_RUNS: f64 = 0.1;

/// The most that converting clock rates and loop counts can alter a figure, as a fraction.
const ROUNDING: f64 = 1e-9;

pub struct Judge {
    pub rules: Rules,
    /// The time of a row that takes less on both sides is not judged.
    pub least_seconds: f64,
}

impl Judge {
    pub fn change(&self, evidence: &Evidence) -> Change {
        let [old, new] = evidence.figures;
        let total = evidence.total.map(|it| self.finding(Symptom::Total, it));
        let mut change = Change {
            old,
            new,
            total,
            typical: self.typical(evidence),
            finding: None,
            seconds: new.work - old.work,
            verdict: Verdict::Same,
            self_verdict: (evidence.self_time).map_or(Verdict::Same, |it| self.verdict(it)),
            certainty: Certainty::Settled,
            is_cause: false,
            is_over_limit: false,
        };
        change.verdict = match evidence.has_runs {
            [false, _] => Verdict::Came,
            [_, false] => Verdict::Gone,
            _ if evidence.is_wait => Verdict::Wait,
            _ => match evidence.calls.map(|calls| self.verdict(calls)) {
                Some(Verdict::Slower) => Verdict::More,
                Some(Verdict::Faster) => Verdict::Fewer,
                Some(other) => other,
                None => self.judge_scope(&mut change, evidence),
            },
        };
        change
    }

    /// If cheap calls come or go, the quicker half changes and the total does not. The typical
    /// time then means nothing.
    fn typical(&self, evidence: &Evidence) -> Option<Finding> {
        let ((estimate, before), total) = (evidence.typical?, evidence.total?);
        let typical = self.finding(Symptom::Typical, estimate);
        let way = estimate.change.signum();
        let furthest = total.change + way * total.noise.unwrap_or(0.0);
        let room = way * furthest.exp_m1() * evidence.figures[0].work;
        let is_ruled_out = typical.has_changed() && 2.0 * room < typical.change().abs() * before;
        (!is_ruled_out).then_some(typical)
    }

    fn judge_scope(&self, change: &mut Change, evidence: &Evidence) -> Verdict {
        let matters = change.old.work.max(change.new.work) >= self.least_seconds;
        let grown = |symptom, estimate: Option<Estimate>| {
            Some(self.finding(symptom, estimate?)).filter(|it| it.verdict == Verdict::Slower)
        };
        let time = weightier(change.typical, change.total);
        let findings = [
            time.filter(|_| matters),
            change.total.filter(|_| matters),
            change.typical.filter(|_| matters),
            grown(Symptom::Overruns, evidence.overruns),
            grown(Symptom::P99, evidence.p99).filter(|_| matters),
        ];
        let first = |test: &dyn Fn(&Finding) -> bool| findings.into_iter().flatten().find(test);
        let failing = first(&|it| self.is_over_limit(it));
        change.is_over_limit = failing.is_some();
        change.finding =
            (failing.or_else(|| first(&|it| it.verdict == Verdict::Slower))).or(findings[0]);
        let Some(finding) = change.finding else {
            let is_notable = time.is_some_and(|it| it.verdict != Verdict::Same);
            return if is_notable {
                Verdict::TooSmall
            } else {
                Verdict::Same
            };
        };
        change.certainty = self.certainty(change, &finding);
        match (finding.symptom, evidence.typical) {
            (Symptom::Typical, Some((_, before))) if before > 0.0 => {
                change.seconds = finding.change() * before;
            }
            (Symptom::P99 | Symptom::Overruns, _) => change.seconds = change.seconds.max(0.0),
            _ => {}
        }
        finding.verdict
    }

    fn certainty(&self, change: &Change, finding: &Finding) -> Certainty {
        let bound = self.rules.bound();
        if change.is_over_limit {
            return match is_beyond(finding.least(), bound) {
                true => Certainty::SurelyOver,
                false => Certainty::Open,
            };
        }
        if self.rules.limit.is_none() && finding.has_changed() {
            return Certainty::Settled;
        }
        // With no limit, a gain is as much worth finding as a loss.
        let size = |it: &Estimate| self.rules.limit.map_or(it.change.abs(), |_| it.change);
        let Some(steadiest) = change.typical.or(change.total).map(|it| it.estimate) else {
            return Certainty::Settled;
        };
        // A busy machine leaves every total in doubt, so only one that stands out asks for more.
        let total_stands_out = change.total.is_some_and(|Finding { estimate, .. }| {
            is_beyond(size(&estimate), bound) && size(&estimate) > estimate.doubt
        });
        if is_beyond(size(&steadiest), bound) && finding.verdict == Verdict::WithinNoise {
            Certainty::SeemsOver
        } else if is_beyond(size(&steadiest) + steadiest.doubt, bound) || total_stands_out {
            Certainty::Open
        } else {
            Certainty::Settled
        }
    }

    fn finding(&self, symptom: Symptom, estimate: Estimate) -> Finding {
        Finding {
            symptom,
            verdict: self.verdict(estimate),
            estimate,
        }
    }

    fn verdict(&self, Estimate { change, noise, .. }: Estimate) -> Verdict {
        let notable = self.rules.limit.map_or(NOTABLE, |limit| limit.min(NOTABLE));
        if change.exp_m1().abs() <= notable + ROUNDING {
            Verdict::Same
        } else if change.abs() <= noise.unwrap_or(0.0) + ROUNDING {
            Verdict::WithinNoise
        } else if change > 0.0 {
            Verdict::Slower
        } else {
            Verdict::Faster
        }
    }

    fn is_over_limit(&self, finding: &Finding) -> bool {
        let exceeds = |limit| is_beyond(finding.estimate.change, limit);
        finding.verdict == Verdict::Slower && self.rules.limit.is_some_and(exceeds)
    }
}

/// The one that shows the greater change for sure. Failing that, the one that shows any.
fn weightier(typical: Option<Finding>, total: Option<Finding>) -> Option<Finding> {
    let (Some(typical), Some(total)) = (typical, total) else {
        return typical.or(total);
    };
    let is_total = match [typical, total].map(|it| it.has_changed()) {
        [true, true] => total.least() > typical.estimate.change.abs() + ROUNDING,
        [false, false] => typical.verdict == Verdict::Same && total.verdict != Verdict::Same,
        [_, total_has_changed] => total_has_changed,
    };
    Some(if is_total { total } else { typical })
}

/// Takes the logarithm of a ratio, and a fraction. A change of exactly the limit is not above it,
/// however the floats round.
fn is_beyond(change: f64, bound: f64) -> bool {
    change > bound.ln_1p() + ROUNDING
}
