//! The operations against naive `f64` sums and against the outputs of VSIPL++ and SciPy.

/// Makes a test of each generic function, for the four element types or the two precisions.
macro_rules! test_each {
    (element: $($test:ident),* $(,)?) => {
        test_each!(@ element, [f32, f64, sigprof::num_complex::Complex32, sigprof::num_complex::Complex64], $($test),*);
    };
    (precision: $($test:ident),* $(,)?) => {
        test_each!(@ precision, [f32, f64], $($test),*);
    };
    (@ $module:ident, $types:tt, $($test:ident),*) => {
        mod $module {
            $(test_each!(@ $test, $types);)*
        }
    };
    (@ $test:ident, [$($type:ty),*]) => {
        #[test]
        fn $test() {
            let mut rng = fastrand::Rng::with_seed(1);
            $(super::$test::<$type>(&mut rng);)*
        }
    };
}

mod allocation;
mod chain;
mod elementwise;
mod errors;
mod events;
mod fft;
mod filter;
mod matvec;
mod multirate;
mod original;
mod radar;
mod range;
mod scipy;
#[cfg(feature = "solvers")]
mod solve;
mod support;
mod threads;
