//! Brings a problem near to 1 before it is solved, so that nothing overflows or underflows on the way
//! to an answer that fits. The factors are powers of two, which change no rounding.

use libm::{ilogb, scalbn};

/// A factor stays within so many octaves of 1, and so is a normal number.
const MOST_OCTAVES: i32 = 1000;

/// The octaves that a right-hand side may have. That leaves room for the worst conditioning that is
/// accepted. Bringing it lower would only push its smallest elements out of the range.
const SIDE_OCTAVES: i32 = 850;

/// Scales each column of a matrix to a greatest part of about 1, and gives the factors in `scales`.
pub fn columns(matrix: &mut [f64], scales: &mut [f64]) {
    let len = matrix.len() / scales.len();
    for (column, scale) in matrix.chunks_exact_mut(len).zip(scales) {
        let peak = column.iter().fold(0.0, |peak, part| part.abs().max(peak));
        *scale = scalbn(1.0, -ilogb(peak).clamp(-MOST_OCTAVES, MOST_OCTAVES));
        column.iter_mut().for_each(|part| *part *= *scale);
    }
}

/// Scales the rows and the columns of a square matrix alike, to a diagonal of about 1.
pub fn diagonal(matrix: &mut [f64], scales: &mut [f64]) {
    let len = matrix.len() / scales.len();
    let parts = len / scales.len();
    for (scale, &pivot) in scales.iter_mut().zip(matrix.iter().step_by(len + parts)) {
        *scale = scalbn(1.0, -(ilogb(pivot) / 2).clamp(-MOST_OCTAVES, MOST_OCTAVES));
    }
    for (column, column_scale) in matrix.chunks_exact_mut(len).zip(&*scales) {
        for (element, row_scale) in column.chunks_exact_mut(parts).zip(&*scales) {
            element
                .iter_mut()
                .for_each(|part| *part = *part * row_scale * column_scale);
        }
    }
}

/// Multiplies each element of a right-hand side by its factor, and the whole by a power of two that
/// keeps it in range. It gives the octaves by which that has lowered the solution.
pub fn side(side: &mut [f64], parts: usize, scales: impl Iterator<Item = f64> + Clone) -> i32 {
    let greatest = (side.chunks_exact(parts).zip(scales.clone()))
        .flat_map(|(element, scale)| element.iter().map(move |&part| (part, scale)))
        .filter(|(part, _)| part.is_finite() && *part != 0.0)
        .map(|(part, scale)| ilogb(part) + ilogb(scale))
        .max();
    let lowered = greatest.map_or(0, |octaves| octaves - octaves.clamp(0, SIDE_OCTAVES));
    for (element, scale) in side.chunks_exact_mut(parts).zip(scales) {
        element
            .iter_mut()
            .for_each(|part| *part = shifted(*part, scale, -lowered));
    }
    lowered
}

/// `value` times `scale`, raised by so many `octaves`, with no overflow in between.
#[inline]
pub fn shifted(value: f64, scale: f64, octaves: i32) -> f64 {
    scalbn(value, ilogb(scale) + octaves)
}
