//! Any names and any nesting survive being recorded, written, read and written again.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value;
use sigprof_core::clock::FakeClock;
use sigprof_core::{Config, Mode};

use crate::support::{Folder, Outcome, json, run};

const PIECES: &[&str] = &[
    "a",
    "b",
    ":",
    "::",
    " : ",
    " ",
    "\\",
    "\\,",
    "#",
    "-",
    "\n",
    "\r",
    "\t",
    "\0",
    "\x1b",
    "\"",
    ";",
    "|",
    "é",
    "📡",
    "\u{feff}",
    "\u{a0}",
    "\u{2028}",
    "7",
    "# end",
    "# mode: pm_accum",
    "\n# mode: pm_accum\n",
    "#| ",
    "Total ",
    "\\u{41}",
    " (entered)",
];

/// For each path, its calls and its total and self ticks.
type Model = BTreeMap<Vec<String>, [u64; 3]>;

struct Workload {
    random: Rng,
    names: Vec<String>,
    clock: FakeClock,
    path: Vec<String>,
    model: Model,
}

impl Workload {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let name = |_| {
            let pieces = 0..random.usize(..4);
            pieces
                .map(|_| PIECES[random.usize(..PIECES.len())])
                .collect()
        };
        Self {
            names: (0..8).map(name).collect(),
            random,
            clock: FakeClock::default(),
            path: Vec::new(),
            model: Model::new(),
        }
    }

    /// Makes a call with random calls inside it, and returns its ticks.
    fn call(&mut self) -> u64 {
        let name = self.names[self.random.usize(..self.names.len())].clone();
        sigprof_core::scope!(&name);
        let is_inner = self.path.contains(&name);
        self.path.push(name.clone());
        let own = self.random.u64(..3) * 500;
        self.clock.advance(own);
        let children = self.random.usize(..=6 - self.path.len());
        let total = own + (0..children).map(|_| self.call()).sum::<u64>();
        let (row, figures) = match (cfg!(feature = "nested-event-names"), is_inner) {
            (true, _) => (self.path.clone(), [1, total, own]),
            (false, false) => (vec![name.clone()], [1, total, total]),
            (false, true) => (vec![name.clone()], [1, 0, 0]),
        };
        for (sum, figure) in self.model.entry(row).or_default().iter_mut().zip(figures) {
            *sum += figure;
        }
        self.path.pop();
        total
    }
}

fn model_of(report: &Outcome) -> Model {
    let entry = |row: &Value| {
        let ticks = |key| (row[key].as_f64().unwrap() * 1e9).round() as u64;
        let figures = [
            row["calls"].as_u64().unwrap(),
            ticks("total_s"),
            ticks("self_s"),
        ];
        (
            serde_json::from_value(row["path"].clone()).unwrap(),
            figures,
        )
    };
    report.rows().iter().map(entry).collect()
}

#[test]
fn any_names_and_nesting_come_back_from_every_kind_of_file() {
    let folder = Folder::new();
    for seed in 0..25 {
        for (mode, file) in [
            (Mode::Accumulate, "a.txt"),
            (Mode::Trace, "t.txt"),
            (Mode::Trace, "t.json"),
        ] {
            let (mut work, path) = (Workload::new(seed), folder.path(file));
            let config = Config::new()
                .mode(mode)
                .output(&path)
                .fake_clock(&work.clock);
            config.capture(|| [work.call(), work.call()]).unwrap();
            let read = |input: &str, path| model_of(json(input, &[path]).silent());
            assert_eq!(read("", &path), work.model, "seed {seed}, {file}");

            let format = if mode == Mode::Trace { "chrome" } else { "raw" };
            let rewritten = run("", &[&path, "--format", format]);
            assert_eq!(
                read(rewritten.text(), "-"),
                work.model,
                "seed {seed}, {file}"
            );

            if file == "t.txt" {
                let trace = std::fs::read_to_string(&path).unwrap();
                let killed = json(&trace[..=trace.find("\n#| ").unwrap()], &[]);
                assert_eq!(model_of(&killed), work.model, "seed {seed}, killed");
            }
        }
    }
}
