//! Each row's allocations, under the allocator that counts them.

use std::alloc::System;
use std::hint::black_box;
use std::time::Duration;

use sigprof_core::model::Metric;
use sigprof_core::{Config, Context, CountingAllocator, Flow, Mode, gauge, scope};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator::new(System);

#[test]
fn rows_count_what_the_program_allocates_and_nothing_of_the_recorders() {
    let folder = tempfile::tempdir().unwrap();
    let work = || {
        scope!("all");
        for frame in 0..50_usize {
            scope!(
                "frame",
                budget = Duration::ZERO,
                detail = move || frame.to_string()
            );
            black_box(Vec::<u8>::with_capacity(100));
            gauge!("frame", frame);
            let flow = Flow::begin("interval").budget(Duration::ZERO);
            flow.detail(move || frame.to_string()).run(|| ());
            Context::current().run(|| {
                scope!(
                    "quiet",
                    shape = ("{}", frame),
                    detail = || frame.to_string()
                );
            });
            scope!("buffer");
            black_box(Vec::<u8>::with_capacity(1000));
        }
    };
    for mode in [Mode::Accumulate, Mode::Trace] {
        let config = Config::new().mode(mode).output(folder.path().join("out"));
        let ((), profile) = config.capture(work).unwrap();
        for row in profile.rows() {
            let expected = match row.name() {
                "all" | "frame" => [Some(100), Some(55_000)],
                "buffer" => [Some(50), Some(50_000)],
                "quiet" | "interval" => [Some(0), Some(0)],
                _ => [None, None],
            };
            let found =
                [Metric::Allocations, Metric::AllocatedBytes].map(|it| row.totals().get(it));
            assert_eq!(found, expected, "{row:?}");
        }
    }
}

#[test]
fn a_stage_counts_for_its_flow_and_the_recorder_for_nothing() {
    let work = || {
        for len in [0, 100, 0] {
            let flow = sigprof_core::Flow::begin("block").budget(std::time::Duration::ZERO);
            flow.run(|| drop(black_box(vec![1_u8; len])));
        }
    };
    let ((), profile) = Config::new().capture(work).unwrap();
    let block = profile.row("block").unwrap();
    let counts = [Metric::Allocations, Metric::AllocatedBytes].map(|metric| block.get(metric));
    assert_eq!(counts, [Some(1), Some(100)]);
}
