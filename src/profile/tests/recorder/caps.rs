//! What happens past the caps.

use sigprof_core::{Config, scope};

use crate::*;

#[test]
#[cfg(feature = "nested-event-names")]
fn time_past_the_depth_cap_stays_in_the_enclosing_row() {
    fn descend(clock: &FakeClock, levels: u32) {
        scope!("f");
        clock.advance(1);
        if levels > 1 {
            descend(clock, levels - 1);
        }
    }
    let (profile, text) = record_to("raw.txt", Config::new().max_depth(2), |clock| {
        descend(clock, 10)
    });
    assert_eq!(
        (figures(&profile, "f"), figures(&profile, "f:f")),
        ((1, 10, 1), (1, 9, 9))
    );
    assert_eq!((profile.rows().count(), profile.dropped_calls()), (2, 8));
    assert!(text.contains("# dropped_too_deep: 8\n"), "{text}");
}

#[test]
fn rows_that_exist_go_on_counting_past_the_row_cap() {
    let (profile, text) = record_to("raw.txt", Config::new().max_rows(3), |clock| {
        scope!("all");
        for stage in (0..10).chain(0..10) {
            scope!(format!("stage {stage}"));
            clock.advance(1);
        }
    });
    assert_eq!(
        figures(&profile, "all"),
        (1, 20, if NESTED { 16 } else { 20 })
    );
    assert_eq!(figures(&profile, "all:stage 1"), (2, 2, 2));
    assert!(text.contains("# dropped_too_many_rows: 16\n"), "{text}");
    assert!(
        profile.to_string().contains("SIGPROF_MAX_ROWS"),
        "{profile}"
    );
}

#[test]
fn more_shapes_than_the_cache_holds_are_all_counted() {
    let shapes = || {
        for len in (0..40_000).chain(0..40_000) {
            scope!("vmul", shape = ("{}", len));
        }
    };
    let ((), profile) = Config::new().capture(shapes).unwrap();
    assert_eq!(
        profile.rows().filter(|row| row.calls() == 2).count(),
        40_000
    );
}

/// The output is a pipe that nobody reads until the work is done.
#[test]
#[cfg(unix)]
fn a_stalled_writer_costs_events_but_never_holds_up_the_program() {
    use std::io::Read;
    use std::os::fd::AsRawFd;

    const CALLS: usize = 100_000;
    let (mut reader, writer) = std::io::pipe().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("pipe");
    std::os::unix::fs::symlink(format!("/dev/fd/{}", writer.as_raw_fd()), &link).unwrap();
    let config = tracing().trace_memory(1).output(&link);
    let work = || {
        drop(writer);
        scope!("all");
        for _ in 0..CALLS {
            scope!("call");
        }
        std::thread::spawn(move || {
            let mut text = String::new();
            reader.read_to_string(&mut text).map(|_| text)
        })
    };
    let (reading, profile) = config.capture(work).unwrap();
    let text = reading.join().unwrap().unwrap();
    let dropped = text
        .lines()
        .find_map(|line| line.strip_prefix("#| # dropped_trace_full: "));
    let dropped: usize = dropped.unwrap().parse().unwrap();
    assert_eq!(records(&text).len(), 2 * (1 + CALLS - dropped));
    assert_eq!(row(&profile, "all:call").calls(), CALLS as u64);
}
