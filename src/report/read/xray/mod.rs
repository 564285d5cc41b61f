//! Reads the logs of LLVM XRay's basic mode: a header, then records of 32 bytes.

mod symbols;
mod thread;

use std::io::{BufRead, BufReader, Read};

use foldhash::HashMap;
use sigprof_core::model::Header;

use self::thread::ThreadLog;
use super::fault::{Fault, Place, ReadResult};
use super::{CHUNK, Evidence, Reader, Start};
use crate::Options;
use crate::calls::{CallStream, Irregular, TextId};

pub use self::symbols::Symbols;

/// The size of the header too.
const RECORD: usize = 32;

const FLIGHT_DATA_RECORDER: &str = "this XRay log is from flight data recorder (FDR) mode; make it \
    readable with `llvm-xray convert --output-format=raw --output=converted.xray LOG`";

pub(super) struct XRay;

impl Reader for XRay {
    /// There is no magic number, only a small version and a mode of 0 or 1.
    fn recognise(&self, start: &Start<'_>) -> Option<Evidence> {
        matches!(start.bytes, [1..=3, 0, 0, 0, ..] | [1..=5, 0, 1, 0, ..])
            .then_some(Evidence::Signature)
    }

    fn read(
        &self,
        bytes: &mut dyn Read,
        _: &Start<'_>,
        options: &Options,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        read(
            &mut BufReader::with_capacity(CHUNK, bytes),
            &options.symbols,
            stream,
        )
    }
}

fn read(bytes: &mut dyn BufRead, symbols: &Symbols, stream: &mut CallStream<'_>) -> ReadResult<()> {
    let mut chunk = Vec::with_capacity(CHUNK);
    bytes.take(RECORD as u64).read_to_end(&mut chunk)?;
    let Some(header) = chunk.first_chunk::<RECORD>() else {
        return Err(Fault::unusable("the XRay log is cut short in its header"));
    };
    // `llvm-xray convert` keeps the header of an FDR log, and writes basic records after it.
    // The log itself goes on with a metadata record, whose first bit is set.
    if header[2] == 1 && (bytes.fill_buf()?.first()).is_some_and(|byte| byte & 1 == 1) {
        return Err(Fault::unusable(FLIGHT_DATA_RECORDER));
    }
    let frequency = u64::from_le_bytes(field(header, 8));
    if frequency == 0 {
        (stream.warnings).say("the log states no clock rate, so each tick is shown as a second");
    }
    let mut log = Log {
        symbols,
        has_pids: header[0] >= 3,
        names: HashMap::default(),
        threads: Vec::new(),
        positions: HashMap::default(),
        current: 0,
    };
    let mut header = Header::nested_at(frequency.max(1));
    stream.begin_run(&header);
    let mut offset = RECORD as u64;
    loop {
        chunk.clear();
        bytes.take(CHUNK as u64).read_to_end(&mut chunk)?;
        let (records, rest) = chunk.as_chunks();
        for record in records {
            (log.play(record, stream)).map_err(|fault| fault.at(Place::Byte(offset)))?;
            offset += RECORD as u64;
        }
        if !rest.is_empty() {
            header.running = true;
            (stream.warnings).say(format_args!(
                "the log is cut short in the record at byte {offset}"
            ));
        }
        if chunk.len() < CHUNK {
            break;
        }
    }
    for thread in log.threads {
        thread.close(stream);
    }
    stream.end_run(header);
    Ok(())
}

struct Log<'a> {
    symbols: &'a Symbols,
    has_pids: bool,
    names: HashMap<i32, TextId>,
    threads: Vec<ThreadLog>,
    positions: HashMap<(u32, u32), usize>,
    /// Records come in long batches from one thread.
    current: usize,
}

impl Log<'_> {
    #[inline]
    fn play(&mut self, record: &[u8; RECORD], stream: &mut CallStream<'_>) -> ReadResult<()> {
        match u16::from_le_bytes(field(record, 0)) {
            0 => {}
            1 => return Ok(()), // An argument of the call before.
            other => return Err(Fault::unusable(format!("unknown XRay record type {other}"))),
        }
        let function = i32::from_le_bytes(field(record, 4));
        let at = u64::from_le_bytes(field(record, 8));
        let tid = u32::from_le_bytes(field(record, 16));
        let pid = u32::from_le_bytes(field(record, 20)) * u32::from(self.has_pids);
        if (self.threads.get(self.current)).is_none_or(|thread| thread.ids != (pid, tid)) {
            self.current = *self.positions.entry((pid, tid)).or_insert_with(|| {
                self.threads.push(ThreadLog::new(pid, tid, stream));
                self.threads.len() - 1
            });
        }
        match record[3] {
            // An entry, and an entry with an argument.
            0 | 3 => {
                let name = self.name(function, stream);
                self.threads[self.current].enter(function, name, at, stream)?;
            }
            // An exit, and a tail exit.
            1 | 2 => self.threads[self.current].exit(function, at, stream),
            other => return Err(Fault::unusable(format!("unknown XRay record kind {other}"))),
        }
        Ok(())
    }

    #[inline]
    fn name(&mut self, function: i32, stream: &mut CallStream<'_>) -> TextId {
        *self.names.entry(function).or_insert_with(|| {
            if let Some(name) = self.symbols.name(function) {
                return stream.names.intern(name);
            }
            if !self.symbols.is_empty() {
                stream.warnings.count(Irregular::Unnamed);
            }
            stream.names.intern(&format!("#{function}"))
        })
    }
}

#[inline]
fn field<const N: usize>(record: &[u8; RECORD], at: usize) -> [u8; N] {
    std::array::from_fn(|byte| record[at + byte])
}
