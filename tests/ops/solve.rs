//! The solvers, judged by what their answers leave over when put back into naive `f64` products.

use fastrand::Rng;
use sigprof::ndarray::{Array1, Array2, array, s};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, Cholesky, Error, Qr};

use crate::allocation::assert_no_allocation;
use crate::events::assert_records;
use crate::support::*;

test_each!(element:
    each_solution_satisfies_its_equations,
    a_matrix_that_is_singular_but_for_rounding_is_refused,
    columns_of_very_different_sizes_are_not_singular,
);

fn product(a: &Array2<Exact>, b: &Array2<Exact>) -> Array2<Exact> {
    Array2::from_shape_fn((a.nrows(), b.ncols()), |(i, j)| {
        a.row(i).iter().zip(b.column(j)).map(|(a, b)| a * b).sum()
    })
}

fn adjoint(a: &Array2<Exact>) -> Array2<Exact> {
    a.t().map(Exact::conj)
}

#[track_caller]
fn assert_agree<T: Element>(found: &Array2<Exact>, expected: &Array2<Exact>) {
    let peak = expected.fold(1.0, |peak, value| value.norm().max(peak));
    let error = (found - expected)
        .fold(0.0, |sum, value| sum + value.norm_sqr())
        .sqrt();
    assert!(
        error <= 200.0 * T::EPSILON * peak,
        "{error} in shape {:?}",
        found.dim()
    );
}

fn each_solution_satisfies_its_equations<T: Element>(rng: &mut Rng) {
    // The last is large enough for faer to work in blocks.
    for columns in [0, 1, 1, 2, 3, 5, 8, 8, 13, 70] {
        let (rows, sides) = (3 * columns + size(rng, 9), size(rng, 3).max(columns % 2));
        let a: Array2<T> = random(rng, (rows, columns));
        let covariance = product(&adjoint(&exact(&a)), &exact(&a));
        let (b, mut x) = (
            random::<T, _>(rng, (columns, sides)),
            random(rng, (columns, sides)),
        );

        let mut lower = covariance.mapv(T::from_exact);
        for ((i, j), value) in lower.indexed_iter_mut() {
            if j > i {
                *value = T::from_exact(f64::NAN.into());
            }
        }
        Cholesky::new(&lower).unwrap().solve(&b, &mut x).unwrap();
        assert_agree::<T>(&product(&covariance, &exact(&x)), &exact(&b));

        let (qr, mut again) = (Qr::new(&a).unwrap(), random(rng, (columns, sides)));
        ops::covsol(&a, &b, &mut again).unwrap();
        assert_agree::<T>(&product(&covariance, &exact(&again)), &exact(&b));
        qr.covsol(&b, &mut x).unwrap();
        assert_agree::<T>(&exact(&x), &exact(&again));

        // What least squares leaves over is orthogonal to the columns.
        let b = random::<T, _>(rng, (rows, sides));
        ops::llsqsol(&a, &b, &mut x).unwrap();
        let projection = product(&adjoint(&exact(&a)), &exact(&b));
        assert_agree::<T>(&product(&covariance, &exact(&x)), &projection);
        for (b, mut x) in b.columns().into_iter().zip(again.columns_mut()) {
            qr.llsqsol(&b, &mut x).unwrap();
        }
        assert_agree::<T>(&exact(&again), &exact(&x));
    }
}

#[track_caller]
fn assert_singular<R: std::fmt::Debug>(result: Result<R, Error>) {
    assert!(matches!(result, Err(Error::Singular { .. })), "{result:?}");
}

fn a_matrix_that_is_singular_but_for_rounding_is_refused<T: Element>(rng: &mut Rng) {
    for _ in 0..100 {
        let (rows, columns) = (rng.usize(12..30), rng.usize(2..12));
        let [tall, wide] = [(rows, columns - 1), (columns - 1, columns)]
            .map(|shape| exact(&random::<T, _>(rng, shape)));
        let dependent = product(&tall, &wide);
        let covariance = product(&adjoint(&dependent), &dependent);
        assert_singular(Cholesky::new(&covariance.mapv(T::from_exact)));

        let (a, mut x) = (dependent.mapv(T::from_exact), Array1::ones(columns));
        assert_singular(ops::covsol(&a, &Array1::ones(columns), &mut x));
        assert_singular(ops::llsqsol(&a, &Array1::ones(rows), &mut x));
        assert_eq!(x, Array1::ones(columns));
    }
}

#[test]
fn rounding_on_a_complex_diagonal_does_not_hide_a_singular_matrix() {
    let element =
        |(row, column)| sigprof::num_complex::c32(2.0, [0.0, 1e-7][usize::from(row == column)]);
    assert_singular(Cholesky::new(&Array2::from_shape_fn((2, 2), element)));
}

#[test]
fn matrices_with_no_solution_are_refused() {
    for a in [
        [[0.0, 0.0], [0.0, 0.0]],
        [[1.0, 0.0], [f32::NAN, 1.0]],
        [[1.0, 0.0], [0.0, f32::INFINITY]],
    ] {
        assert_singular(Cholesky::new(&Array2::from(a.to_vec())));
        assert_singular(Qr::new(&Array2::from(a.to_vec())));
    }
    assert_singular(Cholesky::new(&array![[1.0, 2.0], [2.0, 1.0]]));
    assert_singular(Qr::new(&array![[1.0, 2.0]]));
    assert_singular(Qr::new(&Array2::<f32>::zeros((0, 2))));
}

fn columns_of_very_different_sizes_are_not_singular<T: Element>(rng: &mut Rng) {
    let sizes = array![1e-12, 1.0, 1e12];
    let a = (exact(&random::<T, _>(rng, (9, 3))) * &sizes).mapv(T::from_exact);
    let mut x = Array1::zeros(3);
    let b = (exact(&a) / &sizes).sum_axis(sigprof::ndarray::Axis(1));
    ops::llsqsol(&a, &b.mapv(T::from_exact), &mut x).unwrap();
    assert_close(&(exact(&x) * &sizes).mapv(T::from_exact), &Array1::ones(3));
    let covariance = product(&adjoint(&exact(&a)), &exact(&a));
    Cholesky::new(&covariance.mapv(T::from_exact)).unwrap();
}

#[test]
fn a_diagonal_loading_near_the_greatest_number_is_not_singular() {
    for load in [5e307, 1e308, f64::MAX] {
        let entry = |(i, j)| {
            if i == j {
                load
            } else {
                (i + 2 * j) as f64 / 7.0
            }
        };
        let (a, b) = (
            Array2::from_shape_fn((4, 4), entry),
            Array1::from_elem(4, 1e10),
        );
        let (mut by_qr, mut by_cholesky) = (Array1::zeros(4), Array1::zeros(4));
        ops::llsqsol(&a, &b, &mut by_qr).unwrap();
        Cholesky::new(&a)
            .unwrap()
            .solve(&b, &mut by_cholesky)
            .unwrap();
        for x in [by_qr, by_cholesky] {
            assert_close(&(x * load / 1e10), &Array1::ones(4));
        }
    }
}

/// The entries are small whole numbers, so they are exact at every scale, even a subnormal one.
#[test]
fn a_solution_that_fits_is_found_at_every_scale() {
    let shifted = |array: &Array2<Exact>, octaves: i32| {
        array.map(|z| z * 2_f64.powi(octaves / 2) * 2_f64.powi(octaves - octaves / 2))
    };
    let z = |re: i8, im: i8| Exact::new(re.into(), im.into());
    let a = array![[z(3, 3), z(1, 0)], [z(3, -3), z(-2, 1)], [z(3, 2), z(3, 3)]];
    let (x, covariance) = (array![[z(1, 0)], [z(-1, 1)]], product(&adjoint(&a), &a));
    let (fitted, projected) = (product(&a, &x), product(&covariance, &x));
    let mut found = Array2::zeros((2, 1));

    // The greatest entries are under 2², 2³ and 2⁶, so 1022, 1021 and 1018 reach the top.
    let scales = |top| [-1074, -1030, -600, -300, 0, 300, 600, top];
    let pairs = |tops: [i32; 2]| {
        scales(tops[0])
            .into_iter()
            .flat_map(move |a| scales(tops[1]).map(|b| (a, b)))
    };
    let check = |found: &Array2<Exact>, octaves: i32| assert_close(&shifted(found, -octaves), &x);
    for (of_a, of_b) in pairs([1022, 1021]).filter(|(a, b)| (b - a).abs() < 1020) {
        ops::llsqsol(&shifted(&a, of_a), &shifted(&fitted, of_b), &mut found).unwrap();
        check(&found, of_b - of_a);
    }
    for (of_a, of_b) in pairs([1018, 1018]).filter(|(a, b)| (b - 2 * a).abs() < 1020) {
        ops::covsol(&shifted(&a, of_a), &shifted(&projected, of_b), &mut found).unwrap();
        check(&found, of_b - 2 * of_a);
    }
    for (of_a, of_b) in pairs([1018, 1018]).filter(|(a, b)| (b - a).abs() < 1020) {
        let factor = Cholesky::new(&shifted(&covariance, of_a)).unwrap();
        factor
            .solve(&shifted(&projected, of_b), &mut found)
            .unwrap();
        check(&found, of_b - of_a);
    }
}

#[test]
fn a_right_hand_side_keeps_elements_of_very_different_sizes() {
    let (b, mut x) = (array![1e250, 1e-250], Array1::zeros(2));
    Cholesky::new(&Array2::eye(2))
        .unwrap()
        .solve(&b, &mut x)
        .unwrap();
    assert_eq!(x, b);
}

#[test]
fn many_snapshots_of_a_strong_jammer_are_not_singular() {
    let mut rng = Rng::with_seed(1);
    let jammer = random::<Complex32, _>(&mut rng, (20_000, 1)) * 3000.0;
    let snapshots = random::<Complex32, _>(&mut rng, (20_000, 2)) + jammer;
    let mut weights = Array1::zeros(2);
    ops::covsol(
        &snapshots,
        &array![Complex32::ONE, Complex32::ZERO],
        &mut weights,
    )
    .unwrap();
    assert!((weights[0] / weights[1] + 1.0).norm() < 1e-4, "{weights}");
}

#[test]
fn a_right_hand_side_of_the_wrong_shape_is_refused() {
    let (a, mut x) = (Array2::<f32>::eye(3), Array1::zeros(3));
    let tall = a.slice(s![.., ..2]);
    for (result, message) in [
        (
            Cholesky::new(&tall).map(drop),
            "Cholesky: `a` has shape [3, 2]",
        ),
        (
            Cholesky::new(&a).unwrap().solve(&array![1.0], &mut x),
            "cholsol: `b` has shape [1]",
        ),
        (
            ops::covsol(&tall, &a.row(0), &mut x),
            "covsol: `b` has shape [3], but `a` of shape [3, 2] needs [2]",
        ),
        (
            ops::llsqsol(&tall, &a.row(0), &mut x),
            "llsqsol: `x` has shape [3], but `a` of shape [3, 2] needs [2]",
        ),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn solvers_count_their_operations_and_do_not_allocate_to_solve() {
    let tall: Array2<Complex32> = random(&mut Rng::with_seed(1), (30, 6));
    let (b, x, square) = (tall.column(0), &mut Array1::zeros(6), Array2::eye(6));
    assert_records(("Cholesky", "C 6x6", 1, 288, 288), || {
        Cholesky::new(&square)
    });
    let cholesky = Cholesky::new(&square).unwrap();
    assert_records(("cholsol", "C 6x6 1", 1, 288, 96), || {
        cholesky.solve(&tall.row(0), x)
    });
    assert_records(("covsol", "C 30x6 1", 1, 8352, 1536), || {
        ops::covsol(&tall, &tall.row(0), x)
    });
    assert_records(("llsqsol:Qr", "C 30x6", 1, 8064, 1440), || {
        ops::llsqsol(&tall, &b, x)
    });
    assert_records(("llsqsol:qrsol", "lsq C 30x6 1", 1, 2736, 288), || {
        ops::llsqsol(&tall, &b, x)
    });

    assert_no_allocation(|| cholesky.solve(&tall.row(0), x));
    assert_no_allocation(|| ops::covsol(&tall, &tall.row(0), x));
    assert_no_allocation(|| ops::llsqsol(&tall, &b, x));
}
