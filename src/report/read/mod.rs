//! Tells what kind of profile a stream holds, by its content, and reads it into a [`CallStream`].

mod chrome;
mod fault;
mod folded;
mod lines;
mod text;
mod xray;

use std::io::{self, BufRead, BufReader, Read};

use flate2::read::MultiGzDecoder;

use self::fault::Result;
use crate::calls::CallStream;

pub use self::fault::{Fault, Kind};
pub use self::folded::NUMBER_GUARD;
pub use self::xray::Symbols;

/// The longest line of text or JSON token. It bounds what a foreign file can make a reader hold.
const MAX_PIECE_MIB: usize = 64;

/// How much of a file is looked at to tell its kind, and is read at a time.
const CHUNK: usize = 1 << 16;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A stream, and what else it takes to read it.
pub struct Source<'a> {
    bytes: &'a mut dyn BufRead,
    symbols: &'a Symbols,
}

struct Reader {
    recognises: fn(start: &[u8]) -> bool,
    read: fn(Source<'_>, &mut CallStream<'_>) -> Result<()>,
}

impl Reader {
    const fn new(
        recognises: fn(&[u8]) -> bool,
        read: fn(Source<'_>, &mut CallStream<'_>) -> Result<()>,
    ) -> Self {
        Self { recognises, read }
    }
}

/// The first that recognises a file reads it.
const READERS: &[Reader] = &[
    Reader::new(xray::recognises, xray::read),
    Reader::new(text::has_header, text::read),
    Reader::new(chrome::recognises, chrome::read),
    Reader::new(folded::recognises, folded::read),
    // A profile on standard output can follow any amount of the program's own text.
    Reader::new(text::is_text, text::read),
];

/// Reads every run in `bytes`, which may be compressed with gzip.
pub fn read(bytes: &mut dyn Read, symbols: &Symbols, stream: &mut CallStream<'_>) -> Result<()> {
    let start = read_start(bytes)?;
    if !start.starts_with(GZIP_MAGIC) {
        return read_plain(&start, bytes, symbols, stream);
    }
    let mut unzipped = UntilCut {
        bytes: MultiGzDecoder::new(start.chain(bytes)),
        was_cut: false,
    };
    let result = read_plain(&read_start(&mut unzipped)?, &mut unzipped, symbols, stream);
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

fn read_plain(
    start: &[u8],
    rest: &mut dyn Read,
    symbols: &Symbols,
    stream: &mut CallStream<'_>,
) -> Result<()> {
    let start = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(start);
    if start.is_empty() {
        return Err(Fault::new(Kind::Foreign, "the file is empty"));
    }
    let Some(reader) = READERS.iter().find(|reader| (reader.recognises)(start)) else {
        let cause = "not a profile: neither UTF-8 text, gzip nor an XRay log";
        return Err(Fault::new(Kind::Foreign, cause));
    };
    let bytes = &mut BufReader::with_capacity(CHUNK, start.chain(rest));
    (reader.read)(Source { bytes, symbols }, stream)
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
