//! Writes large logs of a made-up program, the same on every run.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use fastrand::Rng;

const FUNCTIONS: u32 = 200;
const THREADS: u32 = 4;
const MAX_DEPTH: usize = 12;

/// XRay's runtime writes a thread's records in batches.
const BATCH: usize = 1024;

enum Step {
    Enter { function: u32 },
    Exit { function: u32, start: u64 },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Program {
    /// A function has two callees, and one in ten also calls itself.
    Ordinary,
    /// Every function calls only itself, so `--recursive-calls-only` can leave out next to nothing.
    Recursive,
}

/// A random walk up and down a call graph.
struct Thread {
    program: Program,
    random: Rng,
    stack: Vec<(u32, u64)>,
    now: u64,
}

impl Thread {
    fn new(program: Program, seed: u32) -> Self {
        Self {
            program,
            random: Rng::with_seed(seed.into()),
            stack: Vec::new(),
            // llvm-xray refuses a log whose first record is not the earliest.
            now: u64::from(seed) * 10_000,
        }
    }

    fn step(&mut self, may_enter: bool) -> Option<Step> {
        self.now += self.random.u64(20..2000);
        let is_recursive = self.program == Program::Recursive;
        let goes_deeper = self.stack.is_empty() || self.random.bool();
        if !(may_enter && goes_deeper && self.stack.len() < MAX_DEPTH) {
            let (function, start) = self.stack.pop()?;
            return Some(Step::Exit { function, start });
        }
        let function = match self.stack.last() {
            None => self
                .random
                .u32(1..=if is_recursive { FUNCTIONS } else { 4 }),
            Some(&(caller, _)) if is_recursive => caller,
            Some(&(caller, _)) if caller % 10 == 0 && self.random.bool() => caller,
            Some(&(caller, _)) => (caller * 2 + self.random.u32(..2)) % FUNCTIONS + 1,
        };
        self.stack.push((function, self.now));
        Some(Step::Enter { function })
    }
}

/// Has `write` turn steps into bytes until there are `size` of them and every call has ended.
fn walk(
    out: &mut impl Write,
    size: u64,
    program: Program,
    mut write: impl FnMut(&mut Vec<u8>, u32, u64, Step) -> io::Result<()>,
) -> io::Result<()> {
    let mut threads: Vec<_> = (0..THREADS)
        .map(|seed| Thread::new(program, seed))
        .collect();
    let (mut written, mut batch) = (0, Vec::new());
    loop {
        let may_enter = written < size;
        for (id, thread) in (1..).zip(&mut threads) {
            for _ in 0..BATCH {
                if let Some(step) = thread.step(may_enter) {
                    write(&mut batch, id, thread.now, step)?;
                }
            }
        }
        out.write_all(&batch)?;
        written += std::mem::take(&mut batch).len() as u64;
        if !may_enter {
            return out.flush();
        }
    }
}

/// A basic-mode log of about `size` bytes.
pub fn xray_log(path: &Path, size: u64, program: Program) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    out.write_all(&[3, 0, 0, 0, 3, 0, 0, 0])?;
    out.write_all(&1_000_000_000u64.to_le_bytes())?;
    out.write_all(&[0; 16])?;
    walk(&mut out, size, program, |record, thread, now, step| {
        let (kind, function) = match step {
            Step::Enter { function } => (0, function),
            Step::Exit { function, .. } => (1, function),
        };
        record.extend([0, 0, 0, kind]);
        record.extend(function.to_le_bytes());
        record.extend(now.to_le_bytes());
        record.extend([thread, 1, 0, 0].into_iter().flat_map(u32::to_le_bytes));
        Ok(())
    })
}

#[derive(Clone, Copy)]
pub enum Events {
    /// `X` events with details, each written as it ends, as clang does.
    Complete,
    BeginAndEnd,
}

/// Trace-event JSON of about `size` bytes.
pub fn trace_json(path: &Path, size: u64, events: Events) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    out.write_all(br#"{"traceEvents":[{"ph":"M","name":"process_name","args":{"name":"bench"}}"#)?;
    walk(
        &mut out,
        size,
        Program::Ordinary,
        |text, thread, now, step| {
            let (phase, function, time) = match (events, &step) {
                (Events::Complete, Step::Enter { .. }) => return Ok(()),
                (Events::Complete, &Step::Exit { function, start }) => ('X', function, start),
                (_, &Step::Enter { function }) => ('B', function, now),
                (_, &Step::Exit { function, .. }) => ('E', function, now),
            };
            write!(
                text,
                r#",{{"pid":1,"tid":{thread},"ph":"{phase}","ts":{time}"#
            )?;
            write!(text, r#","name":"Function{function}""#)?;
            if phase == 'X' {
                let (duration, size) = (now - time, now % 1000);
                write!(
                    text,
                    r#","dur":{duration},"args":{{"detail":"std::array<float, {size}>"}}"#
                )?;
            }
            write!(text, "}}")
        },
    )?;
    out.write_all(b"]}")?;
    out.flush()
}
