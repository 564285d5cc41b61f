//! `--watch`, in a pseudo-terminal and through a pipe, on files that change under it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use pty_process::Size;
use pty_process::blocking::{self, Pty};
use sigprof_core::Profile;
use sigprof_core::internal::{Node, Totals};
use sigprof_core::model::{Header, Label, Metric};

use crate::real_time::radar;
use crate::support::{Folder, command, run};

const ROWS: u16 = 20;
const COLUMNS: u16 = 120;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// The program at a terminal, and what a person would see there.
struct Terminal {
    child: Running,
    keyboard: Arc<Pty>,
    output: Receiver<Vec<u8>>,
    display: vt100::Parser,
}

/// Ends the program when a test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl Terminal {
    fn watching(arguments: &[&str]) -> Self {
        let (pty, device) = blocking::open().unwrap();
        pty.resize(Size::new(ROWS, COLUMNS)).unwrap();
        let program = blocking::Command::new(env!("CARGO_BIN_EXE_fmt-profile"));
        let child = Running(
            program
                .arg("--watch")
                .args(arguments)
                .spawn(device)
                .unwrap(),
        );
        let (keyboard, (sender, output)) = (Arc::new(pty), channel());
        let (screen, mut bytes) = (keyboard.clone(), [0; 4096]);
        thread::spawn(move || {
            while let Ok(count @ 1..) = (&*screen).read(&mut bytes) {
                let _ = sender.send(bytes[..count].to_vec());
            }
        });
        let [rows, columns] = [ROWS, COLUMNS].map(|size| size.try_into().unwrap());
        let display = vt100::Parser::new(rows, columns, 0);
        Self {
            child,
            keyboard,
            output,
            display,
        }
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        (&*self.keyboard).write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits until `is_expected` holds for the words on the screen.
    #[track_caller]
    fn until(&mut self, is_expected: impl Fn(&str) -> bool) -> &mut Self {
        let end = Instant::now() + PATIENCE;
        while !is_expected(&words(&self.display.screen().contents())) {
            match (self.output).recv_timeout(end.saturating_duration_since(Instant::now())) {
                Ok(bytes) => self.display.process(&bytes),
                Err(_) => panic!("the screen has\n{}", self.display.screen().contents()),
            }
        }
        self
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        self.until(|screen| screen.contains(text))
    }

    #[track_caller]
    fn ends_and_is_restored(&mut self) {
        assert!(self.display.screen().alternate_screen());
        assert!(self.child.0.wait().unwrap().success());
        self.output
            .iter()
            .for_each(|bytes| self.display.process(&bytes));
        let screen = self.display.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        let settings = std::os::fd::AsFd::as_fd(&*self.keyboard)
            .try_clone_to_owned()
            .unwrap();
        let settings = Command::new("stty")
            .arg("-a")
            .stdin(settings)
            .output()
            .unwrap();
        assert!(words(&String::from_utf8_lossy(&settings.stdout)).contains(" icanon "));
    }
}

fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// A program that is still in `run`, and has made so many calls of 2 ms and of 40 ms in it.
fn snapshot(pid: u32, seconds: u64, [quick, slow]: [u64; 2]) -> Profile {
    let node = |depth, name, calls: &[(u64, u64)]| {
        let mut totals = Totals::default();
        for &(calls, milliseconds) in calls.iter().filter(|it| it.0 > 0) {
            (totals.calls, totals.ticks) =
                (totals.calls + calls, totals.ticks + calls * milliseconds);
            totals.durations.record(milliseconds as f64 / 1e3, calls);
            totals.merge(Metric::Shortest, milliseconds);
            totals.merge(Metric::Longest, milliseconds);
        }
        totals.self_ticks = totals.ticks;
        let label = Label::new(name, "");
        Node {
            depth,
            label,
            totals,
        }
    };
    let mut run = node(0, "run", &[]);
    (run.totals.calls, run.totals.open_calls, run.totals.ticks) = (1, 1, seconds * 1000);
    let mut frame = node(1, "frame", &[(quick, 2), (slow, 40)]);
    frame.totals.set(Metric::Budget, 30);
    frame.totals.set(Metric::Overruns, slow);
    let adapt = node(1, "adapt\x1b[2J", &[(seconds, 1)]);
    run.totals
        .derive_self_time(frame.totals.ticks + adapt.totals.ticks);
    let mut header = Header::nested_at(1000);
    (header.program, header.pid, header.running) = ("radar".into(), Some(pid), true);
    header.run_ticks = Some(seconds * 1000);
    Profile::new(header, vec![run, frame, adapt])
}

/// What a screen can show once the difference of the two has been taken.
const LATELY: &str = "100 20.0% 2.00 ms +28.0 ms 0";

#[test]
fn it_waits_for_the_file_and_shows_the_last_seconds_until_the_program_stops() {
    let (folder, mut last) = (Folder::new(), snapshot(7, 110, [2000, 500]));
    let path = folder.path("raw.txt");
    let mut terminal = Terminal::watching(&[&path]);
    terminal.shows("Waiting for");
    snapshot(7, 100, [1000, 500]).save(&path).unwrap();
    terminal
        .shows("15.0 22.0% 39.9 ms -10.0 ms 500")
        .shows("run [open]");
    last.save(&path).unwrap();
    terminal
        .shows("Showing the last 10.0 s")
        .shows(LATELY)
        .shows("█▇ frame");
    terminal.shows(r"adapt\u{1b}[2J");
    last.header.running = false;
    last.save(&path).unwrap();
    terminal
        .shows("radar has stopped: it finished after 110 s")
        .shows(LATELY);
    terminal.press("q").ends_and_is_restored();
}

#[test]
fn a_reset_a_restart_a_bad_file_and_a_killed_program_are_each_told() {
    let folder = Folder::new();
    let path = folder.path("raw.txt");
    snapshot(7, 100, [1000, 500]).save(&path).unwrap();
    let mut terminal = Terminal::watching(&[&path]);
    terminal.shows("radar has stopped: it has written no profile since 100 s");
    let mut reset = snapshot(7, 2, [200, 0]);
    reset.header.reset_ticks = Some(100_000);
    reset.save(&path).unwrap();
    terminal.shows("since it was reset").shows(LATELY);
    folder.file("raw.txt", "something else\n");
    terminal.shows("not a profile");
    // Every figure has grown, so only the process id tells that this is another run.
    snapshot(8, 4, [800, 0]).save(&path).unwrap();
    terminal.shows("since it started again").shows("200 40.0%");
    let pid = terminal.child.0.id().to_string();
    assert!(Command::new("kill").arg(pid).status().unwrap().success());
    terminal.ends_and_is_restored();
}

#[test]
fn a_narrow_terminal_has_fewer_columns_and_whole_figures() {
    let folder = Folder::new();
    let path = folder.path("raw.txt");
    snapshot(7, 100, [1000, 500]).save(&path).unwrap();
    let mut terminal = Terminal::watching(&[&path]);
    terminal.shows("history");
    terminal.keyboard.resize(Size::new(ROWS, 48)).unwrap();
    terminal.shows("22.0% 39.9 ms -10.0 ms frame");
}

#[test]
fn keys_fold_sort_search_and_pause() {
    let folder = Folder::new();
    let path = folder.path("raw.txt");
    snapshot(7, 100, [1000, 500]).save(&path).unwrap();
    let mut terminal = Terminal::watching(&[&path]);
    let comes_first = |first, second| {
        move |screen: &str| {
            screen
                .split_once(first)
                .is_some_and(|(_, rest)| rest.contains(second))
        }
    };
    terminal.until(comes_first("frame", "adapt"));
    terminal
        .press("sssss")
        .shows("sort (scope)")
        .until(comes_first("adapt", "frame"));
    terminal
        .press("\r")
        .shows("▸ run")
        .until(|it| !it.contains("frame"));
    terminal
        .press("/FRA\r")
        .shows("esc clear “FRA”")
        .shows("frame");
    terminal.until(|it| !it.contains("adapt"));
    terminal
        .press("\x1b")
        .shows("▸ run")
        .press("\x1b[C")
        .shows("adapt");

    terminal.press("p").shows("PAUSED");
    snapshot(7, 110, [2000, 500]).save(&path).unwrap();
    thread::sleep(Duration::from_millis(1500));
    terminal
        .press("s")
        .shows("sort (share)")
        .shows("15.0 22.0%");
    terminal.press("p").shows(LATELY);
    terminal.keyboard.resize(Size::new(2, 3)).unwrap();
    terminal.press("j\x03").ends_and_is_restored();
}

#[test]
fn the_ranks_in_a_folder_are_added_up_with_their_threads_gauges_and_overruns() {
    let folder = Folder::new();
    folder.file("job.log", "not a profile\n");
    (snapshot(7, 100, [1000, 500]).save(folder.path("raw.0.txt.old"))).unwrap();
    let mut terminal = Terminal::watching(&[&folder.path(""), "--hide", "idle"]);
    terminal.shows("Waiting for");
    for (rank, stall) in [(0, 0), (1, 150)] {
        let path = folder.path(&format!("raw.{rank}.txt"));
        radar(stall, Some(rank), true).save(path).unwrap();
    }
    terminal.shows("(2 files)").shows("30.3 6.5%");
    terminal.shows("Utilisation: back end 90.0%, feed 10.0% Gauges: queue 1 (mean 0.0250)");
    terminal.shows("dwell 99 on rank 1 took 157 ms of 64: compress took 150 ms more than usual");
    terminal.until(|it| !it.contains("idle") && !it.contains("job.log"));
}

#[test]
fn a_pipe_gets_a_plain_table_at_each_refresh_of_a_real_recording() {
    let folder = Folder::new();
    let path = folder.path("raw.txt");
    let mut watch = command();
    let mut child = Running(
        watch
            .args(["--watch", &path])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut lines = BufReader::new(child.0.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let mut expect = |text: &str| {
        let mut plain = lines
            .by_ref()
            .inspect(|line| assert!(!line.contains('\x1b')));
        assert!(plain.any(|line| line.contains(text)), "{text}");
    };
    expect("Waiting for");
    let config = sigprof_core::Config::new()
        .output(&path)
        .flush_every(Duration::from_millis(100));
    let ((), _) = config
        .capture(|| {
            sigprof_core::scope!("stream");
            expect("stream  [open]");
            expect("stream  [open]");
        })
        .unwrap();
    expect("has stopped: it finished");
}

#[test]
fn it_refuses_what_it_could_not_do() {
    run("", &["--watch"]).fails("cannot read standard input");
    run("", &["--watch", "raw.txt", "--view", "flat"]).fails("cannot be used with");
}

#[test]
fn it_ends_when_its_terminal_is_gone_although_it_ignores_the_hang_up() {
    let (folder, (pty, device)) = (Folder::new(), blocking::open().unwrap());
    pty.resize(Size::new(ROWS, COLUMNS)).unwrap();
    let program = env!("CARGO_BIN_EXE_fmt-profile");
    let script = r#"trap '' HUP; exec "$0" --watch "$1""#;
    let shell = blocking::Command::new("sh").args(["-c", script, program, &folder.path("raw.txt")]);
    let mut child = Running(shell.spawn(device).unwrap());
    let mut shown = BufReader::new(pty).split(b'\x1b').map(Result::unwrap);
    assert!(shown.any(|piece| String::from_utf8_lossy(&piece).contains("Waiting")));
    drop(shown);
    let end = Instant::now() + PATIENCE;
    while child.0.try_wait().unwrap().is_none() {
        assert!(Instant::now() < end, "it goes on");
        thread::sleep(Duration::from_millis(10));
    }
    assert!(child.0.wait().unwrap().success());
}
