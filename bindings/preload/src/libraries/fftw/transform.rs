//! What a plan does, as a shape and as counts.

use std::fmt;

use crate::libraries::Scalar;

pub const MOST_DIMENSIONS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Forward,
    Inverse,
    /// A complex transform of split arrays, whose direction is the order in which they are passed.
    Split,
    RealToComplex,
    ComplexToReal,
    RealToReal,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Transform {
    pub kind: Kind,
    pub is_double: bool,
    pub rank: usize,
    /// In C's order, so a real transform halves the last.
    pub sizes: [u64; MOST_DIMENSIONS],
    /// How many of them one execution does.
    pub batch: u64,
}

impl Transform {
    fn sizes(&self) -> &[u64] {
        &self.sizes[..self.rank]
    }

    fn input_and_output(self) -> [Scalar; 2] {
        let are_complex = match self.kind {
            Kind::Forward | Kind::Inverse | Kind::Split => [true, true],
            Kind::RealToComplex => [false, true],
            Kind::ComplexToReal => [true, false],
            Kind::RealToReal => [false, false],
        };
        are_complex.map(|is_complex| Scalar {
            is_double: self.is_double,
            is_complex,
        })
    }

    /// Operations, bytes and items. A transform of N points has 5 N log₂ N, or half that if real.
    pub fn counts(self) -> [u64; 3] {
        let product = |sizes: &[u64]| sizes.iter().copied().fold(1, u64::saturating_mul);
        let points = product(self.sizes());
        let scalars = self.input_and_output();
        let is_real = scalars.iter().any(|scalar| !scalar.is_complex);
        let ops =
            (5.0 * points as f64 * (points.max(1) as f64).log2()) as u64 >> u32::from(is_real);
        let bytes = scalars.map(|scalar| {
            let elements = match self.sizes().split_last() {
                Some((last, others)) if is_real && scalar.is_complex => {
                    product(others).saturating_mul(last / 2 + 1)
                }
                _ => points,
            };
            elements.saturating_mul(scalar.bytes())
        });
        [ops, bytes[0].saturating_add(bytes[1]), points].map(|it| it.saturating_mul(self.batch))
    }
}

/// Such as `Fwd C-C 1024`, or `Inv C-S 64 of 16x16`.
impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let direction = match self.kind {
            Kind::Forward | Kind::RealToComplex => "Fwd ",
            Kind::Inverse | Kind::ComplexToReal => "Inv ",
            Kind::Split | Kind::RealToReal => "",
        };
        let [input, output] = self.input_and_output().map(Scalar::letter);
        write!(f, "{direction}{input}-{output} ")?;
        if self.batch != 1 {
            write!(f, "{} of ", self.batch)?;
        }
        let (first, others) = self.sizes().split_first().unwrap_or((&1, &[]));
        write!(f, "{first}")?;
        others.iter().try_for_each(|size| write!(f, "x{size}"))
    }
}
