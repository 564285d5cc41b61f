//! Records an operation on arrays of any dimension.

/// Opens a scope for the rest of the block. Its shape is the letters of the types, then the sizes
/// of `$array`: `C,C 4x8`. Beyond three dimensions the size is the number of elements.
/// A pair of names in parentheses can stand for the types.
macro_rules! record {
    ($name:literal, $category:ident, [$a:ty], $($rest:tt)*) => {
        record!(@ $name, $category, ["{} {}" "{} {}x{}" "{} {}x{}x{}"], [<$a>::LETTER], $($rest)*)
    };
    ($name:literal, $category:ident, [$a:ty, $b:ty], $($rest:tt)*) => {
        record!($name, $category, (<$a>::LETTER, <$b>::LETTER), $($rest)*)
    };
    ($name:literal, $category:ident, ($a:expr, $b:expr), $($rest:tt)*) => {
        record!(@ $name, $category, ["{},{} {}" "{},{} {}x{}" "{},{} {}x{}x{}"], [$a, $b], $($rest)*)
    };
    (
        @ $name:literal, $category:ident, [$one:tt $two:tt $three:tt], [$($type:expr),*],
        $array:expr, $ops:expr, $bytes:expr
    ) => {
        let _scope = match *$array.shape() {
            [rows, columns] => $crate::event::open!(
                $name, $category, ($two, $($type,)* rows, columns), $ops, $bytes
            ),
            [planes, rows, columns] => $crate::event::open!(
                $name, $category, ($three, $($type,)* planes, rows, columns), $ops, $bytes
            ),
            _ => $crate::event::open!(
                $name, $category, ($one, $($type,)* $array.len()), $ops, $bytes
            ),
        };
    };
}

/// The guard that `scope!` would keep to itself, so that a `match` can choose the shape's format.
macro_rules! open {
    ($name:literal, $category:ident, $shape:tt, $ops:expr, $bytes:expr) => {
        sigprof_core::__call!(
            scope; $name, category = $category, shape = $shape, ops = $ops, bytes = $bytes
        )
    };
}

pub(super) use {open, record};
