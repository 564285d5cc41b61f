//! A pull parser for JSON that holds one chunk of the file at a time.
//!
//! serde_json can either stream, a byte at a time, or be fast, with the whole file in memory.

use std::fmt;
use std::io::Read;

use serde::Deserializer;

use crate::read::fault::{Fault, Kind, Place, ReadResult};
use crate::read::{CHUNK, MAX_PIECE_MIB};

const MAX_NESTING: usize = 512;

pub struct Json<'a> {
    bytes: &'a mut dyn Read,
    buffer: Vec<u8>,
    at: usize,
    /// The line and column of the buffer's first byte, from 0.
    origin: (u64, u64),
    nesting: usize,
    unescaped: Vec<u8>,
}

/// An array or object that is being read.
pub struct List {
    closer: u8,
    is_fresh: bool,
}

impl<'a> Json<'a> {
    pub fn new(bytes: &'a mut dyn Read, lines_before: u64) -> Self {
        Self {
            bytes,
            buffer: Vec::new(),
            at: 0,
            origin: (lines_before, 0),
            nesting: 0,
            unescaped: Vec::new(),
        }
    }

    /// What it has taken from the file and not parsed.
    pub fn into_rest(mut self) -> Vec<u8> {
        self.buffer.split_off(self.at)
    }

    pub fn place(&self) -> Place {
        let (line, column) = self.position();
        Place::LineAndColumn(line + 1, column + 1)
    }

    pub fn line(&self) -> u64 {
        self.position().0 + 1
    }

    fn position(&self) -> (u64, u64) {
        let read = &self.buffer[..self.at];
        let (line, column) = self.origin;
        match memchr::memrchr(b'\n', read) {
            Some(last) => (
                line + memchr::memchr_iter(b'\n', read).count() as u64,
                (read.len() - last - 1) as u64,
            ),
            None => (line, column + read.len() as u64),
        }
    }

    /// Drops what is before the cursor, and reads on.
    #[cold]
    fn refill(&mut self) -> ReadResult<()> {
        self.origin = self.position();
        self.buffer.drain(..std::mem::take(&mut self.at));
        if self.buffer.len() > MAX_PIECE_MIB << 20 {
            let cause = format!("a value is longer than the limit of {MAX_PIECE_MIB} MiB");
            return Err(Fault::unusable(cause));
        }
        match (self.bytes.take(CHUNK as u64)).read_to_end(&mut self.buffer)? {
            0 => Err(Fault::new(Kind::CutShort, "the file is cut short")),
            _ => Ok(()),
        }
    }

    /// The first byte of the next token.
    #[inline(always)]
    pub fn peek(&mut self) -> ReadResult<u8> {
        loop {
            match self.buffer.get(self.at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                Some(&byte) => return Ok(byte),
                None => self.refill()?,
            }
        }
    }

    #[cold]
    fn expected(&self, what: &str) -> Fault {
        let found = self.buffer[self.at].escape_ascii();
        Fault::unusable(format!("invalid JSON: expected {what}, found `{found}`"))
    }

    #[inline]
    pub fn array(&mut self) -> ReadResult<List> {
        self.open(b'[', b']', "an array")
    }

    #[inline]
    pub fn object(&mut self) -> ReadResult<List> {
        self.open(b'{', b'}', "an object")
    }

    #[inline]
    fn open(&mut self, opener: u8, closer: u8, what: &str) -> ReadResult<List> {
        if self.peek()? != opener {
            return Err(self.expected(what));
        }
        if self.nesting == MAX_NESTING {
            let cause = format!("JSON values nest deeper than the limit of {MAX_NESTING}");
            return Err(Fault::unusable(cause));
        }
        self.at += 1;
        self.nesting += 1;
        Ok(List {
            closer,
            is_fresh: true,
        })
    }

    /// Moves to the next item or past the end. Tracers often leave a comma before the end.
    #[inline(always)]
    pub fn has_item(&mut self, list: &mut List) -> ReadResult<bool> {
        let mut next = self.peek()?;
        if !std::mem::take(&mut list.is_fresh) && next != list.closer {
            if next != b',' {
                return Err(self.expected(&format!("`,` or `{}`", char::from(list.closer))));
            }
            self.at += 1;
            next = self.peek()?;
        }
        if next == list.closer {
            self.at += 1;
            self.nesting -= 1;
        }
        Ok(next != list.closer)
    }

    /// Reads an object's next key, if it has one, as whatever `classify` makes of it.
    #[inline(always)]
    pub fn key<K>(
        &mut self,
        list: &mut List,
        mut classify: impl FnMut(&[u8]) -> K,
    ) -> ReadResult<Option<K>> {
        if !self.has_item(list)? {
            return Ok(None);
        }
        if self.peek()? != b'"' {
            return Err(self.expected("a key"));
        }
        let key = classify(self.string()?);
        if self.peek()? != b':' {
            return Err(self.expected("`:`"));
        }
        self.at += 1;
        Ok(Some(key))
    }

    /// Reads a value, and gives its text if it is a string, a number or a truth value.
    #[inline]
    pub fn scalar(&mut self) -> ReadResult<&[u8]> {
        match self.peek()? {
            b'"' => self.string(),
            b'{' | b'[' => self.skip().map(|()| &[][..]),
            b'n' => self.word().map(|_null| &[][..]),
            _ => self.word(),
        }
    }

    pub fn skip(&mut self) -> ReadResult<()> {
        match self.peek()? {
            b'"' => self.at += self.measure_string()?.0,
            b'{' => {
                let mut object = self.object()?;
                while self.key(&mut object, |_| ())?.is_some() {
                    self.skip()?;
                }
            }
            b'[' => {
                let mut array = self.array()?;
                while self.has_item(&mut array)? {
                    self.skip()?;
                }
            }
            _ => drop(self.word()?),
        }
        Ok(())
    }

    /// How far from the cursor the first byte is, at or after `from`, for which `stops` holds.
    #[inline]
    fn scan(&mut self, mut from: usize, stops: impl Fn(u8) -> bool) -> ReadResult<usize> {
        loop {
            let rest = self.buffer.get(self.at + from..).unwrap_or_default();
            match rest.iter().position(|&byte| stops(byte)) {
                Some(offset) => return Ok(from + offset),
                None => from += rest.len(),
            }
            self.refill()?;
        }
    }

    #[inline]
    fn word(&mut self) -> ReadResult<&[u8]> {
        let length = self.scan(0, |byte| {
            byte <= b' ' || matches!(byte, b',' | b'}' | b']' | b'"')
        })?;
        let word = self.at..self.at + length;
        match &self.buffer[word.clone()] {
            // Python writes the last two.
            [b'0'..=b'9' | b'-', ..] | b"true" | b"false" | b"null" | b"NaN" | b"Infinity" => {}
            _ => return Err(self.expected("a value")),
        }
        self.at = word.end;
        Ok(&self.buffer[word])
    }

    /// The length of the string at the cursor, with its quotes, and whether it has escapes.
    #[inline]
    fn measure_string(&mut self) -> ReadResult<(usize, bool)> {
        let (mut length, mut has_escapes) = (1, false);
        loop {
            length = self.scan(length, |byte| matches!(byte, b'"' | b'\\' | b'\n'))?;
            match self.buffer[self.at + length] {
                b'"' => return Ok((length + 1, has_escapes)),
                b'\n' => return Err(self.unclosed_string(length)),
                _ => (length, has_escapes) = (length + 2, true),
            }
        }
    }

    /// An editor adds a line ending to a file that was cut inside a string.
    #[cold]
    fn unclosed_string(&mut self, length: usize) -> Fault {
        self.at += length;
        let unclosed = Fault::unusable("invalid JSON: a string is not closed").at(self.place());
        self.peek().err().unwrap_or(unclosed)
    }

    #[inline(always)]
    fn string(&mut self) -> ReadResult<&[u8]> {
        let start = self.at + 1;
        let Some(length) = plain_length(&self.buffer[start..]) else {
            return self.any_string();
        };
        self.at = start + length + 1;
        Ok(&self.buffer[start..start + length])
    }

    /// Also one that has escapes, or goes on in the next chunk.
    fn any_string(&mut self) -> ReadResult<&[u8]> {
        let (length, has_escapes) = self.measure_string()?;
        let quoted = &self.buffer[self.at..self.at + length];
        if has_escapes {
            serde_json::Deserializer::from_slice(quoted)
                .deserialize_bytes(CopyTo(&mut self.unescaped))
                .map_err(|_| Fault::unusable("invalid JSON: a string has a malformed escape"))?;
        }
        self.at += length;
        Ok(if has_escapes {
            &self.unescaped
        } else {
            &quoted[1..length - 1]
        })
    }
}

/// The distance to the closing quote, if no escape or line ending comes first.
///
/// Most strings are too short for `memchr` to pay, so this looks at eight bytes at a time.
#[inline(always)]
fn plain_length(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    for (index, word) in bytes.as_chunks().0.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        // The lowest set bit is the top one of the first byte that equals `byte`.
        let find = |byte: u8| {
            let difference = word ^ (ONES * u64::from(byte));
            difference.wrapping_sub(ONES) & !difference & (ONES << 7)
        };
        let found = find(b'"') | find(b'\\') | find(b'\n');
        if found != 0 {
            let length = index * 8 + found.trailing_zeros() as usize / 8;
            return (bytes[length] == b'"').then_some(length);
        }
    }
    None
}

/// Takes a string as bytes, for which serde_json allows half a surrogate pair and invalid UTF-8.
struct CopyTo<'a>(&'a mut Vec<u8>);

impl serde::de::Visitor<'_> for CopyTo<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<(), E> {
        bytes.clone_into(self.0);
        Ok(())
    }
}
