//! Records a random program on a fake clock, and keeps a log of the truth beside it.
//!
//! Its threads take one step at a time, when they are told to, so a seed always gives the same run.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use sigprof_core::clock::FakeClock;
use sigprof_core::{Category, Config, Context, Flow, Mode, Scope};

const THREADS: usize = 4;
const STEPS: usize = 250;
const MOST_LEVELS: usize = 5;

type Path = Vec<String>;

pub type Truth = BTreeMap<Path, RowTruth>;

#[derive(Debug, Default)]
pub struct RowTruth {
    pub calls: u64,
    pub waits: u64,
    pub total: u64,
    /// The ticks in which it was a thread's innermost row.
    pub working: u64,
    pub waiting: u64,
    pub queued: u64,
    pub has_overlaps: bool,
    pub has_unmarked_wait: bool,
}

#[derive(Clone)]
enum Step {
    Call(&'static str, Category),
    Task(Context),
    Stage(Arc<Flow>),
    WaitForPool,
    Leave,
}

/// What a thread is in.
struct Level {
    step: Step,
    /// The row that gets its time.
    row: Path,
    /// The place of the calls inside it.
    context: Context,
}

impl Level {
    fn inner_path(&self) -> Path {
        match self.step {
            Step::WaitForPool => Path::new(),
            _ => self.row.clone(),
        }
    }
}

/// Takes steps until it is told to leave, and answers each with where it then is.
fn obey(steps: &Receiver<Step>, done: &Sender<Context>) {
    loop {
        done.send(Context::current()).unwrap();
        match steps.recv().unwrap() {
            Step::Call(name, category) => {
                let _scope = Scope::named(name).category(category).enter();
                obey(steps, done);
            }
            Step::Task(context) => context.run(|| obey(steps, done)),
            Step::Stage(flow) => flow.run(|| obey(steps, done)),
            Step::WaitForPool => Context::while_waiting(|| obey(steps, done)),
            Step::Leave => return,
        }
    }
}

struct Director {
    random: fastrand::Rng,
    clock: FakeClock,
    threads: Vec<(Sender<Step>, Receiver<Context>)>,
    stacks: Vec<Vec<Level>>,
    flows: Vec<Arc<Flow>>,
    truth: Truth,
}

pub fn record(seed: u64, output: &str) -> Truth {
    let clock = FakeClock::default();
    let config = Config::new()
        .mode(Mode::Trace)
        .output(output)
        .fake_clock(&clock);
    let program = || {
        std::thread::scope(|threads| {
            let spawn = |number| {
                let ((tell, steps), (done, answers), top) =
                    (channel(), channel(), Context::current());
                let thread = std::thread::Builder::new().name(format!("thread {number}"));
                thread
                    .spawn_scoped(threads, move || top.run(|| obey(&steps, &done)))
                    .unwrap();
                answers.recv().unwrap();
                (tell, answers)
            };
            let director = Director {
                random: fastrand::Rng::with_seed(seed),
                clock,
                threads: (0..THREADS).map(spawn).collect(),
                stacks: (0..THREADS).map(|_| Vec::new()).collect(),
                flows: Vec::new(),
                truth: Truth::new(),
            };
            director.run()
        })
    };
    config.capture(program).unwrap().0
}

impl Director {
    fn run(mut self) -> Truth {
        for _ in 0..STEPS {
            let thread = self.random.usize(..THREADS);
            if let Some((step, row)) = self.choose(thread) {
                self.take(thread, step, row);
            }
            self.pass_time();
        }
        for thread in 0..THREADS {
            while !self.stacks[thread].is_empty() {
                self.take(thread, Step::Leave, Path::new());
                self.pass_time();
            }
            self.threads[thread].0.send(Step::Leave).unwrap();
        }
        self.truth
    }

    fn choose(&mut self, thread: usize) -> Option<(Step, Path)> {
        let stack = &self.stacks[thread];
        let mut inner = stack.last().map_or_else(Path::new, Level::inner_path);
        Some(match self.random.u8(..20) {
            0 if self.flows.len() < 3 => {
                self.flows.push(Arc::new(Flow::begin("flow")));
                self.truth.entry(vec!["flow".into()]).or_default().calls += 1;
                return None;
            }
            1 => {
                self.flows.retain(|flow| Arc::strong_count(flow) > 1);
                return None;
            }
            choice if choice < 9 || stack.len() >= MOST_LEVELS => {
                (stack.last().map(|_| Step::Leave)?, inner)
            }
            9 | 10 => (
                Step::Stage(self.random.choice(&self.flows)?.clone()),
                vec!["flow".into()],
            ),
            11..=13 => {
                let levels = self.stacks.iter().flatten();
                let calls = levels.filter(|level| matches!(level.step, Step::Call(..)));
                let host = self.random.choice(Vec::from_iter(calls))?;
                (Step::Task(host.context.clone()), host.row.clone())
            }
            14 if !inner.is_empty() => (Step::WaitForPool, inner),
            choice => {
                let name = self.random.choice(["a", "b", "c"])?;
                inner.push(name.into());
                let category = if choice == 15 {
                    Category::Wait
                } else {
                    Category::User
                };
                (Step::Call(name, category), inner)
            }
        })
    }

    fn take(&mut self, thread: usize, step: Step, row: Path) {
        let (tell, answers) = &self.threads[thread];
        tell.send(step.clone()).unwrap();
        let context = answers.recv().unwrap();
        match &step {
            Step::Leave => return drop(self.stacks[thread].pop()),
            Step::Call(_, category) => {
                let truth = self.truth.entry(row.clone()).or_default();
                truth.calls += 1;
                truth.waits += u64::from(*category == Category::Wait);
            }
            Step::Task(_) => self.truth.get_mut(&row).unwrap().has_unmarked_wait = true,
            Step::Stage(_) | Step::WaitForPool => {}
        }
        self.stacks[thread].push(Level { step, row, context });
    }

    fn pass_time(&mut self) {
        let ticks = self.random.u64(1..80);
        self.clock.advance(ticks);
        for innermost in self.stacks.iter().filter_map(|stack| stack.last()) {
            let truth = self.truth.get_mut(&innermost.row).unwrap();
            match innermost.step {
                Step::WaitForPool | Step::Call(_, Category::Wait) => truth.waiting += ticks,
                _ => truth.working += ticks,
            }
        }
        let levels = self.stacks.iter().flatten();
        let calls = levels.filter(|level| matches!(level.step, Step::Call(..)));
        let flow = vec!["flow".to_owned()];
        let open = Vec::from_iter(
            calls
                .map(|call| &call.row)
                .chain(self.flows.iter().map(|_| &flow)),
        );
        for &row in &open {
            let truth = self.truth.get_mut(row).unwrap();
            truth.total += ticks;
            truth.has_overlaps |= open.iter().filter(|&&other| other == row).count() > 1;
        }
        for _ in self
            .flows
            .iter()
            .filter(|flow| Arc::strong_count(flow) == 1)
        {
            self.truth.get_mut(&flow).unwrap().queued += ticks;
        }
    }
}
