//! Tells which files an earlier run has left among those of the latest.
//!
//! A job of two ranks replaces only two of the files of a job of four, and a child's file has a
//! new name in each run. A file that has been renamed or moved was kept on purpose, and counts.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use foldhash::{HashMap, HashSet};
use sigprof_core::file::OLD_EXTENSION;
use sigprof_core::model::Header;

/// A rank that was last written this long before all the others began is of an earlier job, even
/// if its launcher gives jobs no name.
const LONGEST_GAP: Duration = Duration::from_secs(60);

/// A file that still has the name that it was written under.
struct Written<'a> {
    path: &'a Path,
    header: Header,
    started: SystemTime,
    modified: SystemTime,
}

pub fn is_put_aside(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == OLD_EXTENSION)
}

pub fn leftovers<'a>(paths: impl IntoIterator<Item = &'a Path>) -> HashSet<&'a Path> {
    let mut by_output: HashMap<PathBuf, Vec<Written<'_>>> = HashMap::default();
    for (output, file) in paths.into_iter().filter_map(Written::at) {
        by_output.entry(output).or_default().push(file);
    }
    let mut leftovers = HashSet::default();
    for files in by_output.values_mut() {
        let latest = runs_of_latest_job(files);
        let earlier = files.iter().filter(|it| !latest.contains(&it.header.run));
        leftovers.extend(earlier.map(|file| file.path));
    }
    leftovers
}

/// Each rank has a run of its own, which its children share.
fn runs_of_latest_job(files: &mut [Written<'_>]) -> HashSet<String> {
    files.sort_by_key(|file| Reverse(file.started));
    let job = |it: &Header| (it.rank.is_some(), it.ranks, it.job.clone());
    let (latest_job, mut began) = (job(&files[0].header), files[0].started);
    let mut seen = HashSet::default();
    let is_latest =
        |it: &&Written<'_>| job(&it.header) == latest_job && seen.insert(it.header.rank);
    let mut ranks = Vec::from_iter(files.iter().filter(is_latest));
    ranks[1..].sort_by_key(|file| Reverse(file.modified));
    let overlaps = |file: &&Written<'_>| {
        let gap = began.duration_since(file.modified.max(file.started));
        began = began.min(file.started);
        !gap.is_ok_and(|gap| gap > LONGEST_GAP)
    };
    let ranks = ranks.into_iter().take_while(overlaps);
    ranks.map(|file| file.header.run.clone()).collect()
}

impl<'a> Written<'a> {
    /// Also returns the output that its program was given.
    fn at(path: &'a Path) -> Option<(PathBuf, Self)> {
        let header = Header::of_file(path)?;
        let mut name = std::path::absolute(path).ok()?;
        if is_put_aside(path) && !name.ends_with(&header.file) {
            name.set_extension("");
        }
        let own_parts = Path::new(&header.file).iter().count();
        let folder = (name.ancestors().nth(own_parts))
            .filter(|_| own_parts > 0 && name.ends_with(&header.file))?;
        let output = folder.join(&header.output);
        let file = Self {
            path,
            started: header.started?,
            modified: path.metadata().and_then(|it| it.modified()).ok()?,
            header,
        };
        Some((output, file))
    }
}
