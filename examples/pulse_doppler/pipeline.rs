//! The stages on threads of their own, joined by queues and fed at a fixed rate.

use std::io;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::ThreadPoolBuilder;
use sigprof::ndarray::Array2;
use sigprof::num_complex::Complex32;
use sigprof::{instant, ops, scope};

use crate::beamform::Beamformer;
use crate::filter::{self, Detection, Detector};
use crate::scene::{CELLS, PULSES, Received};
use crate::stall::{self, Stall};

/// The intervals that can be under way at once. One that arrives while all are is dropped.
const BUFFERS: usize = 8;

/// How the radar is run.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub intervals: u32,
    pub period: Duration,
    pub stall: Option<Stall>,
}

/// One coherent processing interval, on its way through the stages.
struct Interval {
    number: u32,
    beam: Beam,
}

/// A row for each pulse, and a column for each range cell.
type Beam = Array2<Complex32>;

/// What is left to use again when an interval ends.
impl From<Interval> for Beam {
    fn from(interval: Interval) -> Self {
        interval.beam
    }
}

pub struct Radar {
    beamformer: Beamformer,
    matched_filter: ops::Chain<Complex32>,
    detector: Detector,
}

impl Radar {
    pub fn new() -> Result<Self, ops::Error> {
        Ok(Self {
            beamformer: Beamformer::new(),
            matched_filter: filter::matched_filter()?,
            detector: Detector::new()?,
        })
    }

    /// Processes `received` once each period. It gives the strongest detection, if any, of each
    /// interval that was not dropped.
    pub fn run(
        &mut self,
        received: &Received,
        schedule: Schedule,
    ) -> Result<Vec<Option<Detection>>> {
        let [first, second, third] = [(); 3].map(|()| channel());
        let (recycle, free) = channel();
        for _ in 0..BUFFERS {
            // Zeros would leave the pages untouched until their first interval.
            recycle.send(Array2::ones((PULSES, CELLS)))?;
        }
        let (mut found, mut strongest) = (Vec::new(), Vec::new());

        let beamform = |interval: &mut Interval| {
            self.beamformer.adapt(received)?;
            self.beamformer.form(received, &mut interval.beam)
        };
        let compress = |interval: &mut Interval| {
            stall::calibrate(interval.number, schedule.stall, schedule.period);
            self.matched_filter.apply_in_place(&mut interval.beam)
        };
        let detect = |interval: &mut Interval| {
            self.detector.detect(&interval.beam, &mut found)?;
            let best = found.iter().max_by(|a, b| a.power.total_cmp(&b.power));
            strongest.push(best.copied());
            Ok(())
        };
        thread::scope(|threads| {
            let stages = [
                spawn_stage(threads, "beamform", first.1, beamform, second.0)?,
                spawn_stage(threads, "compress", second.1, compress, third.0)?,
                spawn_stage(threads, "detect", third.1, detect, recycle)?,
            ];
            feed(schedule, &free, first.0);
            stages
                .into_iter()
                .try_for_each(|stage| stage.join().expect("no stage panics"))
        })?;
        Ok(strongest)
    }
}

/// Starts an interval at each tick of the clock, whether or not the stages have kept up.
fn feed(schedule: Schedule, free: &Receiver<Beam>, first: Sender<Interval>) {
    let mut due = Instant::now();
    for number in 0..schedule.intervals {
        thread::sleep(due.saturating_duration_since(Instant::now()));
        due += schedule.period;
        let Ok(beam) = free.try_recv() else {
            instant!("dropped", detail = || format!("interval {number}"));
            continue;
        };
        if first.send(Interval { number, beam }).is_err() {
            return;
        }
    }
}

/// Starts a thread that does `work` on each interval in `queue` and passes it to `next`. It ends
/// when either neighbour has.
fn spawn_stage<'scope, Next: From<Interval> + Send + 'scope>(
    threads: &'scope Scope<'scope, '_>,
    name: &'static str,
    queue: Receiver<Interval>,
    mut work: impl FnMut(&mut Interval) -> Result<(), ops::Error> + Send + 'scope,
    next: Sender<Next>,
) -> io::Result<ScopedJoinHandle<'scope, Result<()>>> {
    thread::Builder::new()
        .name(name.into())
        .spawn_scoped(threads, move || {
            // A pool of just this thread keeps large operations from waiting for other stages' work.
            let _pool = ThreadPoolBuilder::new()
                .num_threads(1)
                .use_current_thread()
                .build()?;
            for mut interval in queue {
                {
                    scope!(name);
                    work(&mut interval)?;
                }
                if next.send(interval.into()).is_err() {
                    break;
                }
            }
            Ok(())
        })
}
