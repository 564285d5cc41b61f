//! Records an operation on arrays of any dimension.

/// Runs `$work` in a scope whose shape is the letters of the types, then the sizes: `C,C 4x8`.
/// Beyond three dimensions the size is the number of elements.
macro_rules! record {
    ($name:literal, $category:ident, [$a:ty], $($rest:tt)*) => {
        record!(@ $name, $category, ("{} {}", "{} {}x{}", "{} {}x{}x{}"), [$a], $($rest)*)
    };
    ($name:literal, $category:ident, [$a:ty, $b:ty], $($rest:tt)*) => {
        record!(@ $name, $category, ("{},{} {}", "{},{} {}x{}", "{},{} {}x{}x{}"), [$a, $b], $($rest)*)
    };
    (
        @ $name:literal, $category:ident, ($one:tt, $two:tt, $three:tt), [$($type:ty),*],
        $dim:expr, ops = $ops:expr, bytes = $bytes:expr, $work:expr $(,)?
    ) => {{
        let dim = $dim;
        #[allow(unused_mut, reason = "not all work mutates")]
        let mut work = || $work;
        match ndarray::Dimension::ndim(&dim) {
            2 => {
                sigprof_core::scope!($name, category = $category, shape = ($two, $(<$type>::LETTER,)* dim[0], dim[1]), ops = $ops, bytes = $bytes);
                work()
            }
            3 => {
                sigprof_core::scope!($name, category = $category, shape = ($three, $(<$type>::LETTER,)* dim[0], dim[1], dim[2]), ops = $ops, bytes = $bytes);
                work()
            }
            _ => {
                sigprof_core::scope!($name, category = $category, shape = ($one, $(<$type>::LETTER,)* ndarray::Dimension::size(&dim)), ops = $ops, bytes = $bytes);
                work()
            }
        }
    }};
}

pub(super) use record;
