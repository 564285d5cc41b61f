//! Tells what kind of profile a stream holds, by its content, and reads it into a [`CallStream`].

mod chrome;
mod fault;
mod folded;
mod input;
mod joined;
mod lines;
mod text;
mod xray;

use std::io::{self, BufReader, Read};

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
    let start = read_start(bytes)?;
    let bytes = start.chain(bytes);
    if xray::recognises(&start) {
        let bytes = &mut BufReader::with_capacity(CHUNK, bytes);
        return xray::read(bytes, &options.symbols, stream);
    }
    let mut text = decoded(bytes);
    let start = read_start(&mut text)?;
    if start.is_empty() {
        return Err(Fault::new(Kind::Foreign, "the file is empty"));
    }
    if start.contains(&0) && !text::has_header(&start) && !chrome::recognises(&start) {
        let cause = format!("not a profile: neither UTF-8 text, gzip nor an XRay log; {EXPECTED}");
        return Err(Fault::new(Kind::Foreign, cause));
    }
    let text = &mut start.chain(text);
    let input = &mut TextInput::new(text);
    let start = input.peek(CHUNK)?;
    if chrome::recognises(start) && !text::has_header(start) {
        joined::read_from_json(input, stream)
    } else if let Some(columns) = folded::recognise(start, provenance) {
        folded::read(input, columns, options.period, stream)
    } else {
        // A profile on standard output can follow any amount of the program's own text.
        joined::read(input, stream)
    }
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
