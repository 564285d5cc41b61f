//! Times the loops on one thread and on all. The best round counts, since noise only slows them.

use std::num::NonZeroUsize;
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use sigprof_core::internal::cpu_name;

use super::file::Version;
use super::loops::{self, CacheLine, LINE_BYTES, Traffic};
use super::{Bandwidth, Limit, Machine};

/// Working sets are the powers of two from 8 KiB to 512 MiB.
const SIZE_POWERS: std::ops::RangeInclusive<u32> = 13..=29;

/// Rounds of one figure are far apart, so that a busy moment cannot spoil them all.
const ROUNDS: usize = 4;
const ROUND: Duration = Duration::from_millis(4);

/// Enough between two readings of the clock to make their cost nothing.
const BYTES_PER_READING: usize = 4 << 20;

pub fn measure(progress: &dyn Fn(u64, u64)) -> Machine {
    let threads = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let mut machine = Machine {
        format: Version::First,
        cpu: cpu_name().into(),
        threads,
        optimized: cfg!(optimized),
        f32_flops: Limit::default(),
        f64_flops: Limit::default(),
        bandwidths: Vec::from_iter(SIZE_POWERS.map(|power| Bandwidth {
            working_set_bytes: 1 << power,
            level: level(1 << power),
            bytes_per_second: Limit::default(),
        })),
    };
    // Not zeros: pages that were never written all share one, which stays in cache.
    let mut memory = vec![CacheLine([1; 8]); (1 << SIZE_POWERS.end()) / LINE_BYTES];
    let sizes = machine.bandwidths.len();
    for step in 0..ROUNDS * sizes {
        progress(step as u64, (ROUNDS * sizes) as u64);
        let at = &mut machine.bandwidths[step % sizes];
        let lines = &mut memory[..at.working_set_bytes as usize / LINE_BYTES];
        for traffic in Traffic::ALL {
            at.bytes_per_second = (at.bytes_per_second).max(bandwidth(traffic, lines, threads));
        }
        machine.f32_flops = (machine.f32_flops).max(flops(loops::arithmetic::<f32>, threads));
        machine.f64_flops = (machine.f64_flops).max(flops(loops::arithmetic::<f64>, threads));
    }
    make_monotonic(&mut machine.bandwidths);
    machine
}

/// A working set that fills a cache exactly does not stay in it.
fn level(working_set_bytes: usize) -> String {
    (data_caches().into_iter())
        .find(|&(_, size)| working_set_bytes < size)
        .map_or("memory".into(), |(level, _)| format!("L{level}"))
}

/// The level and size of each, from the nearest out.
#[cfg(target_arch = "x86_64")]
fn data_caches() -> Vec<(u8, usize)> {
    let caches = raw_cpuid::CpuId::new().get_cache_parameters();
    (caches.into_iter().flatten())
        .filter(|cache| cache.cache_type() != raw_cpuid::CacheType::Instruction)
        .map(|cache| {
            let lines = cache.associativity() * cache.physical_line_partitions() * cache.sets();
            (cache.level(), lines * cache.coherency_line_size())
        })
        .collect()
}

/// Only the names of the levels depend on this.
#[cfg(not(target_arch = "x86_64"))]
fn data_caches() -> Vec<(u8, usize)> {
    Vec::new()
}

/// Less data can always be moved as fast as more.
fn make_monotonic(bandwidths: &mut [Bandwidth]) {
    let mut of_larger = Limit::default();
    for at in bandwidths.iter_mut().rev() {
        of_larger = of_larger.max(at.bytes_per_second);
        at.bytes_per_second = of_larger;
    }
}

fn flops(work: fn() -> usize, threads: usize) -> Limit {
    limit(threads, |threads| rate(vec![work; threads]))
}

fn bandwidth(traffic: Traffic, lines: &mut [CacheLine], threads: usize) -> Limit {
    limit(threads, |threads| {
        let share = lines.len().div_ceil(threads);
        let passes = BYTES_PER_READING.div_ceil(share * LINE_BYTES);
        let parts = lines.chunks_mut(share);
        rate(Vec::from_iter(
            parts.map(|part| move || traffic.run(part, passes)),
        ))
    })
}

fn limit(threads: usize, mut rate_on: impl FnMut(usize) -> f64) -> Limit {
    Limit {
        one_thread: rate_on(1),
        all_threads: rate_on(threads),
    }
}

/// Repeats each job on a thread of its own for a round. Returns the work done in a second, from
/// the first start to the last end, so that threads that take turns on a core gain nothing.
fn rate(jobs: Vec<impl FnMut() -> usize + Send>) -> f64 {
    let ready = Barrier::new(jobs.len());
    let repeat = |job: &mut dyn FnMut() -> usize| {
        ready.wait();
        let (start, mut work) = (Instant::now(), job());
        while start.elapsed() < ROUND {
            work += job();
        }
        (start, Instant::now(), work)
    };
    let spans = thread::scope(|scope| {
        let workers = Vec::from_iter(
            jobs.into_iter()
                .map(|mut job| scope.spawn(move || repeat(&mut job))),
        );
        Vec::from_iter(workers.into_iter().flat_map(|worker| worker.join()))
    });
    let all = (spans.into_iter()).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1), a.2 + b.2));
    all.map_or(0.0, |(start, end, work)| {
        work as f64 / (end - start).as_secs_f64()
    })
}
