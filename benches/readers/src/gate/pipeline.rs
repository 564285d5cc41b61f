//! The programs that the gate is tried on. Any one operation of each can be made slower.

use std::hint::black_box;

use anyhow::Result;
use sigprof::ndarray::{Array1, Array2};
use sigprof::num_complex::{Complex32, c32};
use sigprof::ops::{self, Direction, Each, Fftm};
use sigprof::{Category, Config, scope};

const OPERATIONS: [&str; 6] = [
    "range fft",
    "matched filter",
    "corner turn",
    "taper",
    "doppler fft",
    "detect",
];

const FRAMES: usize = 30;

/// An operation is this many blocks. A slowed one does more, so only its time gives it away.
const BLOCKS: usize = 10;

/// A radar that puts each of its channels through the same six operations.
#[derive(Clone, Copy)]
pub struct Pipeline {
    pub name: &'static str,
    channels: usize,
    /// Pulses, and samples in each.
    shape: (usize, usize),
}

pub const PIPELINES: [Pipeline; 2] = [
    Pipeline {
        name: "six-operations",
        channels: 1,
        shape: (32, 256),
    },
    // Nine rows for each channel, one for the frame, and one for setting up.
    Pipeline {
        name: "200-rows",
        channels: 22,
        shape: (8, 64),
    },
];

/// Which operation takes how much longer.
#[derive(Clone, Copy, Default)]
pub struct Slowdown {
    /// Its place among the operations of all channels.
    pub operation: usize,
    /// A multiple of 10.
    pub percent: usize,
}

impl Pipeline {
    /// The first and last names in the path of an operation's row, below `frame`.
    pub fn names_of(self, operation: usize) -> [String; 2] {
        let channel = operation / OPERATIONS.len() % self.channels;
        let name = OPERATIONS[operation % OPERATIONS.len()];
        [format!("channel {channel}"), name.into()]
    }

    /// Records one run, as the environment says.
    pub fn run(self, slowdown: Slowdown) -> Result<()> {
        let session = Config::from_env()?.categories([Category::User]).start()?;
        let names = Vec::from_iter((0..self.channels).map(|it| format!("channel {it}")));
        let [slowed_channel, slowed] = self.names_of(slowdown.operation);
        let mut channel = Channel::new(self.shape);
        for _ in 0..FRAMES {
            scope!("frame");
            for name in &names {
                scope!(name.as_str());
                channel.process(|operation| {
                    let is_slowed = *name == slowed_channel && operation == slowed;
                    BLOCKS + usize::from(is_slowed) * BLOCKS * slowdown.percent / 100
                })?;
            }
        }
        session.finish()?;
        Ok(())
    }
}

struct Channel {
    response: Array1<Complex32>,
    window: Array1<f32>,
    by_pulse: [Array2<Complex32>; 3],
    by_range: [Array2<Complex32>; 3],
    magnitudes: Array2<f32>,
    range: Fftm<f32>,
    doppler: Fftm<f32>,
}

impl Channel {
    fn new((pulses, samples): (usize, usize)) -> Self {
        scope!("set up");
        let noise = || c32(fastrand::f32() - 0.5, fastrand::f32() - 0.5);
        let (by_pulse, by_range) = ((pulses, samples), (samples, pulses));
        Self {
            response: Array1::from_shape_simple_fn(samples, noise),
            window: ops::hanning(pulses),
            by_pulse: [(); 3].map(|()| Array2::from_shape_simple_fn(by_pulse, noise)),
            by_range: [(); 3].map(|()| Array2::zeros(by_range)),
            magnitudes: Array2::zeros(by_range),
            range: Fftm::new(by_pulse, Each::Row, Direction::Forward),
            doppler: Fftm::new(by_range, Each::Row, Direction::Forward),
        }
    }

    fn process(&mut self, blocks_of: impl Fn(&str) -> usize) -> Result<()> {
        let operation = |name: &str, block: &mut dyn FnMut() -> Result<(), ops::Error>| {
            let blocks = blocks_of(name);
            scope!(name);
            (0..blocks).try_for_each(|_| block())
        };
        let [echoes, spectra, filtered] = &mut self.by_pulse;
        let [turned, tapered, map] = &mut self.by_range;
        {
            scope!("range");
            operation("range fft", &mut || {
                self.range.apply(&*echoes, &mut *spectra)
            })?;
            operation("matched filter", &mut || {
                ops::vmmul(Each::Row, &self.response, &*spectra, &mut *filtered)
            })?;
        }
        operation("corner turn", &mut || ops::trans(&*filtered, &mut *turned))?;
        {
            scope!("doppler");
            operation("taper", &mut || {
                ops::vmmul(Each::Row, &self.window, &*turned, &mut *tapered)
            })?;
            operation("doppler fft", &mut || {
                self.doppler.apply(&*tapered, &mut *map)
            })?;
        }
        operation("detect", &mut || ops::mag(&*map, &mut self.magnitudes))?;
        black_box(&self.magnitudes);
        Ok(())
    }
}
