use sigprof::ndarray::{Array1, Array2, Axis, array};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, *};

fn vector<T: Scalar>(len: usize) -> Array1<T> {
    Array1::ones(len)
}

fn matrix<T: Scalar>(rows: usize, columns: usize) -> Array2<T> {
    Array2::ones((rows, columns))
}

#[test]
fn a_shape_mismatch_names_the_operation_and_both_shapes() {
    let (reals, complexes) = (matrix::<f32>(2, 3), matrix::<Complex32>(2, 3));
    let (wrong_reals, wrong_complexes) = (&mut matrix::<f32>(7, 5), &mut matrix::<Complex32>(7, 5));
    let convolution = Convolution::new(&reals, (2, 3), Support::Same, 1).unwrap();
    let correlation = Correlation::new(&reals, (2, 3), Support::Same).unwrap();
    let regrid = Regrid::new(&Array2::zeros((2, 3)), Each::Row, 3).unwrap();
    for (name, result) in [
        ("vmul", vmul(&reals, &reals, wrong_reals)),
        ("vmul", vmul_in_place(&reals, wrong_complexes)),
        ("svmul", svmul(2.0, &reals, wrong_reals)),
        (
            "vmmul",
            vmmul(Each::Row, &vector::<f32>(3), &reals, wrong_reals),
        ),
        ("add", add(&reals, wrong_reals, &mut reals.clone())),
        ("ma", ma(&reals, &reals, wrong_reals, &mut reals.clone())),
        ("mag", mag(&complexes, wrong_reals)),
        (
            "convert",
            convert(1.0, &Array2::<i8>::ones((2, 3)), wrong_reals),
        ),
        (
            "Cfar",
            Cfar::new(1, 1, 0.1)
                .unwrap()
                .thresholds(Axis(0), &reals, wrong_reals),
        ),
        ("copy", copy(&reals, wrong_reals)),
        ("trans", trans(&reals, wrong_reals)),
        ("herm", herm(&reals, wrong_reals)),
        ("freqswap", freqswap(&reals, wrong_reals)),
        ("cumsum", cumsum(Axis(0), &reals, wrong_reals)),
        ("outer", outer(1.0, &vector(2), &vector(3), wrong_reals)),
        ("kron", kron(1.0, &reals, &matrix(1, 1), wrong_reals)),
        ("gems", gems(1.0, &reals, MatOp::Plain, 1.0, wrong_reals)),
        (
            "gemp",
            gemp(
                1.0,
                &reals,
                MatOp::Plain,
                wrong_reals,
                MatOp::Plain,
                0.0,
                &mut matrix(2, 5),
            ),
        ),
        (
            "Fftm",
            Fftm::new((2, 3), Each::Row, Direction::Forward).apply(&complexes, wrong_complexes),
        ),
        (
            "Fft2d",
            Fft2d::new((2, 3), Direction::Forward).apply_in_place(wrong_complexes),
        ),
        (
            "Fftm",
            RealFftm::new((2, 3), Each::Row).forward(&reals, wrong_complexes),
        ),
        (
            "Fft2d",
            RealFft2d::new((2, 3), Each::Column).inverse(&complexes, wrong_reals),
        ),
        ("Convolution", convolution.apply(&reals, wrong_reals)),
        (
            "Correlation",
            correlation.apply(Bias::Biased, &reals, wrong_reals),
        ),
        ("Regrid", regrid.apply(&complexes, wrong_complexes)),
    ] {
        let error = result.unwrap_err();
        assert!(
            matches!(error, Error::Shape { operation, .. } if operation == name),
            "{error}"
        );
        assert!(
            ["[2, 3]", "[7, 5]"]
                .iter()
                .all(|shape| error.to_string().contains(shape)),
            "{error}"
        );
    }
    assert_eq!(
        (wrong_reals, wrong_complexes),
        (&mut matrix(7, 5), &mut matrix(7, 5))
    );
}

#[test]
fn a_vector_of_the_wrong_length_is_refused() {
    let (reals, wrong) = (vector::<f32>(4), &mut vector::<Complex32>(9));
    for result in [
        Fft::new(4, Direction::Forward).apply_in_place(wrong),
        RealFft::new(6).forward(&vector(6), wrong),
        vmmul_in_place(Each::Column, wrong, &mut matrix::<Complex32>(4, 9)),
        cvjdot(&vector(4), wrong).map(drop),
        modulate(&reals, 0.0, 0.0, wrong).map(drop),
        Fir::new(&reals, 2)
            .unwrap()
            .apply(&vector(7), wrong)
            .map(drop),
        Iir::new(&matrix(1, 3), &matrix(1, 2))
            .unwrap()
            .apply(&vector(4), wrong),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(
            message.contains("has shape [9]") && message.contains("needs [4]"),
            "{message}"
        );
    }
}

#[test]
fn a_parameter_out_of_range_is_refused_with_its_cause() {
    let taps = vector::<f32>(3);
    for (result, cause) in [
        (Fir::<f32>::new(&taps, 0).map(drop), "`decimation` is 0"),
        (
            Fir::<f32>::new(&vector::<f32>(0), 1).map(drop),
            "the kernel is empty",
        ),
        (
            Convolution::<f32>::new(&vector::<f32>(0), 0, Support::Full, 1).map(drop),
            "the kernel is empty",
        ),
        (
            Convolution::<f32>::new(&taps, usize::MAX, Support::Full, 1).map(drop),
            "no array has shape",
        ),
        (
            Iir::<f32>::new(&matrix(2, 3), &matrix(2, 3)).map(drop),
            "needs [2, 2]",
        ),
        (
            Regrid::<f32>::new(&array![[f64::NAN]], Each::Row, 8).map(drop),
            "position NaN",
        ),
        (
            Regrid::<f32>::new(&array![[7.5]], Each::Row, 8).map(drop),
            "position 7.5",
        ),
        (Resampler::<f32>::new(&taps, 0, 1).map(drop), "`up` is 0"),
        (Resampler::<f32>::with_ratio(0, 0).map(drop), "`up` is 0"),
        (
            Resampler::<f32>::with_ratio(2, 65_537).map(drop),
            "`down` is 65537",
        ),
        (
            Resampler::<f32>::new(&vector::<f32>(0), 3, 2).map(drop),
            "no taps",
        ),
        (
            Resampler::new(&taps, 3, 2)
                .unwrap()
                .apply(&taps, &mut vector(4))
                .map(drop),
            "needs [5]",
        ),
        (
            Channelizer::<f32>::new(&taps, 0).map(drop),
            "`channels` is 0",
        ),
        (
            Channelizer::<f32>::new(&taps, 4)
                .unwrap()
                .apply(&vector(9), &mut matrix(3, 4))
                .map(drop),
            "needs [4, 3]",
        ),
        (lowpass(&taps, 0.5).map(drop), "`cutoff` is 0.5"),
        (
            lowpass(&vector::<f32>(0), 0.1).map(drop),
            "the window is empty",
        ),
        (lowpass(&Array1::<f32>::zeros(5), 0.1).map(drop), "no gain"),
        (
            highpass(&vector::<f32>(4), 0.1).map(drop),
            "needs an odd one",
        ),
        (bandpass(&taps, 0.2, 0.1).map(drop), "must be below `high`"),
        (bandpass(&taps, 0.1, f64::NAN).map(drop), "`high` is NaN"),
        (
            chirp(0.0, f64::INFINITY, &mut vector::<f32>(3)),
            "must be finite",
        ),
        (cumsum(Axis(1), &taps, &mut vector(3)), "no axis 1"),
        (ops::kaiser::<f32>(8, f64::NAN).map(drop), "`beta` is NaN"),
        (ops::cheby::<f32>(8, -1.0).map(drop), "`ripple` is -1"),
        (ops::taylor::<f32>(8, 0, 30.0).map(drop), "`nbar` is 0"),
        (
            ops::taylor::<f32>(8, 4, -30.0).map(drop),
            "`sidelobes` is -30",
        ),
        (Cfar::new(1, 0, 0.1).map(drop), "`training` is 0"),
        (Cfar::new(1, 1, 1.0).map(drop), "`false_alarm_rate` is 1"),
        (
            Cfar::new(1, 1, 0.1)
                .unwrap()
                .detect(Axis(1), &taps, &mut Vec::new()),
            "no axis 1",
        ),
        (
            convert_interleaved(1.0, &array![1_i8, 2, 3], &mut vector::<Complex32>(1)),
            "needs [2]",
        ),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
