//! Random programs with threads, pools, waits and flows, whose figures must add up in every view.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::random_program::{Truth, record};
use crate::support::{Folder, json};

const PROGRAMS: u64 = 12;

type Rows = BTreeMap<Vec<String>, Value>;

fn rows(file: &str, arguments: &[&str]) -> Rows {
    let rows = json(file, arguments).rows().into_iter();
    let path = |row: &Value| match row.get("name") {
        Some(name) => vec![name.as_str().unwrap().to_owned()],
        None => serde_json::from_value(row["path"].clone()).unwrap(),
    };
    rows.map(|row| (path(&row), row)).collect()
}

fn ticks(row: &Value, key: &str) -> u64 {
    (row[key].as_f64().unwrap_or(0.0) * 1e9).round() as u64
}

fn traces(seed: u64) -> (Truth, [String; 2]) {
    let folder = Folder::new();
    let [(truth, text), (_, chrome)] = ["trace.txt", "trace.json"].map(|name| {
        let truth = record(seed, &folder.path(name));
        (truth, std::fs::read_to_string(folder.path(name)).unwrap())
    });
    (truth, [text, chrome])
}

#[track_caller]
fn assert_adds_up(rows: &Rows, context: &str) {
    let children = |parent: &[String]| {
        let is_child = |path: &[String]| path[..path.len() - 1] == *parent;
        Vec::from_iter(
            rows.iter()
                .filter(|(path, _)| is_child(path))
                .map(|it| it.1),
        )
    };
    let share = |row: &Value| row["share"].as_f64().unwrap();
    assert!(
        children(&[]).into_iter().map(share).sum::<f64>() < 1.0 + 1e-9,
        "{context}"
    );
    let busiest = rows.values().max_by_key(|row| ticks(row, "busy_s"));
    for (path, row) in rows {
        let context = format!("{context}, {path:?}");
        let below = |key| children(path).iter().map(|it| ticks(it, key)).sum::<u64>();
        assert_eq!(
            ticks(row, "busy_s"),
            ticks(row, "self_s") + below("busy_s"),
            "{context}"
        );
        let own = ticks(row, "self_waiting_s") + ticks(row, "queued_s");
        assert_eq!(
            ticks(row, "waiting_s"),
            own + below("waiting_s"),
            "{context}"
        );
        let [ours, theirs] = [(row, busiest.unwrap()), (busiest.unwrap(), row)]
            .map(|(a, b)| share(a) * ticks(b, "busy_s") as f64);
        assert!((ours - theirs).abs() < 1e-6, "{context}");
        for around in (1..path.len()).map(|length| &rows[&path[..length]]) {
            let has_wall = !around["wall_s"].is_null();
            assert!(
                !has_wall || ticks(row, "wall_s") <= ticks(around, "wall_s"),
                "{context}"
            );
        }
    }
}

#[test]
#[cfg(feature = "nested-event-names")]
fn the_recorder_and_the_events_both_book_each_tick_to_the_row_that_had_it() {
    for seed in 0..PROGRAMS {
        let (truth, traces) = traces(seed);
        let stored = rows(&traces[0], &[]);
        let files = [
            &traces[0],
            &crate::support::without_totals(&traces[0]),
            &crate::support::without_totals(&traces[1]),
        ];
        for (kind, file) in files.into_iter().enumerate() {
            let (found, context) = (rows(file, &[]), format!("seed {seed}, file {kind}"));
            assert_adds_up(&found, &context);
            assert_eq!(
                Vec::from_iter(found.keys()),
                Vec::from_iter(truth.keys()),
                "{context}"
            );
            for (path, expected) in &truth {
                let (row, context) = (&found[path], format!("{context}, {path:?}"));
                let [working, waiting] = ["self_s", "self_waiting_s"].map(|key| ticks(row, key));
                assert_eq!(
                    working + waiting,
                    expected.working + expected.waiting,
                    "{context}"
                );
                // Only the wait for a pool that nobody marked is an estimate.
                assert!(
                    expected.has_unmarked_wait || waiting == expected.waiting,
                    "{context}"
                );
                assert_eq!(waiting, ticks(&stored[path], "self_waiting_s"), "{context}");
                assert_eq!(ticks(row, "total_s"), expected.total, "{context}");
                assert_eq!(ticks(row, "queued_s"), expected.queued, "{context}");
                assert_eq!(row["calls"], expected.calls, "{context}");
                assert_eq!(
                    row["is_wait"],
                    expected.waits == expected.calls,
                    "{context}"
                );
                assert!(
                    row["wall_s"].is_null() || !expected.has_overlaps,
                    "{context}"
                );
            }
        }
    }
}

#[test]
fn choosing_all_calls_changes_no_figure_and_two_halves_make_the_whole() {
    for seed in 0..PROGRAMS {
        for trace in traces(seed).1 {
            let whole = rows(&trace, &[]);
            assert_eq!(rows(&trace, &["--from", "0"]), whole, "seed {seed}");
            let halves = ["--to", "--from"].map(|flag| rows(&trace, &[flag, "5us"]));
            let spent = |rows: &Rows| {
                let own = |row| ticks(row, "self_s") + ticks(row, "self_waiting_s");
                rows.values().map(own).sum::<u64>()
            };
            if cfg!(feature = "nested-event-names") {
                (halves.iter()).for_each(|half| assert_adds_up(half, &format!("seed {seed}")));
                assert_eq!(
                    spent(&halves[0]) + spent(&halves[1]),
                    spent(&whole),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
#[cfg(feature = "nested-event-names")]
fn choosing_rows_keeps_busy_time_and_waits_what_they_were() {
    for seed in 0..PROGRAMS {
        let (_, [trace, _]) = traces(seed);
        let (whole, context) = (rows(&trace, &[]), format!("seed {seed}"));
        assert_adds_up(&rows(&trace, &["--focus", "^b$"]), &context);
        let hidden = rows(&trace, &["--hide", "^[bc]$"]);
        assert_adds_up(&hidden, &context);
        for (path, row) in hidden.iter().filter(|(path, _)| *path == &["flow"]) {
            for key in ["busy_s", "waiting_s", "share"] {
                assert_eq!(row[key], whole[path][key], "{context}, {key}");
            }
        }
        for (name, row) in rows(&trace, &["--view", "flat"]) {
            let is_outermost =
                |path: &[String]| path.iter().position(|it| *it == name[0]) == Some(path.len() - 1);
            let outermost = whole.iter().filter(|(path, _)| is_outermost(path));
            let share: f64 = outermost
                .map(|(_, row)| row["share"].as_f64().unwrap())
                .sum();
            assert!(
                (row["share"].as_f64().unwrap() - share).abs() < 1e-9,
                "{context}, {name:?}"
            );
        }
    }
}
