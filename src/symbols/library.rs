//! The symbols and the debug information of one program or library.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use addr2line::{Loader, demangle_auto};
use memmap2::Mmap;
use object::{Object, ObjectSegment, ObjectSymbol, SymbolKind};
use sigprof_core::internal::{Site, builds};

use crate::frames::{self, Frame};

pub struct Library {
    /// The offsets of each, and the address of the first.
    segments: Vec<(Range<u64>, u64)>,
    /// In the order of their addresses. The loader's would not do: in a stripped library, it takes
    /// the code between two symbols for a part of the first.
    symbols: Vec<(Range<u64>, String)>,
    debug: Option<Loader>,
}

impl Library {
    pub fn open(path: &Path, build: &str) -> Option<Self> {
        let bytes = map(path)?;
        let file = object::File::parse(&*bytes).ok()?;
        let segments = file.segments().map(|segment| {
            let (start, length) = segment.file_range();
            (start..start.saturating_add(length), segment.address())
        });
        let mut library = Self {
            segments: segments.collect(),
            symbols: Vec::new(),
            debug: Loader::new(path).ok(),
        };
        for path in debug_file(build).as_deref().into_iter().chain([path]) {
            library.add_symbols(path);
        }
        // Of several names for one function, such as `exp` and `__exp`, the plainest comes first.
        let order = |(addresses, name): &(Range<u64>, String)| (addresses.start, name.len());
        library.symbols.sort_by_key(order);
        (library.symbols).dedup_by_key(|(addresses, _)| addresses.start);
        Some(library)
    }

    fn add_symbols(&mut self, path: &Path) -> Option<()> {
        let bytes = map(path)?;
        let file = object::File::parse(&*bytes).ok()?;
        let all = file.symbols().chain(file.dynamic_symbols());
        let functions = all.filter(|it| it.kind() == SymbolKind::Text && it.size() > 0);
        self.symbols.extend(functions.filter_map(|it| {
            let addresses = it.address()..it.address().checked_add(it.size())?;
            Some((addresses, it.name().ok()?.split('@').next()?.to_owned()))
        }));
        Some(())
    }

    /// The names of the code at an offset in the file. They are empty if it has none.
    pub fn site(&self, offset: u64) -> Site {
        let mut segments = self.segments.iter();
        let Some((offsets, first)) = segments.find(|(offsets, _)| offsets.contains(&offset)) else {
            return Site::default();
        };
        let address = first.wrapping_add(offset - offsets.start);
        frames::site(
            self.frames(address).unwrap_or_default(),
            self.symbol(address),
        )
    }

    fn symbol(&self, address: u64) -> Option<String> {
        let after = (self.symbols).partition_point(|(addresses, _)| addresses.start <= address);
        let (addresses, name) = &self.symbols[after.checked_sub(1)?];
        (addresses.contains(&address)).then(|| demangle_auto(name.into(), None).into_owned())
    }

    /// Innermost first.
    fn frames(&self, address: u64) -> Option<Vec<Frame>> {
        let (mut found, mut frames) = (self.debug.as_ref()?.find_frames(address).ok()?, Vec::new());
        while let Some(frame) = found.next().ok()? {
            let name = frame.function.as_ref().and_then(|it| it.raw_name().ok());
            let place = frame.location.as_ref();
            frames.push(Frame {
                function: demangle_auto(name.unwrap_or_default(), None).into_owned(),
                file: place.and_then(|it| it.file).unwrap_or_default().into(),
                line: place.and_then(|it| it.line),
            });
        }
        Some(frames)
    }
}

#[allow(unsafe_code)]
fn map(path: &Path) -> Option<Mmap> {
    // SAFETY: a linker replaces such a file, and does not write into it. The loader relies on that too.
    unsafe { Mmap::map(&File::open(path).ok()?) }.ok()
}

/// Whether the file is a program that runs with no dynamic loader. It is no API.
#[must_use]
pub fn is_static(path: &Path) -> bool {
    let Some(bytes) = map(path) else {
        return false;
    };
    object::File::parse(&*bytes).is_ok_and(|file| file.section_by_name(".interp").is_none())
}

/// Where a distribution's package of debug symbols puts them. Only the symbols are read: the lines
/// take long to unpack, and are of source that the user does not have.
fn debug_file(build: &str) -> Option<PathBuf> {
    let (folder, name) = build.split_at_checked(2)?;
    let path = PathBuf::from(format!("/usr/lib/debug/.build-id/{folder}/{name}.debug"));
    (builds::of_file(&path)? == build).then_some(path)
}
