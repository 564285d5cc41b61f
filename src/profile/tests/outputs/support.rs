//! Runs a test's program as a process of its own, in a folder of its own.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use libtest_mimic::{Arguments, Trial};
use sigprof_core::{Config, Session};
use tempfile::TempDir;

/// The variable that makes this binary a case's program.
const PROGRAM: &str = "SUBJECT_PROGRAM";

/// Each mode, with an output that suits it.
pub const OUTPUTS: [(&str, &str); 5] = [
    ("accum", "raw.txt"),
    ("accum", "raw.json"),
    ("trace", "trace.txt"),
    ("trace", "trace.json"),
    ("log", "log.txt"),
];

#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    pub test: fn(&Subject),
    pub program: fn(),
}

/// Pairs each test with the program that it runs.
macro_rules! cases {
    ($($test:ident => $program:expr,)+) => {
        pub const CASES: &[$crate::support::Case] =
            &[$($crate::support::Case { name: stringify!($test), test: $test, program: $program }),+];
    };
}
pub(crate) use cases;

pub fn run(cases: &[Case]) {
    if let Ok(name) = env::var(PROGRAM) {
        return (cases.iter().find(|case| case.name == name).unwrap().program)();
    }
    let trial = |&Case { name, test, .. }| {
        Trial::test(name, move || {
            let folder = tempfile::tempdir()?;
            test(&Subject { name, folder });
            Ok(())
        })
    };
    libtest_mimic::run(&Arguments::from_args(), cases.iter().map(trial).collect()).exit()
}

pub struct Subject {
    name: &'static str,
    folder: TempDir,
}

impl Subject {
    /// The program, with none of the caller's settings.
    pub fn command(&self, mode: &str, output: &str) -> Command {
        let mut command = Command::new(env::current_exe().unwrap());
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("SIGPROF_") {
                command.env_remove(name);
            }
        }
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command.envs([
            (PROGRAM, self.name),
            ("SIGPROF_MODE", mode),
            ("SIGPROF_OUTPUT", output),
        ]);
        command
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Empty if it is missing.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// The name and text of each file, in order. They are then removed.
    pub fn take_files(&self) -> Vec<(String, String)> {
        let take = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().unwrap();
            let text = self.read(&name);
            fs::remove_file(entry.path()).unwrap();
            (name, text)
        };
        let mut files = Vec::from_iter(self.folder.path().read_dir().unwrap().flatten().map(take));
        files.sort();
        files
    }
}

pub fn session() -> Session {
    Config::from_env().unwrap().start().unwrap()
}

#[allow(unsafe_code)]
pub fn send(signal: i32, pid: u32) {
    // SAFETY: the call takes no pointer.
    assert_eq!(unsafe { libc::kill(pid as i32, signal) }, 0);
}

/// The value of a header's key.
pub fn fact<'a>(text: &'a str, key: &str) -> &'a str {
    let (_, rest) = text.split_once(&format!("# {key}: ")).expect(text);
    rest.split(['\n', '"']).next().unwrap()
}

/// Gives up after a minute.
pub fn eventually(mut is_so: impl FnMut() -> bool) -> bool {
    let began = Instant::now();
    while began.elapsed() < Duration::from_secs(60) {
        if is_so() {
            return true;
        }
        thread::sleep(Duration::from_millis(2));
    }
    false
}

#[track_caller]
pub fn wait(child: &mut Child) -> ExitStatus {
    let has_ended = eventually(|| child.try_wait().unwrap().is_some());
    child.kill().unwrap();
    assert!(has_ended, "the program hangs");
    child.wait().unwrap()
}

/// Returns standard error, once the program's children have closed it too.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let status = wait(&mut child);
    let said = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(status.success(), "{said}");
    said
}

pub fn is_whole(name: impl AsRef<Path>, text: &str) -> bool {
    match name.as_ref().to_str().unwrap() {
        name if name.ends_with(".json") => text.ends_with("\"# end\"\n]}\n"),
        name if name.starts_with("log") => true,
        _ => text.ends_with("\n# end\n"),
    }
}
