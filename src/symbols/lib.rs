//! Names the functions that a profile's samples were taken in.
//!
//! It is a package of its own since the readers of debug information take long to compile, and a
//! program that only records or prints scopes needs none of them.
//!
//! ```
//! # use sigprof_core as sigprof;
//! let session = sigprof::Config::new().sample(1000).start()?;
//! let mut profile = session.finish()?;
//! for warning in sigprof_symbols::name_functions(&mut profile) {
//!     eprintln!("{warning}");
//! }
//! println!("{profile}");
//! # Ok::<(), sigprof::Error>(())
//! ```

mod frames;
mod library;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use sigprof_core::Profile;
use sigprof_core::internal::Site;
use sigprof_core::internal::builds::Copies;

use self::library::Library;
#[doc(hidden)]
pub use self::library::is_static;

/// With more than this many open, all are closed.
const MOST_OPEN: usize = 256;

type PathAndBuild = (PathBuf, Arc<str>);

/// They stay open, since a running program's profile is named again and again.
static OPEN: Mutex<BTreeMap<PathAndBuild, Option<Library>>> = Mutex::new(BTreeMap::new());

/// Gives each sample the name of its function, with the file and line where those are known.
///
/// The names come only from the very build that ran, or from the recorder's copy of it. It returns
/// a warning for each library of which neither is there. Such samples stay as they are.
pub fn name_functions(profile: &mut Profile) -> Vec<String> {
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    if open.len() > MOST_OPEN {
        open.clear();
    }
    let (copies, mut paths, mut missing) = (Copies::of_user(), BTreeMap::new(), BTreeSet::new());
    let mut name = |site: &Site| {
        let offset = site.offset?;
        let path = (paths.entry((site.library.clone(), site.build.clone())))
            .or_insert_with(|| Copies::find(copies.as_ref(), site));
        let library = path.clone().and_then(|path| {
            let entry = open.entry((path, site.build.clone()));
            (entry.or_insert_with_key(|(path, build)| Library::open(path, build))).as_ref()
        });
        missing.extend(library.is_none().then(|| site.library.clone()));
        Some(Site {
            library: site.library.clone(),
            ..library?.site(offset)
        })
    };
    for samples in profile.all_samples_mut() {
        samples.replace_sites(|site, _| name(site));
    }
    let warning =
        |library| format!("{library} has been rebuilt or is gone, so its functions have no names");
    missing.into_iter().map(warning).collect()
}
