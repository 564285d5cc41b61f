//! Behaviour that depends on how a user's crate is built. Each test builds one with Cargo.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{assert_ended_inside_the_frame, command, recording};

/// Every line that profiles names `sigprof`, and no other does.
const INSTRUMENTED: &str = r#"
#[unsafe(no_mangle)]
pub fn amplify(samples: &mut [f32], gain: f32, name: &str) {
    sigprof::scope!();
    sigprof::scope!(name, shape = ("S {}", samples.len()), ops = samples.len());
    sigprof::scope!("gain", detail = move || gain.to_string());
    sigprof::instant!("start", detail = || gain.to_string());
    sigprof::Context::current().run(|| ());
    sigprof::scope!("frame", items = 4, budget = std::time::Duration::from_millis(64));
    sigprof::gauge!("gain", gain);
    sigprof::Flow::begin("flow").detail(move || gain.to_string()).run(|| ());
    sigprof::Context::while_waiting(|| drop(sigprof::Context::current().enter()));
    sigprof::Scope::named(name).enter().add_ops(1);
    let _phase = sigprof::Section::begin("phase");
    samples.iter_mut().for_each(|sample| *sample *= gain);
}
"#;

pub fn a_panic_that_aborts_leaves_a_profile() {
    let subject = include_str!("subject.rs").replace("sigprof_core", "sigprof");
    let source = subject + "fn main() { run(\"panic\").unwrap() }";
    let package = new_package("aborting", "main.rs", &source);
    build(cargo(&package).env("CARGO_PROFILE_RELEASE_PANIC", "abort"));

    let folder = tempfile::tempdir().unwrap();
    let run = command(package.join("target/release/aborting"), folder.path(), "")
        .envs(recording("accum", "raw.txt"))
        .output()
        .unwrap();
    assert_eq!(run.status.code(), None, "no signal ended it: {run:?}");
    assert_ended_inside_the_frame(&folder.path().join("raw.txt"));
}

pub fn sigprof_off_leaves_no_instruction_behind() {
    let plain: String = INSTRUMENTED
        .split_inclusive('\n')
        .filter(|line| !line.contains("sigprof"))
        .collect();
    let plain = instructions(&plain, "1");
    assert_eq!(instructions(INSTRUMENTED, "1"), plain);
    assert!(instructions(INSTRUMENTED, "0") > plain);
}

/// How many there are in a library built from `source`.
fn instructions(source: &str, sigprof_off: &str) -> usize {
    let package = new_package("amplifier", "lib.rs", source);
    let listing = package.join("amplifier.s");
    build(
        cargo(&package)
            .env("SIGPROF_OFF", sigprof_off)
            .args(["--crate-type=cdylib", "--", "-Ccodegen-units=1"])
            .arg(format!("--emit=asm={}", listing.display())),
    );
    let listing = fs::read_to_string(listing).unwrap();
    (listing.lines())
        .filter_map(|line| line.strip_prefix('\t')?.split_whitespace().next())
        .filter(|word| word.starts_with(char::is_alphabetic))
        .count()
}

fn new_package(name: &str, file: &str, source: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let manifest = format!(
        "package = {{ name = {name:?}, edition = \"2024\" }}\n\
         dependencies.sigprof = {{ package = \"sigprof-core\", path = {:?} }}\n\
         [workspace]\n",
        root.join("src/profile"),
    );
    fs::create_dir_all(package.join("src")).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::write(package.join("src").join(file), source).unwrap();
    fs::copy(root.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    package
}

fn cargo(package: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(package);
    cargo.args(["rustc", "--release", "--offline", "--target-dir=target"]);
    cargo
}

#[track_caller]
fn build(cargo: &mut Command) {
    let run = cargo.output().unwrap();
    let messages = String::from_utf8_lossy(&run.stderr);
    assert!(run.status.success(), "{messages}");
}
