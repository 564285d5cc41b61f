//! Reads files and folders, one after another.

mod leftovers;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use same_file::Handle;
use walkdir::WalkDir;

use self::leftovers::{is_put_aside, leftovers};
use crate::Options;
use crate::calls::CallStream;
use crate::choice::Choice;
use crate::error::{Error, Result};
use crate::read::{self, Fault, Kind, Provenance};
use crate::spool::Spool;

const STANDARD_INPUT: &str = "-";

/// Of the files that earlier runs have left.
const MOST_NAMED: usize = 8;

/// The files that a [`Request`](crate::Request) reads.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let raw = folder.path().join("raw.txt");
/// # sigprof_core::Config::new().output(&raw).capture(|| ())?;
/// let mut inputs = sigprof_report::Inputs::new([&raw]);
/// inputs.output = Some(raw);
/// assert!(sigprof_report::Request::default().read(&inputs).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
#[non_exhaustive]
pub struct Inputs {
    /// Profiles to merge, gzipped or not, or folders of them. `-` is standard input.
    pub paths: Vec<PathBuf>,
    /// The runs to compare them with.
    pub baseline: Vec<PathBuf>,
    /// The file that the report is going to replace. It is an error if that is an input too.
    pub output: Option<PathBuf>,
    /// Is told again and again how many bytes have been read, and of how many.
    pub progress: Option<Box<dyn Fn(u64, u64)>>,
}

struct Input {
    path: PathBuf,
    /// Found in a folder, so it need not be a profile.
    is_optional: bool,
}

/// Counts the bytes that go through it.
struct Metered<'a, R> {
    bytes: R,
    count: &'a mut dyn FnMut(u64),
}

impl Inputs {
    /// These files or folders, with no baseline.
    pub fn new(paths: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        Self {
            paths: paths.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Checks a further file that is going to be read, such as a machine's.
    ///
    /// # Errors
    ///
    /// If the [`output`](Self::output) would replace `input`, by whatever name.
    pub fn protect(&self, input: &Path, options: &Options) -> Result<()> {
        let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
        let Some(output) = self.output.as_deref().and_then(handle) else {
            return Ok(());
        };
        let is_standard_input = input == Path::new(STANDARD_INPUT);
        let handle = if is_standard_input {
            Handle::stdin().ok()
        } else {
            handle(input)
        };
        if handle == Some(output) {
            let (name, output) = (name(input), options.name(Choice::Output));
            return Err(Error::new(format!(
                "{name}: {output} would overwrite this input"
            )));
        }
        Ok(())
    }

    /// Keeps those of a folder's files that would be read. It is no API.
    #[doc(hidden)]
    pub fn retain_current(files: &mut Vec<PathBuf>) {
        files.retain(|path| !is_put_aside(path));
        let all = files.clone();
        let leftovers = leftovers(all.iter().map(PathBuf::as_path));
        files.retain(|path| !leftovers.contains(&**path));
    }

    /// With a `spool`, it can be called again.
    pub(crate) fn read(
        &self,
        paths: &[PathBuf],
        mut spool: Option<&mut Spool>,
        options: &Options,
        stream: &mut CallStream<'_>,
    ) -> Result<()> {
        let groups: Vec<_> = paths.iter().map(|it| expand(it)).collect::<Result<_>>()?;
        let files = || groups.iter().flatten().map(|input| &*input.path);
        let leftovers = leftovers(files());
        let (earlier, current): (Vec<_>, Vec<_>) = files().partition(|it| leftovers.contains(it));
        (earlier.iter()).try_for_each(|path| self.protect(path, options))?;
        warn_of_leftovers(&earlier, stream);
        let sizes = current.iter().filter_map(|path| fs::metadata(path).ok());
        let (mut done, all) = (0, sizes.map(|metadata| metadata.len()).sum());
        let mut count = |bytes| {
            done += bytes;
            self.progress.iter().for_each(|tell| tell(done, all));
        };
        for (path, inputs) in paths.iter().zip(&groups) {
            let mut passed_over = Vec::new();
            for input in inputs.iter().filter(|it| !leftovers.contains(&*it.path)) {
                if !self.read_input(input, spool.as_deref_mut(), &mut count, options, stream)? {
                    passed_over.push(&input.path);
                }
            }
            if passed_over.len() == inputs.len() {
                let folder = name(path);
                return Err(Error::new(format!("{folder}: the folder holds no profile")));
            }
            if let [first, ..] = *passed_over {
                let (first, count) = (name(first), passed_over.len());
                stream.warnings.begin_file(name(path));
                (stream.warnings).say(format_args!(
                    "files that are no profile, such as {first}: {count}"
                ));
            }
        }
        Ok(())
    }

    /// Returns whether `input` was a profile.
    fn read_input(
        &self,
        Input { path, is_optional }: &Input,
        spool: Option<&mut Spool>,
        count: &mut dyn FnMut(u64),
        options: &Options,
        stream: &mut CallStream<'_>,
    ) -> Result<bool> {
        if !is_optional {
            self.protect(path, options)?;
        }
        let bytes = open(path, spool).map_err(|cause| Error::io(name(path), &cause))?;
        let is_folded = (path.extension()).is_some_and(|it| it == "folded" || it == "collapsed");
        let provenance = match *is_optional && !is_folded {
            true => Provenance::Found,
            false => Provenance::Named,
        };
        stream.warnings.begin_file(name(path));
        match read::read(&mut Metered { bytes, count }, provenance, options, stream) {
            Ok(()) if *is_optional => self.protect(path, options).map(|()| true),
            Ok(()) => Ok(true),
            Err(fault) if *is_optional && fault.kind() == Kind::Foreign => Ok(false),
            Err(fault) => Err(fault.in_file(&name(path))),
        }
    }
}

fn warn_of_leftovers(paths: &[&Path], stream: &mut CallStream<'_>) {
    if paths.is_empty() {
        return;
    }
    let mut names = Vec::from_iter(paths.iter().take(MOST_NAMED).map(|it| name(it))).join(", ");
    if paths.len() > MOST_NAMED {
        names += &format!(" and {} more", paths.len() - MOST_NAMED);
    }
    stream.warnings.begin_file(names);
    (stream.warnings).say("left out, since a later run has written to the same output");
}

pub(crate) fn read_one(
    name: &str,
    bytes: &mut dyn Read,
    options: &Options,
    stream: &mut CallStream<'_>,
) -> std::result::Result<(), Fault> {
    stream.warnings.begin_file(name.into());
    read::read(bytes, Provenance::Named, options, stream)
}

fn name(path: &Path) -> String {
    if path == Path::new(STANDARD_INPUT) {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}

fn open<'a>(path: &Path, spool: Option<&'a mut Spool>) -> io::Result<Box<dyn Read + 'a>> {
    let is_standard_input = path == Path::new(STANDARD_INPUT);
    Ok(
        match spool.filter(|_| is_standard_input || !path.is_file()) {
            Some(spool) => Box::new(spool.rewound(path, || open(path, None))?),
            None if is_standard_input => Box::new(io::stdin().lock()),
            None => Box::new(File::open(path)?),
        },
    )
}

/// `path` itself, or if it is a folder every file under it, but those that have been put aside.
fn expand(path: &Path) -> Result<Vec<Input>> {
    let input = |path, is_optional| Input { path, is_optional };
    if !path.is_dir() {
        return Ok(vec![input(path.into(), false)]);
    }
    let mut inputs = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let path = (entry.map_err(|error| Error::new(error.to_string()))?).into_path();
        if path.is_file() && !is_put_aside(&path) {
            inputs.push(input(path, true));
        }
    }
    Ok(inputs)
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.bytes.read(buffer)).inspect(|&bytes| (self.count)(bytes as u64))
    }
}
