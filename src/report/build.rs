//! Tells the library whether it is optimised, since otherwise it cannot measure a machine.

use std::env::{self, VarError};

fn main() -> Result<(), VarError> {
    println!("cargo::rustc-check-cfg=cfg(optimized)");
    if env::var("OPT_LEVEL")? != "0" {
        println!("cargo::rustc-cfg=optimized");
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
