//! How long the calls of each name took: exactly where a trace has them all, and otherwise from the
//! histograms in a file's totals.

mod durations;

use foldhash::HashMap;
use sigprof_core::Profile;
use sigprof_core::internal::table::text;
use sigprof_core::internal::{Histogram, Totals};
use sigprof_core::model::{Header, Label};

pub use self::durations::{DurationLists, Recursive};
use crate::calls::{By, Names, Refusal, Run};
use crate::error::{Error, Result};

/// Those of the median, p90, p99 and p99.9.
const FRACTIONS: [f64; 4] = [0.5, 0.9, 0.99, 0.999];

/// The finished calls of one row that count, of which there may be none. Times are in seconds.
#[derive(Clone, Debug, Default)]
pub struct Account {
    pub label: Label,
    pub count: u64,
    pub min: f64,
    pub median: f64,
    pub p90: f64,
    pub p99: f64,
    pub p999: f64,
    pub max: f64,
    /// Of every call, so recursion is counted several times.
    pub sum: f64,
    pub is_wait: bool,
    pub is_from_totals: bool,
}

/// An account in the making, to which histograms can be added.
#[derive(Default)]
struct Estimate {
    account: Account,
    durations: Histogram,
    has_work: bool,
}

/// `totals` has a profile for each run, or none at all if totals cannot answer what was asked.
pub fn accounts(
    durations: DurationLists,
    (runs, totals): (&[Run], &[Profile]),
    names: &Names,
    warnings: &mut Vec<String>,
) -> Result<Vec<Account>> {
    let (by, has_calls) = (durations.by, &durations.run_has_calls);
    let is_covered = |run: usize| {
        let profile = totals.get(run);
        profile.is_some_and(|it| has_durations(it) || (!has_calls[run] && has_no_time(it)))
    };
    let lacks_calls = |run: usize| {
        let has_only_totals = !has_calls[run] && totals.get(run).is_some_and(|it| !has_no_time(it));
        has_only_totals || missing_calls(&runs[run].header) > 0
    };
    // Calls do not say which run they are of, so they are all used or all replaced.
    let is_unlike_totals = |run: usize| lacks_calls(run) || runs[run].header.reset_ticks.is_some();
    let are_replaced = (0..runs.len()).any(is_unlike_totals) && (0..runs.len()).all(is_covered);
    let mut estimates: HashMap<Label, Estimate> = HashMap::default();
    for (at, run) in runs.iter().enumerate() {
        let is_used = is_covered(at) && (are_replaced || !has_calls[at]);
        match missing_calls(&run.header) {
            _ if is_used || !lacks_calls(at) => {}
            0 => return Err(Error::new(format!("{}: {}", run.file, Refusal::TotalsOnly))),
            _ => warnings.push(bias(run)),
        }
        for node in totals.get(at).map_or(&[][..], Profile::nodes) {
            let shape = if by == By::Shape {
                &*node.label.shape
            } else {
                ""
            };
            let estimate = (estimates.entry(Label::new(&node.label.name, shape))).or_default();
            estimate.has_work |= !node.totals.is_wait;
            if is_used {
                estimate.add_totals(&node.totals, &totals[at].header);
            }
        }
    }

    let mut accounts = Vec::new();
    for (exact, seconds) in durations.into_accounts(names).filter(|_| !are_replaced) {
        match estimates.get_mut(&exact.label) {
            Some(estimate) if estimate.account.count > 0 => {
                (seconds.iter()).for_each(|&seconds| estimate.durations.record(seconds, 1));
                estimate.add(exact.count, [exact.min, exact.max, exact.sum]);
                estimate.has_work |= !exact.is_wait;
            }
            _ => accounts.push(exact),
        }
    }
    let mut estimated = Vec::from_iter(estimates.into_iter().filter_map(Estimate::finish));
    estimated.sort_by(|a, b| a.label.cmp(&b.label));
    accounts.append(&mut estimated);
    Ok(accounts)
}

impl Estimate {
    fn add_totals(&mut self, totals: &Totals, header: &Header) {
        let durations = &totals.durations;
        let end = |ticks: Option<u64>, fraction| {
            (ticks
                .map(|it| header.seconds(it))
                .or(durations.percentile(fraction)))
            .unwrap_or(0.0)
        };
        let sum = if totals.open_calls == 0 {
            header.seconds(totals.ticks)
        } else {
            (durations
                .buckets()
                .map(|(seconds, calls)| seconds * calls as f64))
            .sum()
        };
        self.add(
            durations.calls(),
            [end(totals.shortest, 0.0), end(totals.longest, 1.0), sum],
        );
        self.durations.add(durations);
    }

    fn add(&mut self, count: u64, [min, max, sum]: [f64; 3]) {
        let account = &mut self.account;
        if count > 0 {
            account.min = if account.count == 0 {
                min
            } else {
                account.min.min(min)
            };
            account.max = account.max.max(max);
            account.sum += sum;
            account.count = account.count.saturating_add(count);
        }
    }

    fn finish(
        (
            label,
            Self {
                account,
                durations,
                has_work,
            },
        ): (Label, Self),
    ) -> Option<Account> {
        let [median, p90, p99, p999] = FRACTIONS.map(|fraction| {
            let seconds = durations.percentile(fraction).unwrap_or(0.0);
            seconds.max(account.min).min(account.max)
        });
        (account.count > 0).then_some(Account {
            label,
            median,
            p90,
            p99,
            p999,
            is_wait: !has_work,
            is_from_totals: true,
            ..account
        })
    }
}

fn has_durations(profile: &Profile) -> bool {
    profile.rows().any(|row| row.percentile(0.0).is_some())
}

/// Whether there is nothing to account for, as when only open calls and instants were recorded.
fn has_no_time(profile: &Profile) -> bool {
    (profile.rows())
        .all(|row| row.totals().ticks == 0 || (row.calls() > 0 && row.open_calls() == row.calls()))
}

fn missing_calls(Header { dropped, .. }: &Header) -> u64 {
    dropped.below_granularity.saturating_add(dropped.trace_full)
}

fn bias(Run { file, header }: &Run) -> String {
    let count = text::count(missing_calls(header));
    let effect = if header.dropped.below_granularity > 0 {
        "they are the shortest, so the minimum and the percentiles here are too high"
    } else {
        "they came in bursts, so the percentiles here may be biased and the longest call missing"
    };
    format!("{file}: calls missing from the trace: {count}; {effect}")
}
