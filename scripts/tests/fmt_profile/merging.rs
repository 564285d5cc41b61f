//! Several files as one profile.

use crate::support::{Folder, TRACE, gzip, json, run, spans};

/// A rank whose `solve` took `solve` µs, and whose `write` took 6 µs if it is rank 0.
fn rank(rank: u32, ticks_per_microsecond: u64, solve: u64) -> String {
    let row = |name, time| format!("{name} : {} : 1 : 0 : 0\n", time * ticks_per_microsecond);
    let write = if rank == 0 {
        row("write", 6)
    } else {
        String::new()
    };
    format!(
        "# format: sigprof 1\n# mode: pm_accum\n# clocks_per_sec: {ticks_per_microsecond}000000\n\
         # rank: {rank}\n{}{write}# end\n",
        row("solve", solve)
    )
}

fn ranks() -> [String; 3] {
    [rank(0, 2000, 100), rank(1, 1, 400), rank(2, 2597, 250)]
}

const SPREAD: &str = "path calls total_s least_s mean_s most_s slowest_rank";
const EXPECTED: [&str; 2] = ["solve 3 750 100 250 400 1", "write 1 6 0 2 6 0"];

#[test]
fn ranks_merge_whatever_their_clock_rates_and_order() {
    let folder = Folder::new();
    let files = [0, 1, 2].map(|n| folder.file(&format!("raw.{n}.txt"), &ranks()[n]));
    for [a, b, c] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
        assert_eq!(
            json("", &[&files[a], &files[b], &files[c]]).table(SPREAD),
            EXPECTED
        );
    }
    let report = run("", &[&folder.path("")]);
    assert!(
        report
            .text()
            .contains("100 µs     250 µs   400 µs   rank 1"),
        "{report:?}"
    );
    assert!(report.text().ends_with("sums over 3 ranks.\n"));
}

#[test]
fn files_joined_into_one_stream_are_still_separate_runs() {
    assert_eq!(json(ranks().concat(), &[]).table(SPREAD), EXPECTED);
}

#[test]
fn a_folder_is_searched_for_profiles_of_any_kind() {
    let folder = Folder::new();
    folder.file("compile_commands.json", r#"[{"file": "a.c"}]"#);
    folder.file("a.o", b"\x7fELF\0\0");
    run("", &[&folder.path("")]).fails("the folder holds no profile");

    folder.file("trace.txt", TRACE);
    folder.file("lib/b.json.gz", gzip(spans(&[("frame", 0, 7)]).as_bytes()));
    let report = json("", &[&folder.path(""), "--view", "account"]);
    assert_eq!(
        report.warns("a.o: 2").table("name count min_s sum_s")[0],
        "frame 2 7 107"
    );

    folder.file("lib/c.json", r#"[{"ph":"X" 1}]"#);
    run("", &[&folder.path("")]).fails("c.json:1:12: invalid JSON");
}

/// Writes a file of one call, as a process would that was given `raw.txt` at that second of 2001.
fn written(folder: &Folder, name: &str, second: u32, run: &str, facts: &str) -> String {
    let text = format!(
        "# format: sigprof 1\n# mode: pm_accum\n# clocks_per_sec: 1000\n\
         # started: 2001-09-09T01:46:{second:02}Z\n# run: {run}\n# output: raw.txt\n\
         # file: {name}\n{facts}solve : 1 : 1 : 0 : 0\n# end\n"
    );
    folder.file(name, text)
}

#[test]
fn of_the_files_of_one_output_only_the_latest_runs_are_added_up() {
    let folder = Folder::new();
    let parent = written(&folder, "raw.txt", 30, "c", "");
    let child = written(&folder, "raw.pid5.txt", 31, "c", "");
    let stale = written(&folder, "raw.pid9.txt", 21, "b", "");
    let report = json("", &[&stale, &child, &parent]);
    let report = report.warns("raw.pid9.txt: left out, since a later run");
    assert_eq!(report.table("calls"), ["2"]);
    run("", &[&stale, &child, "-o", &stale]).fails("would overwrite this input");

    std::fs::rename(&stale, folder.path("kept.txt")).unwrap();
    assert_eq!(json("", &[&folder.path("")]).silent().table("calls"), ["3"]);
}

#[test]
fn a_profile_that_was_put_aside_is_read_only_when_it_is_asked_for_alone() {
    let (folder, old) = (Folder::new(), "raw.txt.old");
    std::fs::rename(written(&folder, "raw.txt", 10, "a", ""), folder.path(old)).unwrap();
    let (old, new) = (folder.path(old), written(&folder, "raw.txt", 20, "b", ""));
    assert_eq!(json("", &[&folder.path("")]).silent().table("calls"), ["1"]);
    assert_eq!(json("", &[&old, &new]).warns(&old).table("calls"), ["1"]);
    assert!(
        run("", &[&old])
            .text()
            .contains("days ago (2001-09-09 01:46 UTC)")
    );
    run("", &["--baseline", &old, &new]).silent().text();
}

#[test]
fn a_rank_that_wrote_nothing_is_not_stood_in_for_by_an_earlier_jobs() {
    let folder = Folder::new();
    let rank = |rank: u32, second, job: &str| {
        let facts = format!("# rank: {rank}\n# ranks: 3\n# job: {job}\n");
        written(
            &folder,
            &format!("raw.{rank}.txt"),
            second,
            &second.to_string(),
            &facts,
        )
    };
    let files = [rank(0, 21, "new"), rank(1, 20, "new"), rank(2, 10, "old")];
    let calls = || json("", &files.each_ref().map(|it| &**it)).table("calls");
    assert_eq!(calls(), ["2"]);
    let last = rank(2, 22, "new");
    assert_eq!(calls(), ["3"]);

    let yesterday = std::fs::read_to_string(&last)
        .unwrap()
        .replace("09T", "08T");
    let file = std::fs::File::options()
        .write(true)
        .open(folder.file("raw.2.txt", yesterday));
    file.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(calls(), ["2"]);
}
