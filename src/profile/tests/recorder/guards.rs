//! Sections, and guards that end out of order, by a panic, or never.

use std::mem;
use std::panic::{self, AssertUnwindSafe};

use sigprof_core::{Config, Section, scope};

use crate::*;

#[test]
fn a_scope_open_at_finish_is_reported_as_open() {
    let profile = record(Config::new(), |clock| {
        mem::forget(Section::begin("stuck"));
        clock.advance(9);
    });
    assert_eq!(figures(&profile, "stuck"), (1, 9, 9));
    assert_eq!(
        (
            row(&profile, "stuck").open_calls(),
            row(&profile, "stuck").longest()
        ),
        (1, None)
    );
}

#[test]
fn a_scope_cut_short_by_a_panic_is_reported_as_open() {
    let profile = record(Config::new(), |clock| {
        scope!("server");
        let request = || {
            scope!("request");
            clock.advance(4);
            panic::resume_unwind(Box::new(()));
        };
        assert!(panic::catch_unwind(AssertUnwindSafe(request)).is_err());
        scope!("next");
    });
    assert_eq!(figures(&profile, "server:request"), (1, 4, 4));
    let open: Vec<_> = profile
        .rows()
        .map(|row| (row.tag(), row.open_calls()))
        .collect();
    let expected = [("server", 0), ("server:request", 1), ("server:next", 0)];
    assert_eq!(
        open,
        expected.map(|(nested, open)| (tag(nested).to_owned(), open))
    );
}

#[test]
fn a_resumed_section_is_one_row_wherever_it_is_resumed() {
    let profile = record(Config::new(), |clock| {
        scope!("compile");
        let mut front_end = Section::begin("front end");
        clock.advance(10);
        front_end.pause();
        scope!("back end");
        clock.advance(100);
        front_end.resume();
        front_end.resume();
        {
            scope!("instantiate");
            clock.advance(5);
        }
        front_end.end();
        clock.advance(1);
    });
    assert_eq!(row(&profile, "compile:front end:instantiate").calls(), 1);
    let expected = if NESTED {
        [(1, 116, 0), (2, 15, 10), (1, 106, 101)]
    } else {
        [(1, 116, 116), (2, 15, 15), (1, 106, 106)]
    };
    assert_eq!(
        ["compile", "compile:front end", "compile:back end"].map(|tag| figures(&profile, tag)),
        expected
    );
}

#[test]
fn a_section_keeps_its_time_when_it_outlives_the_function_that_began_it() {
    fn start(clock: &FakeClock) -> Section {
        scope!("start");
        clock.advance(1);
        let load = Section::begin("load");
        clock.advance(2);
        load
    }
    let profile = record(Config::new(), |clock| {
        let load = start(clock);
        clock.advance(40);
        load.end();
        scope!("after");
    });
    assert_eq!(
        figures(&profile, "start"),
        (1, 3, if NESTED { 1 } else { 3 })
    );
    assert_eq!(figures(&profile, "start:load"), (1, 42, 42));
    assert_eq!(row(&profile, "start:load").open_calls(), 0);
    assert_eq!(row(&profile, "after").calls(), 1);
}

#[test]
fn a_forgotten_guard_spoils_no_other_row() {
    let profile = record(Config::new(), |clock| {
        for _ in 0..2 {
            {
                scope!("outer");
                clock.advance(1);
                mem::forget(Section::begin("leaked"));
                clock.advance(2);
            }
            scope!("sibling");
            clock.advance(50);
        }
    });
    assert_eq!(
        figures(&profile, "outer"),
        (2, 6, if NESTED { 2 } else { 6 })
    );
    assert_eq!(figures(&profile, "sibling"), (2, 100, 100));
    assert_eq!(row(&profile, "outer:leaked").open_calls(), 2);
}

#[test]
fn a_guard_from_an_earlier_capture_is_ignored() {
    let (stale, _) = Config::new().capture(|| Section::begin("old")).unwrap();
    let profile = record(Config::new(), |clock| {
        scope!("new");
        drop(stale);
        clock.advance(7);
        scope!("inner");
    });
    assert_eq!(row(&profile, "new").total().as_nanos(), 7);
    assert_eq!(row(&profile, "new:inner").calls(), 1);
}

#[test]
fn a_capture_inside_another_takes_its_scopes_for_itself() {
    let mut inner = Profile::default();
    let outer = record(Config::new(), |_| {
        scope!("outer");
        inner = record(Config::new(), |_| {
            scope!("inner");
        });
        scope!("again");
    });
    assert_eq!(inner.rows().map(Row::tag).collect::<Vec<_>>(), ["inner"]);
    assert_eq!(
        outer.rows().map(Row::tag).collect::<Vec<_>>(),
        ["outer", tag("outer:again")]
    );
}
