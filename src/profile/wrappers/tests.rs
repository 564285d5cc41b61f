//! Repeated calls on a fake clock, from a caller that uses its permits as the wrappers do.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

use super::calls::repeat;
use super::interface::{Call, Permit, Work};
use crate::clock::FakeClock;
use crate::model::Metric;
use crate::{Category, Config, Profile, Row, scope};

const KERNELS: [&str; 2] = ["dot", "sum"];

thread_local! {
    static CLOCK: FakeClock = FakeClock::default();
    static PERMITS: [Cell<Option<NonNull<Permit>>>; 2] = const { [const { Cell::new(None) }; 2] };
}

fn pass(nanoseconds: u64) {
    CLOCK.with(|clock| clock.advance(nanoseconds));
}

/// A call that takes a nanosecond and two operations for each item.
fn call(kernel: usize, items: u32) {
    extern "C" fn work(items: *mut c_void) {
        pass(items.addr() as u64);
    }
    extern "C" fn revoke() {
        PERMITS.with(|permits| permits.iter().for_each(|permit| permit.set(None)));
    }

    // SAFETY: it has not been revoked.
    let permit = PERMITS.with(|it| it[kernel].get().map(|permit| unsafe { permit.as_ref() }));
    if let Some(permit) = permit.filter(|it| items < it.items_left.load(Relaxed)) {
        permit.items_left.fetch_sub(items, Relaxed);
        permit.calls.fetch_add(1, Relaxed);
        return pass(items.into());
    }
    let mut call = Call::new(KERNELS[kernel], "", Category::Elementwise);
    (call.items, call.ops) = (items.into(), 2 * u64::from(items));
    let permit = repeat(&call, Work(work, items as usize as *mut c_void), revoke);
    PERMITS.with(|permits| permits[kernel].set(permit));
}

fn profile_of(work: impl FnOnce()) -> Profile {
    let config = CLOCK.with(|clock| Config::new().fake_clock(clock));
    config.capture(work).unwrap().1
}

fn untimed(row: Row<'_>) -> u64 {
    row.get(Metric::UntimedCalls).unwrap_or(0)
}

#[test]
fn kernels_that_alternate_are_all_counted_and_their_time_is_found_from_a_few() {
    let profile = profile_of(|| {
        for sample in 0..200_000 {
            call(0, 64 + sample % 4);
            pass(100);
            if sample >= 500 {
                call(1, 16);
            }
        }
    });
    for (name, calls, items) in [("dot", 200_000, 13_100_000), ("sum", 199_500, 16 * 199_500)] {
        let row = profile.row(name).unwrap();
        assert_eq!(
            (row.calls(), row.items(), row.ops()),
            (calls, items, 2 * items)
        );
        assert!(untimed(row) > calls * 98 / 100, "{}", untimed(row));
        assert!(
            (row.total().as_nanos() as u64).abs_diff(items) < items / 50,
            "{profile}"
        );
    }
}

#[test]
#[cfg(feature = "nested-event-names")]
fn a_counted_call_is_booked_under_the_scope_that_is_open() {
    let profile = profile_of(|| {
        for _ in 0..50 {
            scope!("frame");
            (0..701).for_each(|_| call(0, 8));
            scope!("inner");
            (0..303).for_each(|_| call(0, 8));
        }
    });
    for (tag, calls) in [("frame:dot", 50 * 701), ("frame:inner:dot", 50 * 303)] {
        let row = profile.row(tag).unwrap();
        assert!(
            row.calls() == calls && untimed(row) > calls / 2,
            "{profile}"
        );
    }
}

#[test]
fn a_filter_that_is_sometimes_given_one_sample_keeps_its_permits() {
    let profile = profile_of(|| {
        for samples in [40, 1, 1].repeat(3000) {
            (0..samples).for_each(|_| call(0, 8));
            scope!("wait");
        }
    });
    assert!(
        untimed(profile.row("dot").unwrap()) > 42 * 3000 * 9 / 10,
        "{profile}"
    );
}

#[test]
fn calls_that_are_long_or_vary_or_have_scopes_between_them_are_all_timed() {
    let between_scopes = |_| {
        scope!("sample");
        call(0, 8);
    };
    let patterns: [fn(u32); 3] = [
        |_| call(0, 3000),
        |at| call(0, 10 + at % 100),
        between_scopes,
    ];
    for pattern in patterns {
        let profile = profile_of(|| (0..5000).for_each(pattern));
        let row = profile.rows().find(|row| row.name() == "dot").unwrap();
        assert_eq!((row.calls(), untimed(row)), (5000, 0));
        assert_eq!(row.total().as_nanos() as u64, row.items());
    }
}
