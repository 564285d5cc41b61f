//! The products and dot products of BLAS, by their C and Fortran names.

use std::fmt;

use once_cell::race::OnceBox;
use sigprof_core::Category;
use sigprof_core::internal::wrappers::Call as Recorded;

use super::Scalar;
use crate::hook::{Arguments, Call, Wrapper};
use crate::loaded;
use crate::serving::{Guard, InLibrary};
use crate::shapes::Shapes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Product {
    Dot {
        conjugates: bool,
    },
    MatrixVector,
    Outer,
    SymmetricVector,
    TriangularVector,
    MatrixMatrix,
    SymmetricMatrix,
    TriangularMatrix,
    /// A Aᵀ, or with two terms A Bᵀ + B Aᵀ. Half of the result is worked out.
    RankUpdate {
        terms: u64,
    },
}

struct Function {
    product: Product,
    scalar: Scalar,
    is_fortran: bool,
    returns_floats: bool,
    shapes: OnceBox<Shapes<Shape>>,
}

/// A matrix of `m` by `k` times one of `k` by `n`, after any transposing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Shape {
    product: Product,
    scalar: Scalar,
    m: u64,
    k: u64,
    n: u64,
}

pub fn find(name: &str) -> Option<Box<dyn Wrapper>> {
    // The wheels of NumPy and SciPy add a prefix, and builds with 64-bit integers a suffix.
    let name = name.strip_prefix("scipy_").unwrap_or(name);
    let name = name.strip_suffix("64_").unwrap_or(name);
    let (name, is_fortran) = match name.strip_prefix("cblas_") {
        Some(name) => (name, false),
        None => (name.strip_suffix('_')?, true),
    };
    let (letter, name) = name.split_at_checked(1)?;
    let scalar = matches!(letter, "s" | "d" | "c" | "z").then(|| Scalar {
        is_double: matches!(letter, "d" | "z"),
        is_complex: matches!(letter, "c" | "z"),
    })?;
    let product = match name {
        "dot" | "dotu" | "dotu_sub" => Product::Dot { conjugates: false },
        "dotc" | "dotc_sub" => Product::Dot { conjugates: true },
        "gemv" => Product::MatrixVector,
        "ger" | "geru" | "gerc" => Product::Outer,
        "symv" | "hemv" => Product::SymmetricVector,
        "trmv" => Product::TriangularVector,
        "gemm" | "gemm3m" => Product::MatrixMatrix,
        "symm" | "hemm" => Product::SymmetricMatrix,
        "trmm" => Product::TriangularMatrix,
        "syrk" | "herk" => Product::RankUpdate { terms: 1 },
        "syr2k" | "her2k" => Product::RankUpdate { terms: 2 },
        _ => return None,
    };
    Some(Box::new(Function {
        product,
        scalar,
        is_fortran,
        returns_floats: matches!(product, Product::Dot { .. }) && !name.ends_with("_sub"),
        shapes: OnceBox::new(),
    }))
}

impl Wrapper for Function {
    fn wrap(&'static self, call: &mut Call) {
        let Some(_inside) = InLibrary::enter() else {
            return call.forward();
        };
        // SAFETY: the name says what the arguments are.
        let shape = unsafe { self.shape(&call.words) };
        let shapes = self.shapes.get_or_init(|| Box::new(Shapes::new()));
        let text = shapes.text(shapes.number_of(shape));
        let mut recorded = Recorded::new(call.name(), text, Category::Matvec);
        [recorded.ops, recorded.bytes, recorded.items] = shape.counts();
        let _call = Guard::begin(&recorded);
        call.forward();
    }

    /// MKL's complex dot products may take the place for their result before the other arguments.
    fn suits(&self, real: usize) -> bool {
        let is_mkl =
            || loaded::path_at(real).is_some_and(|it| it.to_string_lossy().contains("libmkl"));
        !(self.returns_floats && self.scalar.is_complex && is_mkl())
    }

    fn returns_floats(&self) -> bool {
        self.returns_floats
    }
}

impl Function {
    /// The sizes come before any float, so the same positions serve C and Fortran.
    unsafe fn shape(&self, words: &[usize]) -> Shape {
        let has_layout = !self.is_fortran && !matches!(self.product, Product::Dot { .. });
        let arguments = Arguments {
            words: &words[has_layout.into()..],
            are_by_reference: self.is_fortran,
        };
        // SAFETY: each position below is that of an integer.
        let size = |at| unsafe { arguments.size(at) };
        // The first argument is a letter for Fortran, and a member of an enumeration for C.
        let first_is = |letter: u8, members: &[i32]| match self.is_fortran {
            // SAFETY: it is asked only of functions that have such an argument.
            true => unsafe { arguments.element::<u8>(0, 0) }.eq_ignore_ascii_case(&letter),
            false => members.contains(&(arguments.words[0] as i32)),
        };
        let with_square = |m, n| [m, if first_is(b'L', &[141]) { m } else { n }, n];
        let [m, k, n] = match self.product {
            Product::Dot { .. } => [1, size(0), 1],
            Product::MatrixVector if first_is(b'N', &[111, 114]) => [size(1), size(2), 1],
            Product::MatrixVector => [size(2), size(1), 1],
            Product::Outer => [size(0), 1, size(1)],
            Product::SymmetricVector => [size(1), size(1), 1],
            Product::TriangularVector => [size(3), size(3), 1],
            Product::MatrixMatrix => [size(2), size(4), size(3)],
            Product::SymmetricMatrix => with_square(size(2), size(3)),
            Product::TriangularMatrix => with_square(size(4), size(5)),
            Product::RankUpdate { .. } => [size(2), size(3), size(2)],
        };
        Shape {
            product: self.product,
            scalar: self.scalar,
            m,
            k,
            n,
        }
    }
}

impl Shape {
    /// Operations, bytes and items. The items are the result's elements, or a dot product's terms.
    fn counts(self) -> [u64; 3] {
        let Self { m, k, n, .. } = self;
        let triangle = k * (k + 1) / 2;
        let (products, elements, items) = match self.product {
            Product::Dot { .. } => (k, 2 * k, k),
            Product::Outer => (m * n, m + n + 2 * m * n, m * n),
            Product::MatrixVector | Product::MatrixMatrix => {
                ((m * n).saturating_mul(k), m * k + k * n + m * n, m * n)
            }
            Product::SymmetricVector | Product::SymmetricMatrix => {
                ((m * n).saturating_mul(k), triangle + 2 * m * n, m * n)
            }
            Product::TriangularVector | Product::TriangularMatrix => (
                (m * n).saturating_mul(k + 1) / 2,
                triangle + 2 * m * n,
                m * n,
            ),
            Product::RankUpdate { terms } => {
                let results = n * (n + 1) / 2;
                (
                    results.saturating_mul(terms * k),
                    terms * n * k + results,
                    results,
                )
            }
        };
        let (multiply, add) = if self.scalar.is_complex {
            (6, 2)
        } else {
            (1, 1)
        };
        let mut ops = products.saturating_mul(multiply + add);
        if let Product::Dot { conjugates } = self.product {
            ops = ops.saturating_sub(add) + if conjugates { k } else { 0 };
        }
        [ops, elements.saturating_mul(self.scalar.bytes()), items]
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { m, k, n, .. } = self;
        let letter = self.scalar.letter();
        match self.product {
            Product::Dot { .. } => write!(f, "{letter} {k}"),
            Product::Outer => write!(f, "{letter} {m} {n}"),
            Product::MatrixVector | Product::SymmetricVector | Product::TriangularVector => {
                write!(f, "{letter} {m}x{k} {k}")
            }
            _ => write!(f, "{letter} {m}x{k} {k}x{n}"),
        }
    }
}
