//! Replacing a file keeps all of it but its contents.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use sigprof_core::file;

fn replace(path: &Path) -> io::Result<()> {
    file::check_writable(path)?;
    file::replace(path, |out| out.write_all(b"new"))
}

#[test]
fn permissions_are_kept_and_a_new_file_gets_the_usual_ones() {
    let folder = tempfile::tempdir().unwrap();
    let (path, usual) = (folder.path().join("raw.txt"), folder.path().join("usual"));
    let mode_of = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o7777;
    fs::write(&usual, "").unwrap();
    replace(&path).unwrap();
    assert_eq!(mode_of(&path), mode_of(&usual));
    for mode in [0o600, 0o666, 0o750] {
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
        replace(&path).unwrap();
        assert_eq!(mode_of(&path), mode);
    }
}

#[test]
fn a_chain_of_links_is_followed_whether_or_not_its_file_is_there() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::create_dir(path("runs")).unwrap();
    symlink("runs/latest", path("raw.txt")).unwrap();
    symlink("7.txt", path("runs/latest")).unwrap();
    for _ in 0..2 {
        replace(&path("raw.txt")).unwrap();
        assert!(path("raw.txt").is_symlink() && path("runs/latest").is_symlink());
        assert_eq!(fs::read(path("runs/7.txt")).unwrap(), b"new");
    }
    symlink("circle", path("circle")).unwrap();
    assert!(replace(&path("circle")).is_err() && path("circle").is_symlink());
}

#[test]
fn the_longest_name_is_taken_and_a_longer_one_is_refused_at_once() {
    let folder = tempfile::tempdir().unwrap();
    replace(&folder.path().join("n".repeat(255))).unwrap();
    assert!(file::check_writable(folder.path().join("n".repeat(256))).is_err());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_failure_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("raw.txt");
    fs::write(&path, "old").unwrap();
    let failed = file::replace(&path, |out| {
        out.write_all(&[0; 100_000])?;
        Err(io::Error::other("no more"))
    });
    assert_eq!(failed.unwrap_err().to_string(), "no more");
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_descriptor_is_written_through_at_its_own_place() {
    use std::fs::File;
    use std::io::Write;
    use std::os::fd::AsRawFd;

    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let link =
        |file: &File, name| symlink(format!("/proc/self/fd/{}", file.as_raw_fd()), path(name));
    let mut log = File::create(path("job.log")).unwrap();
    link(&log, "writing").unwrap();
    log.write_all(b"before ").unwrap();
    replace(&path("writing")).unwrap();
    log.write_all(b" after").unwrap();

    let input = File::open(path("job.log")).unwrap();
    link(&input, "reading").unwrap();
    assert!(file::check_writable(path("reading")).is_err());
    assert_eq!(fs::read(path("job.log")).unwrap(), b"before new after");
}
