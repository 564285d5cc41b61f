//! Profiles that were joined, saved in another encoding or copied from a coloured log.

use crate::support::{ACCUMULATE, CHROME, Folder, TRACE, gzip, json, run, spans};

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let units = [0xfeff].into_iter().chain(text.encode_utf16());
    units.flat_map(to_bytes).collect()
}

#[test]
fn utf_16_and_colour_codes_change_nothing() {
    let long = spans(&vec![("é📡", 0, 0); 5000]).replace("},", "},\n");
    for clean in [ACCUMULATE, TRACE, CHROME, "a;é 5\n", &long] {
        let coloured = |line| format!("\x1b[1;32m{line}\x1b[0m\x1b[K\n");
        let coloured = String::from_iter(clean.lines().map(coloured));
        let expected = json(clean, &[]);
        for saved in [
            utf16(clean, u16::to_le_bytes),
            gzip(&utf16(&coloured, u16::to_be_bytes)),
            coloured.into_bytes(),
        ] {
            let report = json(saved, &[]);
            assert_eq!(
                (report.text(), &report.stderr),
                (expected.text(), &expected.stderr)
            );
        }
    }
}

#[test]
fn a_machine_file_can_be_utf_16() {
    let (folder, machine) = (Folder::new(), include_str!("fixtures/machine1.json"));
    let report = |saved: &[u8]| json(ACCUMULATE, &["--machine", &folder.file("m.json", saved)]);
    assert_eq!(
        report(&utf16(machine, u16::to_le_bytes)).text(),
        report(machine.as_bytes()).text()
    );
}

#[test]
fn profiles_of_any_kinds_are_summed_when_joined() {
    let bare = spans(&[("frame", 0, 100)]);
    let unclosed = bare.replace(']', ",\n");
    let marked = format!("\u{feff}{bare}");
    for files in [
        [CHROME, CHROME, &bare],
        [&bare, &marked, TRACE],
        [&unclosed, &unclosed, &bare],
        [CHROME, ACCUMULATE, CHROME],
        [ACCUMULATE, CHROME, &bare],
    ] {
        let report = json(files.concat(), &[]);
        assert_eq!(
            report.silent().table("path calls total_s")[0],
            "frame 3 300"
        );
    }
}

#[test]
fn a_trace_is_found_among_a_programs_own_output() {
    let log = format!("starting\n{{\"level\":1}}\n{CHROME}exit code 0\n");
    let line = CHROME.lines().count() + 3;
    let warning = format!(":{line}: text after the end of the JSON is left out");
    assert_eq!(
        json(log, &[]).warns(&warning).tree(),
        json(CHROME, &[]).tree()
    );
}

#[test]
fn stacks_before_a_profile_are_a_run_but_numbered_lines_are_the_programs_output() {
    for profile in [ACCUMULATE, CHROME] {
        let joined = json(format!("frame;x 5000\n{profile}"), &[]);
        assert_eq!(joined.table("path total_s")[0], "frame 105");
        for end in ["", "done\n"] {
            let log = "pulse 17\n".repeat(10_000) + end + profile;
            assert_eq!(json(log, &[]).silent().tree(), json(profile, &[]).tree());
        }
    }
}

#[test]
fn a_column_is_found_although_its_name_has_a_no_break_space() {
    let pasted = ACCUMULATE.replace("min ticks", "min\u{a0}ticks");
    assert_eq!(json(pasted, &[]).text(), json(ACCUMULATE, &[]).text());
}

#[test]
fn a_fault_in_a_later_profile_has_its_line_in_the_whole_file() {
    let broken = "{\"traceEvents\":[\n{\"ph\":\"X\" \"ts\":1}]}";
    let line = CHROME.lines().count() + TRACE.lines().count() + 2;
    run([CHROME, TRACE, broken].concat(), &[]).fails(&format!(":{line}:11: invalid JSON"));
}

#[test]
fn what_is_no_profile_is_told_every_kind_that_is() {
    for input in ["Dear diary\n", "\0\u{1}", r#"{"a":1}"#, r#"[{"a":1}]"#] {
        let report = run(input, &[]);
        for kind in [
            "not a profile",
            "sigprof",
            "VSIPL++",
            "trace-event",
            "XRay",
            "folded",
        ] {
            report.fails(kind);
        }
    }
}

#[test]
fn json_with_only_totals_is_read_as_an_accumulate_file_is() {
    let folder = crate::support::Folder::new();
    let path = folder.path("raw.json");
    let config = sigprof_core::Config::new().output(&path);
    config.capture(|| sigprof_core::instant!("start")).unwrap();
    assert_eq!(json("", &[&path]).silent().table("path calls"), ["start 1"]);
    json("", &[&path, "--view", "events"]).fails("this file has only totals");
}
