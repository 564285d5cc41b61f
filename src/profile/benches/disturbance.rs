//! How long the recorder's threads hold up a pinned loop of 1,000 frames a second with 10,000 rows.
//!
//! A frame's loss is the time for which it was ready and had no core, as Linux counts it. Other
//! programs cause that too. So where the recorder's threads share the loop's core, their part is
//! given: the loss, or the time that they ran in that frame if that is less. `SCHED_FIFO` needs root.
#![allow(unsafe_code)]

#[cfg(not(target_os = "linux"))]
fn main() {}

#[cfg(target_os = "linux")]
fn main() {
    linux::main();
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::{self, File};
    use std::os::unix::fs::FileExt;
    use std::time::{Duration, Instant};
    use std::{hint, mem, thread};

    use sigprof_core::{CallSite, Config, Mode, scope};

    const ROWS: usize = 10_000;
    const FRAMES: usize = 4000;
    const PERIOD: Duration = Duration::from_millis(1);
    const WORK: Duration = Duration::from_micros(300);
    const LIMIT: Duration = Duration::from_micros(200);

    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Loop {
        Sleeping,
        Polling,
        SleepingFifo,
    }

    pub fn main() {
        let [none, session, ours] = ["no session", "session", "the recorder's part"];
        println!("{:<24}{none:>24}{session:>24}{ours:>24}", "");
        let headings = format!("{:>11}{:>13}", "worst", "over 0.2 ms");
        println!("{:<24}{headings}{headings}{headings}", "loop");
        for has_one_core in [false, true] {
            for kind in [Loop::Sleeping, Loop::Polling, Loop::SleepingFifo] {
                let cores = if has_one_core { "one core" } else { "pinned" };
                print!("{:<24}", format!("{kind:?}, {cores}"));
                let [without, with] = [Mode::Off, Mode::Accumulate].map(|mode| {
                    let frames = thread::spawn(move || run(kind, has_one_core, mode));
                    frames.join().unwrap()
                });
                print_losses(without.iter().map(|frame| frame.loss));
                print_losses(with.iter().map(|frame| frame.loss));
                if has_one_core {
                    print_losses(with.iter().map(|frame| frame.loss.min(frame.others_ran)));
                }
                println!();
            }
        }
    }

    struct Frame {
        loss: Duration,
        others_ran: Duration,
    }

    fn print_losses(losses: impl Iterator<Item = Duration> + Clone) {
        let over = losses.clone().filter(|&loss| loss > LIMIT).count();
        print!(
            "{:>8} µs{over:>13}",
            losses.max().unwrap_or_default().as_micros()
        );
    }

    /// There are no frames if the loop may not have its priority.
    fn run(kind: Loop, has_one_core: bool, mode: Mode) -> Vec<Frame> {
        // SAFETY: the call takes no pointer.
        let core = unsafe { libc::sched_getcpu() } as usize;
        pin(0, core);
        if kind == Loop::SleepingFifo && !become_real_time() {
            return Vec::new();
        }
        let folder = tempfile::tempdir().unwrap();
        let config = Config::new().output(folder.path().join("raw.txt"));
        let _session = config.mode(mode).start().unwrap();
        thread::sleep(PERIOD);
        for task in fs::read_dir("/proc/self/task").unwrap().flatten() {
            let name = fs::read_to_string(task.path().join("comm")).unwrap_or_default();
            if has_one_core && name == "sigprof\n" {
                pin(task.file_name().to_str().unwrap().parse().unwrap(), core);
            }
        }
        let tracks = Vec::from_iter((0..ROWS).map(|it| CallSite::new(format!("track {it}"))));
        {
            scope!("frame");
            tracks.iter().for_each(|it| drop(it.scope().enter()));
        }
        let statistics = File::open("/proc/thread-self/schedstat").unwrap();
        let (mut waited, mut due) = (time_without_core(&statistics), Instant::now());
        let mut others = time_of_other_threads();
        let frame = |tracks: &[CallSite]| {
            due = (due + PERIOD).max(Instant::now());
            if kind != Loop::Polling {
                thread::sleep(due.saturating_duration_since(Instant::now()));
            }
            spin_until(due);
            scope!("frame", budget = PERIOD);
            tracks.iter().for_each(|it| drop(it.scope().enter()));
            spin_until(due + WORK);
            let before = mem::replace(&mut waited, time_without_core(&statistics));
            let others_before = mem::replace(&mut others, time_of_other_threads());
            Frame {
                loss: waited - before,
                others_ran: others.saturating_sub(others_before),
            }
        };
        tracks.chunks(100).cycle().take(FRAMES).map(frame).collect()
    }

    fn spin_until(time: Instant) {
        while Instant::now() < time {
            hint::spin_loop();
        }
    }

    fn time_without_core(statistics: &File) -> Duration {
        let mut line = [0; 80];
        let len = statistics.read_at(&mut line, 0).unwrap();
        let field = str::from_utf8(&line[..len]).unwrap().split(' ').nth(1);
        Duration::from_nanos(field.unwrap().parse().unwrap())
    }

    fn time_of_other_threads() -> Duration {
        let [own, all] = [
            libc::CLOCK_THREAD_CPUTIME_ID,
            libc::CLOCK_PROCESS_CPUTIME_ID,
        ]
        .map(|clock| {
            // SAFETY: a time is valid when zeroed, and the call only fills it in.
            let time = unsafe {
                let mut time = mem::zeroed();
                libc::clock_gettime(clock, &raw mut time);
                time
            };
            Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
        });
        all.saturating_sub(own)
    }

    fn pin(thread: libc::pid_t, core: usize) {
        // SAFETY: a set is valid when zeroed, and its size is given.
        unsafe {
            let mut cores = mem::zeroed();
            libc::CPU_SET(core, &mut cores);
            libc::sched_setaffinity(thread, size_of_val(&cores), &raw const cores);
        }
    }

    fn become_real_time() -> bool {
        // SAFETY: the parameters are valid when zeroed, and outlive the call.
        unsafe {
            let mut parameters: libc::sched_param = mem::zeroed();
            parameters.sched_priority = 10;
            libc::sched_setscheduler(0, libc::SCHED_FIFO, &raw const parameters) == 0
        }
    }
}
