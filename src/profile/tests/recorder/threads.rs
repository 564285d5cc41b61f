//! Work that is handed to other threads.

use std::thread;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use sigprof_core::{Config, Context, scope};

use crate::*;

#[test]
fn waiting_for_a_worker_is_not_unexplained_time() {
    let profile = record(Config::new(), |clock| {
        scope!("frame");
        clock.advance(3);
        let context = Context::current();
        let work = || {
            clock.advance(1);
            scope!("pulse");
            clock.advance(20);
        };
        thread::scope(|threads| threads.spawn(|| context.run(work)).join().unwrap());
    });
    assert_eq!(
        figures(&profile, "frame"),
        (1, 24, if NESTED { 4 } else { 24 })
    );
    assert_eq!(figures(&profile, "frame:pulse"), (1, 20, 20));
}

#[test]
#[cfg(feature = "nested-event-names")]
fn workers_side_by_side_make_busy_time_exceed_wall_time() {
    let profile = record(Config::new(), |clock| {
        scope!("frame");
        clock.advance(2);
        let (context, together) = (Context::current(), std::sync::Barrier::new(3));
        let work = || {
            scope!("pulse");
            if together.wait().is_leader() {
                clock.advance(10);
            }
            together.wait();
        };
        thread::scope(|threads| (0..3).for_each(|_| _ = threads.spawn(|| context.run(work))));
    });
    assert_eq!(figures(&profile, "frame"), (1, 12, 2));
    assert_eq!(figures(&profile, "frame:pulse"), (3, 30, 30));
    assert_eq!(row(&profile, "frame").busy_time().as_nanos(), 32);
}

#[test]
#[cfg(feature = "nested-event-names")]
fn stolen_work_is_booked_to_the_scope_that_handed_it_out() {
    let profile = record(Config::new(), |clock| {
        scope!("frame");
        let frame = Context::current();
        scope!("task");
        clock.advance(1);
        // While it waits, the thread takes up two more tasks of the frame.
        frame.run(|| {
            scope!("other");
            clock.advance(30);
        });
        frame.run(|| {
            scope!("task");
            clock.advance(200);
        });
        scope!("rest");
        clock.advance(4);
    });
    assert_eq!(figures(&profile, "frame"), (1, 235, 0));
    assert_eq!(figures(&profile, "frame:other"), (1, 30, 30));
    assert_eq!(figures(&profile, "frame:task"), (2, 435, 201));
    assert_eq!(figures(&profile, "frame:task:rest"), (1, 4, 4));
    assert_eq!(row(&profile, "frame").busy_time().as_nanos(), 235);
}

#[test]
fn captures_that_share_nested_pools_each_get_their_own_work() {
    let pools = [4, 3].map(|threads| {
        ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
    });
    let spread = |pool: usize, tasks: u64, work: &(dyn Fn() + Sync)| {
        let context = Context::current();
        pools[pool].install(|| (0..tasks).into_par_iter().for_each(|_| context.run(work)));
    };
    let frame = |beams: u64| {
        scope!("frame");
        spread(0, beams, &|| {
            scope!("beam");
            for pool in 0..2 {
                spread(pool, 8, &|| {
                    scope!("pulse");
                    thread::yield_now();
                });
            }
        });
    };
    let check = |beams| {
        let ((), profile) = Config::new().capture(|| frame(beams)).unwrap();
        let rows: Vec<_> = profile
            .rows()
            .map(|row| (row.tag(), row.calls(), row.open_calls()))
            .collect();
        let expected = [
            ("frame", 1),
            ("frame:beam", beams),
            ("frame:beam:pulse", 16 * beams),
        ];
        let mut expected = expected
            .map(|(nested, calls)| (tag(nested).to_owned(), calls, 0))
            .to_vec();
        expected.retain(|row| !rows.contains(row));
        assert_eq!((rows.len(), expected), (3, vec![]), "{profile}");
    };
    thread::scope(|threads| {
        threads.spawn(|| frame(50));
        (20..24).for_each(|beams| _ = threads.spawn(move || check(beams)));
    });
}

#[test]
fn threads_that_come_and_go_share_their_rows() {
    let profile = record(Config::new().max_rows(3), |_| {
        scope!("serve");
        for _ in 0..100 {
            let context = Context::current();
            let request = || {
                scope!("request");
            };
            thread::spawn(move || context.run(request)).join().unwrap();
        }
    });
    assert_eq!(
        (
            row(&profile, "serve:request").calls(),
            profile.dropped_calls()
        ),
        (100, 0)
    );
}

#[test]
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn a_thread_that_rust_has_not_named_goes_by_the_name_that_it_gave_the_system() {
    let profile = record(Config::new(), |clock| {
        let context = Context::current();
        for name in [Some(c"usb reader"), None] {
            let work = || {
                // SAFETY: the name is a C string that is short enough.
                name.map(|name| unsafe {
                    libc::pthread_setname_np(libc::pthread_self(), name.as_ptr())
                });
                context.run(|| {
                    scope!("read");
                    clock.advance(1);
                });
            };
            std::thread::scope(|threads| threads.spawn(work).join().unwrap());
        }
    });
    let names = Vec::from_iter(profile.threads.iter().map(|thread| &*thread.name));
    assert_eq!(names, ["usb reader", "worker 3"]);
}
