//! Finds the function that the loader would bind an import to, as it is first called.
//!
//! Letting the loader do it would overwrite the stand-in, and other threads' calls would be missed
//! until it was back.

use super::object::{Import, Object};
use super::{look_up, was_there_at_start};

/// `None` if it is not certain.
pub fn target_of(objects: &[Object], at: usize, import: &Import) -> Option<usize> {
    let object = &objects[at];
    // The program's own stub for a function would be found first.
    let is_program = object.path().is_empty();
    let from = if is_program {
        libc::RTLD_NEXT
    } else {
        libc::RTLD_DEFAULT
    };
    let global = look_up(from, import.name, object.version_of(import));
    if was_there_at_start(object.extent().start) {
        return global;
    }
    let local = (group_of(objects, at).into_iter())
        .find_map(|library| Some((library, library.definition(import.name)?)));
    match (global, local) {
        // Which comes first depends on a flag of `dlopen`, `RTLD_DEEPBIND`, that cannot be read.
        (Some(global), Some((library, _))) if !library.contains(global) => {
            crate::notes::leave(&format!(
                "Calls of {} from {} are not counted, since two libraries define it. \
                 LD_BIND_NOW=1 settles which is meant.",
                import.name.to_string_lossy(),
                object.path().to_string_lossy(),
            ));
            None
        }
        _ => global.or(local.map(|(_, address)| address)),
    }
}

/// The library that `dlopen` was asked for as it loaded an object, and all that this one needs,
/// breadth first. Each library after that one was loaded because an earlier one needs it.
fn group_of(objects: &[Object], at: usize) -> Vec<&Object> {
    let is_needed = |at: usize| {
        let mut names = objects[..at].iter().rev().flat_map(Object::needed);
        names.any(|name| objects[at].is_called(name))
    };
    let mut group = Vec::from_iter((0..=at).rfind(|&at| !is_needed(at)));
    let mut done = 0;
    while let Some(&needer) = group.get(done) {
        let needed = objects[needer]
            .needed()
            .filter_map(|name| objects.iter().position(|it| it.is_called(name)));
        for library in needed {
            if !group.contains(&library) {
                group.push(library);
            }
        }
        done += 1;
    }
    group.into_iter().map(|at| &objects[at]).collect()
}
