//! The name, category and shape of every event on an array, and of the others that more than one
//! place records, such as an operation and its step in a chain.
//!
//! Each function opens a scope, which lasts until its result is dropped.

use crate::{Direction, Each};

/// The guard that `scope!` would keep to itself.
macro_rules! open {
    ($name:tt, $category:ident, $shape:tt, $ops:expr, $bytes:expr) => {
        sigprof_core::__call!(
            scope; $name, category = $category, shape = $shape, ops = $ops, bytes = $bytes
        )
    };
}
pub(super) use open;

/// Defines the events of arrays of any dimension. The shape is one type or two, and then the sizes:
/// `C,C 4x8`. Beyond three dimensions the size is the number of elements.
macro_rules! array_events {
    ($category:ident($type:ty): $($event:ident $name:literal),* $(,)?) => {$(
        array_events!(@ $event $name $category (a: $type) "{} {}" "{} {}x{}" "{} {}x{}x{}");
    )*};
    ($category:ident($first:ty, $second:ty): $($event:ident $name:literal),* $(,)?) => {$(
        array_events!(
            @ $event $name $category (a: $first, b: $second)
            "{},{} {}" "{},{} {}x{}" "{},{} {}x{}x{}"
        );
    )*};
    (
        @ $event:ident $name:tt $category:ident ($($letter:ident: $type:ty),*)
        $one:tt $two:tt $three:tt
    ) => {
        #[inline]
        pub fn $event(
            $($letter: $type,)* shape: &[usize], ops: usize, bytes: usize
        ) -> impl Sized + use<> {
            match *shape {
                [rows, columns] => {
                    open!($name, $category, ($two, $($letter,)* rows, columns), ops, bytes)
                }
                [planes, rows, columns] => {
                    open!($name, $category, ($three, $($letter,)* planes, rows, columns), ops, bytes)
                }
                _ => {
                    let len: usize = shape.iter().product();
                    open!($name, $category, ($one, $($letter,)* len), ops, bytes)
                }
            }
        }
    };
}

array_events!(Elementwise(char):
    copy "copy", fill "fill",
    // Parts of a chain or a filter.
    converting_load "convert", crop "crop", load "load", pad "pad", store "store",
    // Functions.
    arg "arg", conj "conj", cos "cos", euler "euler", exp "exp", imag "imag", log "log",
    log10 "log10", ma "ma", mag "mag", magsq "magsq", neg "neg", real "real", sin "sin", sq "sq",
    sqrt "sqrt",
    // Reductions.
    maxmgsqval "maxmgsqval", maxval "maxval", meanmagsqval "meanmagsqval", meanval "meanval",
    minval "minval", sumsqval "sumsqval", sumval "sumval",
);
array_events!(Elementwise(char, char):
    add "add", div "div", jmul "jmul", sub "sub", svmul "svmul", vmul "vmul",
);
array_events!(Elementwise(&'static str, char): convert "convert");
array_events!(Matvec(char):
    cumsum "cumsum", cvjdot "cvjdot", dot "dot", gems "gems", herm "herm", modulate "modulate",
    trans "trans",
);
array_events!(Signal(char):
    bandpass "bandpass", cfar "Cfar", chirp "chirp", freqswap "freqswap", highpass "highpass",
    lowpass "lowpass",
);

#[inline]
pub fn fir(letter: char, taps: usize, inputs: usize, ops: usize, bytes: usize) -> impl Sized {
    open!(
        "Fir",
        Signal,
        ("{} {} {}", letter, taps, inputs),
        ops,
        bytes
    )
}

#[inline]
pub fn vmmul(
    each: Each,
    [vector, matrix]: [char; 2],
    [rows, columns]: [usize; 2],
    ops: usize,
    bytes: usize,
) -> impl Sized {
    let each = each.label();
    open!(
        "vmmul",
        Elementwise,
        ("{} {},{} {}x{}", each, vector, matrix, rows, columns),
        ops,
        bytes
    )
}

#[inline]
pub fn fft(
    direction: Direction,
    [from, to]: [char; 2],
    len: usize,
    ops: usize,
    bytes: usize,
) -> impl Sized {
    open!(
        "Fft",
        Signal,
        ("{} {}-{} {}", direction.label(), from, to, len),
        ops,
        bytes
    )
}

#[inline]
pub fn fftm(
    each: Each,
    direction: Direction,
    [from, to]: [char; 2],
    [rows, columns]: [usize; 2],
    ops: usize,
    bytes: usize,
) -> impl Sized {
    let (each, direction) = (each.label(), direction.label());
    open!(
        "Fftm",
        Signal,
        (
            "{} {} {}-{} {}x{}",
            each,
            direction,
            from,
            to,
            rows,
            columns
        ),
        ops,
        bytes
    )
}

#[inline]
pub fn fft2d(
    direction: Direction,
    [from, to]: [char; 2],
    [rows, columns]: [usize; 2],
    ops: usize,
    bytes: usize,
) -> impl Sized {
    let direction = direction.label();
    open!(
        "Fft2d",
        Signal,
        ("{} {}-{} {}x{}", direction, from, to, rows, columns),
        ops,
        bytes
    )
}

#[inline]
pub fn regrid(
    each: Each,
    letter: char,
    [rows, columns]: [usize; 2],
    cells: usize,
    ops: usize,
    bytes: usize,
) -> impl Sized {
    open!(
        "Regrid",
        Signal,
        ("{} {} {}x{} {}", each.label(), letter, rows, columns, cells),
        ops,
        bytes
    )
}
