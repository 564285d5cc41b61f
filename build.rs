//! Stamps how the operations were built, since their speed depends on it.

use std::env::{self, VarError};

fn main() -> Result<(), VarError> {
    println!(
        "cargo::rustc-env=SIGPROF_OPT_LEVEL={}",
        env::var("OPT_LEVEL")?
    );
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
