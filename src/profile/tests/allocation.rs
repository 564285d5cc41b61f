//! The recorder under an allocator that counts its calls and is itself instrumented.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::time::Duration;

use sigprof_core::clock::FakeClock;
use sigprof_core::{Category, Config, Context, gauge, scope};

struct Instrumented;

#[global_allocator]
static ALLOCATOR: Instrumented = Instrumented;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

// SAFETY: it passes every request on to the system's allocator.
unsafe impl GlobalAlloc for Instrumented {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        scope!("alloc", category = Matvec, bytes = layout.size());
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `System` made this allocation.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn nothing_is_allocated_after_the_first_call() {
    let round = || {
        let before = ALLOCATIONS.get();
        for len in 0..100_usize {
            scope!(
                "outer",
                shape = ("C {}", len),
                ops = len,
                detail = || len.to_string()
            );
            Context::current().run(|| {
                scope!(["made", "at run time"][len % 2]);
            });
        }
        ALLOCATIONS.get() - before
    };
    let (rounds, _) = Config::new()
        .categories([Category::User])
        .capture(|| [round(), round()])
        .unwrap();
    assert!(rounds[0] > 0 && rounds[1] == 0, "{rounds:?}");
}

#[test]
fn nor_for_a_budget_that_is_kept_or_a_duration_that_is_new() {
    let clock = FakeClock::default();
    let frame = |ticks: u64| {
        scope!(
            "frame",
            budget = Duration::MAX,
            detail = move || ticks.to_string()
        );
        gauge!("ticks", ticks);
        Context::current().run(|| {
            scope!("pulse");
            clock.advance(ticks);
        });
    };
    let work = || {
        frame(1);
        let before = ALLOCATIONS.get();
        (0..10_000).for_each(|call| frame(1 << (call % 12)));
        ALLOCATIONS.get() - before
    };
    let config = Config::new()
        .categories([Category::User])
        .fake_clock(&clock);
    assert_eq!(config.capture(work).unwrap().0, 0);
}

#[test]
fn an_instrumented_allocator_does_not_reenter_the_recorder() {
    let (_, profile) = Config::new()
        .capture(|| std::hint::black_box(vec![1_u8; 1000]))
        .unwrap();
    let alloc = profile.row("alloc").unwrap();
    assert_eq!((alloc.calls(), alloc.bytes()), (1, 1000));
}
