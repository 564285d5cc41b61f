//! The operations against the outputs of Sourcery VSIPL++ 3.1 on the same inputs.

use std::collections::BTreeMap;
use std::fs;

use sigprof::ndarray::{
    Array, Array1, Array2, ArrayRef, Axis, Dimension, IntoDimension, arr0, array, s,
};
use sigprof::num_complex::{Complex32, c32};
use sigprof::ops::Direction::{Forward, Inverse};
use sigprof::ops::*;

use crate::support::{Element, Exact};

const VALUES: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../shared/data/vsipl/allops-values.txt"
);

/// The original's outputs that have not been checked yet, by name.
struct Outputs(BTreeMap<String, Vec<Exact>>);

impl Outputs {
    /// Each line is a name, rows, columns, and pairs of real and imaginary parts.
    fn read() -> Self {
        let text = fs::read_to_string(VALUES).expect(VALUES);
        let parse = |line: &str| {
            let words: Vec<_> = line.split_whitespace().collect();
            let pairs = words[3..]
                .chunks(2)
                .map(|pair| Exact::new(pair[0].parse().unwrap(), pair[1].parse().unwrap()));
            (words[0].to_owned(), pairs.collect())
        };
        Self(text.lines().map(parse).collect())
    }

    fn check<T: Element, D: Dimension>(&mut self, name: &str, found: &ArrayRef<T, D>) {
        let expected = self.0.remove(name).expect(name);
        // The least exact of the original's outputs, its Kaiser window, is 4e-6 out.
        let tolerance = 5e-6
            * expected
                .iter()
                .map(|value| value.norm())
                .fold(1.0, f64::max);
        let agree = found
            .iter()
            .zip(&expected)
            .all(|(found, expected)| (found.exact() - expected).norm() <= tolerance);
        assert!(
            agree && found.len() == expected.len(),
            "{name}: {found:?} is not {expected:?}"
        );
    }

    /// Checks what `write` puts in an array of this shape, and returns it.
    fn run<T: Element, S: IntoDimension, R>(
        &mut self,
        name: &str,
        shape: S,
        write: impl FnOnce(&mut ArrayRef<T, S::Dim>) -> Result<R, Error>,
    ) -> Array<T, S::Dim> {
        let mut out = Array::zeros(shape);
        write(&mut out).unwrap();
        self.check(name, &out);
        out
    }

    /// The names that start with `prefix`, each with the numbers that follow.
    fn cases(&self, prefix: &str) -> Vec<(String, Vec<usize>)> {
        let numbers = |name: &str| {
            Some(
                name.strip_prefix(prefix)?
                    .split('_')
                    .map(|word| word.parse().unwrap())
                    .collect(),
            )
        };
        self.0
            .keys()
            .filter_map(|name| Some((name.clone(), numbers(name)?)))
            .collect()
    }
}

/// The inputs that the original was given. A real type takes the real parts.
fn input<T: Element, S: IntoDimension>(shape: S, seed: usize) -> Array<T, S::Dim> {
    let shape = shape.into_dimension();
    let value = |i: usize| {
        Exact::new(
            ((i * 7 + seed * 3) % 11) as f64 - 4.0,
            ((i * 5 + seed) % 7) as f64 - 2.0,
        )
    };
    Array1::from_shape_fn(shape.size(), |i| T::from_exact(value(i)))
        .into_shape_with_order(shape)
        .unwrap()
}

fn reals<S: IntoDimension>(shape: S, seed: usize) -> Array<f32, S::Dim> {
    input(shape, seed)
}

fn complexes<S: IntoDimension>(shape: S, seed: usize) -> Array<Complex32, S::Dim> {
    input(shape, seed)
}

#[test]
#[ignore = "needs the outputs of VSIPL++"]
fn every_output_of_the_original_is_reproduced() {
    let mut outputs = Outputs::read();
    check_transforms(&mut outputs);
    check_filters(&mut outputs);
    check_matvec(&mut outputs);
    outputs.check("hanning", &hanning::<f32>(8));
    outputs.check("blackman", &blackman::<f32>(8));
    outputs.check("kaiser", &kaiser::<f32>(8, 3.5).unwrap());
    outputs.check("cheby8", &cheby::<f32>(8, 40.0).unwrap());
    outputs.check("cheby9", &cheby::<f32>(9, 40.0).unwrap());
    assert!(outputs.0.is_empty(), "not checked: {:?}", outputs.0.keys());
}

fn check_transforms(outputs: &mut Outputs) {
    let (x, r) = (complexes(16, 1), reals(16, 1));
    outputs.run("fft", 16, |out| Fft::new(16, Forward).apply(&x, out));
    outputs.run("ifft_half", 16, |out| {
        Fft::new(16, Inverse).with_scale(0.5).apply(&x, out)
    });
    let bins = outputs.run("rfft", 9, |out| RealFft::new(16).forward(&r, out));
    outputs.run("irfft", 16, |out| RealFft::new(16).inverse(&bins, out));

    let shape = (4, 8);
    let (x, r) = (complexes(shape, 1), reals(shape, 1));
    outputs.run("fftm_row", shape, |out| {
        Fftm::new(shape, Each::Row, Forward).apply(&x, out)
    });
    outputs.run("ifftm_col", shape, |out| {
        Fftm::new(shape, Each::Column, Inverse).apply(&x, out)
    });
    let bins = outputs.run("rfftm_row", (4, 5), |out| {
        RealFftm::new(shape, Each::Row).forward(&r, out)
    });
    outputs.run("irfftm_row", shape, |out| {
        RealFftm::new(shape, Each::Row).inverse(&bins, out)
    });
    outputs.run("rfftm_col", (3, 8), |out| {
        RealFftm::new(shape, Each::Column).forward(&r, out)
    });
    outputs.run("fft2", shape, |out| {
        Fft2d::new(shape, Forward).apply(&x, out)
    });
    outputs.run("rfft2_dim1", (4, 5), |out| {
        RealFft2d::new(shape, Each::Row).forward(&r, out)
    });
    outputs.run("vmmul_row", shape, |out| {
        vmmul(Each::Row, &complexes(8, 2), &x, out)
    });
    outputs.run("vmmul_col", shape, |out| {
        vmmul(Each::Column, &complexes(4, 2), &x, out)
    });
    outputs.run("freqswap", 7, |out| freqswap(&reals(7, 1), out));
    outputs.run("freqswap2", (3, 5), |out| freqswap(&reals((3, 5), 1), out));
}

fn check_filters(outputs: &mut Outputs) {
    const SUPPORTS: [Support; 3] = [Support::Full, Support::Same, Support::Min];
    let kernel = |symmetry: usize, len: usize| match symmetry {
        0 => reals(len, 1),
        1 => Symmetry::OddLength.expand(&reals(len, 1)),
        _ => Symmetry::EvenLength.expand(&reals(len, 1)),
    };
    for (name, case) in outputs.cases("conv_") {
        let [symmetry, support, len, decimation] = case.try_into().unwrap();
        let plan =
            Convolution::new(&kernel(symmetry, len), 16, SUPPORTS[support], decimation).unwrap();
        outputs.run(&name, plan.output_shape(), |out| {
            plan.apply(&reals(16, 2), out)
        });
    }
    outputs.run("conv2", (6, 8), |out| {
        Convolution::new(&reals((2, 3), 1), (5, 6), Support::Full, 1)?.apply(&reals((5, 6), 2), out)
    });

    // The original divides the last two of these by one less than their number of terms.
    let defective = outputs.0.get_mut("corr_1_4_1_0").unwrap();
    defective[14] *= 3.0 / 4.0;
    defective[15] *= 2.0 / 3.0;
    for (name, case) in outputs.cases("corr_") {
        let [support, len, bias, _] = case.try_into().unwrap();
        let plan = Correlation::new(&complexes(len, 1), 16, SUPPORTS[support]).unwrap();
        let bias = [Bias::Biased, Bias::Unbiased][bias];
        outputs.run(&name, plan.output_shape(), |out| {
            plan.apply(bias, &complexes(16, 2), out)
        });
    }

    for (name, case) in outputs.cases("fir_") {
        let [symmetry, saves_state, len, decimation, frame] = case.try_into().unwrap();
        let mut fir = Fir::new(&kernel(symmetry, len), decimation).unwrap();
        let (mut out, mut count) = (Array1::zeros(16_usize.div_ceil(decimation)), 0);
        for frame in 0..=frame {
            if saves_state == 0 {
                fir.reset();
            }
            count = fir.apply(&reals(16, 2 + frame), &mut out).unwrap();
        }
        outputs.check(&name, &out.slice(s![..count]));
    }

    let mut iir = Iir::new(&reals((2, 3), 1), &array![[0.5, 0.25], [-0.3, 0.1]]).unwrap();
    outputs.run("iir_0", 16, |out| iir.apply(&reals(16, 2), out));
    outputs.run("iir_1", 16, |out| iir.apply(&reals(16, 3), out));
}

fn check_matvec(outputs: &mut Outputs) {
    let (a, b, x, y) = (complexes(8, 1), complexes(8, 2), reals(8, 1), reals(3, 2));
    let (p, q, wide) = (complexes((2, 3), 1), complexes((3, 4), 2), reals((4, 5), 2));
    let (alpha, beta) = (c32(2.0, 1.0), Complex32::I);
    outputs.check("dot", &arr0(dot(&a, &b).unwrap()));
    outputs.check("cvjdot", &arr0(cvjdot(&a, &b).unwrap()));
    outputs.run("outer", (8, 3), |out| {
        outer(alpha, &a, &complexes(3, 3), out)
    });
    outputs.run("outer_real", (8, 3), |out| outer(2.0, &x, &y, out));
    outputs.run("kron_vec", (3, 8), |out| kron(2.0, &x, &y, out));
    outputs.run("kron_mat", (8, 15), |out| {
        kron(2.0, &reals((2, 3), 1), &wide, out)
    });
    outputs.run("cumsum", 8, |out| cumsum(Axis(0), &x, out));
    outputs.run("cumsum0", (4, 5), |out| cumsum(Axis(1), &wide, out));
    outputs.run("cumsum1", (4, 5), |out| cumsum(Axis(0), &wide, out));
    outputs.run("modulate_real", 8, |out| modulate(&x, 0.3, 0.1, out));
    let mut out = outputs.run("modulate", 8, |out| modulate(&a, 0.3, 0.1, out));
    outputs.check(
        "modulate_ret",
        &arr0(modulate(&a, 0.3, 0.1, &mut out).unwrap()),
    );
    outputs.run("trans", (3, 2), |out| trans(&p, out));
    outputs.run("herm", (3, 2), |out| herm(&p, out));
    outputs.run("prod", (2, 4), |out| {
        gemp(
            Complex32::ONE,
            &p,
            MatOp::Plain,
            &q,
            MatOp::Plain,
            Complex32::ZERO,
            out,
        )
    });

    for (name, a, op) in [
        ("gemp", p.clone(), MatOp::Plain),
        ("gemp_herm", complexes((3, 2), 1), MatOp::Hermitian),
    ] {
        let mut c: Array2<_> = complexes((2, 4), 3);
        gemp(alpha, &a, op, &q, MatOp::Plain, beta, &mut c).unwrap();
        outputs.check(name, &c);
    }
    let mut c = complexes((3, 2), 2);
    gems(alpha, &p, MatOp::Hermitian, beta, &mut c).unwrap();
    outputs.check("gems_herm", &c);
}
