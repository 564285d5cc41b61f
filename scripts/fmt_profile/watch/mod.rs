//! `--watch`: follows the files that a running program rewrites, and shows its last few seconds.
//!
//! ```text
//! files ─▶ followed: recent snapshots ─▶ scene: their difference ─▶ outline: a table ─▶ screen
//! ```

mod followed;
mod outline;
mod scene;
mod screen;
mod sentences;
mod viewer;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use sigprof_report::Request;

use self::outline::Outline;
use self::scene::{Scene, Watcher};

/// From one look at the files to the next, unless reading them takes longer.
const PAUSE: Duration = Duration::from_millis(500);

/// Goes on until the user ends it, since a program that has stopped may be started again.
pub fn run(paths: &[PathBuf], request: Request) -> Result<()> {
    let has_files = paths.iter().all(|path| path.as_os_str() != "-");
    ensure!(
        has_files,
        "--watch follows a file, and cannot read standard input"
    );
    let scenes = scenes(Watcher::new(paths, request));
    if io::stdout().is_terminal() {
        // Files are read on another thread, so that a large one does not hold up the keys.
        let (sender, receiver) = mpsc::sync_channel(1);
        thread::spawn(move || { scenes }.try_for_each(|scene| sender.send(scene).ok()));
        return viewer::run(&receiver);
    }
    for scene in scenes {
        match print(&scene?) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written.context("cannot write to standard output")?,
        }
    }
    Ok(())
}

/// Waits for each change.
fn scenes(mut watcher: Watcher) -> impl Iterator<Item = Result<Scene>> {
    let mut pause = Duration::ZERO;
    let look = move || {
        thread::sleep(pause);
        let began = Instant::now();
        let scene = watcher.look().transpose();
        pause = PAUSE.max(began.elapsed());
        scene
    };
    std::iter::repeat_with(look).flatten()
}

fn print(scene: &Scene) -> io::Result<()> {
    let text = format!("{}\n", Outline::default().table(scene));
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())
}
