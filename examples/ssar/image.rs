//! Saves an image, and measures it against a reference.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use sigprof::ndarray::{ArrayRef2, Zip};
use sigprof::{file, ops};

use crate::folder::ByteOrder;

/// In a picture, anything this far below the brightest pixel is black.
const RANGE_DB: f32 = 50.0;

/// Writes a picture if the name ends in `.png`, or else bare `f32`, row by row.
pub fn write(path: &Path, image: &ArrayRef2<f32>, order: ByteOrder) -> Result<()> {
    let is_picture = (path.extension()).is_some_and(|end| end.eq_ignore_ascii_case("png"));
    let written = file::replace(path, |out| {
        if is_picture {
            return write_picture(out, image);
        }
        Ok((image.iter()).try_for_each(|&pixel| out.write_all(&order.encode(pixel)))?)
    });
    written.with_context(|| cannot_write(path))
}

pub fn check_writable(path: &Path) -> Result<()> {
    file::check_writable(path).with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot write the image", path.display())
}

fn write_picture(out: impl Write, image: &ArrayRef2<f32>) -> Result<()> {
    let peak = peak(image);
    let grey = |pixel: &f32| (255.0 * (1.0 + 20.0 * (pixel / peak).log10() / RANGE_DB)) as u8;
    let mut encoder = png::Encoder::new(out, image.ncols().try_into()?, image.nrows().try_into()?);
    encoder.set_color(png::ColorType::Grayscale);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&image.iter().map(grey).collect::<Vec<_>>())?;
    Ok(writer.finish()?)
}

/// The benchmark's measure of error. It passes below -100 dB.
pub fn error_db(image: &ArrayRef2<f32>, reference: &ArrayRef2<f32>) -> f64 {
    let worst = Zip::from(image).and(reference).fold(0.0, |worst, a, b| {
        // Unlike `f32::max`, this keeps a NaN.
        std::cmp::max_by(worst, (a - b).abs(), f32::total_cmp)
    });
    10.0 * (f64::from(worst / peak(reference)).powi(2) / 2.0).log10()
}

fn peak(image: &ArrayRef2<f32>) -> f32 {
    ops::maxval(image).map_or(0.0, |(peak, _)| peak)
}
