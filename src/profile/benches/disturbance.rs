//! How long the recorder's threads hold up a pinned loop of 1,000 frames a second with 10,000 rows.
//!
//! A frame's loss is the time for which it was ready and had no core, as Linux counts it. Each case
//! runs with no session and with one that rewrites its file. `SCHED_FIFO` needs root.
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
        println!("{:<34}{:>27}{:>27}", "", "no session", "session");
        let headings = format!("{:>13}{:>14}", "worst loss", "over 0.2 ms");
        println!("{:<34}{headings}{headings}", "loop");
        for has_one_core in [false, true] {
            for kind in [Loop::Sleeping, Loop::Polling, Loop::SleepingFifo] {
                let cores = if has_one_core { "one core" } else { "pinned" };
                print!("{:<34}", format!("{kind:?}, {cores}"));
                for mode in [Mode::Off, Mode::Accumulate] {
                    let losses = thread::spawn(move || run(kind, has_one_core, mode));
                    let losses = losses.join().unwrap();
                    let over = losses.iter().filter(|&&loss| loss > LIMIT).count();
                    let worst = losses.into_iter().max().unwrap_or_default();
                    print!("{:>10} µs{over:>14}", worst.as_micros());
                }
                println!();
            }
        }
    }

    /// Each frame's loss, or none if the loop may not have its priority.
    fn run(kind: Loop, has_one_core: bool, mode: Mode) -> Vec<Duration> {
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
        let frame = |tracks: &[CallSite]| {
            due = (due + PERIOD).max(Instant::now());
            if kind != Loop::Polling {
                thread::sleep(due.saturating_duration_since(Instant::now()));
            }
            spin_until(due);
            scope!("frame");
            tracks.iter().for_each(|it| drop(it.scope().enter()));
            spin_until(due + WORK);
            let before = mem::replace(&mut waited, time_without_core(&statistics));
            waited - before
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
