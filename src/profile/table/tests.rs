use std::time::Duration;

use super::*;
use crate::Profile;
use crate::model::{Header, Label, Metric, Node, ThreadTime, Totals};

/// Rows of depth, name, calls, total and self microseconds, and operations.
fn tree(rows: &[(usize, &str, u64, u64, u64, u64)]) -> Profile {
    let node = |&(depth, name, calls, ticks, self_ticks, ops)| Node {
        depth,
        label: Label::new(name, ""),
        totals: {
            let mut it = Totals::default();
            (it.calls, it.ticks, it.self_ticks, it.ops) = (calls, ticks, self_ticks, ops);
            it
        },
    };
    Profile::new(
        Header::nested_at(1_000_000),
        rows.iter().map(node).collect(),
    )
}

fn radar() -> Profile {
    tree(&[
        (0, "frame", 2, 9000, 2000, 0),
        (1, "fft", 4, 1000, 1000, 3_000_000),
        (1, "vmmul", 2, 6000, 500, 6_000_000),
        (2, "vmul", 2000, 5500, 5500, 6_000_000),
    ])
}

fn plain(tree: &Profile) -> String {
    tree.to_string()
}

#[test]
fn rows_come_longest_first_with_the_time_that_nothing_explains() {
    let mut tree = radar();
    tree.header.run_ticks = Some(10_000);
    tree.header.program = "radar".into();
    tree.nodes[3].label = Label::new("vmul", "C,C 500");
    let expected = "\
radar ran for 10.0 ms

  total     self  calls     mean  MFLOP/s  share  scope
9.00 ms  2.00 ms      2  4.50 ms    1,000  90.0%  frame
6.00 ms   500 µs      2  3.00 ms    1,000  60.0%  ├─ vmmul
5.50 ms  5.50 ms  2,000  2.75 µs    1,091  55.0%  │  ├─ vmul  C,C 500
 500 µs                                     5.0%  │  └─ (unexplained)
2.00 ms                                    20.0%  ├─ (unexplained)
1.00 ms  1.00 ms      4   250 µs    3,000  10.0%  └─ fft
1.00 ms                                    10.0%  (outside any scope)
";
    assert_eq!(plain(&tree), expected);
}

#[test]
fn work_on_other_threads_adds_up_as_busy_time_and_has_no_wall_time() {
    let tree = tree(&[(0, "fork", 1, 100, 10, 0), (1, "job", 4, 350, 350, 0)]);
    let expected = "\
  wall     busy     self  calls     mean   share  scope
100 µs   360 µs  10.0 µs      1   100 µs  100.0%  fork  [3.6 threads]
         350 µs   350 µs      4  87.5 µs   97.2%  ├─ job
        10.0 µs                             2.8%  └─ (unexplained)
";
    let table = plain(&tree);
    assert!(table.trim_start().starts_with(expected), "{table}");
}

#[test]
fn open_calls_and_rows_that_profiling_distorts_are_marked() {
    let mut tree = radar();
    tree.header.scope_cost_ticks = Some(0.4);
    tree.nodes[0].totals.open_calls = 1;
    let table = plain(&tree);
    for line_end in ["frame  [1 open]\n", "vmmul  *\n", "vmul  *\n", "fft\n"] {
        assert!(table.contains(line_end), "{line_end} in {table}");
    }
    assert!(table.contains("at 400 ns a scope"), "{table}");
}

#[test]
fn each_kind_of_drop_names_its_setting() {
    let mut tree = radar();
    for (count, (_, dropped)) in (1..).zip(tree.header.dropped.counts_mut()) {
        *dropped = count;
    }
    tree.header.running = true;
    let table = plain(&tree);
    for note in [
        "1 (raise SIGPROF_MAX_DEPTH)",
        "2 (raise SIGPROF_MAX_ROWS)",
        "3 (raise SIGPROF_TRACE_MEMORY)",
        "4 (lower SIGPROF_GRANULARITY)",
        "Details lost: 5",
        "still running",
    ] {
        assert!(table.contains(note), "{note} in {table}");
    }
}

#[test]
fn a_flat_profile_has_no_self_time_and_says_why() {
    let mut tree = tree(&[(0, "vmul", 1, 5, 5, 0)]);
    tree.header.nested = false;
    tree.header.run_ticks = Some(50);
    let table = plain(&tree);
    assert!(table.contains("booked twice"), "{table}");
    assert!(!table.contains("self") && !table.contains("outside"));
}

#[test]
fn rows_left_out_are_summed_and_extra_cells_follow_their_rows() {
    let radar = radar();
    let bound = |at: usize| Cell::Text(["", "cpu", "memory", ""][at].into());
    let add_bounds = |table: &mut Table<'_>| _ = table.figure("bound", bound);
    let table = Table::tree(&radar, |row| row.index() % 2 == 0, add_bounds).to_string();
    assert!(table.contains("memory   66.7%  ├─ vmmul\n"), "{table}");
    assert!(table.ends_with("11.1%  └─ (1 more)\n"), "{table}");
}

#[test]
fn only_the_colour_option_writes_escape_characters() {
    let tree = tree(&[(0, "a\x1b[2J\n", 1, 5, 5, 0)]);
    assert!(plain(&tree).ends_with("a\\u{1b}[2J\\n\n"));
    assert!(!plain(&tree).contains('\x1b'));
    assert!(format!("{tree:#}").contains("\x1b[1m"));
}

#[test]
fn deep_nesting_keeps_lines_short() {
    let rows: Vec<_> = (0..5000).map(|depth| (depth, "f", 1, 0, 0, 0)).collect();
    let table = plain(&tree(&rows));
    assert!(table.ends_with("[level 5000] f\n"));
    assert!(table.lines().all(|line| line.len() < 150));
}

#[test]
fn durations_round_into_the_next_unit() {
    let shown = [0.9997, 0.0009994, 99.96e-6, 2.5e-10, 4000.0].map(text::duration);
    assert_eq!(shown, ["1.00 s", "999 µs", "100 µs", "0.25 ns", "4,000 s"]);
}

#[test]
fn waits_and_queues_are_shown_apart_from_work() {
    let rows = [
        (0, "flow", 1, 900, 10, 0),
        (1, "recv", 1, 500, 0, 0),
        (1, "fft", 1, 90, 90, 0),
    ];
    let mut nodes = tree(&rows).nodes;
    nodes[0].totals.set(Metric::Queued, 300);
    nodes[1].totals.is_wait = true;
    nodes[1].totals.add_self_time(0, 500);
    let expected = "\
   wall     busy  waiting     self  calls     mean   share  scope
 900 µs   100 µs   800 µs  10.0 µs      1   900 µs  100.0%  flow
90.0 µs  90.0 µs        0  90.0 µs      1  90.0 µs   90.0%  ├─ fft
10.0 µs  10.0 µs        0                            10.0%  ├─ (unexplained)
 500 µs        0   500 µs        0      1   500 µs    0.0%  ├─ recv  [wait]
 300 µs        0   300 µs                             0.0%  └─ (queued)
";
    let table = plain(&Profile::new(Header::nested_at(1_000_000), nodes));
    assert!(table.trim_start().starts_with(expected), "{table}");
}

#[test]
fn time_outside_any_scope_is_what_each_thread_left_and_a_pool_has_none() {
    let mut tree = tree(&[(0, "a", 1, 70, 70, 0), (0, "b", 1, 60, 60, 0)]);
    tree.header.run_ticks = Some(100);
    let thread = |(present, busy, is_helper)| ThreadTime {
        threads: 1,
        present: Duration::from_micros(present),
        busy: Duration::from_micros(busy),
        is_helper,
        ..ThreadTime::default()
    };
    tree.threads = [(100, 70, false), (65, 60, false), (90, 0, true)]
        .map(thread)
        .into();
    let table = plain(&tree);
    let outside = "21.2%  (outside any scope)  summed over 2 threads\n";
    assert!(table.ends_with(outside), "{table}");
}
