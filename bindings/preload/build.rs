//! Tells the build script of `sigprof-cli`, which makes a shared library of this, where it is.

use std::env::{self, VarError};

fn main() -> Result<(), VarError> {
    println!("cargo::metadata=source={}", env::var("CARGO_MANIFEST_DIR")?);
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
