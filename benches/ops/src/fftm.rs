//! `Fftm` and `RealFftm` against FFTW and rustfft, out of place, on row-major `f32` matrices.

use std::cell::RefCell;

use anyhow::{Context, Result, ensure};
use realfft::RealFftPlanner;
use rustfft::FftPlanner;
use sigprof::ndarray::{ArrayRef2, Zip};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, Direction, Each, Fftm, RealFftm, Scalar};

use crate::fftw::FftwPlan;
use crate::timing::{aligned, race};

type Shape = (usize, usize);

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

const ROUNDS: usize = 15;

pub fn parse_shape(text: &str) -> Result<Shape> {
    let (rows, columns) = text.split_once('x').context("expected ROWSxCOLUMNS")?;
    Ok((rows.parse()?, columns.parse()?))
}

/// A transform from one matrix to another.
type Transform<T> = Box<dyn FnMut(&ArrayRef2<T>, &mut ArrayRef2<Complex32>)>;

/// The input of a transform, with the plans that each contender has for it.
pub trait FftInput: Scalar {
    const RUST_PEER: &str;
    fn ours(shape: Shape, each: Each) -> Transform<Self>;
    fn fftw(shape: Shape, each: Each) -> FftwPlan<Self>;
    /// The Rust peer, on rows of this length.
    fn rust_peer(len: usize) -> Transform<Self>;
}

impl FftInput for Complex32 {
    const RUST_PEER: &str = "rustfft";

    fn ours(shape: Shape, each: Each) -> Transform<Self> {
        let fftm = Fftm::new(shape, each, Direction::Forward);
        Box::new(move |from, to| fftm.apply(from, to).expect("the shapes match"))
    }

    fn fftw(shape: Shape, each: Each) -> FftwPlan<Self> {
        FftwPlan::new(shape, each)
    }

    fn rust_peer(len: usize) -> Transform<Self> {
        let fft = FftPlanner::new().plan_fft_forward(len);
        let mut spare = aligned(fft.get_immutable_scratch_len(), Complex32::default);
        Box::new(move |from, to| {
            let (from, to) = from.as_slice().zip(to.as_slice_mut()).expect("row-major");
            let spare = spare.as_slice_mut().expect("it is contiguous");
            fft.process_immutable_with_scratch(from, to, spare);
        })
    }
}

impl FftInput for f32 {
    const RUST_PEER: &str = "realfft";

    fn ours(shape: Shape, each: Each) -> Transform<Self> {
        let fftm = RealFftm::new(shape, each);
        Box::new(move |from, to| fftm.forward(from, to).expect("the shapes match"))
    }

    fn fftw(shape: Shape, each: Each) -> FftwPlan<Self> {
        FftwPlan::real(shape, each)
    }

    /// It overwrites its input, so each row is copied first.
    fn rust_peer(len: usize) -> Transform<Self> {
        let fft = RealFftPlanner::new().plan_fft_forward(len);
        let (mut row, mut spare) = (fft.make_input_vec(), fft.make_scratch_vec());
        Box::new(move |from, to| {
            for (from, to) in from.outer_iter().zip(to.outer_iter_mut()) {
                let (from, to) = from.to_slice().zip(to.into_slice()).expect("row-major");
                row.copy_from_slice(from);
                let done = fft.process_with_scratch(&mut row, to, &mut spare);
                done.expect("the lengths match");
            }
        })
    }
}

pub fn compare<T: FftInput>(shapes: &[Shape]) -> Result<()> {
    let peer = T::RUST_PEER;
    println!("| shape | lines | ours, ns a point | FFTW | {peer} | speed-up over the better |");
    println!("|---|---|---|---|---|---|");
    let mut speed_ups = Vec::new();
    for &shape in if shapes.is_empty() { &SHAPES } else { shapes } {
        for (lines, times) in [
            ("rows", rows::<T>(shape)?),
            ("columns", columns::<T>(shape)?),
        ] {
            let [ours, fftw, peer] = times.map(|time| 1e9 * time / (shape.0 * shape.1) as f64);
            let speed_up = fftw.min(peer) / ours;
            println!(
                "| {} × {} | {lines} | {ours:.2} | {fftw:.2} | {peer:.2} | {speed_up:.2} |",
                shape.0, shape.1
            );
            speed_ups.push(speed_up);
        }
    }
    let mean =
        (speed_ups.iter().map(|ratio| ratio.ln()).sum::<f64>() / speed_ups.len() as f64).exp();
    println!(
        "\ngeometric mean {mean:.2}, least {:.2}",
        speed_ups.into_iter().fold(f64::MAX, f64::min)
    );
    Ok(())
}

/// All contenders use the same arrays, so that none has luckier addresses.
fn rows<T: FftInput>(shape: Shape) -> Result<[f64; 3]> {
    let fftw = RefCell::new(T::fftw(shape, Each::Row));
    let mut ours = checked_plan(&mut fftw.borrow_mut(), Each::Row)?;
    let mut peer = T::rust_peer(shape.1);
    Ok(race(
        ROUNDS,
        [
            &mut || fftw.borrow_mut().lend(&mut ours),
            &mut || _ = fftw.borrow_mut().run(),
            &mut || fftw.borrow_mut().lend(&mut peer),
        ],
    ))
}

/// A peer may turn the corner with our SIMD transpose. FFTW may instead stride, if that is faster.
fn columns<T: FftInput>(shape: Shape) -> Result<[f64; 3]> {
    let fftw = RefCell::new(T::fftw(shape, Each::Column));
    let turned = RefCell::new(T::fftw((shape.1, shape.0), Each::Row));
    let mut ours = checked_plan(&mut fftw.borrow_mut(), Each::Column)?;
    let mut peer = T::rust_peer(shape.0);
    let with_turns = |transform: &mut dyn FnMut(&mut FftwPlan<T>)| {
        fftw.borrow_mut().lend(|from, to| {
            let turned = &mut *turned.borrow_mut();
            ops::trans(from, turned.input()).expect("the shapes match");
            transform(turned);
            turned.lend(|_, bins| ops::trans(bins, to).expect("the shapes match"));
        });
    };
    let [ours, strided, turning, peer] = race(
        ROUNDS,
        [
            &mut || fftw.borrow_mut().lend(&mut ours),
            &mut || _ = fftw.borrow_mut().run(),
            &mut || with_turns(&mut |turned| _ = turned.run()),
            &mut || with_turns(&mut |turned| turned.lend(&mut peer)),
        ],
    );
    Ok([ours, strided.min(turning), peer])
}

/// Our plan, once it is seen to give FFTW's output.
fn checked_plan<T: FftInput>(fftw: &mut FftwPlan<T>, each: Each) -> Result<Transform<T>> {
    let mut ours = T::ours(fftw.input().dim(), each);
    let mut output = fftw.run().mapv(|_| Complex32::ZERO);
    ours(fftw.input(), &mut output);
    let pairs = Zip::from(&output).and(fftw.run());
    ensure!(pairs.all(|a, b| (a - b).norm() < 1e-3), "FFTW disagrees");
    Ok(ours)
}
