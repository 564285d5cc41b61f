//! Stalls of every kind, planted at seeded places in programs that run on the real clock.

mod programs;
mod stall;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use self::programs::{FRAMES, Program, Trial};
use self::stall::{Rivals, Stall, spin_until};
use crate::support::{Folder, json};

const REASONS: [&str; 4] = ["blocked", "computing", "page faults", "preempted"];

#[derive(Debug, Default)]
struct Score {
    right: u32,
    undecided: u32,
    wrong: u32,
    right_reasons: u32,
    repeats: u32,
}

#[test]
#[ignore = "runs in real time for some seconds"]
fn of_100_planted_stalls_95_get_their_culprit_and_at_most_one_a_wrong_one() {
    let is_over = AtomicBool::new(false);
    let scores = thread::scope(|threads| {
        threads.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                spin_until(Instant::now() + Duration::from_millis(1));
            }
        });
        let scores = threads.spawn(run_trials).join();
        is_over.store(true, Ordering::Relaxed);
        scores.unwrap()
    });
    scores
        .iter()
        .for_each(|(program, score)| println!("{program:?}: {score:?}"));
    let sum = |of: fn(&Score) -> u32| scores.values().map(of).sum::<u32>();
    assert!(sum(|it| it.right) >= 95 && sum(|it| it.wrong) <= 1);
    assert!(sum(|it| it.right_reasons) >= 85);
}

fn run_trials() -> BTreeMap<Program, Score> {
    let (mut random, folder, rivals) = (fastrand::Rng::with_seed(11), Folder::new(), Rivals::new());
    let mut scores = BTreeMap::<_, Score>::new();
    for program in Program::ALL.into_iter().cycle().take(100) {
        let score = scores.entry(program).or_default();
        let stall = Stall {
            frame: random.usize(..FRAMES),
            place: random.choice(program.places()).unwrap(),
            reason: if program == Program::Lock {
                "blocked"
            } else {
                REASONS[random.usize(..REASONS.len())]
            },
            length: Duration::from_millis(random.u64(30..50)),
        };
        // A busy machine plants stalls of its own. A run in which those rival ours is repeated,
        // whatever the profiler makes of it.
        let mut runs = (0..50)
            .map(|_| Trial::run(program, stall, &rivals))
            .inspect(|_| score.repeats += 1);
        let (profile, truth) = (runs.find(|(_, truth)| truth.is_clear()))
            .expect("the machine is too busy to tell any stall from the rest");
        score.repeats -= 1;

        profile.save(folder.path("raw.txt")).unwrap();
        let rows = json("", &[&folder.path("raw.txt"), "--view", "overruns"]).rows();
        let is_it = |row: &&serde_json::Value| row["detail"] == format!("frame {}", stall.frame);
        let found = rows.iter().find(is_it).cloned().unwrap_or_default();
        let culprit = found["culprit"].as_array().and_then(|path| path.last());
        let names_holder = program != Program::Lock || found["meanwhile"][0]["path"][0] == "rotate";
        // The frames that queued up behind it are no incidents of their own.
        let holds_queue =
            program != Program::Queue || found["late_calls"].as_u64() >= Some(truth.held_up);
        let count = match culprit {
            None => &mut score.undecided,
            Some(name) if name == stall.place && names_holder && holds_queue => &mut score.right,
            Some(name) if name == stall.place => &mut score.undecided,
            Some(_) => &mut score.wrong,
        };
        *count += 1;
        let was_crowded = truth.passed_over > truth.stalled / 2 && found["reason"] == "preempted";
        let is_right = found["reason"] == stall.reason || was_crowded;
        score.right_reasons += u32::from(is_right);
        if !is_right
            || culprit.is_none_or(|name| name != stall.place)
            || !names_holder
            || !holds_queue
        {
            println!("{program:?} with {stall:?} and {truth:?} gave");
            profile
                .diagnoses()
                .iter()
                .for_each(|it| println!("  {} late: {it}", it.overrun.late_calls));
        }
    }
    scores
}
