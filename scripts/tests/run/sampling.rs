//! Samples, under `sigprof run` and in a program's own session. The programs work for a set
//! processor time, so their shares are the same on a busy machine.

use std::hint::black_box;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io, thread};

use serde_json::Value;
use sigprof_core::{Config, scope};

use crate::support::{Folder, Running, says, send, succeed, text, this_binary, wait_until};

pub const ROLE: &str = "SIGPROF_TEST_SAMPLED";

const FMT_PROFILE: &str = env!("CARGO_BIN_EXE_fmt-profile");

pub fn play(role: &str) {
    let session = Config::from_env().unwrap().start().unwrap();
    match role {
        "scopes" => thread::scope(|threads| {
            threads.spawn(|| retune(300));
            scope!("frame");
            equalise(200);
            scope!("tune");
            retune(200);
        }),
        "late" => {
            for frame in 0..4 {
                scope!("frame", budget = Duration::from_millis(200));
                equalise(5);
                scope!("tune");
                retune(if frame == 3 { 400 } else { 0 });
            }
        }
        _ => {
            equalise(100);
            session.reset();
            retune(100);
        }
    }
}

#[allow(unsafe_code)]
fn milliseconds_worked() -> i64 {
    // SAFETY: a time is valid when zeroed, and the call only writes it.
    unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time);
        time.tv_sec * 1000 + time.tv_nsec / 1_000_000
    }
}

macro_rules! worker {
    ($name:ident, $step:literal) => {
        #[inline(never)]
        fn $name(milliseconds: i64) {
            let end = milliseconds_worked() + milliseconds;
            while milliseconds_worked() < end {
                // Unoptimised code would spend its time in an iterator's functions.
                let mut value = black_box(1.0_f64);
                while value < 1e5 {
                    value += $step;
                }
                black_box(value);
            }
        }
    };
}

worker!(equalise, 1.0);
worker!(retune, 1.5);

fn settings<'a>(role: &'a str, rate: &'a str) -> [(&'a str, &'a str); 3] {
    [
        (ROLE, role),
        ("SIGPROF_SAMPLE", rate),
        ("SIGPROF_OUTPUT", "raw.txt"),
    ]
}

fn in_own_session(folder: &Folder, role: &str, rate: &str) -> Command {
    let mut command = folder.command(&[&this_binary()]);
    command.envs(settings(role, rate));
    command
}

fn view(folder: &Folder, file: &str, view: &str) -> Vec<Value> {
    let words = [FMT_PROFILE, file, "--view", view, "--format", "json"];
    let report: Value =
        serde_json::from_slice(&succeed(&mut folder.command(&words)).stdout).unwrap();
    report["rows"].as_array().unwrap().clone()
}

/// Of the rows whose `function` ends so, and that have this `path`.
fn seconds(rows: &[Value], path: &[&str], function: &str) -> f64 {
    let path = Value::from(path);
    let is_its = |row: &&Value| row["function"].as_str().unwrap().ends_with(function);
    let rows = rows.iter().filter(is_its).filter(|row| row["path"] == path);
    rows.map(|row| row["self_s"].as_f64().unwrap()).sum()
}

#[track_caller]
fn assert_near(rows: &[Value], path: &[&str], function: &str, expected: f64) {
    let ratio = seconds(rows, path, function) / expected;
    assert!((0.6..1.3).contains(&ratio), "{function}: {rows:#?}");
}

pub fn a_sample_is_booked_to_the_open_scope_in_every_kind_of_file() {
    let check = |folder: &Folder, file| {
        let rows = view(folder, file, "functions");
        if cfg!(feature = "nested-event-names") {
            assert_near(&rows, &["frame"], "sampling::equalise", 0.2);
            assert_near(&rows, &["frame", "tune"], "sampling::retune", 0.2);
            assert_near(&rows, &[], "sampling::retune", 0.3);
            assert_eq!(seconds(&rows, &["frame"], "retune"), 0.0);
        } else {
            assert_near(&rows, &[], "sampling::retune", 0.5);
        }
    };
    let folder = Folder::new();
    // A file that this process had written could be open in another test's child, and so not run.
    succeed(&mut folder.command(&["cp", &this_binary(), "rx"]));
    succeed(folder.command(&["./rx"]).envs(settings("scopes", "on")));
    fs::remove_file(folder.path("rx")).unwrap();
    check(&folder, "raw.txt");

    for file in ["trace.txt", "trace.json"] {
        succeed(
            folder
                .under_run(&["--trace", "-o", file], &[&this_binary()])
                .env(ROLE, "scopes"),
        );
        assert!(
            fs::read_to_string(folder.path(file))
                .unwrap()
                .contains("sampling::equalise")
        );
        check(&folder, file);
    }
}

pub fn an_incident_names_the_function_that_was_running() {
    let folder = Folder::new();
    succeed(&mut in_own_session(&folder, "late", "on"));
    let mut profile = folder.profile();
    sigprof_symbols::name_functions(&mut profile);
    // On a busy machine the sentence may blame the wait for a core, and so name no function.
    let functions = profile.diagnoses()[0].overrun.samples.functions();
    let busiest = functions.first().map(|it| it.site.name());
    let expected = cfg!(feature = "nested-event-names").then_some("run::sampling::retune");
    assert_eq!(busiest, expected, "{profile}");
    assert!(
        !functions
            .iter()
            .any(|it| it.site.name().ends_with("equalise"))
    );
}

pub fn samples_start_afresh_at_a_reset_and_can_be_switched_off() {
    let folder = Folder::new();
    succeed(&mut in_own_session(&folder, "reset", "on"));
    let rows = view(&folder, "raw.txt", "functions");
    assert_near(&rows, &[], "retune", 0.1);
    assert_eq!(seconds(&rows, &[], "equalise"), 0.0);

    succeed(&mut in_own_session(&folder, "reset", "20"));
    assert!((1..=3).contains(&folder.profile().sampled().count));
    succeed(&mut in_own_session(&folder, "reset", "off"));
    assert_eq!(folder.profile().sampled().count, 0);
    let refused = in_own_session(&folder, "reset", "often").output().unwrap();
    assert!(text(&refused.stderr).contains("SIGPROF_SAMPLE"));
}

pub fn functions_have_their_shares_and_lines_and_keep_them_when_rebuilt() {
    let folder = Folder::new();
    folder.compile("sampled", "rx", &["-g"]);
    folder.profile_of(&["./rx"]);
    folder.compile("sampled", "rx", &["-g", "-DHEAVY=another"]);
    let rows = view(&folder, "raw.txt", "functions");
    assert_near(&rows, &[], "heavy", 0.6);
    assert_near(&rows, &[], "inlined", 0.2);
    let source = fs::read_to_string(rows[0]["file"].as_str().unwrap()).unwrap();
    let line = source
        .lines()
        .nth(rows[0]["line"].as_u64().unwrap() as usize - 1);
    assert!(line.unwrap().contains("void HEAVY"));
    assert_eq!(rows[1]["inlined_into"], "light");

    // The same offset in another build, and then in the one that is there.
    let build = sigprof_core::internal::builds::of_file(&folder.path("rx")).unwrap();
    let symbols = text(&succeed(&mut folder.command(&["nm", "rx"])).stdout);
    let offset = symbols.lines().find_map(|it| it.strip_suffix(" T another"));
    for (build, name) in [("0123abcd", "rx"), (&build, "another")] {
        let (program, offset) = (folder.path("rx").display().to_string(), offset.unwrap());
        let file = format!(
            "# format: sigprof 1\n# mode: pm_accum\n# clocks_per_sec: 1\n\
             # samples_outside: 1 : 1 : {program} : {build} : {offset}\n# end\n"
        );
        fs::write(folder.path("unnamed.txt"), file).unwrap();
        assert_eq!(
            view(&folder, "unnamed.txt", "functions")[0]["function"],
            name
        );
    }
}

pub fn no_wait_is_interrupted_and_no_signal_is_taken() {
    let folder = Folder::new();
    folder.compile("sampled", "rx", &[]);
    let output = succeed(&mut folder.under_run(&[], &["./rx", "waits"]));
    assert_eq!(
        text(&output.stdout),
        "interrupted: 0\nsignals in use: 0\nsetgid: 0\n"
    );
    assert!(
        seconds(
            &view(&folder, "raw.txt", "functions"),
            &[],
            "wait_between_bursts"
        ) > 0.0
    );
}

pub fn a_static_program_has_samples_or_the_reason_why_not() {
    let folder = Folder::new();
    folder.compile("sampled", "rx", &["-static"]);
    if !says(&folder.profile_of(&["./rx"]), "needs perf events") {
        let rows = view(&folder, "raw.txt", "functions");
        assert_near(&rows, &[], "heavy", 0.6);
        assert_near(&rows, &[], "light", 0.2);
    }
}

pub fn sox_goes_by_its_librarys_name() {
    let folder = Folder::new();
    let sox = "sox -R -n -n synth 30 whitenoise vol 0.1 sinc 100-900 rate -v 192000 reverb";
    let output = succeed(&mut folder.under_run(&[], &Vec::from_iter(sox.split(' '))));
    assert!(text(&output.stderr).contains("─ libsox.so"));
    let busiest = &view(&folder, "raw.txt", "functions")[0];
    assert!(
        busiest["library"]
            .as_str()
            .unwrap()
            .starts_with("libsox.so")
    );
    assert_eq!(busiest["function"], busiest["library"]);
    assert!(busiest["share"].as_f64().unwrap() > 0.5);
}

pub fn python_keeps_ctrl_c_and_a_program_with_only_samples_leaves_them() {
    // Python 3.11 can miss a `try` that is directly around a loop.
    let python =
        "def work():\n  while True: pass\ntry: work()\nexcept KeyboardInterrupt: print('caught')";
    for (words, printed) in [
        (["/usr/bin/python3", "-c", python], "caught\n"),
        (["sha256sum", "-b", "/dev/zero"], ""),
    ] {
        let folder = Folder::new();
        let mut command = folder.under_run(&[], &words);
        let command = command
            .process_group(0)
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut running = Running(command.spawn().unwrap());
        let profile = || sigprof_report::load(folder.path("raw.txt"));
        wait_until(|| profile().is_ok_and(|it| it.sampled().time > Duration::from_secs(1)));
        send(-(running.0.id() as i32), libc::SIGINT);
        assert_eq!(
            io::read_to_string(running.0.stdout.take().unwrap()).unwrap(),
            printed
        );
        running.status();
        assert!(!folder.profile().header.running);
    }
}
