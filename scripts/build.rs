//! Builds the wrappers as a shared library, which the program `sigprof` then carries.
//!
//! Cargo installs no shared library, and a package cannot depend on one. So this runs Cargo again,
//! offline, on the sources that the outer build has just used.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-check-cfg=cfg(has_wrappers)");
    println!("cargo::rerun-if-changed=build.rs");
    // They are a dependency only for the targets that they work on.
    let Ok(wrappers) = env::var("DEP_SIGPROF_PRELOAD_SOURCE") else {
        return Ok(());
    };
    let core = env::var("DEP_SIGPROF_CORE_SOURCE")?;
    println!("cargo::rerun-if-changed={wrappers}\ncargo::rerun-if-changed={core}");
    println!("cargo::rustc-cfg=has_wrappers");

    let (out, target) = (PathBuf::from(env::var("OUT_DIR")?), env::var("TARGET")?);
    let library = out.join("wrappers.so");
    // `cargo check` for another target needs no linker. A build with none fails later by itself.
    if target != env::var("HOST")? && env::var_os("RUSTC_LINKER").is_none() {
        println!("cargo::warning=no linker is set for {target}, so `sigprof run` gets no wrappers");
        return Ok(fs::write(library, "")?);
    }
    fs::write(out.join("Cargo.toml"), manifest(&wrappers, &core))?;
    fs::write(out.join("lib.rs"), "pub use sigprof_preload::*;\n")?;
    fs::copy(build(&out, &target)?, library)?;
    Ok(())
}

/// The patch is for packaged sources, in which the wrappers ask a registry for the recorder.
fn manifest(wrappers: &str, core: &str) -> String {
    let rust_version = env!("CARGO_PKG_RUST_VERSION");
    format!(
        r#"
        package = {{ name = "wrappers", edition = "2024", rust-version = "{rust_version}" }}
        lib = {{ path = "lib.rs", crate-type = ["cdylib"] }}
        workspace = {{}}
        profile.release = {{ lto = true, codegen-units = 1, strip = "debuginfo" }}
        profile.dev = {{ debug = false, strip = "debuginfo" }}
        patch.crates-io.sigprof-core.path = {core:?}

        [dependencies]
        sigprof-core.path = {core:?}
        sigprof-preload = {{ path = {wrappers:?}, features = ["entry-points"] }}
        "#
    )
}

/// Returns where the library is.
fn build(package: &Path, target: &str) -> Result<PathBuf, Box<dyn Error>> {
    let (profile, folder) = (env::var("PROFILE")?, package.join("target"));
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .args(["build", "--offline", "--target", target, "--target-dir"])
        .arg(&folder)
        .args((profile == "release").then_some("--release"))
        .current_dir(package)
        // The outer build holds the lock on any folder that is set for all builds.
        .env("CARGO_BUILD_BUILD_DIR", &folder)
        // An exception must pass through a wrapper, whatever the program `sigprof` does on a panic.
        .env("CARGO_PROFILE_RELEASE_PANIC", "unwind")
        .env("CARGO_PROFILE_DEV_PANIC", "unwind")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("SIGPROF_OFF")
        .stdout(Stdio::null());
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        cargo.args(["--config", &format!("target.{target}.linker={linker:?}")]);
    }
    if !cargo.status()?.success() {
        return Err("the wrappers of `sigprof run` could not be built".into());
    }
    Ok(folder.join(target).join(profile).join("libwrappers.so"))
}
