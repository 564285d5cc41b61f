//! Stamps how `fmt-profile` itself was built: for `--version`, and because an unoptimised build
//! cannot measure a machine. The recorder's package stamps the header of each profile.

use std::env::{self, VarError};

fn main() -> Result<(), VarError> {
    let (target, level) = (env::var("TARGET")?, env::var("OPT_LEVEL")?);
    println!("cargo::rustc-env=FMT_PROFILE_BUILD={target}, opt-level {level}");
    println!("cargo::rustc-check-cfg=cfg(optimized)");
    if level != "0" {
        println!("cargo::rustc-cfg=optimized");
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
