//! What accumulate mode adds up, and how it is stored.

use std::time::Duration;

use sigprof_core::{Category, Config, instant, scope};

use crate::*;

fn vmmul(clock: &FakeClock) {
    scope!("vmmul", ops = 36);
    clock.advance(5);
    for ticks in [10, 30, 20] {
        scope!("vmul", shape = ("C,C {}", 2), ops = 12, bytes = 48);
        clock.advance(ticks);
    }
}

#[test]
fn time_is_booked_to_a_scope_and_to_those_around_it() {
    let profile = record(Config::new(), vmmul);
    assert_eq!(
        figures(&profile, "vmmul"),
        (1, 65, if NESTED { 5 } else { 65 })
    );
    assert_eq!(figures(&profile, "vmmul:vmul"), (3, 60, 60));
    let vmul = row(&profile, "vmmul:vmul");
    assert_eq!((vmul.shape(), vmul.ops(), vmul.bytes()), ("C,C 2", 36, 144));
    assert_eq!(vmul.shortest(), Some(Duration::from_nanos(10)));
    assert_eq!(vmul.longest(), Some(Duration::from_nanos(30)));
}

#[test]
fn the_raw_file_has_the_columns_of_the_original_first() {
    let (_, text) = record_to("raw.txt", Config::new(), vmmul);
    let vmul = format!(
        "{} : 60 : 3 : 12 : 600 : 36 : 144 : 60 : 10 : 30 : 0 : C,C 2",
        tag("vmmul:vmul")
    );
    assert_eq!(records(&text)[1], vmul);
    assert!(
        text.starts_with("# format: sigprof 1\n# mode: pm_accum\n"),
        "{text}"
    );
    assert!(
        text.contains(if NESTED {
            "# nesting: on\n"
        } else {
            "# nesting: off\n"
        }),
        "{text}"
    );
    assert!(
        text.contains("\n# clocks_per_sec: 1000000000\n# run_ticks: 65\n"),
        "{text}"
    );
    assert!(
        text.contains("\n# build: rustc ") && text.ends_with("\n# end\n"),
        "{text}"
    );
}

#[test]
fn each_shape_has_a_row_with_its_own_children() {
    let profile = record(Config::new(), |_| {
        for len in [8, 16, 8] {
            scope!("fft", shape = ("{}", len));
            scope!("twiddle");
        }
    });
    let rows: Vec<_> = profile
        .rows()
        .map(|row| (row.name(), row.shape(), row.calls()))
        .collect();
    if NESTED {
        assert_eq!(
            rows,
            [
                ("fft", "8", 2),
                ("twiddle", "", 2),
                ("fft", "16", 1),
                ("twiddle", "", 1)
            ]
        );
    } else {
        assert_eq!(
            rows,
            [("fft", "8", 2), ("twiddle", "", 3), ("fft", "16", 1)]
        );
    }
}

#[test]
fn recursion_is_not_counted_twice_in_the_outermost_row() {
    fn descend(clock: &FakeClock, levels: u32) {
        scope!("descend");
        clock.advance(1);
        if levels > 1 {
            descend(clock, levels - 1);
        }
    }
    let profile = record(Config::new(), |clock| descend(clock, 10));
    assert_eq!(
        figures(&profile, "descend"),
        if NESTED { (1, 10, 1) } else { (10, 10, 10) }
    );
}

#[test]
fn an_instant_is_a_call_that_takes_no_time() {
    let profile = record(Config::new(), |clock| {
        scope!("frame");
        instant!("overrun");
        clock.advance(3);
        instant!("overrun");
    });
    assert_eq!(figures(&profile, "frame:overrun"), (2, 0, 0));
}

#[test]
fn the_children_of_a_scope_whose_category_is_off_move_up() {
    let profile = record(
        Config::new().categories([Category::User, Category::Matvec]),
        |_| {
            scope!("frame");
            scope!("fir", category = Signal);
            scope!("dot", category = Matvec);
        },
    );
    assert_eq!(
        profile.rows().map(Row::tag).collect::<Vec<_>>(),
        ["frame", tag("frame:dot")]
    );
}

#[test]
fn real_time_agrees_with_the_system_clock() {
    let before = std::time::Instant::now();
    let (inside, profile) = Config::new()
        .capture(|| {
            scope!("nap");
            let start = std::time::Instant::now();
            std::thread::sleep(Duration::from_millis(20));
            start.elapsed()
        })
        .unwrap();
    let total = row(&profile, "nap").total();
    assert!(
        inside.mul_f64(0.99) <= total && total <= before.elapsed().mul_f64(1.01),
        "{total:?}"
    );
}

#[test]
fn a_saved_profile_is_the_same_as_the_output() {
    let (profile, text) = record_to("raw.txt", Config::new(), vmmul);
    let folder = tempfile::tempdir().unwrap();
    profile.save(folder.path().join("copy.txt")).unwrap();
    assert_eq!(
        fs::read_to_string(folder.path().join("copy.txt")).unwrap(),
        text
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
