//! How each step runs, on a block in lanes and on one in rows. The arguments have been checked.

mod pointwise;
mod rearrange;
mod transform;
