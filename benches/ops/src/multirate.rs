//! `Resampler` and `Channelizer` against liquid-dsp, on complex samples with the same real taps.

use anyhow::{Result, ensure};
use sigprof::ndarray::{Array1, Array2, ArrayRef1};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, Channelizer, Resampler};

use crate::peers::liquid;
use crate::timing::{aligned, race};

/// Each frame has at least so many samples.
const FRAMES: [usize; 3] = [512, 8192, 131_072];
const ROUNDS: usize = 15;

pub fn compare() -> Result<()> {
    let frames = FRAMES.map(|len| len.to_string()).join(" | ");
    println!(
        "Our ns for an input sample, and our speed-up over liquid-dsp, by the length of a frame:\n"
    );
    println!(
        "| operation | taps | {frames} |\n|---|--:|{}",
        "--:|".repeat(FRAMES.len())
    );
    for (up, down) in [(3_usize, 2), (2, 3), (160, 147), (1, 10), (8, 1)] {
        let most = up.max(down);
        let taps = design((20 * most).next_multiple_of(2 * up), most)?;
        print_row(&format!("`Resampler`, {up} / {down}"), &taps, |len| {
            resample(&taps, up, down, len)
        })?;
    }
    for channels in [8, 64, 1024] {
        let taps = design(12 * channels, channels)?;
        print_row(
            &format!("`Channelizer`, {channels} channels"),
            &taps,
            |len| divide(&taps, channels, len),
        )?;
    }
    Ok(())
}

fn design(len: usize, narrowing: usize) -> Result<Array1<f32>, ops::Error> {
    ops::lowpass(&ops::kaiser(len, 5.0)?, 0.5 / narrowing as f64)
}

fn print_row(
    name: &str,
    taps: &ArrayRef1<f32>,
    time: impl Fn(usize) -> Result<[f64; 2]>,
) -> Result<()> {
    let cell =
        |len| time(len).map(|[ours, liquid]| format!("{:.1}, {:.1} ×", 1e9 * ours, liquid / ours));
    let cells = FRAMES.into_iter().map(cell).collect::<Result<Vec<_>>>()?;
    println!("| {name} | {} | {} |", taps.len(), cells.join(" | "));
    Ok(())
}

fn resample(taps: &ArrayRef1<f32>, up: usize, down: usize, len: usize) -> Result<[f64; 2]> {
    let input = aligned::<Complex32>(len.next_multiple_of(down));
    let (mut ours, mut liquid) = (
        Resampler::new(taps, up, down)?,
        liquid::resampler(&taps.to_vec(), up, down),
    );
    let mut out = Array1::zeros(ours.output_len(input.len()));
    let (samples, mut theirs) = (input.to_vec(), out.to_vec());
    ours.apply(&input, &mut out)?;
    liquid(&samples, &mut theirs);
    ensure!(
        out.iter().zip(&theirs).all(|(a, b)| (a - b).norm() < 1e-5),
        "liquid-dsp disagrees"
    );
    let times = race(
        ROUNDS,
        [&mut || drop(ours.apply(&input, &mut out)), &mut || {
            liquid(&samples, &mut theirs)
        }],
    );
    Ok(times.map(|time| time / input.len() as f64))
}

/// liquid-dsp's instants are the last sample of each period, and ours the first.
fn divide(taps: &ArrayRef1<f32>, channels: usize, len: usize) -> Result<[f64; 2]> {
    let input = aligned::<Complex32>(len.next_multiple_of(channels));
    let (mut ours, mut liquid) = (
        Channelizer::new(taps, channels)?,
        liquid::channelizer(&taps.to_vec(), channels),
    );
    let mut out = Array2::zeros(ours.output_shape(input.len()));
    let (samples, mut theirs) = (input.to_vec(), input.to_vec());
    ours.apply(&Array1::zeros(1), &mut Array2::zeros((channels, 1)))?;
    ours.apply(&input, &mut out)?;
    liquid(&samples, &mut theirs);
    let agree = |(a, b): (&Complex32, &Complex32)| (a.norm() - b.norm()).abs() < 1e-5;
    ensure!(
        out.t().iter().zip(&theirs).all(agree),
        "liquid-dsp disagrees"
    );
    let times = race(
        ROUNDS,
        [&mut || drop(ours.apply(&input, &mut out)), &mut || {
            liquid(&samples, &mut theirs)
        }],
    );
    Ok(times.map(|time| time / input.len() as f64))
}
