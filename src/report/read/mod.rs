//! Tells what kind of profile a stream holds, by its content, and reads it into a [`CallStream`].

mod chrome;
mod fault;
mod folded;
mod input;
mod joined;
mod lines;
mod text;
mod xray;

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use self::fault::ReadResult;
use self::input::TextInput;
use crate::Options;
use crate::calls::CallStream;

pub use self::fault::{Fault, Kind};
pub use self::folded::NUMBER_GUARD;
pub use self::input::decoded;
pub use self::xray::Symbols;

/// The longest line of text or JSON token. It bounds what a foreign file can make a reader hold.
const MAX_PIECE_MIB: usize = 64;

/// How much of a file is looked at to tell its kind, and is read at a time.
const CHUNK: usize = 1 << 16;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

const EXPECTED: &str = "expected a file of sigprof or VSIPL++ (`# mode: \
    pm_accum` or `# mode: pm_trace`), Chrome trace-event JSON such as clang writes, an XRay log \
    or folded stacks, gzipped or not";

/// In any order: the one with the best [`Evidence`] gets a file.
const READERS: [&dyn Reader; 4] = [&joined::Json, &joined::Lines, &folded::Folded, &xray::XRay];

/// A kind of file.
trait Reader {
    /// How sure it is that the file is of its kind, if it may be.
    fn recognise(&self, start: &Start<'_>) -> Option<Evidence>;

    /// Reads every run in `bytes`, which are the whole file.
    fn read(
        &self,
        bytes: &mut dyn Read,
        start: &Start<'_>,
        options: &Options,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()>;
}

/// The beginning of a file, by which its kind is told.
struct Start<'a> {
    bytes: &'a [u8],
    /// The same as [`TextInput`] gives it.
    text: &'a [u8],
    /// Whether that is all of the file.
    is_whole: bool,
    provenance: Provenance,
}

/// From the weakest up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// Nothing rules it out.
    Possible,
    /// Its lines fit a format that has no header.
    Pattern,
    /// It begins as the format must.
    Syntax,
    /// It begins with bytes that no text has.
    Signature,
}

/// How sure it is that a file is a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// The user gave it as one.
    Named,
    /// It only lies in a folder, where lines that end in a number may be anything.
    Found,
}

/// Reads every run in `bytes`, which may be compressed with gzip.
pub fn read(
    bytes: &mut dyn Read,
    provenance: Provenance,
    options: &Options,
    stream: &mut CallStream<'_>,
) -> ReadResult<()> {
    let start = read_start(bytes)?;
    let mut bytes = start.chain(bytes);
    if !start.starts_with(GZIP_MAGIC) {
        return read_unzipped(&mut bytes, provenance, options, stream);
    }
    let mut unzipped = UntilCut {
        bytes: MultiGzDecoder::new(bytes),
        was_cut: false,
    };
    let result = read_unzipped(&mut unzipped, provenance, options, stream);
    if unzipped.was_cut {
        stream.warnings.say("the gzip stream is cut short");
    }
    result
}

fn read_start(bytes: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    bytes.take(CHUNK as u64).read_to_end(&mut start)?;
    Ok(start)
}

fn read_unzipped(
    bytes: &mut dyn Read,
    provenance: Provenance,
    options: &Options,
    stream: &mut CallStream<'_>,
) -> ReadResult<()> {
    let head = read_start(bytes)?;
    let text = TextInput::new(&mut decoded(&*head)).peek(CHUNK)?.to_vec();
    let start = Start {
        bytes: &head,
        text: &text,
        is_whole: head.len() < CHUNK,
        provenance,
    };
    let claims = (READERS.iter()).filter_map(|reader| Some((reader.recognise(&start)?, reader)));
    let cause = match claims.max_by_key(|&(evidence, _)| evidence) {
        Some((_, reader)) => return reader.read(&mut head.chain(bytes), &start, options, stream),
        None if text.is_empty() => "the file is empty".to_owned(),
        None => format!("not a profile: neither UTF-8 text, gzip nor an XRay log; {EXPECTED}"),
    };
    Err(Fault::new(Kind::Foreign, cause))
}

/// Ends where a compressed stream is cut, so that readers keep what came before.
struct UntilCut<R> {
    bytes: R,
    was_cut: bool,
}

impl<R: Read> Read for UntilCut<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.bytes.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                self.was_cut = true;
                Ok(0)
            }
            result => result,
        }
    }
}
