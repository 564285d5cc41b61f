//! FFTW in both precisions, by its C and Fortran names.
//!
//! Only a planner's arguments say what a plan does, so that is kept until the plan is destroyed.

mod planner;
mod plans;
mod transform;

use sigprof_core::Category;
use sigprof_core::internal::wrappers::Call as Recorded;

use self::planner::Planner;
use self::plans::Plan;
use self::transform::Transform;
use crate::hook::{Arguments, Call, Wrapper};
use crate::serving::{Guard, InLibrary};
use crate::shapes::Shapes;

static SHAPES: Shapes<Transform> = Shapes::new();

struct Function {
    action: Action,
    is_fortran: bool,
}

enum Action {
    Plan(Planner),
    Execute,
    Destroy,
}

pub fn find(name: &str) -> Option<Box<dyn Wrapper>> {
    let (library, name) = name.split_once('_')?;
    let (is_double, is_fortran) = match library {
        "fftwf" => (false, false),
        "fftw" => (true, false),
        "sfftw" => (false, true),
        "dfftw" => (true, true),
        _ => return None,
    };
    let name = match is_fortran {
        true => name.strip_suffix("__").or(name.strip_suffix('_'))?,
        false => name,
    };
    let action = match name {
        "destroy_plan" => Action::Destroy,
        "execute"
        | "execute_dft"
        | "execute_dft_r2c"
        | "execute_dft_c2r"
        | "execute_r2r"
        | "execute_split_dft"
        | "execute_split_dft_r2c"
        | "execute_split_dft_c2r" => Action::Execute,
        _ => Action::Plan(Planner::named(name.strip_prefix("plan_")?, is_double)?),
    };
    Some(Box::new(Function { action, is_fortran }))
}

impl Wrapper for Function {
    fn wrap(&self, call: &mut Call) {
        let Some(_inside) = InLibrary::enter() else {
            return call.forward();
        };
        match &self.action {
            Action::Plan(planner) => {
                let arguments = Arguments {
                    words: &call.words[self.is_fortran.into()..],
                    are_by_reference: self.is_fortran,
                };
                // SAFETY: the name says what the arguments are.
                let transform = unsafe { planner.transform(arguments) };
                let plan = transform.map(|transform| Plan {
                    shape: SHAPES.number_of(transform),
                    counts: transform.counts(),
                });
                record(call, plan, false);
                plans::set(self.plan_in(call, call.returned), plan);
            }
            Action::Execute => record(call, plans::get(self.plan_in(call, call.words[0])), true),
            Action::Destroy => {
                let address = self.plan_in(call, call.words[0]);
                let plan = plans::get(address);
                // First, since another thread may be given the address as soon as it is free.
                plans::set(address, None);
                record(call, plan, false);
            }
        }
    }
}

impl Function {
    /// Fortran keeps the plan in a variable, which is the first argument of every function.
    fn plan_in(&self, call: &Call, for_c: usize) -> usize {
        let arguments = Arguments {
            words: &call.words,
            are_by_reference: true,
        };
        match self.is_fortran {
            // SAFETY: FFTW reads or has written the same variable.
            true => unsafe { arguments.element(0, 0) },
            false => for_c,
        }
    }
}

/// A plan that no wrapped planner made has no shape and no counts.
#[inline]
fn record(call: &mut Call, plan: Option<Plan>, is_executed: bool) {
    let shape = plan.map_or("", |plan| SHAPES.text(plan.shape));
    let mut recorded = Recorded::new(call.name(), shape, Category::Signal);
    if let Some(plan) = plan.filter(|_| is_executed) {
        [recorded.ops, recorded.bytes, recorded.items] = plan.counts;
    }
    let _call = Guard::begin(&recorded);
    call.forward();
}
