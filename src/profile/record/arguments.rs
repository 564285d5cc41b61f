//! Turns the arguments of a macro into plain numbers, with no formatting.

use std::fmt;

/// A value that can be compared as one word and formatted later.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum ShapeArg {
    Unsigned(u64),
    Signed(i64),
    Char(char),
    Text(&'static str),
}

impl ShapeArg {
    /// Equal keys mean equal text. Equal text at two addresses only costs a second cache entry.
    #[inline(always)]
    pub(crate) fn key(self) -> u64 {
        match self {
            Self::Unsigned(number) => number,
            Self::Signed(number) => number as u64,
            Self::Char(letter) => letter.into(),
            Self::Text(text) => text.as_ptr().addr() as u64 ^ (text.len() as u64).rotate_right(16),
        }
    }
}

impl fmt::Display for ShapeArg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsigned(number) => number.fmt(f),
            Self::Signed(number) => number.fmt(f),
            Self::Char(letter) => letter.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

macro_rules! shape_arg_from {
    ($($($source:ty),+ => |$value:ident| $make:expr;)+) => {$($(
        impl From<$source> for ShapeArg {
            #[inline(always)]
            fn from($value: $source) -> Self {
                $make
            }
        }
    )+)+};
}

shape_arg_from! {
    u8, u16, u32, u64, usize => |number| Self::Unsigned(number as u64);
    i8, i16, i32, i64, isize => |number| Self::Signed(number as i64);
    char => |letter| Self::Char(letter);
    bool => |flag| Self::Text(if flag { "true" } else { "false" });
    &'static str => |text| Self::Text(text);
}

/// Turns any number into a count.
///
/// The inherent method is tried first, so an unsuffixed `5_000_000_000` is a `u64` and not an `i32`.
pub struct Count<T>(pub T);

impl Count<u64> {
    /// The count itself.
    #[inline(always)]
    pub fn into_count(self) -> u64 {
        self.0
    }
}

/// The conversion of every other number type.
pub trait IntoCount {
    /// The nearest count, rounding down.
    fn into_count(self) -> u64;
}

macro_rules! count_from {
    ($($source:ty),+) => {$(
        impl IntoCount for Count<$source> {
            #[inline(always)]
            fn into_count(self) -> u64 {
                self.0.clamp(0 as $source, <$source>::MAX) as u64
            }
        }
    )+};
}

count_from!(u8, u16, u32, usize, i8, i16, i32, i64, isize, f32, f64);

/// A number that a gauge can take.
pub trait GaugeValue {
    /// The nearest float.
    fn to_f64(&self) -> f64;
}

macro_rules! gauge_value_from {
    ($($source:ty),+) => {$(
        impl GaugeValue for $source {
            #[inline(always)]
            fn to_f64(&self) -> f64 {
                *self as f64
            }
        }
    )+};
}

gauge_value_from!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64
);

/// The path of the function in which the type `Here` is declared.
pub fn function_name<Here>() -> &'static str {
    let path = std::any::type_name::<Here>();
    let function = path
        .split_once("::__SIGPROF_SITE")
        .map_or(path, |(function, _)| function);
    function.trim_end_matches("::{{closure}}")
}
