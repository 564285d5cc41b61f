//! The forms that the macros take.

use sigprof_core::{Config, scope};

use crate::*;

#[test]
fn a_scope_without_a_name_takes_that_of_its_function() {
    struct Filter<T>(T);
    impl<T> Filter<T> {
        fn apply(&self) {
            scope!(ops = 2);
        }
    }
    fn beamform() {
        (0..2).for_each(|_| {
            scope!();
        });
    }
    let profile = record(Config::new(), |_| {
        beamform();
        Filter(1.0).apply();
    });
    let names: Vec<_> = profile.rows().map(Row::name).collect();
    let here = "recorder::arguments::a_scope_without_a_name_takes_that_of_its_function";
    assert_eq!(names[0], format!("{here}::beamform"));
    assert!(
        names[1].starts_with(here) && names[1].ends_with("::apply"),
        "{}",
        names[1]
    );
}

#[test]
fn a_name_made_at_run_time_is_compared_by_its_text() {
    let ((), profile) = Config::new()
        .capture(|| {
            let mut name = String::new();
            for stage in ["a", "b", "a"] {
                // The same address each time.
                name.replace_range(.., stage);
                scope!(&name);
            }
            {
                scope!("b");
            }
            scope!(format!("{name}{name}"), shape = "fixed");
        })
        .unwrap();
    let rows: Vec<_> = profile
        .rows()
        .map(|row| (row.name(), row.shape(), row.calls()))
        .collect();
    assert_eq!(rows, [("a", "", 2), ("b", "", 2), ("aa", "fixed", 1)]);
}

#[test]
fn counts_can_be_of_any_number_type() {
    let profile = record(Config::new(), |_| {
        scope!("literal", ops = 5 * 1_000_000_000, bytes = [0_u8; 3].len());
        scope!("others", bytes = -4_i32, ops = 5.0 * 8.0 * 8_f64.log2(),);
    });
    let counts: Vec<_> = profile.rows().map(|row| (row.ops(), row.bytes())).collect();
    assert_eq!(counts, [(5_000_000_000, 3), (120, 0)]);
}

#[test]
fn a_shape_takes_numbers_letters_and_fixed_text() {
    let profile = record(Config::new(), |_| {
        for axis in ["row", &"rows"[..3], "rows"] {
            scope!(
                "fftm",
                shape = ("{} {} {:03}x{} {} {}", axis, 'C', 8_usize, 9_u8, -1, true)
            );
        }
    });
    let rows: Vec<_> = profile
        .rows()
        .map(|row| (row.shape(), row.calls()))
        .collect();
    assert_eq!(
        rows,
        [("row C 008x9 -1 true", 2), ("rows C 008x9 -1 true", 1)]
    );
}

#[test]
fn a_borrowing_detail_leaves_the_block_free_to_change_what_it_borrowed() {
    let (_, text) = record_to("trace.txt", tracing(), |_| {
        let mut samples = vec![1];
        scope!("grow", detail = || format!("{} before", samples.len()));
        samples.push(2);
    });
    assert!(text.contains(" : 1 before\n"), "{text}");
}
