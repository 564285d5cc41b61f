//! Colour, messages and the progress bar.

use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressStyle};
use sigprof_core::internal::table::text;

/// Less is read before a progress bar could be seen.
const PROGRESS_FROM_BYTES: u64 = 32 << 20;

/// True on a terminal, unless `NO_COLOR` is set.
pub fn has_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Buffered, and with colour only if it is wanted.
pub fn standard_output() -> impl Write {
    let out: Box<dyn Write> = if has_colour() {
        Box::new(AutoStream::always(io::stdout().lock()))
    } else {
        Box::new(io::stdout().lock())
    };
    BufWriter::with_capacity(1 << 16, out)
}

/// Prints to standard error. Messages quote file names and input, so they are made printable.
pub fn tell(kind: &str, message: &str) {
    // If standard error is closed too, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{kind}: {}", text::printable(message));
}

/// Repeats on standard error what another program printed, with none of its control characters.
pub fn quote(output: &str) {
    for line in anstream::adapter::strip_str(output).to_string().lines() {
        let _ = writeln!(
            io::stderr(),
            "{}",
            text::printable(&line.replace('\t', "    "))
        );
    }
}

/// A bar that is drawn only on a terminal, and is cleared when this is dropped.
pub struct Progress {
    bar: ProgressBar,
    least_shown: u64,
}

impl Progress {
    /// For reading files. Small ones get no bar.
    pub fn of_bytes() -> Self {
        let style = ProgressStyle::with_template("Reading {wide_bar} {bytes} of {total_bytes}");
        Self {
            bar: ProgressBar::no_length().with_style(style.expect("the template is valid")),
            least_shown: PROGRESS_FROM_BYTES,
        }
    }

    /// For work of a known number of steps.
    pub fn of_steps() -> Self {
        Self {
            bar: ProgressBar::no_length(),
            least_shown: 0,
        }
    }

    /// For work that may end before its last step, and has a [message](Self::say).
    pub fn of_at_most(steps: u64) -> Self {
        let style =
            ProgressStyle::with_template("{msg} {wide_bar} {pos} of at most {len}, {elapsed}");
        Self {
            bar: ProgressBar::new(steps).with_style(style.expect("the template is valid")),
            least_shown: 0,
        }
    }

    /// Shows how many steps are done, and what is going on.
    pub fn say(&self, done: u64, message: &'static str) {
        self.bar.set_position(done);
        self.bar.set_message(message);
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn hide_for<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    /// Takes how much is done, and of how much.
    pub fn updater(&self) -> impl Fn(u64, u64) + use<> {
        let (bar, least_shown) = (self.bar.clone(), self.least_shown);
        move |done, all| {
            if all >= least_shown {
                bar.update(|state| {
                    state.set_len(all);
                    state.set_pos(done);
                });
            }
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
