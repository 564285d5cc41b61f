//! Times a loop of scopes in turns with two bare reads of the clock.

use std::time::{Duration, Instant};

use sigprof_core::internal::read_twice;

const ROUNDS: usize = 60;
const CALLS_PER_ROUND: u64 = 20_000;

/// In nanoseconds.
pub struct Cost {
    pub scope: f64,
    two_reads: f64,
    /// Of the quickest rounds. It is lower where other work shares the core.
    best_ratio: f64,
}

/// Alternates the two loops, so that both meet the same conditions, and takes the medians.
pub fn compare(work: fn(u64), pause: Duration) -> Cost {
    let time = |work: fn(u64), calls: u64| {
        let start = Instant::now();
        work(calls);
        start.elapsed().as_secs_f64() * 1e9 / calls as f64
    };
    // Rounds of slow calls are kept short too, so that few of them are interrupted.
    let is_slow = (0..3).all(|_| time(work, 1000) > 200.0);
    let calls = CALLS_PER_ROUND / if is_slow { 20 } else { 1 };
    let round = |_| {
        std::thread::sleep(pause);
        (time(read_twice, calls), time(work, calls))
    };
    let (mut two_reads, mut scope): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
    two_reads.sort_by(f64::total_cmp);
    scope.sort_by(f64::total_cmp);
    Cost {
        scope: scope[ROUNDS / 2],
        two_reads: two_reads[ROUNDS / 2],
        best_ratio: scope[0] / two_reads[0],
    }
}

pub fn report(
    name: &str,
    Cost {
        scope,
        two_reads,
        best_ratio,
    }: Cost,
) {
    let ratio = scope / two_reads;
    println!("{name:<44}{scope:>7.1} ns{two_reads:>8.1} ns{ratio:>8.2}{best_ratio:>16.2}");
}

pub fn print_headings() {
    println!(
        "{:<44}{:>10}{:>11}{:>8}{:>16}",
        "", "scope", "two reads", "ratio", "in best round"
    );
}
