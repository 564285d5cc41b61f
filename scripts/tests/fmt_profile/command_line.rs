//! Options, outputs and the shell around the program.

use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use sigprof_core::clock::FakeClock;
use sigprof_core::{Config, scope};

use crate::support::{ACCUMULATE, Folder, command, json, run, run_command};

#[test]
fn no_name_for_an_input_lets_it_be_overwritten() {
    let folder = Folder::new();
    let input = folder.file("in/raw.txt", ACCUMULATE);
    let mut aliases = vec![
        input.clone(),
        folder.path("in/../in/raw.txt"),
        folder.path("hard"),
    ];
    fs::hard_link(&input, folder.path("hard")).unwrap();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&input, folder.path("soft")).unwrap();
        aliases.push(folder.path("soft"));
    }
    for alias in &aliases {
        run("", &["-sec", &input, "-o", alias]).fails("-o would overwrite this input");
        run("", &[&folder.path("in"), "-o", alias]).fails("-o would overwrite this input");
        let redirected = command()
            .args(["-o", alias])
            .stdin(File::open(&input).unwrap())
            .output();
        assert_eq!(redirected.unwrap().status.code(), Some(2));
    }
    assert_eq!(fs::read_to_string(input).unwrap(), ACCUMULATE);
}

#[test]
fn an_output_is_replaced_only_by_a_whole_report_in_the_format_of_its_extension() {
    let folder = Folder::new();
    let output = folder.file("report.json", "earlier");
    run("junk", &["-o", &output]).fails("not a profile");
    assert_eq!(fs::read_to_string(&output).unwrap(), "earlier");
    assert_eq!(run(ACCUMULATE, &["-o", &output]).text(), "");
    assert_eq!(
        fs::read_to_string(&output).unwrap(),
        json(ACCUMULATE, &[]).text()
    );
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_file_that_cannot_be_opened_or_written_is_named() {
    let folder = Folder::new();
    run("", &[&folder.path("gone\x1b.txt")]).fails(r"gone\u{1b}.txt: ");
    run(ACCUMULATE, &["-o", &folder.path("no/out.txt")]).fails("cannot write");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    for format in ["text", "json", "csv", "markdown", "folded", "raw", "vsipl"] {
        let mut command = command();
        command.args(["--format", format]).stdin(Stdio::piped());
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(child.stdout.take());
        child
            .stdin
            .take()
            .unwrap()
            .write_all(ACCUMULATE.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{format}: {output:?}"
        );
    }
}

#[test]
fn colour_needs_a_terminal_and_yields_to_no_color() {
    let has_colour = |variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        run_command(command().envs(variables), ACCUMULATE.as_bytes())
            .text()
            .contains('\x1b')
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&["CLICOLOR_FORCE"]));
    assert!(!has_colour(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn an_option_that_would_do_nothing_is_refused() {
    for (arguments, message) in [
        (
            &["--view", "tree", "--top", "3"][..],
            "takes no --top; these do: flat, account, gaps",
        ),
        (&["--view", "flat", "--format", "raw"], "not the flat view"),
        (&["-sec", "--format", "json"], "belong to --format vsipl"),
        (&["--min-percent", "120"], "from 0 to 100"),
        (&["--depth", "0"], "--depth"),
    ] {
        run(ACCUMULATE, arguments).fails(message);
    }
}

#[test]
fn starts_sort_from_the_earliest_and_any_order_can_be_reversed() {
    let (folder, clock) = (Folder::new(), FakeClock::default());
    let file = folder.path("raw.txt");
    let frames = || {
        // Late calls in a row would be one incident.
        for microseconds in [20, 1, 1, 40, 1, 1, 30] {
            scope!("frame", budget = Duration::from_micros(10));
            clock.advance(microseconds * 1000);
        }
    };
    Config::new()
        .output(&file)
        .fake_clock(&clock)
        .capture(frames)
        .unwrap();
    for (order, expected) in [
        ("", &["40", "30", "20"][..]),
        ("--reverse --top 2", &["20", "30"]),
        ("--sort start", &["20", "40", "30"]),
        ("--sort start --reverse", &["30", "40", "20"]),
    ] {
        let arguments = [&file, "--view", "overruns"]
            .into_iter()
            .chain(order.split_whitespace());
        assert_eq!(
            json("", &Vec::from_iter(arguments)).table("duration_s"),
            expected,
            "{order}"
        );
    }
    let names = json("a 1\nc 2\nb 3\n", &["--sort", "name", "--reverse"]);
    assert_eq!(names.table("name"), ["c", "b", "a"]);
    run(ACCUMULATE, &["--view", "tree", "--reverse"]).fails("takes no --reverse");
}

#[test]
fn completions_know_the_options_and_their_values() {
    for shell in ["bash", "zsh", "fish"] {
        let script = run("", &["--completions", shell]);
        for word in ["fail-above", "callers"] {
            assert!(script.text().contains(word), "{shell} lacks {word}");
        }
    }
}
