//! A plan that has run once runs again without allocating.

use sigprof::Config;
use sigprof::ndarray::{Array1, Array2, s};
use sigprof::num_complex::Complex32;
use sigprof::ops::Direction::Forward;
use sigprof::ops::*;

use crate::support::on_threads;

/// The count is of one thread, so the pool has only that one.
#[track_caller]
pub fn assert_no_allocation<R>(mut work: impl FnMut() -> Result<R, Error> + Send) {
    let repeat = || {
        work().unwrap();
        allocation_counter::measure(|| drop(work())).count_total
    };
    let (allocations, _) = on_threads(1, || Config::new().capture(repeat)).unwrap();
    assert_eq!(allocations, 0);
}

#[test]
fn transforms_do_not_allocate() {
    // Lengths for lanes, for a folded line, for rustfft, for Rader's algorithm and for Bluestein's.
    for shape in [(60, 64), (73, 3), (3, 719)] {
        let (mut data, mut samples) = (Array2::<Complex32>::ones(shape), Array2::ones(shape));
        let fft = Fft::new(shape.0, Forward);
        assert_no_allocation(|| fft.apply_in_place(&mut data.column_mut(0)));
        let fft = Fft2d::new(shape, Forward);
        assert_no_allocation(|| fft.apply_in_place(&mut data));
        let fft = RealFft2d::<f32>::new(shape, Each::Column);
        let mut spectrum = Array2::zeros(fft.spectrum_shape());
        assert_no_allocation(|| fft.forward(&samples, &mut spectrum));
        assert_no_allocation(|| fft.inverse(&spectrum, &mut samples));
    }
}

#[test]
fn filters_do_not_allocate_directly_or_by_fft() {
    let (input, mut out) = (Array1::<Complex32>::ones(3000), Array1::zeros(3000));
    for taps in [input.slice(s![..5]), input.slice(s![..500])] {
        let mut fir = Fir::new(&taps, 2).unwrap();
        assert_no_allocation(|| fir.apply(&input, &mut out.slice_mut(s![..;2])));
        let correlation = Correlation::new(&taps, 3000, Support::Same).unwrap();
        assert_no_allocation(|| correlation.apply(Bias::Unbiased, &input, &mut out));
    }
    let (input, mut out) = (Array2::<f32>::ones((90, 90)), Array2::zeros((90, 90)));
    for kernel in [input.slice(s![..2, ..3]), input.slice(s![..35, ..35])] {
        let convolution = Convolution::new(&kernel, (90, 90), Support::Same, 1).unwrap();
        assert_no_allocation(|| convolution.apply(&input, &mut out));
    }
    let regrid = Regrid::<f32>::new(&Array2::ones((20, 5)), Each::Row, 30).unwrap();
    let (samples, mut grid) = (Array2::ones((20, 5)), Array2::zeros((20, 30)));
    assert_no_allocation(|| regrid.apply(&samples, &mut grid));
}

#[test]
fn a_resampler_and_a_channelizer_do_not_allocate() {
    let (input, taps) = (Array1::<Complex32>::ones(3000), Array1::<f32>::ones(100));
    let (mut resampler, mut out) = (Resampler::new(&taps, 3, 2).unwrap(), Array1::zeros(4500));
    assert_no_allocation(|| resampler.apply(&input, &mut out));
    let (mut bank, mut out) = (
        Channelizer::new(&taps, 12).unwrap(),
        Array2::zeros((12, 250)),
    );
    assert_no_allocation(|| bank.apply(&input, &mut out));
}

#[test]
fn element_wise_operations_do_not_allocate_in_any_layout() {
    let (input, mut out) = (Array2::<Complex32>::ones((40, 40)), Array2::ones((40, 40)));
    for input in [input.view(), input.t(), input.slice(s![..;-1, ..;-1])] {
        assert_no_allocation(|| vmul_in_place(&input, &mut out));
        assert_no_allocation(|| vmmul(Each::Row, &input.row(0), &input, &mut out));
        assert_no_allocation(|| outer(Complex32::I, &input.row(0), &input.row(1), &mut out));
        assert_no_allocation(|| herm(&input, &mut out));
        assert_no_allocation(|| freqswap(&input, &mut out));
        assert_no_allocation(|| Ok(sumval(&input)));
    }
}

#[test]
fn chains_do_not_allocate_in_rows_or_in_lanes() {
    for shape in [(3, 67), (400, 67)] {
        let (input, table) = (Array2::<i16>::ones(shape), Array2::<f32>::ones(shape));
        let chain = Chain::converting(Each::Row, shape, |x| Complex32::from(f32::from(x)))
            .vmmul(&table.row(0))
            .fft(Forward)
            .vmul(&table)
            .regrid(&Array2::ones(shape), 30)
            .pad(30, 2)
            .custom("clear", 0, |_, line| line[0] = Complex32::ZERO)
            .fft(Forward)
            .freqswap()
            .mag()
            .crop(1..9)
            .plan()
            .unwrap();
        let mut out = Array2::zeros(chain.output_shape());
        assert_no_allocation(|| chain.apply(&input, &mut out));
    }
}

#[test]
fn thin_products_conversion_and_detection_do_not_allocate() {
    let (one, wide) = (Complex32::ONE, Array2::<Complex32>::ones((8, 5000)));
    let (tall, weights) = (Array2::ones((5000, 8)), Array2::ones((1, 8)));
    let (mut beam, mut covariance) = (Array2::zeros((1, 5000)), Array2::zeros((8, 8)));
    for wide in [wide.view(), tall.t()] {
        for op in [MatOp::Plain, MatOp::Conjugate] {
            assert_no_allocation(|| gemp(one, &weights, op, &wide, op, one, &mut beam));
            assert_no_allocation(|| {
                gemp(
                    one,
                    &wide,
                    op,
                    &wide,
                    MatOp::Hermitian,
                    one,
                    &mut covariance,
                )
            });
        }
    }
    let samples = Array2::<i16>::ones((1, 10_000));
    assert_no_allocation(|| convert_interleaved(1.0, &samples, &mut beam));
    let (cfar, power, mut found) = (
        Cfar::new(2, 8, 0.5).unwrap(),
        Array2::<f32>::ones((9, 99)),
        Vec::new(),
    );
    assert_no_allocation(|| cfar.detect(sigprof::ndarray::Axis(1), &power, &mut found));
}
