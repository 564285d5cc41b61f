//! Reads the transform out of a planner's arguments.

use super::transform::{Kind, MOST_DIMENSIONS, Transform};
use crate::hook::Arguments;

pub struct Planner {
    interface: Interface,
    /// `None` if it is the argument `sign` that says.
    kind: Option<Kind>,
    is_double: bool,
}

/// Each with its arguments up to `sign`. Fortran's plan, which comes first, is not counted.
#[derive(Clone, Copy)]
enum Interface {
    /// A size for each dimension, `in`, `out`.
    Basic { rank: usize },
    /// `rank`, `sizes`, `in`, `out`.
    AnyRank,
    /// `rank`, `sizes`, `howmany`, and four for each of the input and the output.
    Many,
    /// `rank`, `dims`, `howmany_rank`, `howmany_dims`, `in`, `out`. Each of the dims is a size and
    /// two strides. Fortran passes three arrays in place of each array of them.
    Guru { is_64_bit: bool },
}

impl Planner {
    /// `name` is what follows `fftw_plan_`.
    pub fn named(name: &str, is_double: bool) -> Option<Self> {
        let (interface, name) = match (name.split_once('_'), name.rsplit_once('_')) {
            (Some(("many", name)), _) => (Interface::Many, name),
            (Some(("guru", name)), _) => (Interface::Guru { is_64_bit: false }, name),
            (Some(("guru64", name)), _) => (Interface::Guru { is_64_bit: true }, name),
            (_, Some((name, "1d"))) => (Interface::Basic { rank: 1 }, name),
            (_, Some((name, "2d"))) => (Interface::Basic { rank: 2 }, name),
            (_, Some((name, "3d"))) => (Interface::Basic { rank: 3 }, name),
            _ => (Interface::AnyRank, name),
        };
        let kind = match name {
            "dft" => None,
            "split_dft" => Some(Kind::Split),
            "dft_r2c" | "split_dft_r2c" => Some(Kind::RealToComplex),
            "dft_c2r" | "split_dft_c2r" => Some(Kind::ComplexToReal),
            "r2r" => Some(Kind::RealToReal),
            _ => return None,
        };
        Some(Self {
            interface,
            kind,
            is_double,
        })
    }

    /// `None` if it has too many dimensions, or FFTW is going to refuse it.
    ///
    /// # Safety
    ///
    /// The arguments must be those of this planner.
    pub unsafe fn transform(&self, arguments: Arguments<'_>) -> Option<Transform> {
        let is_fortran = arguments.are_by_reference;
        // SAFETY: the positions are those of the interface, and no array is read past its rank.
        unsafe {
            let rank_at = |at| {
                usize::try_from(arguments.int(at))
                    .ok()
                    .filter(|&it| it <= MOST_DIMENSIONS)
            };
            let size_in = |array, index| {
                match self.interface {
                    Interface::Guru { is_64_bit: true } => {
                        arguments.element::<i64>(array, 3 * index)
                    }
                    Interface::Guru { .. } if !is_fortran => {
                        arguments.element::<i32>(array, 3 * index).into()
                    }
                    _ => arguments.element::<i32>(array, index).into(),
                }
                .max(0) as u64
            };
            let (rank, batch, sign) = match self.interface {
                Interface::Basic { rank } => (rank, 1, rank + 2),
                Interface::AnyRank => (rank_at(0)?, 1, 4),
                Interface::Many => (rank_at(0)?, arguments.size(2), 11),
                Interface::Guru { .. } => {
                    let (loops, sign) = if is_fortran { (4, 10) } else { (2, 6) };
                    let lengths = (0..rank_at(loops)?).map(|index| size_in(loops + 1, index));
                    (rank_at(0)?, lengths.fold(1, u64::saturating_mul), sign)
                }
            };
            let mut sizes = [0; MOST_DIMENSIONS];
            for (index, size) in sizes[..rank].iter_mut().enumerate() {
                *size = match self.interface {
                    Interface::Basic { .. } => arguments.size(index),
                    _ => size_in(1, index),
                };
            }
            if is_fortran && !matches!(self.interface, Interface::Guru { .. }) {
                sizes[..rank].reverse();
            }
            let by_sign = || {
                if arguments.int(sign) < 0 {
                    Kind::Forward
                } else {
                    Kind::Inverse
                }
            };
            Some(Transform {
                kind: self.kind.unwrap_or_else(by_sign),
                is_double: self.is_double,
                rank,
                sizes,
                batch,
            })
        }
    }
}
