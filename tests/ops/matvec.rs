use fastrand::Rng;
use sigprof::ndarray::{Array1, Array2, Axis, array, s};
use sigprof::ops::{self, MatOp};

use crate::support::*;

test_each!(element:
    dot_products_match_the_naive_sum,
    outer_and_kronecker_products_match_their_definitions,
    general_products_and_sums_match_the_naive_sum,
    thin_products_match_the_naive_sum,
    a_product_of_a_few_long_lines_matches_the_naive_sum,
    a_running_sum_follows_its_axis,
    modulation_keeps_its_accuracy_at_large_phases,
);

fn dot_products_match_the_naive_sum<T: Element>(rng: &mut Rng) {
    for len in (0..70).chain([129, 300]) {
        let [a, b]: [Array1<T>; 2] = [(); 2].map(|()| random(rng, len));
        assert_near(ops::dot(&a, &b).unwrap(), (exact(&a) * exact(&b)).sum());
        assert_near(
            ops::cvjdot(&a, &b).unwrap(),
            (exact(&a) * exact(&b).map(Exact::conj)).sum(),
        );
    }
}

fn outer_and_kronecker_products_match_their_definitions<T: Element>(rng: &mut Rng) {
    for _ in 0..30 {
        let ([p, q, r, s], alpha) = ([(); 4].map(|()| size(rng, 6)), value::<T>(rng));
        let (a, b) = (random::<T, _>(rng, p), random::<T, _>(rng, q));
        let mut out = random(rng, (p, q));
        ops::outer(alpha, &a, &b, &mut out).unwrap();
        assert_close(
            &out,
            &Array2::from_shape_fn((p, q), |(i, j)| {
                (alpha * a[i]).exact() * b[j].exact().conj()
            }),
        );
        ops::kron(alpha, &b, &a, &mut out).unwrap();
        assert_close(
            &out,
            &Array2::from_shape_fn((p, q), |(i, j)| (alpha * a[i] * b[j]).exact()),
        );

        let (a, b) = (random::<T, _>(rng, (p, q)), random::<T, _>(rng, (r, s)));
        let mut out = random(rng, (p * r, q * s));
        ops::kron(alpha, &a, &b, &mut out).unwrap();
        let element = |(i, j)| (alpha * a[(i / r, j / s)] * b[(i % r, j % s)]).exact();
        assert_close(&out, &Array2::from_shape_fn(out.dim(), element));
    }
}

/// A random operation, a matrix to which it gives this shape, and the result.
fn operand<T: Element>(rng: &mut Rng, shape: (usize, usize)) -> (MatOp, Array2<T>, Array2<Exact>) {
    let matrix = random(rng, shape);
    let (plain, conjugated) = (exact(&matrix), exact(&matrix).map(Exact::conj));
    match rng.usize(..4) {
        0 => (MatOp::Plain, matrix, plain),
        1 => (MatOp::Conjugate, matrix, conjugated),
        2 => (MatOp::Transpose, matrix.reversed_axes(), plain),
        _ => (MatOp::Hermitian, matrix.reversed_axes(), conjugated),
    }
}

fn general_products_and_sums_match_the_naive_sum<T: Element>(rng: &mut Rng) {
    for _ in 0..40 {
        let ([rows, inner, columns], [alpha, beta]) = (
            [(); 3].map(|()| size(rng, 20)),
            [(); 2].map(|()| value::<T>(rng)),
        );
        let ((op_a, a, x), (op_b, b, y)) =
            (operand(rng, (rows, inner)), operand(rng, (inner, columns)));
        let mut c = random(rng, (rows, columns));
        let product = Array2::from_shape_fn(c.dim(), |(i, j)| (&x.row(i) * &y.column(j)).sum());
        let expected = product * alpha.exact() + exact(&c) * beta.exact();
        ops::gemp(alpha, &a, op_a, &b, op_b, beta, &mut c).unwrap();
        assert_close(&c, &expected);

        let mut c = random(rng, (rows, inner));
        let expected = x * alpha.exact() + exact(&c) * beta.exact();
        ops::gems(alpha, &a, op_a, beta, &mut c).unwrap();
        assert_close(&c, &expected);
    }
}

fn thin_products_match_the_naive_sum<T: Element>(rng: &mut Rng) {
    for round in 0..60 {
        // The longest runs over the end of a piece of any type.
        let mut sizes = match round % 4 {
            0 => [rng.usize(1..=3), rng.usize(1..=9), rng.usize(4096..4200)],
            1 => [size(rng, 4), rng.usize(60..80), rng.usize(60..80)],
            _ => [rng.usize(1..=8), size(rng, 20), rng.usize(..200)],
        };
        rng.shuffle(&mut sizes);
        let [rows, inner, columns] = sizes;
        let (alpha, beta) = (
            value::<T>(rng),
            [T::zero(), T::one(), value(rng)][rng.usize(..3)],
        );
        let ((op_a, a, x), (op_b, b, y)) =
            (operand(rng, (rows, inner)), operand(rng, (inner, columns)));
        let mut c = random(rng, (rows, columns));
        let term = |(i, j)| (0..inner).map(|k| x[(i, k)] * y[(k, j)]).sum::<Exact>();
        let mut expected =
            Array2::from_shape_fn(c.dim(), term) * alpha.exact() + exact(&c) * beta.exact();
        if beta.is_zero() {
            c.fill(T::from_exact(f64::NAN.into()));
        }
        ops::gemp(alpha, &a, op_a, &b, op_b, beta, &mut c).unwrap();

        // The rounding errors grow with the terms, even where those cancel.
        let size = (inner as f64).sqrt().max(1.0);
        expected.mapv_inplace(|value| value / size);
        assert_close(
            &c.mapv(|value| T::from_exact(value.exact() / size)),
            &expected,
        );
    }
}

fn a_product_of_a_few_long_lines_matches_the_naive_sum<T: Element>(rng: &mut Rng) {
    for (lines, len) in [(2, 64), (3, 101), (5, 300), (7, 77), (8, 2200)] {
        let [a, other]: [Array2<T>; 2] = [(); 2].map(|()| random(rng, (lines, len)));
        // A matrix by itself takes only half of the sums.
        for b in [a.view(), other.view(), a.slice(s![1.., ..])] {
            let (op_a, x) = [
                (MatOp::Plain, exact(&a)),
                (MatOp::Conjugate, exact(&a).map(Exact::conj)),
            ][rng.usize(..2)]
            .clone();
            let (op_b, y) = [
                (MatOp::Transpose, exact(&b)),
                (MatOp::Hermitian, exact(&b).map(Exact::conj)),
            ][rng.usize(..2)]
            .clone();
            let (alpha, beta) = (
                value::<T>(rng) / T::from_exact((len as f64).sqrt().into()),
                value::<T>(rng),
            );
            let mut c = random(rng, (lines, b.nrows()));
            let product = Array2::from_shape_fn(c.dim(), |(i, j)| (&x.row(i) * &y.row(j)).sum());
            let expected = product * alpha.exact() + exact(&c) * beta.exact();
            ops::gemp(alpha, &a, op_a, &b, op_b, beta, &mut c).unwrap();
            assert_close(&c, &expected);
        }
    }
}

#[test]
fn a_thin_product_of_many_terms_stays_accurate() {
    const TERMS: usize = 1 << 16;
    let (a, b) = (
        Array2::from_elem((1, TERMS), 0.1_f32),
        Array2::ones((TERMS, 64)),
    );
    let mut c = Array2::from_elem((1, 64), 500.0);
    ops::gemp(1.0, &a, MatOp::Plain, &b, MatOp::Plain, 2.0, &mut c).unwrap();
    assert!(c.iter().all(|sum| (sum / 7553.6 - 1.0).abs() < 1e-5), "{c}");
}

#[test]
fn a_beta_of_zero_ignores_what_the_output_held() {
    let (a, mut c) = (array![[3.0]], array![[f32::NAN]]);
    ops::gems(1.0, &a, MatOp::Plain, 0.0, &mut c).unwrap();
    assert_eq!(c, a);
    c.fill(f32::NAN);
    ops::gemp(1.0, &a, MatOp::Plain, &a, MatOp::Plain, 0.0, &mut c).unwrap();
    assert_eq!(c, array![[9.0]]);
}

fn a_running_sum_follows_its_axis<T: Element>(rng: &mut Rng) {
    for _ in 0..40 {
        let (shape, axis) = ((size(rng, 30), size(rng, 30)), Axis(rng.usize(..2)));
        let [input, mut out]: [Array2<T>; 2] = [(); 2].map(|()| random(rng, shape));
        let mut expected = exact(&input);
        expected.accumulate_axis_inplace(axis, |before, sum| *sum += before);
        ops::cumsum(axis, &input, &mut out).unwrap();
        assert_close(&out, &expected);
    }
}

fn modulation_keeps_its_accuracy_at_large_phases<T: Element<Real: Precision>>(rng: &mut Rng) {
    // These phases are exact in f64, and far from it in f32.
    let (frequency, phase) = (0.375, 1e9);
    for len in [0, 1, 63, 64, 65, 300] {
        let (input, mut out) = (random::<T, _>(rng, len), random(rng, len));
        let next = ops::modulate(&input, frequency, phase, &mut out).unwrap();
        let carrier = Array1::from_shape_fn(len, |n| Exact::cis(n as f64 * frequency + phase));
        assert_close(&out, &(exact(&input) * carrier));
        assert_eq!(next, len as f64 * frequency + phase);
    }
}

#[test]
fn windows_of_no_samples_or_one_are_empty_or_one() {
    for len in 0..2 {
        let windows = [
            ops::hanning::<f32>(len),
            ops::blackman(len),
            ops::kaiser(len, 5.0).unwrap(),
            ops::cheby(len, 40.0).unwrap(),
        ];
        assert_eq!(windows, [(); 4].map(|()| Array1::<f32>::ones(len)));
    }
}

#[test]
fn a_chebyshev_windows_side_lobes_are_as_low_as_asked() {
    for len in [32, 33] {
        let window = ops::cheby::<f64>(len, 60.0).unwrap();
        let gain = |angle: f64| {
            window
                .indexed_iter()
                .map(|(n, w)| Exact::cis(angle * n as f64) * w)
                .sum::<Exact>()
                .norm()
        };
        let highest = (600..3142)
            .map(|step| gain(f64::from(step) / 1000.0))
            .fold(0.0, f64::max);
        assert!(
            (gain(0.0) / highest - 1001.0).abs() < 0.1,
            "{}",
            gain(0.0) / highest
        );
    }
}
