//! Unpacks the shared library of wrappers that this program carries.
//!
//! The file stays, since a process that outlives this one may start others. Whoever could put
//! another in its place could run code in those, so no other user may be able to.
#![allow(unsafe_code)]

use std::ffi::{CString, OsStr, OsString};
use std::fs::{self, DirBuilder, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Result, bail, ensure};
use tempfile::NamedTempFile;

static LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/wrappers.so"));

pub fn load_into(command: &mut Command) -> Result<()> {
    command.env(
        "LD_PRELOAD",
        with_inherited(unpacked()?.as_ref(), "LD_PRELOAD"),
    );
    // AddressSanitizer stops a program if another library comes first, lest that define `malloc`.
    let any_order = "verify_asan_link_order=0".as_ref();
    command.env("ASAN_OPTIONS", with_inherited(any_order, "ASAN_OPTIONS"));
    Ok(())
}

fn with_inherited(first: &OsStr, variable: &str) -> OsString {
    let inherited = env::var_os(variable).filter(|it| !it.is_empty());
    Vec::from_iter([first].into_iter().chain(inherited.as_deref())).join(":".as_ref())
}

fn unpacked() -> Result<PathBuf> {
    ensure!(
        !LIBRARY.is_empty(),
        "this sigprof has no wrappers, since it was built for another target with no linker set"
    );
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache =
        (cache.filter(|it| it.is_absolute())).or_else(|| Some(env::home_dir()?.join(".cache")));
    let folders = (cache.map(|it| it.join("sigprof")).into_iter())
        .chain([env::temp_dir().join(format!("sigprof-{}", user()))]);
    let mut refusals = Vec::new();
    for folder in folders {
        match unpack_into(&folder) {
            Ok(library) => return Ok(library),
            Err(error) => refusals.push(format!("{}: {error}", folder.display())),
        }
    }
    bail!(
        "cannot unpack the wrappers ({}); set XDG_CACHE_HOME to a folder of your own",
        refusals.join("; ")
    )
}

fn unpack_into(folder: &Path) -> Result<PathBuf> {
    // Others may read it, since the program may go on as another user.
    DirBuilder::new()
        .recursive(true)
        .mode(0o755)
        .create(folder)?;
    let folder = folder.canonicalize()?;
    for (height, above) in folder.ancestors().enumerate() {
        let found = above.metadata()?;
        let is_sticky = height > 0 && found.mode() & libc::S_ISVTX != 0;
        ensure!(
            [0, user()].contains(&found.uid()) && (found.mode() & 0o022 == 0 || is_sticky),
            "another user can write to {}",
            above.display()
        );
    }
    let bytes = folder.as_os_str().as_bytes();
    ensure!(
        !bytes.iter().any(|byte| b" :$".contains(byte)),
        "LD_PRELOAD cannot name a path with a space, a colon or a dollar sign"
    );
    ensure!(!forbids_code(bytes)?, "it is mounted with noexec");

    let mut hasher = DefaultHasher::new();
    LIBRARY.hash(&mut hasher);
    let library = folder.join(format!("wrappers-{:016x}.so", hasher.finish()));
    let is_ours =
        |found: fs::Metadata| found.uid() == user() && found.mode() == libc::S_IFREG | 0o444;
    if !library.symlink_metadata().is_ok_and(is_ours) || fs::read(&library)? != LIBRARY {
        let mut draft = NamedTempFile::new_in(&folder)?;
        draft.write_all(LIBRARY)?;
        draft
            .as_file()
            .set_permissions(Permissions::from_mode(0o444))?;
        draft.persist(&library)?;
    }
    Ok(library)
}

fn user() -> u32 {
    // SAFETY: it cannot fail.
    unsafe { libc::geteuid() }
}

fn forbids_code(folder: &[u8]) -> io::Result<bool> {
    let (folder, mut found) = (CString::new(folder)?, MaybeUninit::uninit());
    // SAFETY: it fills in the description if it returns 0.
    match unsafe { libc::statvfs(folder.as_ptr(), found.as_mut_ptr()) } {
        // SAFETY: as above.
        0 => Ok(unsafe { found.assume_init() }.f_flag & libc::ST_NOEXEC != 0),
        _ => Err(io::Error::last_os_error()),
    }
}
