//! Plays a program on a fake clock. It is written as what each thread does from when to when.
//!
//! Its threads take one step at a time, when they are told to, so it always gives the same run.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use sigprof_core::clock::FakeClock;
use sigprof_core::{Category, Config, Context, Flow, Scope};

#[derive(Clone)]
pub enum Action {
    Call(&'static str),
    Wait(&'static str),
    /// A call of `frame` with this number and budget.
    Frame(u64, u64),
    /// Work for the scope that `main` is in.
    Task,
    /// A flow `block` with this number and budget.
    Flow(u64, u64),
    Stage(u64),
}

/// Times are milliseconds.
#[derive(Default)]
pub struct Script(Vec<(&'static str, Range<u64>, Action)>);

type Step = Option<Box<dyn FnOnce(&dyn Fn()) + Send>>;

impl Script {
    /// Of two with the same times, the first encloses the second. Returns when it ends.
    pub fn add(&mut self, thread: &'static str, start: u64, length: u64, action: Action) -> u64 {
        self.0.push((thread, start..start + length, action));
        start + length
    }

    /// A frame on `main` that makes these calls in turn.
    pub fn frame(&mut self, number: u64, budget: u64, calls: &[(&'static str, u64)]) {
        let (start, length) = (number * 1000, calls.iter().map(|(_, length)| length).sum());
        self.add("main", start, length, Action::Frame(number, budget));
        (calls.iter()).fold(start, |at, &(name, length)| {
            self.add("main", at, length, Action::Call(name))
        });
    }

    pub fn record(&self, config: Config) {
        let clock = FakeClock::default();
        let mut edges = Vec::new();
        for (at, (_, times, action)) in self.0.iter().enumerate() {
            let is_flow = matches!(action, Action::Flow(..));
            // Ends come before beginnings, and a flow is around its stages.
            edges.push((
                (times.start, true, !is_flow, Reverse(times.end), at as i64),
                at,
            ));
            edges.push((
                (
                    times.end,
                    false,
                    is_flow,
                    Reverse(times.start),
                    -(at as i64),
                ),
                at,
            ));
        }
        edges.sort();
        let edges = edges
            .into_iter()
            .map(|((time, begins, ..), at)| (time, begins, at));
        config
            .fake_clock(&clock)
            .capture(|| self.play(edges, &clock))
            .unwrap();
    }

    fn play(&self, edges: impl Iterator<Item = (u64, bool, usize)>, clock: &FakeClock) {
        let (mut threads, mut flows, mut now) = (BTreeMap::new(), BTreeMap::new(), 0);
        let mut in_main = Context::current();
        for (time, begins, at) in edges {
            clock.advance((time - std::mem::replace(&mut now, time)) * 1_000_000);
            let (thread, _, action) = self.0[at].clone();
            let step: Step = match (action, begins) {
                (Action::Flow(number, budget), true) => {
                    let flow = Flow::begin("block").budget(Duration::from_millis(budget));
                    flows.insert(
                        number,
                        Arc::new(flow.detail(move || format!("block {number}"))),
                    );
                    continue;
                }
                (Action::Flow(number, _), false) => {
                    flows.remove(&number);
                    continue;
                }
                (_, false) => None,
                (Action::Stage(number), _) => {
                    let flow = flows[&number].clone();
                    Some(Box::new(move |inside| flow.run(inside)))
                }
                (Action::Task, _) => {
                    let context = in_main.clone();
                    Some(Box::new(move |inside| context.run(inside)))
                }
                (call, _) => Some(Box::new(move |inside| call.around(inside))),
            };
            let (tell, answers, _) = threads.entry(thread).or_insert_with(|| spawn(thread));
            tell.send(step).unwrap();
            let context = answers.recv().unwrap();
            if thread == "main" {
                in_main = context;
            }
        }
        for (tell, _, thread) in threads.into_values() {
            tell.send(None).unwrap();
            thread.join().unwrap();
        }
    }
}

impl Action {
    fn around(self, inside: &dyn Fn()) {
        let _scope = match self {
            Self::Call(name) => Scope::named(name).enter(),
            Self::Wait(name) => Scope::named(name).category(Category::Wait).enter(),
            Self::Frame(number, budget) => {
                let (budget, detail) = (Duration::from_millis(budget), move || {
                    format!("frame {number}")
                });
                sigprof_core::scope!("frame", budget = budget, detail = detail);
                return inside();
            }
            Self::Task | Self::Flow(..) | Self::Stage(_) => unreachable!("it is no call"),
        };
        inside();
    }
}

fn spawn(name: &str) -> (Sender<Step>, Receiver<Context>, std::thread::JoinHandle<()>) {
    let ((tell, steps), (done, answers), top) = (channel(), channel(), Context::current());
    let thread = std::thread::Builder::new().name(name.into());
    let thread = thread
        .spawn(move || top.run(|| obey(&steps, &done)))
        .unwrap();
    answers.recv().unwrap();
    (tell, answers, thread)
}

/// Takes steps until it is told to leave, and answers each with where it then is.
fn obey(steps: &Receiver<Step>, done: &Sender<Context>) {
    done.send(Context::current()).unwrap();
    while let Some(step) = steps.recv().unwrap() {
        step(&|| obey(steps, done));
        done.send(Context::current()).unwrap();
    }
}
