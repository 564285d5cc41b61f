//! `Fftm` against FFTW and rustfft, out of place, on row-major `f32` matrices.

use std::cell::RefCell;

use anyhow::{Context, Result, ensure};
use rustfft::FftPlanner;
use sigprof::ndarray::{ArrayRef2, Zip};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, Direction, Each, Fftm};

use crate::fftw::{Plan, matrix};
use crate::timing::race;

/// Powers of two, smooth lengths, and lengths with a large prime, in and out of cache.
const SHAPES: [(usize, usize); 12] = [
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

pub fn parse_shape(text: &str) -> Result<(usize, usize)> {
    let (rows, columns) = text.split_once('x').context("expected ROWSxCOLUMNS")?;
    Ok((rows.parse()?, columns.parse()?))
}

pub fn compare(shapes: &[(usize, usize)]) -> Result<()> {
    println!("| shape | lines | ours, ns a point | FFTW | rustfft | speed-up over the better |");
    println!("|---|---|---|---|---|---|");
    let mut speed_ups = Vec::new();
    for &shape in if shapes.is_empty() { &SHAPES } else { shapes } {
        for (lines, times) in [("rows", rows(shape)?), ("columns", columns(shape)?)] {
            let [ours, fftw, rustfft] = times.map(|time| 1e9 * time / (shape.0 * shape.1) as f64);
            let speed_up = fftw.min(rustfft) / ours;
            println!(
                "| {} × {} | {lines} | {ours:.2} | {fftw:.2} | {rustfft:.2} | {speed_up:.2} |",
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
fn rows(shape: (usize, usize)) -> Result<[f64; 3]> {
    let fftw = RefCell::new(Plan::new(shape, Each::Row));
    let fftm = checked_plan(&mut fftw.borrow_mut(), Each::Row)?;
    let mut rustfft = rustfft_rows(shape.1);
    let mut ours = || fftw.borrow_mut().lend(|from, to| apply(&fftm, from, to));
    let mut measured = || _ = fftw.borrow_mut().run();
    let mut rustfft = || fftw.borrow_mut().lend(&mut rustfft);
    Ok(race(ROUNDS, [&mut ours, &mut measured, &mut rustfft]))
}

/// A peer may turn the corner with our SIMD transpose. FFTW may instead stride, if that is faster.
fn columns(shape: (usize, usize)) -> Result<[f64; 3]> {
    let fftw = RefCell::new(Plan::new(shape, Each::Column));
    let turned = RefCell::new(Plan::new((shape.1, shape.0), Each::Row));
    let fftm = checked_plan(&mut fftw.borrow_mut(), Each::Column)?;
    let mut rustfft = rustfft_rows(shape.0);
    let with_turns = |transform: &mut dyn FnMut(&mut Plan)| {
        fftw.borrow_mut().lend(|from, to| {
            let turned = &mut *turned.borrow_mut();
            ops::trans(from, turned.input()).expect("the shapes match");
            transform(turned);
            turned.lend(|_, bins| ops::trans(bins, to).expect("the shapes match"));
        });
    };
    let [ours, strided, turning, rustfft] = race(
        ROUNDS,
        [
            &mut || fftw.borrow_mut().lend(|from, to| apply(&fftm, from, to)),
            &mut || _ = fftw.borrow_mut().run(),
            &mut || with_turns(&mut |turned| _ = turned.run()),
            &mut || with_turns(&mut |turned| turned.lend(&mut rustfft)),
        ],
    );
    Ok([ours, strided.min(turning), rustfft])
}

/// Our plan, once it is seen to give FFTW's output.
fn checked_plan(fftw: &mut Plan, each: Each) -> Result<Fftm<f32>> {
    let shape = fftw.input().dim();
    let (fftm, mut output) = (Fftm::new(shape, each, Direction::Forward), matrix(shape));
    fftm.apply(fftw.input(), &mut output)?;
    let pairs = Zip::from(&output).and(fftw.run());
    ensure!(pairs.all(|a, b| (a - b).norm() < 1e-3), "FFTW disagrees");
    Ok(fftm)
}

fn apply(fftm: &Fftm<f32>, input: &ArrayRef2<Complex32>, output: &mut ArrayRef2<Complex32>) {
    fftm.apply(input, output).expect("the shapes match");
}

fn rustfft_rows(len: usize) -> impl FnMut(&ArrayRef2<Complex32>, &mut ArrayRef2<Complex32>) {
    let fft = FftPlanner::new().plan_fft_forward(len);
    let mut spare = crate::timing::aligned(fft.get_immutable_scratch_len(), Complex32::default);
    move |input, output| {
        let (input, output) = input
            .as_slice()
            .zip(output.as_slice_mut())
            .expect("they are row-major");
        fft.process_immutable_with_scratch(
            input,
            output,
            spare.as_slice_mut().expect("it is contiguous"),
        );
    }
}
