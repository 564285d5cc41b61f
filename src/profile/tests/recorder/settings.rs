//! Command-line flags, and outputs that cannot be written.

use std::ffi::OsString;

use sigprof_core::{Config, scope};

use crate::*;

fn parse(line: &str) -> Result<(Config, Vec<OsString>), String> {
    let mut args = line.split(' ').map(OsString::from).collect();
    let config = Config::new()
        .mode(Mode::Off)
        .with_args(&mut args)
        .map_err(|error| error.to_string())?;
    Ok((config, args))
}

#[test]
fn our_flags_are_taken_out_and_the_others_left() {
    let line =
        "ssar -l 3 --vsip-profile-output a=b --profile-mode=trace data -- --profile-mode=off";
    let (config, args) = parse(line).unwrap();
    assert!(config.is_on());
    assert_eq!(config.output_path(), Some("a=b".as_ref()));
    assert_eq!(
        args,
        ["ssar", "-l", "3", "data", "--", "--profile-mode=off"]
    );
}

#[test]
fn a_mistyped_or_missing_value_is_an_error_that_says_what_is_allowed() {
    let error = parse("ssar --vsip-profile-mode=acum").unwrap_err();
    assert_eq!(
        error,
        r#"--vsip-profile-mode is "acum", but must be accum, trace, log or off"#
    );
    assert!(
        parse("ssar --profile-output")
            .unwrap_err()
            .contains("a file name")
    );
    assert!(
        parse("ssar --profile-output --swap")
            .unwrap_err()
            .contains("a file name")
    );
}

#[test]
fn an_unwritable_output_is_an_error_before_any_work_is_done() {
    let folder = tempfile::tempdir().unwrap();
    for mode in [Mode::Accumulate, Mode::Trace, Mode::Log] {
        for path in [
            folder.path().to_owned(),
            folder.path().join("missing/raw.txt"),
        ] {
            let error = Config::new()
                .mode(mode)
                .output(&path)
                .capture(|| unreachable!())
                .unwrap_err();
            assert!(
                error.to_string().contains(path.to_str().unwrap()),
                "{error}"
            );
        }
    }
}

#[test]
fn an_output_switches_recording_on_unless_the_mode_is_given_as_off() {
    let is_on = |line| parse(line).unwrap().0.is_on();
    assert!(is_on("ssar --profile-output raw.txt"));
    assert!(!is_on("ssar --profile-mode off --profile-output raw.txt"));
    assert!(!is_on("ssar --profile-output raw.txt --profile-mode off"));
}

#[test]
fn json_in_accumulate_mode_has_only_the_totals() {
    let size_after = |calls| {
        let (_, text) = record_to("raw.json", Config::new(), |_| {
            (0..calls).for_each(|_| sigprof_core::instant!("work"));
        });
        let json: serde_json::Value = serde_json::from_str(&text).unwrap();
        let row = format!("\"work : 0 : {calls} : ");
        assert!(json["sigprofTotals"].to_string().contains(&row), "{text}");
        text.len()
    };
    assert_eq!(size_after(1000), size_after(9000));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported_after_the_work_is_done() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("full");
    std::os::unix::fs::symlink("/dev/full", &link).unwrap();
    for mode in [Mode::Accumulate, Mode::Trace] {
        let mut done = 0;
        let result = Config::new().mode(mode).output(&link).capture(|| {
            for _ in 0..10_000 {
                scope!("work");
                done += 1;
            }
        });
        assert_eq!(done, 10_000);
        assert!(
            result
                .unwrap_err()
                .to_string()
                .contains("/full: No space left")
        );
    }
}
