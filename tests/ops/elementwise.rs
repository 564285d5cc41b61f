use fastrand::Rng;
use sigprof::ndarray::{Array1, Array2, ArrayRef2, Axis, array, s};
use sigprof::num_complex::{Complex, ComplexFloat};
use sigprof::ops::{self, Each, Error, Factor};

use crate::support::*;

test_each!(element:
    arithmetic_matches_exact_values,
    products_match_exact_values,
    a_product_at_any_alignment_changes_only_its_own_elements,
    cubes_and_vectors_work_like_matrices,
    functions_match_exact_values,
    sums_match_exact_values,
    rearranging_moves_each_element_to_its_place,
);
test_each!(precision:
    a_real_factor_multiplies_complex_data,
    complex_numbers_come_apart_and_together,
    extremes_are_found_with_their_first_index,
);

fn shape(rng: &mut Rng) -> (usize, usize) {
    if rng.bool() {
        (size(rng, 4), size(rng, 300))
    } else {
        (size(rng, 40), size(rng, 40))
    }
}

fn arithmetic_matches_exact_values<T: Element>(rng: &mut Rng) {
    for _ in 0..30 {
        let shape = shape(rng);
        let [a, b, c, mut out]: [Array2<T>; 4] = [(); 4].map(|()| random(rng, shape));
        let (x, y, z) = (exact(&a), exact(&b), exact(&c));
        ops::add(&a, &b, &mut out).unwrap();
        assert_close(&out, &(&x + &y));
        ops::add_in_place(&c, &mut out).unwrap();
        assert_close(&out, &(&x + &y + &z));
        ops::sub(&a, &b, &mut out).unwrap();
        assert_close(&out, &(&x - &y));
        ops::div(&a, &b, &mut out).unwrap();
        assert_close(&out, &(&x / &y));
        ops::ma(&a, &b, &c, &mut out).unwrap();
        assert_close(&out, &(&x * &y + &z));
    }
}

fn check_products<K: Element + Factor<T>, T: Element>(rng: &mut Rng) {
    for _ in 0..30 {
        let shape = shape(rng);
        let (a, scalar): (Array2<K>, K) = (random(rng, shape), value(rng));
        let [b, mut out]: [Array2<T>; 2] = [(); 2].map(|()| random(rng, shape));
        ops::vmul(&a, &b, &mut out).unwrap();
        assert_close(&out, &(exact(&a) * exact(&b)));
        ops::vmul_in_place(&a, &mut out).unwrap();
        assert_close(&out, &(exact(&a) * exact(&a) * exact(&b)));
        ops::svmul(scalar, &b, &mut out).unwrap();
        assert_close(&out, &(exact(&b) * scalar.exact()));
        ops::svmul_in_place(scalar, &mut out);
        assert_close(&out, &(exact(&b) * scalar.exact().powi(2)));

        for (each, len, across) in [
            (Each::Row, shape.1, Axis(0)),
            (Each::Column, shape.0, Axis(1)),
        ] {
            let vector: Array1<K> = random(rng, len);
            let factors = exact(&vector).insert_axis(across);
            ops::vmmul(each, &vector, &b, &mut out).unwrap();
            assert_close(&out, &(exact(&b) * &factors));
            ops::vmmul_in_place(each, &vector, &mut out).unwrap();
            assert_close(&out, &(exact(&b) * &factors * &factors));
        }
    }
}

fn products_match_exact_values<T: Element>(rng: &mut Rng) {
    check_products::<T, T>(rng);
}

fn a_product_at_any_alignment_changes_only_its_own_elements<T: Element>(rng: &mut Rng) {
    let [a, b] = [(); 2].map(|()| Array1::from_shape_simple_fn(160, || value::<T>(rng)));
    for start in 0..16 {
        for len in [8, 16, 17, 32, 33, 47, 64, 65, 97, 130] {
            let (part, mut out, mut expected) = (s![start..start + len], b.clone(), exact(&b));
            ops::vmul_in_place(&a.slice(s![..len]), &mut out.slice_mut(part)).unwrap();
            expected
                .slice_mut(part)
                .zip_mut_with(&a.slice(s![..len]), |b, a| *b *= a.exact());
            assert_close(&out, &expected);
        }
    }
}

#[test]
fn an_output_too_large_for_the_caches_is_written_whole() {
    let len = (2 << 20) + 5;
    let (a, mut out) = (
        Array1::from_iter((0..len).map(f64::from)),
        Array1::zeros(len as usize + 3),
    );
    on_threads(1, || {
        ops::vmul(&a, &a, &mut out.slice_mut(s![2..len as usize + 2]))
    })
    .unwrap();
    let squares = (0..len).map(|n| f64::from(n) * f64::from(n));
    assert!(
        out.into_iter()
            .eq([0.0; 2].into_iter().chain(squares).chain([0.0]))
    );
}

fn a_real_factor_multiplies_complex_data<T: Precision>(rng: &mut Rng) {
    check_products::<T, Complex<T>>(rng);
}

fn cubes_and_vectors_work_like_matrices<T: Element>(rng: &mut Rng) {
    for _ in 0..30 {
        let shape = [0, 1, 3, 4].map(|ndim| (0..ndim).map(|_| size(rng, 6)).collect::<Vec<_>>());
        for shape in shape {
            let [a, b, mut out] = [(); 3].map(|()| random::<T, _>(rng, shape.clone()));
            ops::vmul(&a, &b, &mut out).unwrap();
            assert_close(&out, &(exact(&a) * exact(&b)));
            assert_near(ops::sumval(&a), exact(&a).sum());
            ops::copy(&a, &mut out).unwrap();
            assert_eq!(out, a);
        }
    }
}

fn functions_match_exact_values<T: Element + ComplexFloat>(rng: &mut Rng)
where
    <T as ops::Scalar>::Real: Element,
{
    type Function<T> = fn(&ArrayRef2<T>, &mut ArrayRef2<T>) -> Result<(), Error>;
    type Rule = fn(Exact) -> Exact;
    let functions: [(Function<T>, Rule); 9] = [
        (ops::conj, |x| Exact::new(x.re, -x.im)),
        (ops::neg, |x| -x),
        (ops::sq, |x| x * x),
        (ops::sqrt, Exact::sqrt),
        (ops::exp, Exact::exp),
        (ops::log, Exact::ln),
        (ops::log10, Exact::log10),
        (ops::sin, Exact::sin),
        (ops::cos, Exact::cos),
    ];
    for _ in 0..12 {
        let shape = shape(rng);
        let (mut input, mut out, mut reals) = (
            random::<T, _>(rng, shape),
            random(rng, shape),
            random(rng, shape),
        );
        ops::mag(&input, &mut reals).unwrap();
        assert_close(&reals, &exact(&input).mapv(|x| x.norm().into()));
        ops::magsq(&input, &mut reals).unwrap();
        assert_close(&reals, &exact(&input).mapv(|x| x.norm_sqr().into()));
        input.mapv_inplace(|x| x + T::one() + T::one());
        for (function, expected) in functions {
            function(&input, &mut out).unwrap();
            assert_close(&out, &exact(&input).mapv(expected));
        }
    }
}

fn complex_numbers_come_apart_and_together<T: Precision>(rng: &mut Rng) {
    for _ in 0..20 {
        let shape = shape(rng);
        let [a, b, mut out]: [Array2<Complex<T>>; 3] = [(); 3].map(|()| random(rng, shape));
        let mut reals: Array2<T> = random(rng, shape);
        ops::jmul(&a, &b, &mut out).unwrap();
        assert_close(&out, &(exact(&a) * exact(&b).map(Exact::conj)));
        ops::real(&a, &mut reals).unwrap();
        assert_eq!(reals, a.mapv(|x| x.re));
        ops::imag(&a, &mut reals).unwrap();
        assert_eq!(reals, a.mapv(|x| x.im));
        ops::arg(&a, &mut reals).unwrap();
        ops::euler(&reals, &mut out).unwrap();
        assert_close(&out, &exact(&a).mapv(|x| x / x.norm()));
    }
}

fn sums_match_exact_values<T: Element<Real: Element>>(rng: &mut Rng) {
    for _ in 0..40 {
        let shape = shape(rng);
        let mut input: Array2<T> = random(rng, shape);
        input.mapv_inplace(|x| x + T::one());
        let (x, count) = (exact(&input), input.len() as f64);
        assert_near(ops::sumval(&input), x.sum());
        assert_near(ops::sumsqval(&input), (&x * &x).sum());
        let means = ops::meanval(&input).zip(ops::meanmagsqval(&input));
        assert_eq!(means.is_none(), input.is_empty());
        if let Some((mean, power)) = means {
            assert_near(mean, x.sum() / count);
            assert_near(power, (x.map(Exact::norm_sqr).sum() / count).into());
            let (peak, index) = ops::maxmgsqval(&input).unwrap();
            assert_near(peak, x[index].norm_sqr().into());
            assert_near(peak, x.fold(0.0, |peak, x| x.norm_sqr().max(peak)).into());
        }
    }
}

fn extremes_are_found_with_their_first_index<T: Precision>(rng: &mut Rng) {
    for _ in 0..40 {
        let shape = shape(rng);
        // Whole numbers, so that there are ties.
        let mut input: Array2<T> = random(rng, shape);
        input.mapv_inplace(|x| (x + x + x).round());
        let pairs = || input.indexed_iter().map(|(index, &x)| (x, index));
        assert_eq!(
            ops::maxval(&input),
            pairs().reduce(|best, x| if x.0 > best.0 { x } else { best })
        );
        assert_eq!(
            ops::minval(&input),
            pairs().reduce(|best, x| if x.0 < best.0 { x } else { best })
        );
    }
    assert_eq!(ops::maxval(&array![T::nan()]), None);
    assert_eq!(
        ops::maxval(&array![T::nan(), T::neg_infinity()]),
        Some((T::neg_infinity(), 1))
    );
}

fn rearranging_moves_each_element_to_its_place<T: Element>(rng: &mut Rng) {
    for _ in 0..60 {
        let (rows, columns) = (size(rng, 70), size(rng, 70));
        let [input, mut out]: [Array2<T>; 2] = [(); 2].map(|()| random(rng, (rows, columns)));
        ops::copy(&input, &mut out).unwrap();
        assert_eq!(out, input);
        ops::freqswap(&input, &mut out).unwrap();
        let source = |(i, j)| {
            (
                (i + rows.div_ceil(2)) % rows,
                (j + columns.div_ceil(2)) % columns,
            )
        };
        assert!(
            out.indexed_iter()
                .all(|(index, &x)| x == input[source(index)])
        );
        ops::fill(T::one(), &mut out);
        assert_eq!(out, Array2::ones((rows, columns)));

        let mut turned = random(rng, (columns, rows));
        ops::trans(&input, &mut turned).unwrap();
        assert_eq!(turned, input.t());
        ops::herm(&input, &mut turned).unwrap();
        assert_eq!(exact(&turned), exact(&input).t().map(Exact::conj));
    }
}
