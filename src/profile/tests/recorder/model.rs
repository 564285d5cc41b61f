//! Random programs, checked against a naive model. The code that books a call is compiled once for the
//! real clock and once for any other, so each runs on both.

use std::collections::BTreeMap;

use fastrand::Rng;
use sigprof_core::{Context, Section, scope};

use crate::*;

type Path = Vec<(String, String)>;

#[derive(Default)]
struct Model {
    path: Path,
    /// Calls, operations and self ticks.
    rows: BTreeMap<Path, [u64; 3]>,
}

impl Model {
    fn call(&mut self, rng: &mut Rng, clock: &FakeClock) {
        let (len, ops, ticks) = (rng.u32(..40), rng.u64(..1 << 42), rng.u64(..9));
        let name = ["vmul", "fft", "x"][rng.usize(..3)];
        let mut body = |name: &str, rng: &mut Rng| {
            self.path.push((name.to_owned(), len.to_string()));
            let key = self.path[if NESTED { 0 } else { self.path.len() - 1 }..].to_vec();
            let row = self.rows.entry(key).or_default();
            *row = [row[0] + 1, row[1] + ops, row[2] + ticks];
            clock.advance(ticks);
            for _ in 0..rng.usize(..6_usize.saturating_sub(self.path.len()).max(1)) {
                self.call(rng, clock);
            }
            self.path.pop();
        };
        if rng.bool() {
            scope!("vmul", shape = ("{}", len), ops = ops);
            body("vmul", rng);
        } else {
            scope!(name, shape = ("{}", len), ops = ops);
            Context::current().run(|| body(name, rng));
        }
    }
}

fn path_of(row: Row<'_>) -> Path {
    let mut path = row.parent().map(path_of).unwrap_or_default();
    path.push((row.name().to_owned(), row.shape().to_owned()));
    path
}

fn on_both_clocks(
    seed: u64,
    work: impl Fn(&mut Rng, &FakeClock),
    check: impl Fn(&Profile, &str, bool),
) {
    let folder = tempfile::tempdir().unwrap();
    let (path, clock) = (folder.path().join("trace.txt"), FakeClock::default());
    for (config, is_fake) in [(tracing(), false), (tracing().fake_clock(&clock), true)] {
        let ((), profile) = config
            .output(&path)
            .capture(|| work(&mut Rng::with_seed(seed), &clock))
            .unwrap();
        check(&profile, &fs::read_to_string(&path).unwrap(), is_fake);
    }
}

#[test]
fn any_nesting_gives_the_rows_of_a_naive_model() {
    for seed in 0..4 {
        let model = std::cell::RefCell::new(Model::default());
        let work = |rng: &mut Rng, clock: &FakeClock| {
            model.take();
            // Twice the same calls, so that the second time finds its rows.
            for mut rng in [rng.clone(), rng.clone()] {
                (0..150).for_each(|_| model.borrow_mut().call(&mut rng, clock));
            }
        };
        on_both_clocks(seed, work, |profile, trace, is_fake| {
            let model = model.borrow();
            assert_eq!(profile.rows().count(), model.rows.len());
            for row in profile.rows() {
                let [calls, ops, self_ticks] = model.rows[&path_of(row)];
                assert_eq!(
                    (row.calls(), row.ops(), row.open_calls()),
                    (calls, ops, 0),
                    "seed {seed}"
                );
                assert!(!(is_fake && NESTED) || row.self_time().as_nanos() == self_ticks.into());
            }
            let traced_ops = records(trace)
                .into_iter()
                .map(|line| line.split(" : ").nth(4).unwrap().parse::<u64>().unwrap());
            assert_eq!(
                traced_ops.sum::<u64>(),
                profile.rows().map(Row::ops).sum::<u64>()
            );
            assert_eq!(
                records(trace).len() as u64,
                2 * profile.rows().map(Row::calls).sum::<u64>()
            );
        });
    }
}

#[test]
fn sections_ended_in_any_order_leave_nothing_open() {
    let work = |rng: &mut Rng, clock: &FakeClock| {
        let mut sections: Vec<Section> = Vec::new();
        for _ in 0..300 {
            clock.advance(rng.u64(..3));
            let at = rng.usize(..=sections.len());
            match (rng.u8(..4), sections.get_mut(at)) {
                (0, Some(section)) => section.pause(),
                (1, Some(section)) => section.resume(),
                (2, Some(_)) => sections.remove(at).end(),
                _ => sections.push(Section::begin(["a", "b"][rng.usize(..2)])),
            }
        }
        drop(sections);
        scope!("after");
    };
    for seed in 0..20 {
        on_both_clocks(seed, work, |profile, trace, _| {
            assert_eq!(
                profile.rows().map(Row::open_calls).sum::<u64>(),
                0,
                "seed {seed}"
            );
            assert_eq!(profile.row("after").map(Row::calls), Some(1), "seed {seed}");
            assert_eq!(
                records(trace).len() as u64,
                2 * profile.rows().map(Row::calls).sum::<u64>()
            );
        });
    }
}
