//! What the recorder is told about a call that is about to begin.

use std::time::Duration;
use std::{fmt, slice};

use super::arguments::ShapeArg;
use crate::model::Counts;
use crate::{CallSite, Category};

/// The most arguments that a shape can have: what fits in a cache line with the rest of a key.
pub(crate) const MAX_SHAPE_ARGS: usize = 6;

/// One use of a macro. Its address identifies it, and its texts are made only for a new row.
pub struct MacroSite {
    /// The name, unless it is made at run time.
    pub name: fn() -> &'static str,
    /// Formats the shape from its arguments.
    pub write_shape: fn(&mut dyn fmt::Write, &mut slice::Iter<'_, ShapeArg>) -> fmt::Result,
}

/// Where a call's name and shape come from.
#[derive(Clone, Copy)]
pub enum Naming<'a> {
    /// A macro with a literal name.
    Macro(&'static MacroSite),
    /// A macro with a name made at run time, which is hashed on each call.
    MacroNamed(&'static MacroSite, &'a str),
    /// A site that was made at run time, which is as quick as a literal.
    Site(&'a CallSite),
    /// A name and a shape, both hashed on each call.
    Text(&'a str, &'a str),
}

/// One call, with `N` arguments to its shape.
#[derive(Clone, Copy)]
pub struct NewCall<'a, const N: usize> {
    /// What it is called.
    pub naming: Naming<'a>,
    /// Its group.
    pub category: Category,
    /// Element types and sizes.
    pub shape: [ShapeArg; N],
    /// Its work.
    pub counts: Counts,
    /// How long it may take.
    pub budget: Option<Duration>,
}

impl<const N: usize> NewCall<'_, N> {
    /// A copy made field by field. Passing this to a slow path, and not the call itself, lets the
    /// quick path keep the call in registers.
    #[inline(always)]
    pub(crate) fn rebuilt(&self) -> Self {
        Self {
            naming: match self.naming {
                Naming::Macro(site) => Naming::Macro(site),
                Naming::MacroNamed(site, name) => Naming::MacroNamed(site, name),
                Naming::Site(site) => Naming::Site(site),
                Naming::Text(name, shape) => Naming::Text(name, shape),
            },
            shape: std::array::from_fn(|at| self.shape[at]),
            counts: self.counts.rebuilt(),
            ..*self
        }
    }
}

impl<'a> NewCall<'a, 0> {
    /// A call with nothing but a name.
    #[inline(always)]
    pub(crate) fn new(naming: Naming<'a>, category: Category) -> Self {
        Self {
            naming,
            category,
            shape: [],
            counts: Counts::default(),
            budget: None,
        }
    }
}
