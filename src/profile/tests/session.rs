//! The process-wide session. There is one at a time, so these tests take turns.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use rayon::prelude::*;
use sigprof_core::clock::FakeClock;
use sigprof_core::{Category, Config, Mode, Profile, Row, scope};

fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn calls(profile: &Profile, tag: &str) -> u64 {
    profile.row(tag).map_or(0, Row::calls)
}

fn pulse() {
    scope!("pulse");
}

#[test]
fn arguments_are_not_evaluated_while_profiling_is_off() {
    fn never<T>() -> T {
        panic!("evaluated")
    }
    let _turn = turn();
    let session = Config::new()
        .mode(Mode::Off)
        .output("no/such/folder/x")
        .start()
        .unwrap();
    scope!(
        never::<&str>(),
        shape = ("{}", never::<u8>()),
        ops = never::<u64>(),
        detail = never::<String>
    );
    assert_eq!(session.finish().unwrap().rows().count(), 0);
}

#[test]
fn threads_need_no_set_up_whether_they_exit_or_not() {
    let _turn = turn();
    for _ in 0..2 {
        let session = Config::new().start().unwrap();
        thread::spawn(pulse).join().unwrap();
        (0..1000).into_par_iter().for_each(|_| pulse());
        assert_eq!(calls(&session.finish().unwrap(), "pulse"), 1001);
    }
}

#[test]
fn a_scope_in_a_thread_local_destructor_is_recorded() {
    struct Flush;
    impl Drop for Flush {
        fn drop(&mut self) {
            pulse();
        }
    }
    thread_local!(static FLUSH: Flush = const { Flush });
    let _turn = turn();
    let session = Config::new().start().unwrap();
    thread::spawn(|| FLUSH.with(|_| pulse())).join().unwrap();
    assert_eq!(calls(&session.finish().unwrap(), "pulse"), 2);
}

#[test]
fn a_second_session_is_refused_and_the_first_goes_on() {
    let _turn = turn();
    let session = Config::new().start().unwrap();
    assert!(
        Config::new()
            .start()
            .unwrap_err()
            .to_string()
            .contains("already running")
    );
    pulse();
    assert_eq!(calls(&session.finish().unwrap(), "pulse"), 1);
}

#[test]
fn a_category_can_be_switched_while_a_scope_of_it_is_open() {
    let _turn = turn();
    let session = Config::new().start().unwrap();
    for on in [false, true, true] {
        scope!("fir", category = Signal);
        session.set_category(Category::Signal, on);
    }
    let profile = session.finish().unwrap();
    assert_eq!(
        (
            calls(&profile, "fir"),
            profile.row("fir").unwrap().open_calls()
        ),
        (2, 0)
    );
}

#[test]
fn a_reset_forgets_the_past_but_not_the_open_scopes() {
    let (_turn, clock) = (turn(), FakeClock::default());
    let session = Config::new().fake_clock(&clock).start().unwrap();
    let step = |name: &str, ticks| {
        scope!(name, ops = 1);
        clock.advance(ticks);
    };
    scope!("main");
    step("warm up", 1000);
    step("frame", 500);
    session.reset();
    step("frame", 7);
    let profile = session.snapshot();
    let figures = |row: Row<'_>| {
        (
            row.calls(),
            row.open_calls(),
            row.ops(),
            row.total().as_nanos(),
        )
    };
    assert_eq!(
        profile.rows().map(figures).collect::<Vec<_>>(),
        [(1, 1, 0, 7), (1, 0, 1, 7)]
    );
    assert_eq!(
        profile.rows().last().unwrap().longest().unwrap().as_nanos(),
        7
    );
    session.finish().unwrap();
}

#[test]
fn what_an_open_call_took_before_a_reset_makes_it_neither_long_nor_late() {
    let (_turn, clock) = (turn(), FakeClock::default());
    let session = Config::new().fake_clock(&clock).start().unwrap();
    let budget = std::time::Duration::from_nanos(50);
    {
        scope!("main");
        scope!("frame", budget = budget);
        let flow = sigprof_core::Flow::begin("interval").budget(budget);
        flow.run(|| ());
        clock.advance(1000);
        session.reset();
        assert!(session.snapshot().rows().all(|row| row.overruns() == 0));
        clock.advance(7);
    }
    let profile = session.finish().unwrap();
    assert_eq!(profile.rows().count(), 3);
    for row in profile.rows() {
        let times = [row.longest(), row.percentile(0.5)].map(|time| time.unwrap().as_nanos());
        assert_eq!((times, row.overruns()), ([7, 7], 0), "{}", row.name());
    }
}

#[test]
fn snapshots_of_a_busy_thread_never_go_back_or_count_a_call_twice() {
    let (_turn, stop) = (turn(), AtomicBool::new(false));
    let start = std::time::Instant::now();
    let session = Config::new().start().unwrap();
    let (done, snapshots) = thread::scope(|threads| {
        let worker = threads.spawn(|| {
            (0..)
                .take_while(|_| !stop.load(Ordering::Relaxed))
                .map(|_| pulse())
                .count()
        });
        let busy = std::iter::repeat_with(|| (session.snapshot(), start.elapsed()))
            .skip_while(|(profile, _)| calls(profile, "pulse") == 0);
        let snapshots: Vec<_> = busy.take(500).collect();
        stop.store(true, Ordering::Relaxed);
        (worker.join().unwrap(), snapshots)
    });
    assert!(snapshots.is_sorted_by_key(|(profile, _)| calls(profile, "pulse")));
    assert!(
        snapshots
            .iter()
            .all(|(profile, elapsed)| profile.row("pulse").unwrap().total() <= *elapsed)
    );
    assert_eq!(calls(&session.finish().unwrap(), "pulse"), done as u64);
}

#[test]
fn a_trace_says_when_it_was_reset_and_how_long_its_open_calls_lasted() {
    let (_turn, clock, folder) = (turn(), FakeClock::default(), tempfile::tempdir().unwrap());
    let path = folder.path().join("trace.txt");
    clock.advance(7000);
    let config = Config::new().mode(Mode::Trace).output(&path);
    let session = config.fake_clock(&clock).start().unwrap();
    scope!("main");
    clock.advance(100);
    session.reset();
    clock.advance(1);
    session.finish().unwrap();
    let text = std::fs::read_to_string(path).unwrap();
    for line in ["# now: 101", "#| # reset_ticks: 100", "#| # run_ticks: 1"] {
        assert!(text.lines().any(|it| it == line), "no {line} in\n{text}");
    }
}
