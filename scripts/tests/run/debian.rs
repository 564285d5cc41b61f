//! Programs that we did not write, checked against a known input or against ltrace.

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use sigprof_core::{Profile, Row};

use crate::support::{
    Folder, Running, SIGPROF, calls, program, rows, says, send, succeed, text, wait_for_row,
};

/// The one that has Debian's modules.
const PYTHON: &str = "/usr/bin/python3";

fn flowgraph(arguments: &[&str]) -> Profile {
    let (folder, script) = (Folder::new(), program("flowgraph.py"));
    succeed(&mut folder.under_run(&[], &[&[PYTHON, &script], arguments].concat()));
    folder.profile()
}

fn block<'a>(profile: &'a Profile, name: &str) -> Row<'a> {
    let found = profile.top_level().find(|row| row.name().starts_with(name));
    found.unwrap_or_else(|| panic!("no {name} in\n{profile}"))
}

fn child<'a>(block: Row<'a>, name: &str) -> Row<'a> {
    block.children().find(|row| row.name() == name).unwrap()
}

pub fn a_flowgraphs_blocks_hold_their_calls_and_their_waits() {
    let profile = flowgraph(&["throttled", "512000"]);
    let transforms = child(block(&profile, "fft_v"), "fftwf_execute");
    assert_eq!(
        (transforms.shape(), transforms.calls()),
        ("Fwd C-C 1024", 500)
    );
    let window = child(block(&profile, "fft_v"), "volk_32fc_32f_multiply_32fc");
    let gain = child(
        block(&profile, "multiply_const_cc"),
        "volk_32fc_s32fc_multiply_32fc",
    );
    assert_eq!((window.items(), gain.items()), (512_000, 512_000));
    for name in ["throttle", "fft_v", "null_sink"] {
        assert!(child(block(&profile, name), "wait").is_wait());
    }
    assert!(profile.rows().all(|row| row.open_calls() == 0), "{profile}");
}

pub fn a_flowgraphs_filter_has_a_call_for_each_sample() {
    let profile = flowgraph(&["fir", "3000000"]);
    let filter = block(&profile, "fir_filter");
    assert_eq!(
        child(filter, "volk_32fc_32f_dot_prod_32fc_a").calls(),
        3_000_000
    );
}

pub fn a_flowgraph_that_ctrl_c_stops_has_no_open_call() {
    let folder = Folder::new();
    let endless = [PYTHON, &program("flowgraph.py"), "throttled", "1000000000"];
    let mut command = folder.under_run(&[], &endless);
    let mut running = Running(
        command
            .process_group(0)
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    wait_for_row(&folder, "fftwf_execute");
    send(-(running.0.id() as i32), libc::SIGINT);
    assert!(running.status().success());
    let profile = folder.profile();
    assert!(!profile.header.running);
    assert!(profile.rows().all(|row| row.open_calls() == 0), "{profile}");
}

pub fn octaves_transforms_and_products_are_counted() {
    let script = "a = single(complex(ones(20, 30), 1)); \
        for k = 1:7, f = fft(complex(1:256, k)); p = a * repmat(a(1, :).', 1, 40); end; \
        disp(abs(f(2)) + abs(p(1)))";
    let profile =
        Folder::new().profile_of(&["octave", "--no-history", "--no-gui", "--eval", script]);
    let figures = |name| Vec::from_iter(rows(&profile, name).map(|it| (it.shape(), it.ops())));
    assert_eq!(
        figures("fftw_execute_dft"),
        [("Fwd Z-Z 256", 7 * 5 * 256 * 8)]
    );
    assert_eq!(figures("cgemm_"), [("C 20x30 30x40", 7 * 8 * 20 * 30 * 40)]);
}

fn make_noise(folder: &Folder, name: &str) {
    let format = [
        "sox", "-R", "-n", "-r", "12000", "-b", "16", "-c", "1", name,
    ];
    succeed(
        folder
            .command(&format)
            .args(["synth", "15", "whitenoise", "vol", "0.1"]),
    );
}

pub fn aubio_and_jt9_make_the_calls_that_ltrace_counts() {
    let (folder, noise) = (Folder::new(), "000000_000000.wav");
    make_noise(&folder, noise);
    for (words, function) in [
        (&["aubiopitch", noise][..], "fftwf_execute"),
        (&["jt9", "--ft8", noise], "sfftw_execute_"),
    ] {
        let mut ltrace = folder.command(&["ltrace", "-f", "-c", "-L", "-x", function]);
        let table = text(&succeed(ltrace.args(words)).stderr);
        let line = table.lines().find(|line| line.ends_with(function)).unwrap();
        let counted: u64 = line.split_whitespace().nth(3).unwrap().parse().unwrap();
        assert!(counted > 100);
        assert_eq!(calls(&folder.profile_of(words), function), counted);
    }
}

pub fn sox_and_numpy_have_transforms_that_cannot_be_wrapped() {
    let folder = Folder::new();
    make_noise(&folder, "noise.wav");
    let sox = [
        "sox",
        "-R",
        "noise.wav",
        "-t",
        "dat",
        "-",
        "sinc",
        "100-900",
        "rate",
        "2000",
    ];
    assert!(says(&folder.profile_of(&sox), "No call of FFTW"));
    let script = "import numpy; print(abs(numpy.fft.fft(numpy.arange(1 << 20))[1]))";
    assert!(says(
        &folder.profile_of(&[PYTHON, "-c", script]),
        "NumPy's built-in FFT"
    ));
}

pub fn mpirun_works_outside_and_inside() {
    let folder = Folder::new();
    folder.compile("endings", "endings", &["-lfftw3f"]);
    succeed(&mut folder.command(&["mpirun.mpich", "-n", "3", SIGPROF, "run", "--", "./endings"]));
    assert_eq!(
        folder.files(),
        ["endings", "raw.0.txt", "raw.1.txt", "raw.2.txt"]
    );
    for file in &folder.files()[1..] {
        let rank = sigprof_report::load(folder.path(file)).unwrap();
        assert_eq!(calls(&rank, "fftwf_execute"), 10);
    }
    let all = folder.profile_of(&["mpirun.mpich", "-n", "3", "./endings"]);
    assert_eq!(calls(&all, "fftwf_execute"), 30);
}
