//! What each operation records. The counts are those of VSIPL++, but for its known defects.

use sigprof::Config;
use sigprof::ndarray::{Array, Array2, Axis, IntoDimension};
use sigprof::num_complex::{Complex, Complex32};
use sigprof::ops::Direction::{Forward, Inverse};
use sigprof::ops::*;

fn reals<S: IntoDimension>(shape: S) -> Array<f32, S::Dim> {
    Array::ones(shape)
}

fn complexes<S: IntoDimension>(shape: S) -> Array<Complex32, S::Dim> {
    Array::ones(shape)
}

/// Checks that `work` records a row, given as its tag, shape, calls, operations and bytes.
#[track_caller]
pub fn assert_records<R>(
    row: (&str, &str, u64, u64, u64),
    work: impl FnOnce() -> Result<R, Error>,
) {
    let (result, profile) = Config::new().capture(work).unwrap();
    result.unwrap();
    let nested = cfg!(feature = "nested-event-names");
    let tag = if nested {
        row.0
    } else {
        row.0.rsplit(':').next().unwrap()
    };
    let found = profile
        .row(tag)
        .unwrap_or_else(|| panic!("no {tag} in\n{profile}"));
    assert_eq!(
        (
            row.0,
            found.shape(),
            found.calls(),
            found.ops(),
            found.bytes()
        ),
        row
    );
}

#[test]
fn element_wise_operations_count_operations_and_bytes() {
    let (c, out) = (complexes(256), &mut complexes(256));
    assert_records(("vmul", "C,C 256", 1, 1536, 6144), || vmul(&c, &c, out));
    assert_records(("vmul", "S,C 256", 1, 512, 5120), || {
        vmul_in_place(&reals(256), out)
    });
    assert_records(("svmul", "S,C 256", 1, 512, 4096), || svmul(2.0, &c, out));
    assert_records(("mag", "C 256", 1, 3328, 3072), || mag(&c, &mut reals(256)));
    assert_records(("freqswap", "C 256", 1, 0, 4096), || freqswap(&c, out));
    assert_records(("ma:add", "C,C 256", 1, 512, 6144), || ma(&c, &c, &c, out));
    assert_records(("sumval", "S 2x3x4", 1, 24, 96), || {
        Ok(sumval(&reals((2, 3, 4))))
    });
    assert_records(("neg", "D 2x3", 1, 0, 96), || {
        neg(&Array2::<f64>::ones((2, 3)), &mut Array2::ones((2, 3)))
    });
}

#[test]
fn vmmul_is_built_on_vmul_and_svmul() {
    let (row, column, matrix) = (complexes(256), complexes(64), &mut complexes((64, 256)));
    assert_records(("vmmul", "row C,C 64x256", 1, 98304, 264_192), || {
        vmmul_in_place(Each::Row, &row, matrix)
    });
    assert_records(("vmmul:vmul", "C,C 256", 64, 98304, 393_216), || {
        vmmul_in_place(Each::Row, &row, matrix)
    });
    assert_records(("vmmul:svmul", "C,C 256", 64, 98304, 262_144), || {
        vmmul_in_place(Each::Column, &column, matrix)
    });
}

#[test]
fn transforms_count_five_n_log_n() {
    assert_records(("Fft", "Fwd C-C 1072", 1, 53954, 17152), || {
        Fft::new(1072, Forward).apply_in_place(&mut complexes(1072))
    });
    assert_records(("Fft", "Fwd C-C 64", 1, 1920, 1024), || {
        Fft::new(64, Forward).apply_in_place(&mut complexes(64))
    });
    assert_records(("Fft", "Fwd S-C 16", 1, 160, 136), || {
        RealFft::new(16).forward(&reals(16), &mut complexes(9))
    });
    assert_records(("Fft", "Inv C-S 16", 1, 160, 136), || {
        RealFft::new(16).inverse(&complexes(9), &mut reals(16))
    });
    let matrix = &mut complexes((4, 8));
    assert_records(("Fftm", "col Inv C-C 4x8", 1, 320, 512), || {
        Fftm::new((4, 8), Each::Column, Inverse).apply_in_place(matrix)
    });
    assert_records(("Fft2d", "Fwd C-C 4x8", 1, 800, 512), || {
        Fft2d::new((4, 8), Forward).apply_in_place(matrix)
    });
    assert_records(("Fftm", "row Fwd S-C 4x8", 1, 240, 288), || {
        RealFftm::new((4, 8), Each::Row).forward(&reals((4, 8)), &mut complexes((4, 5)))
    });
}

#[test]
fn filters_count_the_direct_sum() {
    assert_records(("Convolution", "S 8 263", 1, 4208, 2076), || {
        Convolution::new(&reals(8), 256, Support::Full, 1)?.apply(&reals(256), &mut reals(263))
    });
    assert_records(("Convolution", "S 2x3 6x8", 1, 576, 312), || {
        Convolution::new(&reals((2, 3)), (5, 6), Support::Full, 1)?
            .apply(&reals((5, 6)), &mut reals((6, 8)))
    });
    assert_records(("Convolution:vmul", "C,C 2048", 1, 12288, 49152), || {
        Convolution::new(&complexes(500), 500, Support::Full, 1)?
            .apply(&complexes(500), &mut complexes(999))
    });
    assert_records(("Correlation", "C 4 16", 1, 512, 256), || {
        Correlation::new(&complexes(4), 16, Support::Same)?.apply(
            Bias::Biased,
            &complexes(16),
            &mut complexes(16),
        )
    });
    assert_records(("Fir", "S 8 256", 1, 2048, 1536), || {
        Fir::new(&reals(8), 2)?.apply(&reals(256), &mut reals(128))
    });
    assert_records(("Iir", "S 2 16", 1, 288, 128), || {
        Iir::new(&reals((2, 3)), &reals((2, 2)))?.apply(&reals(16), &mut reals(16))
    });
}

#[test]
fn a_filter_by_fft_has_a_child_with_true_counts_for_each_part_of_its_work() {
    let filter = || {
        Convolution::new(&reals(500), 500, Support::Full, 1)?.apply(&reals(500), &mut reals(999))
    };
    assert_records(
        ("Convolution:load", "S 2048", 1, 0, 4 * (500 + 2048)),
        filter,
    );
    assert_records(
        ("Convolution:vmul", "C,C 1025", 1, 6 * 1025, 24 * 1025),
        filter,
    );
    assert_records(("Convolution:store", "S 2048", 1, 0, 8 * 999), filter);
}

#[test]
fn the_parts_of_a_receiver_count_what_they_do() {
    assert_records(("lowpass", "S 31", 1, 124, 248), || {
        lowpass(&reals(31), 0.1)
    });
    assert_records(("chirp", "C 100", 1, 400, 800), || {
        chirp(0.0, 0.5, &mut complexes(100))
    });

    // Each of 150 outputs takes 10 real taps, at 4 operations for each.
    let resample = || Resampler::new(&reals(30), 3, 2)?.apply(&complexes(100), &mut complexes(150));
    assert_records(("Resampler", "C 3/2 30 100", 1, 6000, 2000), resample);
    assert_records(("Resampler:store", "C 100", 1, 0, 2400), resample);

    // Each of 16 instants takes 32 real taps, and a transform of 8 points.
    let divide =
        || Channelizer::<f32>::new(&reals(32), 8)?.apply(&complexes(128), &mut complexes((8, 16)));
    assert_records(("Channelizer", "C 8 32 128", 1, 2048 + 1920, 2048), divide);
    assert_records(("Channelizer:Fir", "C 4 128", 1, 2048, 2048), divide);
    assert_records(
        ("Channelizer:Fftm", "col Inv C-C 8x16", 1, 1920, 2048),
        divide,
    );
}

#[test]
fn matrix_and_vector_functions_count_as_in_vsipl() {
    let (c, one) = (complexes(256), Complex32::ONE);
    assert_records(("dot", "C 256", 1, 2046, 4096), || dot(&c, &c));
    assert_records(("cvjdot", "C 256", 1, 2302, 4096), || cvjdot(&c, &c));
    assert_records(("outer", "C 8 3", 1, 291, 280), || {
        outer(one, &complexes(8), &complexes(3), &mut complexes((8, 3)))
    });
    assert_records(("kron", "S 2x3 4x5", 1, 240, 584), || {
        kron(1.0, &reals((2, 3)), &reals((4, 5)), &mut reals((8, 15)))
    });
    let (a, turned) = (complexes((2, 3)), &mut complexes((3, 2)));
    assert_records(("gemp", "C 2x3 3x4", 1, 288, 272), || {
        gemp(
            one,
            &a,
            MatOp::Plain,
            &complexes((3, 4)),
            MatOp::Plain,
            one,
            &mut complexes((2, 4)),
        )
    });
    let (snapshots, covariance) = (complexes((8, 100)), &mut complexes((8, 8)));
    assert_records(("gemp:dot", "C 36x100", 1, 36 * 798, 6400), || {
        gemp(
            one,
            &snapshots,
            MatOp::Plain,
            &snapshots,
            MatOp::Hermitian,
            one,
            covariance,
        )
    });
    assert_records(("gems", "C 3x2", 1, 90, 144), || {
        gems(one, &a, MatOp::Hermitian, one, turned)
    });
    assert_records(("herm", "C 2x3", 1, 6, 96), || herm(&a, turned));
    assert_records(("herm:trans", "C 2x3", 1, 0, 96), || herm(&a, turned));
    assert_records(("cumsum", "S 8", 1, 7, 64), || {
        cumsum(Axis(0), &reals(8), &mut reals(8))
    });
    assert_records(("modulate", "C 8", 1, 96, 128), || {
        modulate(&complexes(8), 0.3, 0.1, &mut complexes(8))
    });
}

#[test]
fn conversion_and_detection_count_operations_and_bytes() {
    let (words, out) = (Array2::<i16>::ones((4, 16)), &mut complexes((4, 8)));
    assert_records(("convert", "i16,S 4x16", 1, 64, 384), || {
        convert(1.0, &words, &mut reals((4, 16)))
    });
    assert_records(("convert", "ci16,C 4x8", 1, 64, 384), || {
        convert_interleaved(1.0, &words, out)
    });
    let pairs = Array2::<Complex<i8>>::zeros((4, 8));
    assert_records(("convert", "ci8,C 4x8", 1, 64, 320), || {
        convert(1.0, &pairs, out)
    });
    let (cfar, power) = (Cfar::new(1, 2, 0.1).unwrap(), reals((4, 8)));
    assert_records(("Cfar", "S 4x8", 1, 192, 256), || {
        cfar.thresholds(Axis(1), &power, &mut reals((4, 8)))
    });
    assert_records(("Cfar", "S 4x8", 1, 224, 128), || {
        cfar.detect(Axis(1), &power, &mut Vec::new())
    });
}
