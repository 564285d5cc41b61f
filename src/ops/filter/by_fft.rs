//! Convolution by overlap-save: tiles of the input are multiplied by the kernel's spectrum, and the
//! outputs that wrapped around are dropped.

use ndarray::{Array2, ArrayView2, ArrayViewMut1, ArrayViewMut2, s};
use num_complex::Complex;

use super::engine::inside;
use crate::scalar::{from_complex, to_complex};
use crate::{Direction, Error, Fft, Fft2d, Real, RealFft, Scalar, event, scratch, vmul_in_place};

/// The time for one complex point of a tile, in multiply-adds of the direct method: for each doubling
/// of the tile's size, and for copying and multiplying.
const COST_PER_LEVEL: f64 = 6.0;
const COST_PER_POINT: f64 = 20.0;

/// The share of that which a real point takes, in a tile of one row.
const REAL_SHARE: f64 = 0.7;

/// Every part of its work is a child row with its true counts, so the roofline can judge it by those.
#[derive(Clone, Debug)]
pub struct ByFft<T> {
    tiling: Tiling,
    spectrum: Array2<Complex<T>>,
    transforms: Transforms<T>,
}

/// Forward, then inverse.
#[derive(Clone, Debug)]
enum Transforms<T> {
    RealVector(RealFft<T>),
    Vector([Fft<T>; 2]),
    Matrix(Box<[Fft2d<T>; 2]>),
}

#[derive(Clone, Copy, Debug)]
struct Tiling {
    tile: [usize; 2],
    kernel: [usize; 2],
    decimation: usize,
    /// Whether a tile is one row of real samples.
    is_real: bool,
}

impl Tiling {
    fn new<E: Scalar>(kernel: [usize; 2], decimation: usize, largest: [usize; 2]) -> Self {
        let side = |axis: usize| {
            let whole = largest[axis]
                .saturating_sub(1)
                .saturating_mul(decimation)
                .saturating_add(kernel[axis]);
            // Long enough that little of a tile overlaps the next, and no longer than the job.
            let ample = if kernel[axis] == 1 {
                1
            } else {
                (4 * kernel[axis]).max(if kernel[0] == 1 { 1024 } else { 64 })
            };
            whole.min(ample).next_power_of_two()
        };
        Self {
            tile: [side(0), side(1)],
            kernel,
            decimation,
            is_real: !E::IS_COMPLEX && side(0) == 1,
        }
    }

    /// The outputs that one tile gives along each axis.
    fn outputs(&self) -> [usize; 2] {
        [0, 1].map(|axis| (self.tile[axis] - self.kernel[axis]) / self.decimation + 1)
    }

    fn cost(&self, [rows, columns]: [usize; 2]) -> f64 {
        let [height, width] = self.outputs();
        let tiles = rows.div_ceil(height) as f64 * columns.div_ceil(width) as f64;
        let points = self.tile[0] as f64 * self.tile[1] as f64;
        let share = if self.is_real { REAL_SHARE } else { 1.0 };
        share * tiles * points * (COST_PER_LEVEL * points.log2() + COST_PER_POINT)
    }
}

impl<T: Real> ByFft<T> {
    /// A plan, if it would make an output of the `largest` shape for less than `direct_cost`, from
    /// samples of type `E`.
    pub fn if_cheaper<K: Scalar, E: Scalar>(
        kernel: ArrayView2<'_, K>,
        decimation: usize,
        largest: [usize; 2],
        direct_cost: f64,
    ) -> Option<Self> {
        let tiling = Tiling::new::<E>(kernel.dim().into(), decimation, largest);
        if tiling.cost(largest) >= direct_cost {
            return None;
        }
        let directions = [Direction::Forward, Direction::Inverse];
        let transforms = match tiling.tile {
            [_, len] if tiling.is_real => Transforms::RealVector(RealFft::new(len)),
            [1, len] => Transforms::Vector(directions.map(|direction| Fft::new(len, direction))),
            tile => Transforms::Matrix(Box::new(
                directions.map(|direction| Fft2d::new(tile.into(), direction)),
            )),
        };
        Some(Self {
            tiling,
            spectrum: spectrum(kernel, tiling.tile),
            transforms,
        })
    }

    /// The time for an output of this shape, in multiply-adds of the direct method.
    pub fn cost(&self, shape: [usize; 2]) -> f64 {
        self.tiling.cost(shape)
    }

    /// The shape of the output that one tile gives.
    pub fn outputs(&self) -> [usize; 2] {
        self.tiling.outputs()
    }

    /// `origin` is the index of the first input that the first output uses.
    pub fn run_tile<E: Scalar<Real = T>>(
        &self,
        input: ArrayView2<'_, E>,
        origin: [isize; 2],
        out: ArrayViewMut2<'_, E>,
    ) {
        match &self.transforms {
            Transforms::RealVector(fft) => self.with_tile(input, origin, out, |mut tile| {
                scratch::with(fft.spectrum_len(), |bins| {
                    let (mut bins, mut samples) = (ArrayViewMut1::from(bins), tile.row_mut(0));
                    fft.forward(&samples, &mut bins)?;
                    vmul_in_place(&self.spectrum.slice(s![0, ..bins.len()]), &mut bins)?;
                    fft.inverse(&bins, &mut samples)
                })
            }),
            Transforms::Vector([forward, inverse]) => {
                self.with_tile(input, origin, out, |mut tile| {
                    let mut tile = tile.row_mut(0);
                    forward.apply_in_place(&mut tile)?;
                    vmul_in_place(&self.spectrum.row(0), &mut tile)?;
                    inverse.apply_in_place(&mut tile)
                })
            }
            Transforms::Matrix(transforms) => self.with_tile(input, origin, out, |mut tile| {
                transforms[0].apply_in_place(&mut tile)?;
                vmul_in_place(&self.spectrum, &mut tile)?;
                transforms[1].apply_in_place(&mut tile)
            }),
        }
    }

    /// Loads a tile of `X`, lets `filter` convolve it, and stores the outputs that did not wrap around.
    fn with_tile<E: Scalar<Real = T>, X: Scalar<Real = T>>(
        &self,
        input: ArrayView2<'_, E>,
        origin: [isize; 2],
        out: ArrayViewMut2<'_, E>,
        filter: impl FnOnce(ArrayViewMut2<'_, X>) -> Result<(), Error>,
    ) {
        let Tiling {
            tile: shape,
            kernel,
            decimation,
            ..
        } = self.tiling;
        let sizes = &shape[usize::from(shape[0] == 1)..];
        scratch::with_matrix(shape, |mut tile| {
            let [rows, columns] =
                [0, 1].map(|axis| inside(origin[axis], 1, shape[axis], input.shape()[axis]));
            let bytes = rows.len() * columns.len() * size_of::<E>() + tile.len() * size_of::<X>();
            let scope = event::load(X::LETTER, sizes, 0, bytes);
            if [rows.len(), columns.len()] != shape {
                tile.fill(X::zero());
            }
            let present = input.slice(s![origin[0].max(0).., origin[1].max(0)..]);
            convert(
                present.slice(s![..rows.len(), ..columns.len()]),
                tile.slice_mut(s![rows, columns]),
            );
            drop(scope);

            filter(tile.view_mut()).expect("the tile has the planned shape");

            let _scope = event::store(
                X::LETTER,
                sizes,
                0,
                out.len() * (size_of::<X>() + size_of::<E>()),
            );
            let valid = tile.slice(s![kernel[0] - 1..;decimation, kernel[1] - 1..;decimation]);
            convert(valid.slice(s![..out.nrows(), ..out.ncols()]), out);
        });
    }
}

/// Copies between real and complex matrices of one precision.
fn convert<A: Scalar, B: Scalar<Real = A::Real>>(
    from: ArrayView2<'_, A>,
    mut to: ArrayViewMut2<'_, B>,
) {
    let convert = |(to, &from): (&mut B, &A)| *to = from_complex(to_complex(from));
    for (from, mut to) in from.outer_iter().zip(to.outer_iter_mut()) {
        match (from.as_slice(), to.as_slice_mut()) {
            (Some(from), Some(to)) if A::IS_COMPLEX == B::IS_COMPLEX => {
                to.copy_from_slice(bytemuck::cast_slice(from));
            }
            (Some(from), Some(to)) => to.iter_mut().zip(from).for_each(convert),
            _ => to.zip_mut_with(&from, |to, from| convert((to, from))),
        }
    }
}

/// The transform of the padded kernel, divided by its size. Planning records no events, so this
/// goes straight to rustfft.
fn spectrum<K: Scalar, T: Real>(kernel: ArrayView2<'_, K>, tile: [usize; 2]) -> Array2<Complex<T>> {
    let size = T::rounded((tile[0] * tile[1]) as f64);
    let padded =
        |index| to_complex(kernel.get(index).copied().unwrap_or_else(K::zero)).unscale(size);
    let mut spectrum = Array2::from_shape_fn(tile, padded);
    for _axis in 0..2 {
        spectrum = spectrum.t().as_standard_layout().into_owned();
        let fft = T::plan_rustfft(spectrum.ncols(), Direction::Forward);
        fft.process(spectrum.as_slice_mut().expect("the layout is standard"));
    }
    spectrum
}
