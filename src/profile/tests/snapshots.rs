//! The difference of two snapshots, which is what `--watch` shows.

use std::time::Duration;

use sigprof_core::clock::FakeClock;
use sigprof_core::{Config, gauge, scope};

#[test]
fn the_difference_of_two_snapshots_has_only_the_calls_between_them() {
    let clock = FakeClock::default();
    let frames = |name: &'static str, milliseconds: &[u32]| {
        for &time in milliseconds {
            scope!("frame", budget = Duration::from_millis(10), items = 5_u64);
            scope!(name);
            gauge!("queue", time);
            clock.advance(u64::from(time) * 1_000_000);
        }
    };
    let session = Config::new().fake_clock(&clock).start().unwrap();
    frames("early", &[1, 4, 4, 90]);
    let earlier = session.snapshot();
    frames("late", &[4, 4, 20]);
    let later = session.snapshot();

    let lately = later.since(&earlier).unwrap();
    let frame = lately.row("frame").unwrap();
    assert_eq!((frame.calls(), frame.items(), frame.overruns()), (3, 15, 1));
    assert_eq!(frame.total(), Duration::from_millis(28));
    assert_eq!(lately.whole_ticks(), frame.totals().ticks);
    let estimates = [
        (frame.shortest(), 4e-3),
        (frame.percentile(0.5), 4e-3),
        (frame.longest(), 20e-3),
    ];
    for (estimate, seconds) in estimates {
        assert!(
            (estimate.unwrap().as_secs_f64() / seconds - 1.0).abs() < 0.02,
            "{estimate:?}"
        );
    }
    assert_eq!(frame.worst_overruns().len(), 1);
    let early = lately.rows().find(|row| row.name() == "early").unwrap();
    assert_eq!((early.calls(), early.longest()), (0, None));
    let mean = (4.0 * 4.0 + 4.0 * 4.0 + 20.0 * 20.0) / 28.0;
    assert!((lately.gauge("queue").unwrap().mean() - mean).abs() < 1e-9);
    assert_eq!(earlier.since(&later), None);

    session.reset();
    frames("late", &[50; 20]);
    assert_eq!(session.finish().unwrap().since(&later), None);
}
