//! `gemp` with a small dimension: against reading its large matrix once, and against the general
//! product that ndarray has.

use std::cell::RefCell;
use std::hint::black_box;

use anyhow::Result;
use sigprof::ndarray::linalg::general_mat_mul;
use sigprof::ndarray::{Array2, ArrayView2, ShapeBuilder};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, MatOp};

use crate::peers::Sample;
use crate::timing::race;

const SAMPLES: usize = 1 << 18;

pub fn compare() -> Result<()> {
    println!("| product | shapes | `gemp`, ms | reading the larger, ms | general product, ms |");
    println!("|---|---|---|---|---|");
    for (name, [rows, inner, columns], is_column_major) in [
        ("one beam", [1, 8, SAMPLES], false),
        ("one beam, channels interleaved", [1, 8, SAMPLES], true),
        ("four beams", [4, 8, SAMPLES], false),
        ("cross-covariance", [8, SAMPLES, 8], true),
        ("matrix by vector", [1024, 1024, 1], false),
        ("eight rows", [8, 512, 512], false),
        ("eight terms", [512, 8, 512], false),
    ] {
        let a = Array2::from_shape_simple_fn((rows, inner), Complex32::random);
        let b = Array2::from_shape_simple_fn(
            (inner, columns).set_f(is_column_major),
            Complex32::random,
        );
        compare_one(name, a.view(), b.view(), MatOp::Plain);
    }
    for (name, is_column_major) in [
        ("covariance", false),
        ("covariance, channels interleaved", true),
    ] {
        let a =
            Array2::from_shape_simple_fn((8, SAMPLES).set_f(is_column_major), Complex32::random);
        compare_one(name, a.view(), a.t(), MatOp::Conjugate);
    }
    Ok(())
}

/// The general product leaves out `op_b`, which favours it.
fn compare_one(
    name: &str,
    a: ArrayView2<'_, Complex32>,
    b: ArrayView2<'_, Complex32>,
    op_b: MatOp,
) {
    let ((rows, inner), columns) = (a.dim(), b.ncols());
    let c = RefCell::new(Array2::zeros((rows, columns)));
    let (one, zero) = (Complex32::ONE, Complex32::ZERO);
    let mut ours = || {
        ops::gemp(one, &a, MatOp::Plain, &b, op_b, zero, &mut c.borrow_mut())
            .expect("the shapes match");
    };
    let larger = if a.len() > b.len() {
        a.view()
    } else {
        b.view()
    };
    let mut read = || _ = black_box(ops::meanmagsqval(&larger));
    let mut general = || general_mat_mul(one, &a, &b, zero, &mut c.borrow_mut());
    let [ours, read, general] =
        race(21, [&mut ours, &mut read, &mut general]).map(|seconds| 1e3 * seconds);
    println!(
        "| {name} | {rows} × {inner} by {inner} × {columns} | {ours:.2} | {read:.2} | {general:.2} |"
    );
}
