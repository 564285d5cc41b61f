//! Where results and messages go.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use sigprof_core::__private::{file, text};

/// A file, or standard output.
#[derive(Clone, Copy, Debug)]
pub struct Output<'a>(pub Option<&'a Path>);

impl Output<'_> {
    /// True on a terminal, unless `NO_COLOR` is set.
    pub fn has_colour(self) -> bool {
        self.0.is_none() && AutoStream::choice(&io::stdout()) != ColorChoice::Never
    }

    /// A file appears whole or not at all. A pipe that its reader has closed is no error.
    pub fn write(self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let result = match self.0 {
            Some(path) => file::replace(path, fill),
            None => {
                let mut out = BufWriter::with_capacity(1 << 16, self.standard_output());
                fill(&mut out).and_then(|()| out.flush())
            }
        };
        match result {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result.with_context(|| match self.0 {
                Some(path) => format!("cannot write {}", path.display()),
                None => "cannot write to standard output".into(),
            }),
        }
    }

    fn standard_output(self) -> Box<dyn Write> {
        if self.has_colour() {
            Box::new(AutoStream::always(io::stdout().lock()))
        } else {
            Box::new(io::stdout().lock())
        }
    }
}

pub fn warn(message: &str) {
    tell("warning", message);
}

/// Prints to standard error. Messages quote file names and input, so they are made printable.
pub fn tell(kind: &str, message: &str) {
    // If standard error is closed too, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{kind}: {}", text::printable(message));
}
