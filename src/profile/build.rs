//! Stamps compiler, target and optimisation level for the header of every profile.

use std::env;
use std::error::Error;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    let compiler = Command::new(env::var("RUSTC")?)
        .arg("--version")
        .output()?
        .stdout;
    println!(
        "cargo::rustc-env=SIGPROF_BUILD={}, {}, {} (opt-level {})",
        String::from_utf8(compiler)?.trim(),
        env::var("TARGET")?,
        env::var("PROFILE")?,
        env::var("OPT_LEVEL")?,
    );
    println!("cargo::metadata=source={}", env::var("CARGO_MANIFEST_DIR")?);
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
