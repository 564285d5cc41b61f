//! The commands that it runs, and the files that it reads and writes.

use std::fs;

use crate::support::Bench;

#[test]
fn a_command_that_fails_is_an_error_that_shows_the_end_of_its_output() {
    let bench = Bench::new();
    let new = r"seq 100000; printf '\033[31mno such\007 input\n' >&2; exit 3";
    let outcome = bench.compare(&bench.steady("old", 100.0), new, "--fail-above 10%");
    outcome.ends(2, "\n100000\nno such input\nerror: `seq 100000;");
    outcome.ends(2, "failed (exit status: 3)");
    assert!(outcome.stderr.len() < 20_000 && outcome.stdout.is_empty());
}

#[test]
fn a_command_with_nothing_to_judge_is_an_error_at_the_warm_up() {
    let bench = Bench::new();
    let old = bench.steady("old", 100.0);
    let unfinished = fs::read_to_string(bench.path("old.0")).unwrap();
    let unfinished = unfinished.replace("# tag", "# running: yes\n# tag");
    let new = bench.steady("new", 100.0);
    fs::write(bench.path("new.0"), unfinished).unwrap();
    for (new, flags, message) in [
        (
            "echo usage",
            "",
            "usage\nerror: `echo usage` wrote no profile",
        ),
        (&old, "--focus misspelt", "has no scopes to compare"),
        (
            &new,
            "--fail-above 10%",
            "the new run: the profile is unfinished",
        ),
    ] {
        fs::write(bench.path("turns"), "").unwrap();
        bench.compare(&old, new, flags).ends(2, message);
        assert_eq!(bench.pairs(), 0);
    }
}

#[test]
fn what_the_commands_print_stays_out_of_the_report() {
    let bench = Bench::new();
    let chatty = format!("echo out; echo err >&2; {}", bench.steady("old", 100.0));
    let outcome = bench.compare(&chatty, &chatty, "--max-pairs 3 -o comment.md");
    assert_eq!(outcome.ends(0, "").stdout.clone() + &outcome.stderr, "");
    let comment = fs::read_to_string(bench.path("comment.md")).unwrap();
    assert!(comment.contains("| fft | 2.00 ms | 2.00 ms |"), "{comment}");
}

#[test]
fn the_files_of_ranks_make_one_run_which_is_kept_whole() {
    let bench = Bench::new();
    let one = bench.steady("old", 100.0);
    let two = format!("{one}; SIGPROF_OUTPUT=$SIGPROF_OUTPUT.1; {one}");
    let flags = "--max-pairs 3 --format json --keep runs --hide detect";
    let outcome = bench.compare(&two, &two, flags);
    assert_eq!(outcome.row("fft").unwrap()["calls"], 40);
    assert_eq!(outcome.row("detect"), None);
    let kept = bench.fmt_profile("runs/new/003.txt --format json");
    assert_eq!(kept.row("detect").unwrap()["calls"], 40);
}

#[test]
fn an_output_that_would_fail_or_lose_files_is_refused_before_anything_runs() {
    let bench = Bench::new();
    let old = bench.steady("old", 100.0);
    fs::create_dir_all(bench.path("runs/new")).unwrap();
    fs::write(bench.path("runs/new/001.txt"), "yesterday").unwrap();
    bench
        .compare(&old, &old, "--keep runs")
        .ends(2, "runs/new is not empty");
    bench
        .compare(&old, &old, "-o no/comment.md")
        .ends(2, "cannot write no/comment.md");
    assert!(!bench.path("turns").exists());
}

#[test]
fn a_trace_is_recorded_only_for_the_options_that_need_one() {
    let (bench, command) = (Bench::new(), "echo mode $SIGPROF_MODE");
    bench
        .compare(command, command, "--focus fft")
        .ends(2, "mode accum\n");
    bench
        .compare(command, command, "--from 5ms")
        .ends(2, "mode trace\n");
}

#[test]
fn ctrl_c_leaves_no_folder_behind() {
    let bench = Bench::new();
    let command = format!("{}; kill -INT $PPID", bench.steady("old", 100.0));
    bench.compare(&command, &command, "").ends(2, "interrupted");
}
