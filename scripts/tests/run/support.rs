//! Runs programs with and without `sigprof run`, in a folder of their own.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use sigprof_core::{Profile, Row};
use tempfile::TempDir;

use crate::subject;

pub const SIGPROF: &str = env!("CARGO_BIN_EXE_sigprof");

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// It holds the working folder and the home folder of what a test runs.
pub struct Folder(TempDir);

/// Ends a process when a test fails.
pub struct Running(pub Child);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::create_dir(folder.path("")).unwrap();
        fs::create_dir(folder.home()).unwrap();
        folder
    }

    /// It has a `%`, which the name of an output would take for a placeholder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work 100%p").join(name)
    }

    pub fn home(&self) -> PathBuf {
        self.0.path().join("home")
    }

    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("")).unwrap();
        let mut names =
            Vec::from_iter(entries.map(|it| it.unwrap().file_name().display().to_string()));
        names.sort();
        names
    }

    /// A command with none of the caller's settings.
    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .current_dir(self.path(""))
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap())
            .env("HOME", self.home())
            .env("TMPDIR", self.home());
        command
    }

    pub fn under_run(&self, options: &[&str], words: &[&str]) -> Command {
        self.command(&[&[SIGPROF, "run"], options, &["--"], words].concat())
    }

    /// This binary under `sigprof run`.
    pub fn subject(&self, options: &[&str], role: &str) -> Command {
        let mut command = self.under_run(options, &[&this_binary()]);
        command.env(subject::ROLE, role);
        command
    }

    pub fn profile(&self) -> Profile {
        sigprof_report::load(self.path("raw.txt")).unwrap()
    }

    /// The profile of a program, whose output and status must be as they are without profiling.
    pub fn profile_of(&self, words: &[&str]) -> Profile {
        let alone = self.command(words).output().unwrap();
        let profiled = self.under_run(&[], words).output().unwrap();
        let errors = text(&profiled.stderr);
        assert_eq!(profiled.status, alone.status, "{words:?}: {errors}");
        assert_eq!(text(&profiled.stdout), text(&alone.stdout), "{words:?}");
        let report = errors.strip_prefix(&text(&alone.stderr));
        let title = report.and_then(|it| it.lines().next());
        assert!(title.is_some_and(|it| it.contains(" ran for ")), "{errors}");
        self.profile()
    }

    /// Compiles `programs/NAME.c` into `output`.
    pub fn compile(&self, name: &str, output: &str, flags: &[&str]) {
        let source = program(&format!("{name}.c"));
        let words = ["cc", "-O1", "-D_GNU_SOURCE", &source, "-o", output];
        succeed(self.command(&words).args(flags));
    }
}

impl Running {
    /// Closes its input. Fails, and does not hang, if it goes on.
    pub fn status(&mut self) -> ExitStatus {
        drop(self.0.stdin.take());
        wait_until(|| self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap()
    }

    pub fn signal(&self, signal: i32) {
        send(self.0.id() as i32, signal);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[allow(unsafe_code)]
pub fn send(process: i32, signal: i32) {
    // SAFETY: it takes no pointer.
    assert_eq!(unsafe { libc::kill(process, signal) }, 0);
}

/// A shell has its background jobs ignore Ctrl-C, and the programs under test would inherit that.
#[allow(unsafe_code)]
pub fn let_ctrl_c_through() {
    // SAFETY: the default is no handler.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
}

pub fn this_binary() -> String {
    env::current_exe().unwrap().display().to_string()
}

pub fn program(name: &str) -> String {
    in_checkout(&format!("scripts/tests/run/programs/{name}"))
}

pub fn in_checkout(path: &str) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    root.join(path).display().to_string()
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        text(&output.stderr)
    );
    output
}

pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < PATIENCE);
        thread::sleep(Duration::from_millis(10));
    }
}

/// Until a running program's file shows this row.
pub fn wait_for_row(folder: &Folder, name: &str) {
    wait_until(|| {
        sigprof_report::load(folder.path("raw.txt")).is_ok_and(|it| calls(&it, name) > 0)
    });
}

pub fn rows<'a>(profile: &'a Profile, name: &'a str) -> impl Iterator<Item = Row<'a>> {
    profile.rows().filter(move |row| row.name() == name)
}

/// Of all rows with this name.
pub fn calls(profile: &Profile, name: &str) -> u64 {
    rows(profile, name).map(Row::calls).sum()
}

/// Of all rows with this tag.
pub fn calls_at(profile: &Profile, tag: &str) -> u64 {
    let rows = profile.rows().filter(|row| row.tag() == tag);
    rows.map(Row::calls).sum()
}

pub fn says(profile: &Profile, words: &str) -> bool {
    profile.header.notes.iter().any(|note| note.contains(words))
}
