//! Products and running sums of vectors and matrices.

mod dot;
mod general;
mod gram;
mod outer;
mod sequence;
mod thin;

pub(super) use self::dot::slice_dot;
pub use self::dot::{cvjdot, dot};
pub use self::general::{MatOp, gemp, gems};
pub use self::outer::{kron, outer};
pub use self::sequence::{cumsum, modulate};
