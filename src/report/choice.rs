//! The options by name, for views to say which they take and for messages to mention them.

use crate::{Options, View};

macro_rules! choices {
    ($($name:ident: $field:literal, $is_given:expr;)+) => {
        /// A field of the [`Options`] or the [`Inputs`](crate::Inputs).
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Choice {
            $($name,)+
        }

        impl Choice {
            const ALL: &[Self] = &[$(Self::$name),+];

            pub fn field(self) -> &'static str {
                match self {
                    $(Self::$name => $field,)+
                }
            }

            fn is_given(self, options: &Options) -> bool {
                let is_given: fn(&Options) -> bool = match self {
                    $(Self::$name => $is_given,)+
                };
                is_given(options)
            }
        }
    };
}

choices! {
    Focus: "focus", |it| !it.focus.is_empty();
    Hide: "hide", |it| !it.hide.is_empty();
    From: "from", |it| it.from.is_some();
    To: "to", |it| it.to.is_some();
    Detail: "detail", |it| !it.detail.is_empty();
    Slowest: "slowest", |it| it.slowest.is_some();
    Filter: "filter", |it| !it.filter.is_empty();
    Extra: "extra", |it| !it.extra.is_empty();
    By: "by", |it| it.by.is_some();
    RecursiveCallsOnly: "recursive_calls_only", |it| it.recursive_calls_only.is_some();
    NoTimes: "no_times", |it| it.no_times;
    Percentiles: "percentiles", |it| it.percentiles;
    Depth: "depth", |it| it.depth.is_some();
    MinPercent: "min_percent", |it| it.min_percent.is_some();
    Sort: "sort", |it| it.sort.is_some();
    Reverse: "reverse", |it| it.reverse;
    Top: "top", |it| it.top.is_some();
    Machine: "machine", |it| it.machine.is_some();
    FailAbove: "fail_above", |it| it.fail_above.is_some();
    NoAllocations: "no_allocations", |it| it.no_allocations;
    Noise: "noise", |it| it.noise.is_some();
    Baseline: "baseline", |_| false;
    Output: "output", |_| false;
}

impl Choice {
    /// Whether `view` lists it. One that can sort can do so either way.
    pub fn is_taken_by(self, view: &View) -> bool {
        view.takes.contains(&if self == Self::Reverse {
            Self::Sort
        } else {
            self
        })
    }

    /// Whether it takes calls out of every figure.
    pub fn narrows(self) -> bool {
        use Choice::{Detail, Focus, From, Hide, Slowest, To};
        matches!(self, Focus | Hide | From | To | Detail | Slowest)
    }
}

impl Options {
    /// The name of `choice` for the user.
    pub(crate) fn name(&self, choice: Choice) -> String {
        let field = choice.field();
        (self.spell).map_or_else(|| format!("`{field}`"), |spell| spell(field))
    }

    pub(crate) fn given(&self) -> impl Iterator<Item = Choice> {
        (Choice::ALL.iter().copied()).filter(|choice| choice.is_given(self))
    }
}
