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
