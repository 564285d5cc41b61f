//! Stamps how `fmt-profile` itself was built, for `--version`.

use std::env::{self, VarError};

fn main() -> Result<(), VarError> {
    let (target, level) = (env::var("TARGET")?, env::var("OPT_LEVEL")?);
    println!("cargo::rustc-env=FMT_PROFILE_BUILD={target}, opt-level {level}");
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
