//! A file is of the run that it seems to be of, and the one before it is kept.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{self, Command};
use std::{env, fs};

use sigprof_core::instant;

use crate::support::*;

cases! {
    a_run_that_ends_at_once_does_not_leave_the_last_ones_file => end_as_told,
    runs_with_no_scope_never_displace_the_last_good_profile => end_as_told,
    a_private_profile_stays_private => end_as_told,
    an_output_alone_records_totals => end_as_told,
}

fn end_as_told() {
    let _session = session();
    match &*env::args().nth(1).unwrap() {
        "kill" => send(libc::SIGKILL, process::id()),
        "exec" => panic!("{}", Command::new("true").exec()),
        "fail" => {}
        name => instant!(name),
    }
}

fn run(subject: &Subject, (mode, output): (&str, &str), ending: &str) {
    subject.command(mode, output).arg(ending).status().unwrap();
}

fn a_run_that_ends_at_once_does_not_leave_the_last_ones_file(subject: &Subject) {
    for setting @ (_, output) in OUTPUTS {
        for ending in ["kill", "exec"] {
            run(subject, setting, "yesterday");
            run(subject, setting, ending);
            assert!(!subject.read(output).contains("yesterday"));
            assert!(subject.read(&format!("{output}.old")).contains("yesterday"));
            subject.take_files();
        }
    }
}

fn runs_with_no_scope_never_displace_the_last_good_profile(subject: &Subject) {
    for setting @ (_, output) in OUTPUTS {
        for ending in ["monday", "tuesday", "fail", "kill", "fail", "fail"] {
            run(subject, setting, ending);
        }
        assert!(subject.read(&format!("{output}.old")).contains("tuesday"));
        assert_eq!(subject.take_files().len(), 2);
    }
}

fn a_private_profile_stays_private(subject: &Subject) {
    for setting @ (_, output) in OUTPUTS {
        run(subject, setting, "monday");
        let path = subject.path(output);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        run(subject, setting, "tuesday");
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

fn an_output_alone_records_totals(subject: &Subject) {
    run(subject, ("", "raw.txt"), "monday");
    run(subject, ("off", "raw.txt"), "tuesday");
    assert!(subject.read("raw.txt").contains("\nmonday : 0 : 1 : "));
}
