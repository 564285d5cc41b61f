//! Text as the readers take it: UTF-8 with no colour codes, which they can look ahead in.

use std::io::{self, BufRead, Read};

use anstream::adapter::StripBytes;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::memmem;

use super::CHUNK;

/// How every colour code begins.
const CONTROL_SEQUENCE: &[u8] = b"\x1b[";

/// Turns UTF-16 with a byte order mark into UTF-8, and drops the mark. Other bytes pass through.
pub fn decoded(bytes: impl Read) -> impl Read {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true).build(bytes)
}

pub struct TextInput<'a> {
    bytes: &'a mut dyn Read,
    buffer: Vec<u8>,
    at: usize,
    /// Made at the first code, since it takes a step for each byte and most files have none.
    colours: Option<StripBytes>,
    /// The readers keep this up to date, so that the next can go on counting.
    pub lines_read: u64,
}

impl<'a> TextInput<'a> {
    pub fn new(bytes: &'a mut dyn Read) -> Self {
        Self {
            bytes,
            buffer: Vec::new(),
            at: 0,
            colours: None,
            lines_read: 0,
        }
    }

    /// What comes next: at least `length` bytes, unless the text ends sooner.
    #[inline]
    pub fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        while self.buffer.len() - self.at < length && self.read_chunk()? {}
        Ok(&self.buffer[self.at..])
    }

    /// Skips white space, and the byte order mark of a file that was joined on. Returns whether
    /// anything follows.
    pub fn skip_blank(&mut self) -> io::Result<bool> {
        loop {
            match self.peek(3)? {
                [0xef, 0xbb, 0xbf, ..] => self.at += 3,
                [b'\n', ..] => (self.at, self.lines_read) = (self.at + 1, self.lines_read + 1),
                [b' ' | b'\t' | b'\r', ..] => self.at += 1,
                rest => return Ok(!rest.is_empty()),
            }
        }
    }

    /// Makes `bytes`, which a reader took and did not use, come next.
    pub fn put_back(&mut self, bytes: &[u8]) {
        (self.buffer).splice(..std::mem::take(&mut self.at), bytes.iter().copied());
    }

    /// Returns whether there was more.
    #[cold]
    fn read_chunk(&mut self) -> io::Result<bool> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        let start = self.buffer.len();
        let length = (self.bytes.take(CHUNK as u64)).read_to_end(&mut self.buffer)?;
        let chunk = &self.buffer[start..];
        let may_be_cut_in_one = chunk.ends_with(&CONTROL_SEQUENCE[..1]);
        if self.colours.is_some()
            || may_be_cut_in_one
            || memmem::find(chunk, CONTROL_SEQUENCE).is_some()
        {
            let colours = self.colours.get_or_insert_default();
            let coloured = self.buffer.split_off(start);
            self.buffer.extend(colours.strip_next(&coloured).flatten());
        }
        Ok(length > 0)
    }
}

impl Read for TextInput<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(into)?;
        self.consume(length);
        Ok(length)
    }
}

impl BufRead for TextInput<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)
    }

    #[inline]
    fn consume(&mut self, length: usize) {
        self.at += length;
    }
}
