//! Scopes, instants and gauges.

use std::ffi::{c_char, c_int};

use sigprof_core::{Scope, ScopeBuilder};

use crate::call::{CATEGORIES, Call, Site};
use crate::failure::{Failure, Result, contain, status};
use crate::places::site_at;
use crate::stack::{Handle, SCOPES, Stack};
use crate::text::Text;

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_is_on() -> bool {
    (CATEGORIES.iter()).any(|&category| Scope::named("").category(category).is_on())
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_begin(site: Option<&Site>, call: Option<&Call<'_>>) -> Handle {
    begin(site, call)
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_begin_at_(place: *const c_char, call: Option<&Call<'_>>) -> Handle {
    begin(site_at(place.addr()), call)
}

#[inline(always)]
fn begin(site: Option<&Site>, call: Option<&Call<'_>>) -> Handle {
    contain(
        #[inline(always)]
        || match site.zip(call).and_then(|(site, call)| call.at_known(site)) {
            Some(known) => Ok(keep(
                #[inline(always)]
                || known.enter(),
            )),
            None => begin_any(site, call),
        },
    )
    .unwrap_or_default()
}

#[inline(never)]
fn begin_any(site: Option<&Site>, call: Option<&Call<'_>>) -> Result<Handle> {
    if !sigprof_is_on() {
        return Ok(Handle::default());
    }
    let (builder, detail) = read(site, call)?;
    Ok(keep(|| builder.enter_with_detail(|| detail.detail())))
}

#[inline(always)]
fn keep(enter: impl FnOnce() -> Scope) -> Handle {
    Stack::push(
        &SCOPES,
        #[inline(always)]
        || Some(enter()).filter(Scope::is_recorded),
    )
}

fn read<'a>(site: Option<&Site>, call: Option<&Call<'a>>) -> Result<(ScopeBuilder<'a>, Text<'a>)> {
    let call = call.ok_or_else(|| Failure::misuse("a call is null"))?;
    Ok((call.at(site)?, call.detail))
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_end(scope: Handle) -> c_int {
    status(|| Stack::end(&SCOPES, scope))
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_add(scope: Handle, ops: u64, bytes: u64, items: u64) -> c_int {
    if !scope.is_recorded() {
        return 0;
    }
    status(|| {
        Stack::inspect(&SCOPES, scope, |scope| {
            let adders = [Scope::add_ops, Scope::add_bytes, Scope::add_items];
            for (add, count) in adders.into_iter().zip([ops, bytes, items]) {
                if count != 0 {
                    add(scope, count);
                }
            }
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_instant(call: Option<&Call<'_>>) -> c_int {
    status(|| read(None, call).map(|(builder, detail)| builder.instant(|| detail.detail())))
}

#[unsafe(no_mangle)]
pub extern "C" fn sigprof_gauge(name: Text<'_>, value: f64) -> c_int {
    status(|| name.name().map(|name| sigprof_core::set_gauge(name, value)))
}
