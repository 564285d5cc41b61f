//! The rows of C programs whose calls are known, linked in each way that changes how they call.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use sigprof_core::model::Metric;
use sigprof_core::{Profile, Row};

use crate::support::{Folder, Running, SIGPROF, calls, rows, says, succeed, text, wait_for_row};

const WAYS_TO_LINK: [&[&str]; 4] = [
    &["-Wl,-z,lazy"],
    &["-Wl,-z,now,-z,relro"],
    &["-fPIC", "-fno-plt"],
    &["-fno-pie", "-no-pie"],
];

fn profiles_of(name: &str, libraries: &[&str]) -> [Profile; 4] {
    WAYS_TO_LINK.map(|flags| {
        let folder = Folder::new();
        folder.compile(name, "program", &[flags, libraries].concat());
        folder.profile_of(&["./program"])
    })
}

/// The name, the shape, the calls, the operations, the bytes and the items.
fn figures(row: Row<'_>) -> (&str, &str, [u64; 4]) {
    (
        row.name(),
        row.shape(),
        [row.calls(), row.ops(), row.bytes(), row.items()],
    )
}

pub fn each_kind_of_plan_has_its_shape_and_counts() {
    let expected = [
        (
            "fftwf_execute",
            "Fwd C-C 1024",
            [10, 10 * 5 * 1024 * 10, 10 * 16 * 1024, 10_240],
        ),
        ("fftwf_execute", "Inv C-C 4x8", [1, 5 * 32 * 5, 16 * 32, 32]),
        (
            "fftwf_execute",
            "Inv C-C 2x4x2x4",
            [1, 5 * 64 * 6, 16 * 64, 64],
        ),
        (
            "fftwf_execute",
            "Inv C-S 2x4x8",
            [1, 5 * 64 * 6 / 2, 8 * 40 + 4 * 64, 64],
        ),
        (
            "fftwf_execute",
            "S-S 256",
            [1, 5 * 256 * 8 / 2, 8 * 256, 256],
        ),
        (
            "fftwf_execute",
            "Inv C-C 5 of 16",
            [1, 5 * 5 * 16 * 4, 16 * 80, 80],
        ),
        (
            "fftwf_execute",
            "Fwd C-C 6 of 32",
            [1, 6 * 5 * 32 * 5, 16 * 192, 192],
        ),
        (
            "fftwf_execute",
            "Fwd S-C 128",
            [1, 5 * 128 * 7 / 2, 4 * 128 + 8 * 65, 128],
        ),
        ("fftwf_execute", "C-C 32", [1, 5 * 32 * 5, 16 * 32, 32]),
        (
            "fftw_execute_dft",
            "Fwd Z-Z 64",
            [1, 5 * 64 * 6, 32 * 64, 64],
        ),
        ("sfftw_execute_", "Inv C-C 8", [1, 5 * 8 * 3, 16 * 8, 8]),
        (
            "sfftw_execute_",
            "Fwd C-C 3 of 16",
            [1, 3 * 5 * 16 * 4, 16 * 48, 48],
        ),
        (
            "sfftw_execute_",
            "Inv C-C 3 of 8",
            [1, 3 * 5 * 8 * 3, 16 * 24, 24],
        ),
        (
            "dfftw_execute_dft_r2c_",
            "Fwd D-Z 8x16",
            [1, 5 * 128 * 7 / 2, 8 * 128 + 16 * 72, 128],
        ),
    ];
    for profile in profiles_of("fftw", &["-lfftw3f", "-lfftw3"]) {
        let named = |part| profile.rows().filter(move |row| row.name().contains(part));
        assert_eq!(Vec::from_iter(named("execute").map(figures)), expected);
        // FFTW's planners call one another, and only the program's call is a row.
        let plans = named("_plan_").filter(|row| !row.name().contains("destroy"));
        let plans = plans.map(|row| (row.depth(), row.shape(), row.calls(), row.ops()));
        assert_eq!(
            Vec::from_iter(plans),
            expected.map(|(_, shape, _)| (0, shape, 1, 0))
        );
    }
}

pub fn each_kind_of_product_has_its_shape_and_counts() {
    let expected = [
        ("cblas_cgemm", "C 2x4 4x3", [1, 8 * 24, 8 * 26, 6]),
        ("cblas_sgemm", "S 2x4 4x3", [1, 2 * 24, 4 * 26, 6]),
        ("cblas_sgemv", "S 3x2 2", [1, 2 * 6, 4 * 11, 3]),
        ("cblas_dger", "D 2 3", [1, 2 * 6, 8 * 17, 6]),
        ("cblas_dsyrk", "D 3x4 4x3", [1, 2 * 6 * 4, 8 * 18, 6]),
        ("cblas_ssymm", "S 2x3 3x3", [1, 2 * 18, 4 * 18, 6]),
        ("dgemm_", "D 2x4 4x3", [1, 2 * 24, 8 * 26, 6]),
        ("zgemv_", "Z 2x3 3", [1, 8 * 6, 16 * 11, 2]),
        ("cblas_cdotu_sub", "C 3", [1, 8 * 3 - 2, 8 * 6, 3]),
        ("zdotc_", "Z 4", [1, 9 * 4 - 2, 16 * 8, 4]),
        ("cdotu_", "C 4", [1, 8 * 4 - 2, 8 * 8, 4]),
        ("cblas_sdot", "S 10", [1, 2 * 10 - 1, 4 * 20, 10]),
    ];
    for profile in profiles_of("blas", &["-lblas"]) {
        assert_eq!(Vec::from_iter(profile.rows().map(figures)), expected);
    }
}

pub fn every_call_of_a_kernel_is_counted_and_few_are_timed() {
    let (threads, samples) = (4, 300_000_u64);
    let sum = |points: fn(u64) -> u64| threads * (0..samples).map(points).sum::<u64>();
    let taps = sum(|at| 32 + at % 4);
    let terms = sum(|at| {
        if at % 50_000 == 0 {
            4096
        } else {
            8 * u64::from(at % 9001 != 0)
        }
    });
    let expected = [
        (
            "volk_32fc_s32fc_multiply_32fc",
            "",
            [1, 6 * 4096, 16 * 4096, 4096],
        ),
        ("volk_32f_s32f_s32f_mod_range_32f_u", "", [1, 0, 800, 100]),
        (
            "volk_32f_x2_dot_prod_32f",
            "",
            [threads * samples, 2 * taps, 8 * taps, taps],
        ),
        (
            "volk_32f_accumulator_s32f_a",
            "",
            [threads * samples, terms, 4 * terms, terms],
        ),
    ];
    for profile in profiles_of("volk", &["-lvolk", "-pthread"]) {
        assert_eq!(Vec::from_iter(profile.rows().map(figures)), expected);
        let filter = profile.row("volk_32f_x2_dot_prod_32f").unwrap();
        assert!(
            filter.get(Metric::UntimedCalls) > Some(filter.calls() / 2),
            "{profile}"
        );
        assert!(profile.to_string().contains("All were counted"));
    }
}

pub fn a_plan_goes_back_to_the_copy_of_fftw_that_made_it() {
    let folder = Folder::new();
    let library = |name, output, flags: &[&str]| {
        folder.compile(
            name,
            output,
            &[&["-shared", "-fPIC", "-Wl,-z,lazy"], flags].concat(),
        );
    };
    library("own_fftw", "libown.so", &[]);
    library("plugin", "first.so", &["-DSIZE=16", "-lfftw3f"]);
    library(
        "plugin",
        "second.so",
        &["-DSIZE=32", "-L.", "-lown", "-Wl,-rpath,$ORIGIN"],
    );
    // Only a `dlopen` that comes from the program itself looks in this path.
    folder.compile("host", "host", &["-Wl,--enable-new-dtags,-rpath,$ORIGIN"]);
    let profile = folder.profile_of(&["./host", "first.so", "second.so"]);
    for name in ["fftwf_plan_dft_1d", "fftwf_execute"] {
        let found = rows(&profile, name).map(|row| (row.shape(), row.calls()));
        assert_eq!(
            Vec::from_iter(found),
            [("Fwd C-C 16", 2), ("Fwd C-C 32", 2)]
        );
    }
}

pub fn no_way_of_ending_loses_a_call() {
    let folder = Folder::new();
    folder.compile("endings", "endings", &["-lfftw3f"]);
    for (ending, expected) in [
        ("fork", 15),
        ("terminate", 15),
        ("reraise", 10),
        ("exec", 25),
        ("vfork", 15),
        ("unshare", 15),
    ] {
        let profile = folder.profile_of(&["./endings", ending]);
        assert_eq!(calls(&profile, "fftwf_execute"), expected, "{ending}");
        assert!(!profile.header.running, "{ending}");
    }
    // A handler that has interrupted the allocator may get no profile, but must not hang.
    folder.profile_of(&["./endings", "handler"]);
    let mut waiting = folder.under_run(&["-o", "raw.txt"], &["./endings", "wait"]);
    std::fs::remove_file(folder.path("raw.txt")).unwrap();
    let mut running = Running(waiting.stderr(Stdio::null()).spawn().unwrap());
    wait_for_row(&folder, "fftwf_execute");
    running.signal(libc::SIGTERM);
    assert_eq!(running.status().signal(), Some(libc::SIGTERM));
    assert!(!folder.profile().header.running);
}

pub fn a_static_link_is_said_to_be_unwrapped() {
    let folder = Folder::new();
    for (flags, words) in [
        (
            ["-l:libfftw3f.a", "-lm", "-pie"],
            "No call of FFTW, VOLK or BLAS could be wrapped",
        ),
        (["-lfftw3f", "-lm", "-static"], "did not load the wrappers"),
    ] {
        folder.compile("endings", "endings", &flags);
        let profile = folder.profile_of(&["./endings"]);
        assert!(
            profile.rows().len() == 0 && says(&profile, words),
            "{profile}"
        );
    }
}

pub fn two_programs_with_no_session_can_be_compared() {
    let folder = Folder::new();
    folder.compile("endings", "endings", &["-lfftw3f"]);
    for options in ["--format=csv", "--format=csv --from=0"] {
        let mut compare = folder.command(&[SIGPROF, "compare", "--max-pairs=3"]);
        compare
            .args(options.split(' '))
            .args(["./endings", "./endings; ./endings"]);
        let table = text(&succeed(&mut compare).stdout);
        let column = table
            .lines()
            .next()
            .unwrap()
            .split(',')
            .position(|it| it == "calls");
        let row = table.lines().find(|it| it.starts_with("fftwf_execute"));
        assert_eq!(
            row.unwrap().split(',').nth(column.unwrap()),
            Some("20"),
            "{table}"
        );
    }
}
