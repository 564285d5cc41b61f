//! What became of one row.

use super::noise::Estimate;

#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// Medians over the runs of a side. A run without the row counts as zero.
    pub old: Figures,
    pub new: Figures,
    /// The two ways to look at its time, where they apply.
    pub total: Option<Finding>,
    pub typical: Option<Finding>,
    /// What the verdict rests on.
    pub finding: Option<Finding>,
    /// The time that it lost by that, or if negative, gained.
    pub seconds: f64,
    pub verdict: Verdict,
    /// The same judgement of its self time.
    pub self_verdict: Verdict,
    pub certainty: Certainty,
    /// Whether it is one of the deepest rows that explain the change.
    pub is_cause: bool,
    pub is_over_limit: bool,
}

/// Times are in seconds. Levelling loop counts can leave a fraction of a call.
#[derive(Clone, Copy, Debug, Default)]
pub struct Figures {
    pub total: f64,
    /// The total, less the waits.
    pub work: f64,
    pub self_time: f64,
    /// Folded stacks have none.
    pub calls: Option<f64>,
    pub p99: Option<f64>,
    pub overruns: Option<f64>,
}

/// One way of looking at a row, and what it shows.
#[derive(Clone, Copy, Debug)]
pub struct Finding {
    pub symptom: Symptom,
    pub verdict: Verdict,
    pub(super) estimate: Estimate,
}

/// A figure by which a row is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// The time of all its calls, less the waits.
    Total,
    /// The same, without the slowest calls and runs.
    Typical,
    /// The time of a call at the 99th percentile.
    P99,
    /// The share of its calls that passed their budget.
    Overruns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The change is too small to matter.
    Same,
    /// The row is.
    TooSmall,
    WithinNoise,
    Slower,
    Faster,
    /// No run of the baseline has the row.
    Came,
    /// Only runs of the baseline have it.
    Gone,
    /// An instant came more often, or less.
    More,
    Fewer,
    /// The row waits, and is not judged.
    Wait,
}

/// How sure it is on which side of the limit a row lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// More runs would hardly change its verdict.
    Settled,
    /// They might.
    Open,
    /// Its change is over the limit, but within its noise.
    SeemsOver,
    /// It is over the limit by more than its noise.
    SurelyOver,
}

impl Change {
    pub fn symptom(&self) -> Option<Symptom> {
        self.finding.map(|finding| finding.symptom)
    }

    pub(super) fn greater_total(&self) -> f64 {
        self.old.total.max(self.new.total)
    }
}

impl Finding {
    /// As a fraction of the baseline's figure.
    pub fn change(&self) -> f64 {
        self.estimate.change.exp_m1()
    }

    /// The size that the [`change`](Self::change) must pass to count, the way that it went.
    pub fn noise(&self) -> Option<f64> {
        let Estimate { change, noise, .. } = self.estimate;
        noise.map(|noise| noise.copysign(change).exp_m1().abs())
    }

    pub fn has_changed(&self) -> bool {
        matches!(self.verdict, Verdict::Slower | Verdict::Faster)
    }

    /// How much of the change is beyond the noise, as the logarithm of a ratio.
    pub(super) fn least(&self) -> f64 {
        self.estimate.change.abs() - self.estimate.noise.unwrap_or(0.0)
    }
}
