//! `vmul`, `dot`, `mag` and `Fir`: against VOLK in cache, and against a plain copy out of it.

use std::cell::RefCell;
use std::hint::black_box;

use anyhow::Result;
use sigprof::ndarray::Array1;
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, Fir};

use crate::peers::Sample;
use crate::peers::volk::{self, Volk};
use crate::timing::{aligned, race};

/// Lengths for the first-level cache and the second, and the bytes of an array for neither.
const IN_CACHE: [usize; 2] = [1024, 16384];
const OUT_OF_CACHE_BYTES: usize = 128 << 20;

/// Times ours and VOLK's on `len` elements, and gives the bytes that one call reads and writes.
type Case<'a> = &'a dyn Fn(usize, &mut dyn FnMut()) -> ([f64; 3], usize);

pub fn compare() -> Result<()> {
    println!(
        "| operation | × VOLK's speed, {} | at {} | share of copy bandwidth | VOLK's share |",
        IN_CACHE[0], IN_CACHE[1]
    );
    println!("|---|---|---|---|---|");
    let source = vec![1_u8; OUT_OF_CACHE_BYTES];
    let mut target = source.clone();
    let mut row = |name: &str, element_bytes: usize, case: Case<'_>| {
        let [small, medium] = IN_CACHE
            .map(|len| case(len, &mut || ()).0)
            .map(|[ours, volk, _]| volk / ours);
        let mut copy = || black_box(&mut target).copy_from_slice(&source);
        let ([ours, volk, copy], bytes) = case(OUT_OF_CACHE_BYTES / element_bytes, &mut copy);
        let [ours, volk] = [ours, volk]
            .map(|time| 100.0 * (bytes as f64 / time) / (2.0 * source.len() as f64 / copy));
        println!("| {name} | {small:.2} | {medium:.2} | {ours:.0}% | {volk:.0}% |");
    };
    row("`vmul`, real", 4, &vmul::<f32>);
    row("`vmul`, complex", 8, &vmul::<Complex32>);
    row("`dot`, real", 4, &dot::<f32>);
    row("`dot`, complex", 8, &dot::<Complex32>);
    row("`mag`", 8, &mag);
    for taps in [8, 32, 256] {
        row(&format!("`Fir`, real, {taps} taps"), 4, &|len, copy| {
            fir::<f32>(taps, len, copy)
        });
        row(&format!("`Fir`, complex, {taps} taps"), 8, &|len, copy| {
            fir::<Complex32>(taps, len, copy)
        });
    }
    Ok(())
}

fn rounds(len: usize) -> usize {
    if IN_CACHE.contains(&len) { 51 } else { 3 }
}

fn slice<T>(array: &Array1<T>) -> &[T] {
    black_box(array.as_slice().expect("it is contiguous"))
}

fn slice_mut<T>(array: &mut Array1<T>) -> &mut [T] {
    array.as_slice_mut().expect("it is contiguous")
}

fn vmul<T: Sample + Volk>(len: usize, copy: &mut dyn FnMut()) -> ([f64; 3], usize) {
    let (a, b, out) = (
        aligned::<T>(len),
        aligned::<T>(len),
        RefCell::new(aligned::<T>(len)),
    );
    let mut ours =
        || ops::vmul(black_box(&a), &b, &mut out.borrow_mut()).expect("the lengths match");
    let mut volk = || T::multiply(slice(&a), slice(&b), slice_mut(&mut out.borrow_mut()));
    (
        race(rounds(len), [&mut ours, &mut volk, copy]),
        3 * len * size_of::<T>(),
    )
}

fn dot<T: Sample + Volk>(len: usize, copy: &mut dyn FnMut()) -> ([f64; 3], usize) {
    let (a, b) = (aligned::<T>(len), aligned::<T>(len));
    let mut ours = || _ = black_box(ops::dot(black_box(&a), &b).expect("the lengths match"));
    let mut volk = || _ = black_box(T::dot(slice(&a), slice(&b)));
    (
        race(rounds(len), [&mut ours, &mut volk, copy]),
        2 * len * size_of::<T>(),
    )
}

fn mag(len: usize, copy: &mut dyn FnMut()) -> ([f64; 3], usize) {
    let (input, out) = (aligned::<Complex32>(len), RefCell::new(aligned(len)));
    let mut ours =
        || ops::mag(black_box(&input), &mut out.borrow_mut()).expect("the lengths match");
    let mut volk = || volk::magnitude(slice(&input), slice_mut(&mut out.borrow_mut()));
    (race(rounds(len), [&mut ours, &mut volk, copy]), 12 * len)
}

/// VOLK has no filter. Its users, such as GNU Radio, take a dot product for each output.
fn fir<T: Sample + Volk>(taps: usize, len: usize, copy: &mut dyn FnMut()) -> ([f64; 3], usize) {
    let (taps, input, out) = (
        aligned::<T>(taps),
        aligned::<T>(len),
        RefCell::new(aligned::<T>(len)),
    );
    let mut fir = Fir::new(&taps, 1).expect("there are taps");
    let mut ours = || {
        _ = fir
            .apply(&input, &mut out.borrow_mut())
            .expect("the lengths match")
    };
    // It is bound by arithmetic, so a share of a long input shows its rate.
    let sampled = len.min(1 << 20);
    let mut volk = || {
        for (window, out) in slice(&input)[..sampled]
            .windows(taps.len())
            .zip(slice_mut(&mut out.borrow_mut()))
        {
            *out = T::dot(window, slice(&taps));
        }
    };
    let [ours, volk, copy] = race(rounds(len), [&mut ours, &mut volk, copy]);
    (
        [
            ours,
            volk * len as f64 / (sampled - taps.len() + 1) as f64,
            copy,
        ],
        2 * len * size_of::<T>(),
    )
}
