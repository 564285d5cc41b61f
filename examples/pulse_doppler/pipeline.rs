//! The stages on threads of their own, joined by queues and fed at a fixed rate.

use std::io;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;
use sigprof::ndarray::Array2;
use sigprof::num_complex::Complex32;
use sigprof::{Flow, gauge, ops, scope};

use crate::beamform::Beamformer;
use crate::filter::{self, Detection, Detector};
use crate::scene::{CELLS, PULSES, Received};
use crate::stall::Stalls;

/// The intervals that can be under way at once. One that arrives while all are is dropped.
const BUFFERS: usize = 8;

/// How the radar is run.
pub struct Schedule {
    pub intervals: u32,
    /// The time between intervals, which is also the budget of each one.
    pub period: Duration,
    pub stalls: Stalls,
}

/// A row for each pulse, and a column for each range cell.
type Beam = Array2<Complex32>;

/// One coherent processing interval, on its way through the stages.
struct Interval {
    number: u32,
    /// Times the interval from its arrival until it is dropped, queues included.
    flow: Flow,
    beam: Beam,
}

/// Ends an interval, and keeps its buffer.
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
        schedule: &Schedule,
    ) -> Result<Vec<Option<Detection>>> {
        let (mut found, mut strongest) = (Vec::new(), Vec::new());
        let beamform = |_, beam: &mut Beam| {
            self.beamformer.adapt(received)?;
            self.beamformer.form(received, beam)
        };
        let compress = |number, beam: &mut Beam| {
            schedule.stalls.calibrate(number);
            self.matched_filter.apply_in_place(beam)
        };
        let detect = |_, beam: &mut Beam| {
            self.detector.detect(beam, &mut found)?;
            let best = found.iter().max_by(|a, b| a.power.total_cmp(&b.power));
            strongest.push(best.copied());
            schedule.stalls.report();
            Ok(())
        };

        let (to_beamform, arrived) = channel();
        let (to_compress, formed) = channel();
        let (to_detect, compressed) = channel();
        let (to_feed, finished) = channel();
        let (to_logger, numbers) = channel();
        thread::scope(|threads| {
            let stage = |name, queue| Stage {
                name,
                queue,
                budget: schedule.period,
            };
            let stages = [
                stage("beamform", arrived).spawn(threads, beamform, to_compress)?,
                stage("compress", formed).spawn(threads, compress, to_detect)?,
                stage("detect", compressed).spawn(threads, detect, to_feed)?,
            ];
            let keep_log = || {
                numbers
                    .into_iter()
                    .for_each(|it| schedule.stalls.rotate_log(it))
            };
            (thread::Builder::new().name("logger".into())).spawn_scoped(threads, keep_log)?;
            feed(schedule, &finished, to_beamform, to_logger);
            let mut stages = stages.into_iter();
            stages.try_for_each(|stage| stage.join().expect("no stage panics"))
        })?;
        Ok(strongest)
    }
}

/// Starts an interval at each tick of the clock, whether or not the stages have kept up.
fn feed(
    schedule: &Schedule,
    finished: &Receiver<Beam>,
    first_stage: Sender<Interval>,
    logger: Sender<u32>,
) {
    // Zeros would leave the pages untouched until their first interval.
    let mut free = vec![Beam::ones((PULSES, CELLS)); BUFFERS];
    let mut due = Instant::now();
    for number in 0..schedule.intervals {
        {
            scope!("idle", shape = "feed", category = Wait);
            thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        let flow = Flow::begin("interval")
            .since(due)
            .budget(schedule.period)
            .detail(move || format!("interval {number}"));
        due += schedule.period;
        free.extend(finished.try_iter());
        gauge!("backlog", BUFFERS - free.len());

        let Some(beam) = free.pop() else {
            flow.abandon();
            continue;
        };
        if logger.send(number).is_err()
            || first_stage.send(Interval { number, flow, beam }).is_err()
        {
            return;
        }
    }
}

struct Stage {
    name: &'static str,
    queue: Receiver<Interval>,
    budget: Duration,
}

impl Stage {
    /// Starts a thread that does `work` on each interval and passes it to `next`. It ends when
    /// either neighbour has.
    fn spawn<'scope, Next: From<Interval> + Send + 'scope>(
        self,
        threads: &'scope Scope<'scope, '_>,
        mut work: impl FnMut(u32, &mut Beam) -> Result<(), ops::Error> + Send + 'scope,
        next: Sender<Next>,
    ) -> io::Result<ScopedJoinHandle<'scope, Result<()>>> {
        let thread = thread::Builder::new().name(self.name.into());
        thread.spawn_scoped(threads, move || {
            // A stage then never waits for a thread of the pool.
            ops::keep_on_this_thread(true);
            while let Some(mut interval) = self.wait() {
                let number = interval.number;
                interval.flow.run(|| {
                    scope!(
                        self.name,
                        budget = self.budget,
                        items = PULSES * CELLS,
                        detail = move || format!("interval {number}"),
                    );
                    work(number, &mut interval.beam)
                })?;
                if next.send(interval.into()).is_err() {
                    break;
                }
            }
            Ok(())
        })
    }

    fn wait(&self) -> Option<Interval> {
        scope!("idle", shape = ("{}", self.name), category = Wait);
        self.queue.recv().ok()
    }
}
