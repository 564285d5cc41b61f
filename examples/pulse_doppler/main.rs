//! A pulse-Doppler radar that runs in real time and finds a faint target beside a jammer, and the
//! profile of its stages. `pipeline.rs` has the threads; `beamform.rs` and `filter.rs` have the
//! signal processing.

mod beamform;
mod filter;
mod pipeline;
mod scene;
mod stall;
#[cfg(test)]
mod tests;

use std::time::Duration;

// Unlike the standard one, it does not panic on a closed pipe.
use anstream::{eprintln, println};
use anyhow::Result;
use clap::Parser;
use sigprof::{Config, Mode};

use crate::pipeline::{Radar, Schedule};
use crate::scene::TARGET;
use crate::stall::{Stall, Stalls};

/// Run a simulated pulse-Doppler radar at a fixed rate, and show where the time went.
///
/// SIGPROF_OUTPUT=raw.txt saves the profile for fmt-profile. Add SIGPROF_MODE=trace for every call.
#[derive(Parser)]
#[command(name = "pulse_doppler")]
struct Options {
    /// How many intervals of 64 pulses to process
    #[arg(short = 'n', long, value_name = "N", default_value_t = 40)]
    intervals: u32,

    /// The milliseconds from one interval to the next
    #[arg(long, value_name = "MS", default_value_t = 64)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    period: u32,

    /// Make some intervals late, in this way. It can be repeated
    #[arg(long, value_name = "KIND")]
    stall: Vec<Stall>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let period = Duration::from_millis(options.period.into());
    let schedule = Schedule {
        intervals: options.intervals,
        period,
        stalls: Stalls::new(options.stall, period),
    };
    if !sigprof::IS_OPTIMIZED {
        eprintln!("warning: without --release, the radar cannot keep up with its intervals");
    }
    let config = Config::new().mode(Mode::Accumulate).with_env()?;
    let (received, mut radar) = (scene::simulate(), Radar::new()?);

    let session = config.start()?;
    let strongest = radar.run(&received, &schedule)?;
    let profile = session.finish()?;

    let hits = strongest
        .iter()
        .flatten()
        .filter(|best| best.index == TARGET);
    let (hits, (bin, cell)) = (hits.count(), TARGET);
    let (processed, dropped) = (
        strongest.len(),
        options.intervals as usize - strongest.len(),
    );
    println!(
        "found the target (Doppler bin {bin}, cell {cell}) in {hits} of {processed} intervals; \
         {dropped} more were dropped\n\n{profile}"
    );
    Ok(())
}
