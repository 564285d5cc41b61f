//! Reads files and folders, one after another, into a sink.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use same_file::Handle;
use walkdir::WalkDir;

use crate::analyze::{EachRunSink, Profile, TreeSink};
use crate::calls::{Feed, Names, Selection, Sink};
use crate::output;
use crate::read::{self, Kind, Symbols};

pub const STANDARD_INPUT: &str = "-";

/// Less is read before a progress bar could be seen.
const PROGRESS_FROM_BYTES: u64 = 32 << 20;

/// How to read: the same for every set of paths in one command.
pub struct Loader<'a> {
    selection: &'a Selection,
    symbols: Symbols,
    /// The file that the command is going to replace, which must be no input.
    output: Option<Handle>,
}

struct Input {
    path: PathBuf,
    /// Found in a folder, so it need not be a profile.
    is_optional: bool,
}

impl<'a> Loader<'a> {
    pub fn new(
        selection: &'a Selection,
        symbols: Option<&Path>,
        output: Option<&Path>,
    ) -> Result<Self> {
        let output = output.filter(|path| path.is_file());
        let mut loader = Self {
            selection,
            symbols: Symbols::default(),
            output: output.and_then(|path| Handle::from_path(path).ok()),
        };
        if let Some(path) = symbols {
            loader.protect(path)?;
            let mut bytes = BufReader::new(open(path)?);
            loader.symbols =
                Symbols::read(&mut bytes).map_err(|fault| anyhow!(fault.in_file(&name(path))))?;
        }
        Ok(loader)
    }

    /// Merges `paths` into one tree, after `--hide` and `--focus`.
    pub fn tree(&self, paths: &[PathBuf]) -> Result<Profile> {
        let mut sink = TreeSink::default();
        let names = self.stream(paths, &mut sink)?;
        Ok(sink.into_profile(&names))
    }

    /// As [`tree`](Self::tree), but with a profile for each run.
    pub fn each_run(&self, paths: &[PathBuf]) -> Result<Vec<Profile>> {
        let mut sink = EachRunSink::default();
        let names = self.stream(paths, &mut sink)?;
        Ok(sink.into_profiles(&names))
    }

    /// Gives `sink` every call in `paths`, after `--hide` and `--focus`, and prints any warnings.
    /// Returns the names and threads that the calls refer to.
    pub fn stream(&self, paths: &[PathBuf], sink: &mut dyn Sink) -> Result<Names> {
        let groups: Vec<_> = paths
            .iter()
            .map(|path| expand(path))
            .collect::<Result<_>>()?;
        let progress = progress_bar(groups.iter().flatten());
        let mut feed = Feed::new(sink, self.selection);
        for (path, inputs) in paths.iter().zip(groups) {
            let mut passed_over = Vec::new();
            for input in &inputs {
                if !self.read(input, &progress, &mut feed)? {
                    passed_over.push(&input.path);
                }
            }
            if passed_over.len() == inputs.len() {
                bail!("{}: the folder holds no profile", name(path));
            }
            if let [first, ..] = *passed_over {
                let (first, count) = (name(first), passed_over.len());
                feed.warnings.begin_file(name(path));
                (feed.warnings).say(format_args!(
                    "files that are no profile, such as {first}: {count}"
                ));
            }
        }
        drop(progress);
        for warning in feed.warnings.into_messages() {
            output::warn(&warning);
        }
        Ok(feed.names)
    }

    /// Returns whether `input` was a profile.
    fn read(&self, input: &Input, progress: &ProgressBar, feed: &mut Feed<'_>) -> Result<bool> {
        let file = name(&input.path);
        feed.warnings.begin_file(file.clone());
        if !input.is_optional {
            self.protect(&input.path)?;
        }
        let mut bytes = progress.wrap_read(open(&input.path)?);
        match read::read(&mut bytes, &self.symbols, feed) {
            Ok(()) if input.is_optional => self.protect(&input.path).map(|()| true),
            Ok(()) => Ok(true),
            Err(fault) if input.is_optional && fault.kind() == Kind::Foreign => Ok(false),
            Err(fault) => bail!(fault.in_file(&file)),
        }
    }

    /// Fails if the output would replace `input`, by whatever name.
    pub fn protect(&self, input: &Path) -> Result<()> {
        let Some(output) = &self.output else {
            return Ok(());
        };
        let handle = match input {
            _ if input == Path::new(STANDARD_INPUT) => Handle::stdin().ok(),
            _ if input.is_file() => Handle::from_path(input).ok(),
            _ => None,
        };
        if handle.as_ref() == Some(output) {
            bail!("{}: -o would overwrite this input", name(input));
        }
        Ok(())
    }
}

fn name(path: &Path) -> String {
    if path == Path::new(STANDARD_INPUT) {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}

fn open(path: &Path) -> Result<Box<dyn Read>> {
    if path == Path::new(STANDARD_INPUT) {
        return Ok(Box::new(io::stdin().lock()));
    }
    Ok(Box::new(File::open(path).with_context(|| name(path))?))
}

/// `path` itself, or every file under it if it is a folder.
fn expand(path: &Path) -> Result<Vec<Input>> {
    let input = |path, is_optional| Input { path, is_optional };
    if !path.is_dir() {
        return Ok(vec![input(path.into(), false)]);
    }
    let mut inputs = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let path = entry.map_err(|error| anyhow!("{error}"))?.into_path();
        if path.is_file() {
            inputs.push(input(path, true));
        }
    }
    Ok(inputs)
}

/// Draws only on a terminal.
fn progress_bar<'a>(inputs: impl Iterator<Item = &'a Input>) -> ProgressBar {
    let sizes = inputs.filter_map(|input| fs::metadata(&input.path).ok());
    let bytes = sizes.map(|metadata| metadata.len()).sum();
    if bytes < PROGRESS_FROM_BYTES {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("Reading {wide_bar} {bytes} of {total_bytes}");
    ProgressBar::new(bytes)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}
