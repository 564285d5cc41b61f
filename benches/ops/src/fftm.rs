//! `Fftm` against FFTW and rustfft, out of place, on row-major `f32` matrices.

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

fn rows(shape: (usize, usize)) -> Result<[f64; 3]> {
    let mut fftw = Plan::new(shape, Each::Row);
    let mut ours = ours(&mut fftw, Each::Row)?;
    let (input, mut output, mut rustfft) = (matrix(shape), matrix(shape), rustfft_rows(shape.1));
    Ok(race(
        ROUNDS,
        [&mut ours, &mut || _ = fftw.run(), &mut || {
            rustfft(&input, &mut output)
        }],
    ))
}

/// A peer may turn the corner, with our SIMD transpose, and FFTW may instead stride if that is faster.
fn columns(shape: (usize, usize)) -> Result<[f64; 3]> {
    let turned = (shape.1, shape.0);
    let (mut strided, mut on_rows) = (Plan::new(shape, Each::Column), Plan::new(turned, Each::Row));
    let mut ours = ours(&mut strided, Each::Column)?;
    let turn = |from: &ArrayRef2<_>, to: &mut ArrayRef2<_>| {
        ops::trans(from, to).expect("the shapes match")
    };
    let (input, mut outputs) = (matrix(shape), (matrix(shape), matrix(shape)));
    let (mut before, mut after, mut rustfft) =
        (matrix(turned), matrix(turned), rustfft_rows(shape.0));
    let [ours, strided, turning, rustfft] = race(
        ROUNDS,
        [
            &mut ours,
            &mut || _ = strided.run(),
            &mut || {
                turn(&input, on_rows.input());
                turn(on_rows.run(), &mut outputs.0);
            },
            &mut || {
                turn(&input, &mut before);
                rustfft(&before, &mut after);
                turn(&after, &mut outputs.1);
            },
        ],
    );
    Ok([ours, strided.min(turning), rustfft])
}

/// Our transform of FFTW's input, once it is seen to give FFTW's output.
fn ours(fftw: &mut Plan, each: Each) -> Result<impl FnMut() + use<>> {
    let shape = fftw.input().dim();
    let (mut input, mut output, fftm) = (
        matrix(shape),
        matrix(shape),
        Fftm::new(shape, each, Direction::Forward),
    );
    input.assign(fftw.input());
    fftm.apply(&input, &mut output)?;
    ensure!(
        Zip::from(&output)
            .and(fftw.run())
            .all(|a, b| (a - b).norm() < 1e-3),
        "FFTW disagrees"
    );
    Ok(move || fftm.apply(&input, &mut output).expect("the shapes match"))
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
