//! Puts stand-ins among the imports of each object that is loaded.

mod lazy;
mod object;

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::object::{Import, Kind, Object};
use crate::libraries::{self, Wrapped, gnuradio};
use crate::{dlsym, keeping_errno};

/// How many objects had ever been loaded when they were last looked at.
static LOADS_SEEN: AtomicUsize = AtomicUsize::new(0);

/// Where the program is, and then each library that it started with.
static AT_START: OnceLock<Vec<Range<usize>>> = OnceLock::new();

pub fn wrap_first_objects() {
    if AT_START.get().is_none() {
        wrap_new_objects();
    }
}

/// The caller is the loader, so no object is half loaded, and none can be unloaded meanwhile.
pub fn wrap_new_objects() {
    if Object::loads() == LOADS_SEEN.load(Ordering::Relaxed) {
        return;
    }
    let (objects, loads) = Object::all();
    AT_START.get_or_init(|| objects.iter().map(Object::extent).collect());
    // A `dlopen` that failed counts too. Looking at an old object again does no harm.
    let new = loads - LOADS_SEEN.swap(loads, Ordering::Relaxed);
    let first_new = objects.len().saturating_sub(new);
    let had_blocks = gnuradio::is_loaded();
    keeping_errno(|| {
        (first_new..objects.len()).for_each(|at| wrap_imports(&objects, at));
        if !had_blocks && gnuradio::is_loaded() {
            (0..objects.len()).for_each(|at| wrap_imports(&objects, at));
        }
    });
}

fn wrap_imports(objects: &[Object], at: usize) {
    let object = &objects[at];
    if is_in_this_library(object.extent().start) {
        return;
    }
    for import in object.imports() {
        let wrapped = import.name.to_str().ok().and_then(libraries::find);
        if wrapped.is_none() && import.name != c"dlsym" {
            continue;
        }
        let old = import.slot.load(Ordering::Relaxed);
        let new = match wrapped {
            _ if is_in_this_library(old) => None,
            Some(kernel @ Wrapped::Kernel(_)) => redirected_kernel(&import, old, kernel),
            Some(function) => {
                target_of(objects, at, &import, old).and_then(|real| function.stand_in_for(real))
            }
            None => target_of(objects, at, &import, old)
                .filter(|&real| real == libc::dlsym as *const () as usize)
                .map(|_| dlsym::stand_in as *const () as usize),
        };
        new.inspect(|&new| object.rebind(&import, old, new));
    }
}

/// The function that an import leads to, unless that is in the program itself.
///
/// A program that takes a function's address may have a stub for it, which goes through the
/// program's own import, and so is wrapped there.
fn target_of(objects: &[Object], at: usize, import: &Import, value: usize) -> Option<usize> {
    let is_unbound = import.kind == Kind::Call
        && objects[at].contains(value)
        && import.own_definition != Some(value);
    let target = match is_unbound {
        true => lazy::target_of(objects, at, import)?,
        false => value,
    };
    let is_in_library = objects[1..].iter().any(|it| it.contains(target));
    (is_in_library && import.kind != Kind::Copy).then_some(target)
}

/// A kernel of VOLK is a variable that points to a function, and that VOLK sets on the first call.
/// Callers are given a variable of ours, whose function calls through VOLK's.
///
/// A program may have its own copy of the variable, which the loader has everyone use. That copy
/// is then made ours, and VOLK is given back the original.
fn redirected_kernel(import: &Import, value: usize, kernel: Wrapped<'_>) -> Option<usize> {
    // SAFETY: it is the address of a variable that holds a function's address.
    let read = |variable: usize| unsafe { *(variable as *const usize) };
    if import.kind == Kind::Copy {
        let original = look_up(libc::RTLD_NEXT, import.name, None)?;
        return kernel.stand_in_for(original).map(read);
    }
    let is_variable = import.kind == Kind::Address && value != 0;
    match (
        is_variable.then(|| is_in_this_library(read(value)))?,
        import.own_definition,
    ) {
        (true, original) => original,
        (false, Some(_)) => None,
        (false, None) => kernel.stand_in_for(value),
    }
}

fn look_up(handle: *mut c_void, name: &CStr, version: Option<&CStr>) -> Option<usize> {
    // SAFETY: the handle is one of the two that are no pointers. A failure is not the program's.
    unsafe {
        let address = match version {
            Some(version) => libc::dlvsym(handle, name.as_ptr(), version.as_ptr()),
            None => libc::dlsym(handle, name.as_ptr()),
        };
        libc::dlerror();
        Some(address.addr()).filter(|&address| address != 0)
    }
}

fn extent_at_start(address: usize) -> Option<&'static Range<usize>> {
    AT_START.get()?.iter().find(|it| it.contains(&address))
}

pub fn was_there_at_start(address: usize) -> bool {
    extent_at_start(address).is_some()
}

pub fn is_in_this_library(address: usize) -> bool {
    extent_at_start((&raw const LOADS_SEEN).addr()).is_some_and(|it| it.contains(&address))
}

/// The path of the object at `address`.
pub fn path_at(address: usize) -> Option<&'static CStr> {
    let mut found = MaybeUninit::uninit();
    // SAFETY: it fills in the path unless it returns 0.
    unsafe {
        (libc::dladdr(address as *const c_void, found.as_mut_ptr()) != 0)
            .then(|| CStr::from_ptr(found.assume_init().dli_fname))
    }
}

/// Makes `dlclose` leave the object at `address` where it is. Returns whether it will.
pub fn keep_loaded(address: usize) -> bool {
    let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
    // SAFETY: it loads nothing.
    let keep = |path: &CStr| !unsafe { libc::dlopen(path.as_ptr(), flags) }.is_null();
    was_there_at_start(address) || path_at(address).is_some_and(keep)
}
