//! Gives the shared library the name that programs find it by.

use std::env::{self, VarError};

fn main() -> Result<(), VarError> {
    let flag = match &*env::var("CARGO_CFG_TARGET_OS")? {
        "macos" => "-Wl,-install_name,@rpath/libsigprof.dylib",
        // The recorder's threads must not outlive its code, so `dlclose` leaves it loaded.
        _ => "-Wl,-soname,libsigprof.so,-z,nodelete",
    };
    println!("cargo::rustc-cdylib-link-arg={flag}");
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
