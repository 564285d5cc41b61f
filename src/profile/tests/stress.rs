//! Snapshots and resets beside threads that record. It needs the process-wide session to itself.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use sigprof_core::clock::FakeClock;
use sigprof_core::{Config, Context, Flow, Mode, Profile, Row, gauge, scope};

const THREADS: u64 = 4;
const FRAMES: u64 = 600;

fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn sum(profile: &Profile, name: &str, figure: impl Fn(Row<'_>) -> u64) -> u64 {
    let named = profile.rows().filter(|row| row.name() == name);
    named.map(figure).sum()
}

/// Uses all that the recorder shares between threads, and returns how many pulses it made.
fn produce(seed: u64, flows: &mpsc::Sender<(Flow, Context)>) -> u64 {
    let (mut rng, mut pulses) = (Rng::with_seed(seed), 0);
    for frame in 0..FRAMES {
        scope!(
            "frame",
            budget = Duration::ZERO,
            detail = move || frame.to_string()
        );
        for _ in 0..rng.u8(..6) {
            scope!("pulse", shape = ("{}", rng.u8(..200)), ops = 3, items = 1);
            pulses += 1;
            if rng.u8(..100) == 0 {
                thread::yield_now();
            }
        }
        gauge!("frame", frame);
        let flow = Flow::begin("interval").budget(Duration::ZERO);
        flows.send((flow, Context::current())).unwrap();
    }
    pulses
}

/// Runs `observe` over and over meanwhile, and returns how many pulses there were.
fn run_chain(seed: u64, mut observe: impl FnMut()) -> u64 {
    let (flows, arriving) = mpsc::channel::<(Flow, Context)>();
    let consumer = thread::spawn(move || {
        for (flow, frame) in arriving {
            flow.run(|| {
                scope!("detect");
            });
            frame.run(|| {
                scope!("report");
            });
        }
    });
    let spawn = |(index, flows)| thread::spawn(move || produce(seed * THREADS + index, &flows));
    let producers = Vec::from_iter((0..THREADS).zip(std::iter::repeat(flows)).map(spawn));
    while !consumer.is_finished() {
        observe();
    }
    consumer.join().unwrap();
    producers.into_iter().map(|it| it.join().unwrap()).sum()
}

#[test]
fn nothing_is_lost_or_counted_twice_beside_snapshots() {
    let (_turn, folder) = (turn(), tempfile::tempdir().unwrap());
    let path = folder.path().join("out.txt");
    for (seed, mode) in (0..).zip([Mode::Accumulate, Mode::Trace]) {
        let session = Config::new().mode(mode).output(&path).start().unwrap();
        let mut seen = 0;
        let pulses = run_chain(seed, || {
            let so_far = sum(&session.snapshot(), "pulse", |row| row.calls());
            assert!(so_far >= std::mem::replace(&mut seen, so_far));
        });
        let profile = session.finish().unwrap();
        let frames = THREADS * FRAMES;
        for name in ["frame", "interval", "detect", "report", "pulse"] {
            let calls = if name == "pulse" { pulses } else { frames };
            assert_eq!(sum(&profile, name, |row| row.calls()), calls, "{name}");
            assert_eq!(
                sum(&profile, name, |row| row.totals().durations.calls()),
                calls,
                "{name}"
            );
            assert_eq!(sum(&profile, name, |row| row.open_calls()), 0, "{name}");
        }
        assert_eq!(
            sum(&profile, "pulse", |row| row.ops() + row.items()),
            4 * pulses
        );
        assert_eq!(profile.gauges[0].readings, frames);
        for late in ["frame", "interval"].map(|tag| profile.row(tag).unwrap()) {
            let worst = late.worst_overruns();
            assert!(worst[0].worst_excess + Duration::from_nanos(2) >= late.longest().unwrap());
            assert!(worst.iter().map(|it| it.late_calls).sum::<u64>() <= late.overruns());
        }
        if mode == Mode::Trace {
            let trace = std::fs::read_to_string(&path).unwrap();
            let records = trace.lines().filter(|line| !line.starts_with('#'));
            assert_eq!(records.count() as u64, 2 * (pulses + 3 * frames));
        }
    }
}

#[test]
fn a_snapshot_beside_a_reset_never_shows_a_child_longer_than_its_parent() {
    let _turn = turn();
    let (session, is_done) = (Config::new().start().unwrap(), AtomicBool::new(false));
    let work = || {
        while !is_done.load(Ordering::Relaxed) {
            scope!("frame");
            for _ in 0..3 {
                scope!("pulse");
                scope!("fft");
                (0..20).for_each(|step| _ = std::hint::black_box(step));
            }
        }
    };
    let fits = |row: Row<'_>| row.parent().is_none_or(|it| row.total() <= it.total());
    let misfit = thread::scope(|threads| {
        threads.spawn(work);
        let snapshot = |round: u32| {
            if round.is_multiple_of(2) {
                session.reset();
            }
            session.snapshot()
        };
        let snapshots = (0..).map(snapshot);
        let mut busy = snapshots.filter(|it| it.rows().count() > 1).take(400);
        let misfit = busy.find(|profile| !profile.rows().all(fits));
        is_done.store(true, Ordering::Relaxed);
        misfit
    });
    assert_eq!(misfit, None);
    session.finish().unwrap();
}

#[test]
fn a_reset_starts_every_kind_of_figure_afresh() {
    let (_turn, clock) = (turn(), FakeClock::default());
    let session = Config::new().fake_clock(&clock).start().unwrap();
    let frame = |ticks: u64| {
        scope!("frame", budget = Duration::from_nanos(10), items = ticks);
        gauge!("ticks", ticks);
        scope!("receive", category = Wait);
        clock.advance(ticks);
    };
    (0..20).for_each(|_| frame(1000));
    gauge!("warm-up", 1);
    Flow::begin("interval").end();
    let flow = Flow::begin("interval");
    clock.advance(500);
    session.reset();
    assert_eq!(
        Vec::from_iter(session.snapshot().rows().map(Row::tag)),
        ["interval"]
    );
    [5, 5, 20].into_iter().for_each(frame);
    flow.end();

    let profile = session.finish().unwrap();
    let (frame, interval) = (
        profile.row("frame").unwrap(),
        profile.row("interval").unwrap(),
    );
    assert_eq!(
        (
            frame.items(),
            frame.overruns(),
            frame.worst_overruns().len()
        ),
        (30, 1, 1)
    );
    let times = [
        frame.budget(),
        frame.percentile(0.5),
        frame.percentile(1.0),
        interval.queued(),
    ];
    assert_eq!(times.map(|time| time.unwrap().as_nanos()), [10, 5, 20, 30]);
    assert_eq!((interval.calls(), interval.total().as_nanos()), (1, 30));
    let ([gauge], [thread]) = (&profile.gauges[..], &profile.threads[..]) else {
        panic!("{profile:?}");
    };
    assert_eq!((gauge.readings, gauge.most, gauge.mean()), (3, 20.0, 15.0));
    assert_eq!(
        (
            thread.threads,
            thread.present.as_nanos(),
            thread.waiting.as_nanos()
        ),
        (1, 30, 30)
    );
}
