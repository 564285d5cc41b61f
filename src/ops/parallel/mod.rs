//! Shares large operations with the threads of the current rayon pool.
//!
//! The caller does the work itself, a part at a time from the front. [Helpers](helpers) take parts
//! from the back if they come in time, so the caller waits only for parts that have been begun.
//!
//! A *cost* is operations plus bytes, which take about as long as each other.

mod divide;
mod helpers;
mod ledger;

use std::ops::Add;
use std::sync::{Mutex, PoisonError};

use ndarray::{ArrayViewMut, Axis, Dimension};

pub(super) use self::divide::Divide;
use self::helpers::Portion;
pub use self::helpers::keep_on_this_thread;

/// The least cost for each thread that takes part. The quickest operations take some tens of
/// microseconds over it, which is several times as long as it takes the caller to wake a thread.
const COST_PER_THREAD: usize = 1 << 21;

/// The least cost of a part. The last parts are this small, so that the threads finish together.
const LEAST_PART_COST: usize = 1 << 19;

/// A sum is shared in at most so many parts.
const SUM_PARTS: usize = 32;

/// Runs `work` on parts that together make `whole`, each starting at a multiple of `granule`.
#[inline]
pub(super) fn for_each_part<P: Divide>(
    whole: P,
    granule: usize,
    cost: usize,
    work: impl Fn(P) + Sync,
) {
    match threads_for(whole.count().div_ceil(granule), cost) {
        ..2 => work(whole),
        threads => share(whole, granule, cost, threads, &work),
    }
}

/// Gives `work` each run of `len` along the first axis of `array`, and the index where it starts.
#[inline]
pub(super) fn for_each_chunk<T: Send, D: Dimension>(
    array: ArrayViewMut<'_, T, D>,
    len: usize,
    cost: usize,
    work: impl Fn(usize, ArrayViewMut<'_, T, D>) + Sync,
) {
    let whole = (0..array.count(), array);
    for_each_part(whole, len, cost, |(indices, mut part)| {
        let chunks = part.axis_chunks_iter_mut(Axis(0), len);
        for (first, chunk) in indices.step_by(len).zip(chunks) {
            work(first, chunk);
        }
    });
}

#[inline]
fn threads_for(granules: usize, cost: usize) -> usize {
    match granules.min(cost / COST_PER_THREAD) {
        ..2 => 1,
        useful => useful.min(helpers::threads()),
    }
}

fn share<P: Divide>(
    whole: P,
    granule: usize,
    cost: usize,
    threads: usize,
    work: &(dyn Fn(P) + Sync),
) {
    let count = whole.count();
    let least = count.div_ceil(cost / LEAST_PART_COST);
    let rest = Mutex::new(Some(whole));
    let take = |portion| {
        let mut rest = rest.lock().unwrap_or_else(PoisonError::into_inner);
        let all = rest.take()?;
        let (left, len) = (all.count(), least.max(all.count() / (2 * threads)));
        let at = match portion {
            Portion::All => left,
            Portion::Front => len.next_multiple_of(granule),
            Portion::Back => left.saturating_sub(len) / granule * granule,
        };
        if at == 0 || at >= left {
            return Some(all);
        }
        let (front, back) = all.divide(at);
        let (part, kept) = match portion {
            Portion::Back => (back, front),
            _ => (front, back),
        };
        *rest = Some(kept);
        Some(part)
    };
    helpers::work_with(threads - 1, &|portion| {
        let mut done = 0;
        while let Some(part) = take(portion) {
            done += part.count();
            work(part);
        }
        done as f64 / count as f64
    });
}

/// Adds up `work` over parts of `whole`, pairwise. The parts depend only on the size, so the
/// rounding is the same with any number of threads.
#[inline]
pub(super) fn sum_parts<P: Divide, T: Add<Output = T> + Send>(
    whole: P,
    cost: usize,
    work: impl Fn(P) -> T + Sync,
) -> T {
    if !is_halved(&whole, cost) {
        return work(whole);
    }
    share_sum(whole, cost, &work)
}

#[inline]
fn is_halved(whole: &impl Divide, cost: usize) -> bool {
    cost >= 2 * LEAST_PART_COST && whole.count() >= 2
}

fn share_sum<P: Divide, T: Add<Output = T> + Send>(
    whole: P,
    cost: usize,
    work: &(dyn Fn(P) -> T + Sync),
) -> T {
    let count = 1
        << (cost / LEAST_PART_COST)
            .min(whole.count())
            .min(SUM_PARTS)
            .ilog2();
    let (mut parts, mut sums) = ([const { None }; SUM_PARTS], [const { None }; SUM_PARTS]);
    let (parts, sums) = (&mut parts[..count], &mut sums[..count]);
    deal(whole, parts);
    for_each_part((parts, &mut *sums), 1, cost, |(parts, sums)| {
        for (part, sum) in parts.iter_mut().zip(sums) {
            *sum = part.take().map(|part| sum_halves(part, cost / count, work));
        }
    });
    let only = |sums: &mut [Option<T>]| sums[0].take().expect("every part was done");
    sum_halves(sums, usize::MAX, &only)
}

/// Halves `whole` until there is a part for each of `parts`.
fn deal<P: Divide>(whole: P, parts: &mut [Option<P>]) {
    if let [part] = parts {
        *part = Some(whole);
        return;
    }
    let half = whole.count() / 2;
    let (wholes, parts) = (whole.divide(half), parts.split_at_mut(parts.len() / 2));
    deal(wholes.0, parts.0);
    deal(wholes.1, parts.1);
}

fn sum_halves<P: Divide, T: Add<Output = T>>(whole: P, cost: usize, work: &dyn Fn(P) -> T) -> T {
    if !is_halved(&whole, cost) {
        return work(whole);
    }
    let half = whole.count() / 2;
    let (left, right) = whole.divide(half);
    sum_halves(left, cost / 2, work) + sum_halves(right, cost / 2, work)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_start_on_granules_and_cover_the_whole_once() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let (count, granule) = (rng.usize(1..500), rng.usize(1..20));
            let parts = Mutex::new(Vec::new());
            // A new pool has new ledgers, and the sleep lets its helpers come.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build();
            pool.unwrap().install(|| {
                for_each_part(0..count, granule, 1 << 26, |part| {
                    std::thread::sleep(std::time::Duration::from_micros(100));
                    parts.lock().unwrap().push(part);
                });
            });
            let mut parts = parts.into_inner().unwrap();
            parts.sort_by_key(|part| part.start);
            assert!(parts.iter().all(|part| part.start % granule == 0));
            assert!(parts.into_iter().flatten().eq(0..count));
        }
    }
}
