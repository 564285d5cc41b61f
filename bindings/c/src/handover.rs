//! Contexts and flows, which carry work to other threads. Null stands for one that is not recorded.

use std::ffi::c_int;
use std::time::{Duration, Instant};

use sigprof_core::{Context, Entered, Flow};

use crate::call;
use crate::failure::{contain, status};
use crate::scope::sigprof_is_on;
use crate::stack::{Handle, Stack, TASKS};
use crate::text::Text;

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_context_current() -> Option<Box<Context>> {
    contain(|| Ok(sigprof_is_on().then(|| Box::new(Context::current()))))?
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_context_copy(context: Option<&Context>) -> Option<Box<Context>> {
    contain(|| Ok(context.cloned().map(Box::new)))?
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_context_free(context: Option<Box<Context>>) {
    drop_contained(context);
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_context_enter(context: Option<&Context>) -> Handle {
    context.map_or_else(Handle::default, |context| keep(|| context.enter()))
}

fn keep(enter: impl FnOnce() -> Entered) -> Handle {
    contain(|| Ok(Stack::push(&TASKS, || Some(enter())))).unwrap_or_default()
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_flow_begin(
    name: Text<'_>,
    budget_ns: u64,
    detail: Text<'_>,
) -> Option<Box<Flow>> {
    sigprof_flow_begin_ago(name, budget_ns, detail, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_flow_begin_ago(
    name: Text<'_>,
    budget_ns: u64,
    detail: Text<'_>,
    age_ns: u64,
) -> Option<Box<Flow>> {
    if !sigprof_is_on() {
        return None;
    }
    contain(|| {
        let mut flow = Flow::begin(name.name()?.to_owned());
        if let Some(budget) = call::budget(budget_ns) {
            flow = flow.budget(budget);
        }
        let age = (age_ns > 0).then(|| Duration::from_nanos(age_ns));
        if let Some(sampled_at) = age.and_then(|age| Instant::now().checked_sub(age)) {
            flow = flow.since(sampled_at);
        }
        let detail = detail.detail().into_owned();
        Ok(Box::new(flow.detail(|| detail)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_flow_enter(flow: Option<&Flow>) -> Handle {
    flow.map_or_else(Handle::default, |flow| keep(|| flow.enter()))
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_flow_end(flow: Option<Box<Flow>>) {
    drop_contained(flow);
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_flow_abandon(flow: Option<Box<Flow>>) {
    contain(|| Ok(flow.map(|flow| flow.abandon())));
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_leave(task: Handle) -> c_int {
    status(|| Stack::end(&TASKS, task))
}

fn drop_contained<T>(value: T) {
    contain(|| {
        drop(value);
        Ok(())
    });
}
