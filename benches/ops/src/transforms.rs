//! `Fft`, `Fftm` and their real forms against the best of their peers: forward, out of place, on
//! row-major `f32` arrays.

use std::cell::RefCell;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use sigprof::ndarray::{Array2, ArrayRef1, Axis, Zip};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, Direction, Each, Error, Fft, Fftm, RealFft, RealFftm};

use crate::peers::{self, FftPeer, Sample, Shape, Transform};
use crate::timing::{matrix, medians, placed, turn};

/// Powers of two, smooth lengths, and lengths with a large prime, in and out of cache.
const SHAPES: [Shape; 12] = [
    (64, 64),
    (256, 256),
    (1024, 1024),
    (128, 4096),
    (100, 360),
    (600, 1000),
    (243, 625),
    (1072, 480),
    (1072, 1144),
    (756, 1144),
    (438, 382),
    (127, 1009),
];

const LENGTHS: [usize; 20] = [
    64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 100, 360, 625, 1000, 1009,
    1144, 1536, 6000, 48000,
];

const ROUNDS: usize = 15;

#[derive(clap::Args)]
pub struct Options {
    /// Time the transforms of real samples
    #[arg(long)]
    real: bool,
    /// The folder of Intel's libraries, to time IPP and MKL too
    #[arg(long, value_name = "FOLDER")]
    intel: Option<PathBuf>,
    /// Where the arrays start in a cache line. The default is where a large ndarray array does
    #[arg(long, value_name = "BYTES", default_value_t = 16)]
    offset: usize,
}

pub fn parse_shape(text: &str) -> Result<Shape> {
    let (rows, columns) = text.split_once('x').context("expected ROWSxCOLUMNS")?;
    Ok((rows.parse()?, columns.parse()?))
}

/// What is timed in one row of the table.
#[derive(Clone, Copy)]
enum Case {
    Vector(usize),
    Matrix(Shape, Each),
}

pub fn of_vectors(lengths: &[usize], options: &Options) -> Result<()> {
    let lengths = if lengths.is_empty() {
        &LENGTHS
    } else {
        lengths
    };
    options.compare(lengths.iter().copied().map(Case::Vector).collect())
}

pub fn of_matrices(shapes: &[Shape], options: &Options) -> Result<()> {
    let shapes = if shapes.is_empty() { &SHAPES } else { shapes };
    let both = |&shape| [Each::Row, Each::Column].map(|each| Case::Matrix(shape, each));
    options.compare(shapes.iter().flat_map(both).collect())
}

impl Options {
    fn compare(&self, cases: Vec<Case>) -> Result<()> {
        let intel = self.intel.as_deref();
        if self.real {
            self.tabulate::<f32>(&cases, &peers::of_transforms(intel)?)
        } else {
            self.tabulate::<Complex32>(&cases, &peers::of_transforms(intel)?)
        }
    }

    fn tabulate<T: Ours>(&self, cases: &[Case], peers: &[Box<dyn FftPeer<T>>]) -> Result<()> {
        let names = Vec::from_iter(peers.iter().map(|peer| peer.name())).join(" | ");
        println!("| transform | ours, ns a point | {names} | speed-up over the best |");
        println!("|---|{}", "--:|".repeat(peers.len() + 2));
        let mut speed_ups = Vec::new();
        for &case in cases {
            let times = self.race(case, peers)?;
            let speed_up = least(&times[1..]) / times[0];
            let cells = Vec::from_iter(times.iter().map(|time| format!("{:.2}", 1e9 * time)));
            let name = match case {
                Case::Vector(len) => len.to_string(),
                Case::Matrix((rows, columns), Each::Row) => format!("{rows} × {columns}, rows"),
                Case::Matrix((rows, columns), _) => format!("{rows} × {columns}, columns"),
            };
            println!("| {name} | {} | {speed_up:.2} |", cells.join(" | "));
            speed_ups.push(speed_up);
        }
        let logarithms = speed_ups.iter().map(|ratio| ratio.ln());
        let mean = (logarithms.sum::<f64>() / speed_ups.len() as f64).exp();
        println!("\ngeometric mean {mean:.2}, least {:.2}", least(&speed_ups));
        Ok(())
    }

    /// The seconds for a point: ours, and then each peer's by its faster way.
    fn race<T: Ours>(&self, case: Case, peers: &[Box<dyn FftPeer<T>>]) -> Result<Vec<f64>> {
        let (shape, each) = match case {
            Case::Vector(len) => ((1, len), Each::Row),
            Case::Matrix(shape, each) => (shape, each),
        };
        // All use the same arrays, so that none has luckier addresses.
        let input = matrix(shape, |len| placed::<T>(len, self.offset));
        let output = RefCell::new(matrix(T::bins(shape, each), |len| placed(len, self.offset)));
        let (input, output) = (&input, &output);

        let mut ours: Box<dyn FnMut() -> f64> = match case {
            Case::Vector(len) => {
                let fft = T::vector(len);
                Box::new(move || {
                    let mut output = output.borrow_mut();
                    let (from, mut to) = (input.row(0), output.index_axis_mut(Axis(0), 0));
                    turn(|| fft(&from, &mut to).expect("the lengths match"))
                })
            }
            Case::Matrix(..) => Box::new(timed(T::matrix(shape, each), input, output)),
        };
        ours();
        let expected = output.borrow().clone();
        let tolerance = 1e-5 * expected.fold(0.0, |peak, bin| bin.norm().max(peak));

        let (mut owners, mut contenders) = (vec![0], vec![ours]);
        for (index, peer) in (1..).zip(peers) {
            let turning = (each == Each::Column).then(|| with_turns(&**peer, shape));
            for way in peer.plan(shape, each).into_iter().chain(turning) {
                let mut contender = timed(way, input, output);
                output.borrow_mut().fill(Complex32::ZERO);
                contender();
                let output = output.borrow();
                let agrees = Zip::from(&*output)
                    .and(&expected)
                    .all(|a, b| (a - b).norm() < tolerance);
                ensure!(agrees, "{} disagrees", peer.name());
                owners.push(index);
                contenders.push(Box::new(contender));
            }
        }
        let mut times = vec![f64::INFINITY; 1 + peers.len()];
        for (owner, time) in owners.into_iter().zip(medians(ROUNDS, &mut contenders)) {
            times[owner] = times[owner].min(time / input.len() as f64);
        }
        Ok(times)
    }
}

fn timed<'a, T>(
    mut transform: Transform<T>,
    input: &'a Array2<T>,
    output: &'a RefCell<Array2<Complex32>>,
) -> impl FnMut() -> f64 + 'a {
    move || {
        let mut output = output.borrow_mut();
        turn(|| transform(input, &mut output))
    }
}

/// A peer may transform columns as rows, and turn the corner with our SIMD transpose.
fn with_turns<T: Sample>(peer: &dyn FftPeer<T>, (rows, columns): Shape) -> Transform<T> {
    let shape = (columns, rows);
    let mut transform = peer.plan(shape, Each::Row).expect("all can take rows");
    let mut samples = matrix(shape, |len| placed(len, 0));
    let mut bins = matrix(T::bins(shape, Each::Row), |len| placed(len, 0));
    Box::new(move |from, to| {
        ops::trans(from, &mut samples).expect("the shapes match");
        transform(&samples, &mut bins);
        ops::trans(&bins, to).expect("the shapes match");
    })
}

fn least(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}

/// Our plans for one type of input.
trait Ours: Sample {
    fn vector(
        len: usize,
    ) -> impl Fn(&ArrayRef1<Self>, &mut ArrayRef1<Complex32>) -> Result<(), Error>;
    fn matrix(shape: Shape, each: Each) -> Transform<Self>;
}

impl Ours for Complex32 {
    fn vector(len: usize) -> impl Fn(&ArrayRef1<Self>, &mut ArrayRef1<Self>) -> Result<(), Error> {
        let fft = Fft::new(len, Direction::Forward);
        move |from, to| fft.apply(from, to)
    }

    fn matrix(shape: Shape, each: Each) -> Transform<Self> {
        let fftm = Fftm::new(shape, each, Direction::Forward);
        Box::new(move |from, to| fftm.apply(from, to).expect("the shapes match"))
    }
}

impl Ours for f32 {
    fn vector(
        len: usize,
    ) -> impl Fn(&ArrayRef1<Self>, &mut ArrayRef1<Complex32>) -> Result<(), Error> {
        let fft = RealFft::new(len);
        move |from, to| fft.forward(from, to)
    }

    fn matrix(shape: Shape, each: Each) -> Transform<Self> {
        let fftm = RealFftm::new(shape, each);
        Box::new(move |from, to| fftm.forward(from, to).expect("the shapes match"))
    }
}
