//! Reads a program or library where the loader has put it.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{iter, ptr, slice};

use libc::{Elf64_Phdr, Elf64_Sym};

/// The tags of the dynamic section that are used here.
mod tag {
    pub const NEEDED: i64 = 1;
    pub const PLT_RELOCATIONS_SIZE: i64 = 2;
    pub const STRINGS: i64 = 5;
    pub const SYMBOLS: i64 = 6;
    pub const RELOCATIONS: i64 = 7;
    pub const RELOCATIONS_SIZE: i64 = 8;
    pub const SONAME: i64 = 14;
    pub const PLT_RELOCATIONS: i64 = 23;
    pub const GNU_HASH: i64 = 0x6fff_fef5;
    pub const SYMBOL_VERSIONS: i64 = 0x6fff_fff0;
    pub const VERSIONS_NEEDED: i64 = 0x6fff_fffe;
}

#[cfg(target_arch = "x86_64")]
const KINDS: [(u32, Kind); 4] = [
    (1, Kind::Address),
    (5, Kind::Copy),
    (6, Kind::Address),
    (7, Kind::Call),
];
#[cfg(target_arch = "aarch64")]
const KINDS: [(u32, Kind); 4] = [
    (257, Kind::Address),
    (1024, Kind::Copy),
    (1025, Kind::Address),
    (1026, Kind::Call),
];

/// It is valid for as long as nothing is unloaded.
#[derive(Clone, Copy)]
pub struct Object {
    base: usize,
    path: &'static CStr,
    soname: Option<&'static CStr>,
    segments: &'static [Elf64_Phdr],
    dynamic: &'static [Dynamic],
}

/// A place that the loader fills from a symbol.
pub struct Import {
    pub name: &'static CStr,
    pub kind: Kind,
    pub slot: &'static AtomicUsize,
    /// Where the same object defines it, if it does.
    pub own_definition: Option<usize>,
    symbol: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The address of a function or a variable.
    Address,
    /// The address of a function, which may be looked up only as it is first called.
    Call,
    /// The program's own copy of a library's variable.
    Copy,
}

#[repr(C)]
struct Dynamic {
    tag: i64,
    value: usize,
}

#[repr(C)]
struct Relocation {
    offset: usize,
    kind: u32,
    symbol: u32,
    addend: i64,
}

/// `Elf64_Verneed`. Its offsets count from itself, as those of a [`Version`] do.
#[repr(C)]
struct VersionsOfLibrary {
    _format_and_name: [u32; 2],
    first_version: u32,
    next: u32,
}

/// `Elf64_Vernaux`.
#[repr(C)]
struct Version {
    _hash: u32,
    _flags: u16,
    number: u16,
    name: u32,
    next: u32,
}

impl Object {
    /// All objects in the order of their loading, and how many have ever been loaded.
    pub fn all() -> (Vec<Self>, usize) {
        unsafe extern "C" fn add(
            info: *mut libc::dl_phdr_info,
            _: usize,
            all: *mut c_void,
        ) -> c_int {
            // SAFETY: the loader describes an object, and passes on the pointer from below.
            unsafe {
                let (objects, loads) = &mut *all.cast::<(Vec<Object>, usize)>();
                objects.push(Object::new(&*info));
                *loads = (*info).dlpi_adds as usize;
            }
            0
        }

        let mut all = (Vec::new(), 0);
        // SAFETY: `add` takes the pointer for what it is.
        unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut all).cast()) };
        all
    }

    /// How many have ever been loaded.
    pub fn loads() -> usize {
        unsafe extern "C" fn first(
            info: *mut libc::dl_phdr_info,
            _: usize,
            _: *mut c_void,
        ) -> c_int {
            // SAFETY: the loader describes an object.
            unsafe { (*info).dlpi_adds as c_int }
        }

        // SAFETY: it stops at the first result that is not 0, and returns that.
        unsafe { libc::dl_iterate_phdr(Some(first), ptr::null_mut()) as usize }
    }

    unsafe fn new(info: &libc::dl_phdr_info) -> Self {
        let base = info.dlpi_addr as usize;
        // SAFETY: the loader has mapped the headers, and the section that one of them describes.
        unsafe {
            let segments = slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
            let dynamic = segments.iter().find(|it| it.p_type == libc::PT_DYNAMIC);
            let dynamic = dynamic.map_or(&[][..], |it| {
                let len = it.p_memsz as usize / size_of::<Dynamic>();
                slice::from_raw_parts((base + it.p_vaddr as usize) as *const Dynamic, len)
            });
            let object = Self {
                base,
                path: CStr::from_ptr(info.dlpi_name),
                soname: None,
                segments,
                dynamic,
            };
            let soname = (object.values(tag::SONAME).next()).and_then(|at| object.string(at));
            Self { soname, ..object }
        }
    }

    /// Empty for the program itself.
    pub fn path(&self) -> &CStr {
        self.path
    }

    pub fn contains(&self, address: usize) -> bool {
        self.has_segment_at(address, libc::PT_LOAD, 0)
    }

    /// The addresses from its first segment to its last.
    pub fn extent(&self) -> Range<usize> {
        let loaded = self.ranges(libc::PT_LOAD, 0);
        (loaded.reduce(|first, last| first.start..last.end)).unwrap_or_default()
    }

    fn has_segment_at(&self, address: usize, kind: u32, flags: u32) -> bool {
        self.ranges(kind, flags).any(|it| it.contains(&address))
    }

    fn ranges(&self, kind: u32, flags: u32) -> impl Iterator<Item = Range<usize>> {
        let is_wanted = move |it: &&Elf64_Phdr| it.p_type == kind && it.p_flags & flags == flags;
        self.segments.iter().filter(is_wanted).map(|it| {
            let start = self.base + it.p_vaddr as usize;
            start..start + it.p_memsz as usize
        })
    }

    fn values(&self, tag: i64) -> impl Iterator<Item = usize> {
        let entries = self.dynamic.iter().take_while(|it| it.tag != 0);
        entries.filter(move |it| it.tag == tag).map(|it| it.value)
    }

    /// The loader adds the base to some of these, and not to others.
    fn table<T>(&self, tag: i64) -> Option<*const T> {
        let value = self.values(tag).next()?;
        Some((value + if value < self.base { self.base } else { 0 }) as *const T)
    }

    fn string(&self, offset: usize) -> Option<&'static CStr> {
        // SAFETY: the offset is one that the object gives into its own strings.
        Some(unsafe { CStr::from_ptr(self.table::<c_char>(tag::STRINGS)?.add(offset)) })
    }

    /// The names of the libraries that it was linked to.
    pub fn needed(&self) -> impl Iterator<Item = &'static CStr> {
        self.values(tag::NEEDED).filter_map(|at| self.string(at))
    }

    pub fn is_called(&self, name: &CStr) -> bool {
        let folder = self.path.to_bytes().strip_suffix(name.to_bytes());
        folder.is_some_and(|folder| matches!(folder, [] | [.., b'/'])) || self.soname == Some(name)
    }

    pub fn imports(&self) -> impl Iterator<Item = Import> {
        let symbols = self.table::<Elf64_Sym>(tag::SYMBOLS);
        let strings = self.table::<c_char>(tag::STRINGS);
        let tables = [
            (tag::RELOCATIONS, tag::RELOCATIONS_SIZE),
            (tag::PLT_RELOCATIONS, tag::PLT_RELOCATIONS_SIZE),
        ];
        let relocations = tables.into_iter().filter_map(|(table, size)| {
            let len = self.values(size).next()? / size_of::<Relocation>();
            let table = self.table::<Relocation>(table).filter(|_| len > 0)?;
            // SAFETY: the loader has gone through the same table.
            Some(unsafe { slice::from_raw_parts(table, len) })
        });
        relocations.flatten().filter_map(move |relocation| {
            let &(_, kind) = KINDS.iter().find(|(it, _)| *it == relocation.kind)?;
            let slot = (self.base + relocation.offset) as *mut usize;
            if relocation.addend != 0 || !slot.is_aligned() {
                return None;
            }
            // SAFETY: the relocation names one of the object's symbols, and a place in the object.
            unsafe {
                let symbol = &*symbols?.add(relocation.symbol as usize);
                Some(Import {
                    name: CStr::from_ptr(strings?.add(symbol.st_name as usize)),
                    kind,
                    slot: AtomicUsize::from_ptr(slot),
                    own_definition: self.address_of(symbol),
                    symbol: relocation.symbol as usize,
                })
            }
        })
    }

    /// `None` if it is not defined here, or if its address is chosen at run time.
    fn address_of(&self, symbol: &Elf64_Sym) -> Option<usize> {
        const INDIRECT: u8 = 10;
        (symbol.st_shndx != 0 && symbol.st_info & 0xf != INDIRECT)
            .then(|| self.base + symbol.st_value as usize)
    }

    /// Where it defines `name`, by its GNU hash table.
    pub fn definition(&self, name: &CStr) -> Option<usize> {
        let step = |hash: u32, &byte: &u8| hash.wrapping_mul(33).wrapping_add(byte.into());
        let hash = name.to_bytes().iter().fold(5381, step);
        let table = self.table::<u32>(tag::GNU_HASH)?;
        let symbols = self.table::<Elf64_Sym>(tag::SYMBOLS)?;
        // SAFETY: the table is a header, a filter of 64-bit words, the buckets, and a word for each
        // symbol from the first that is hashed. The lowest bit of that ends a bucket.
        unsafe {
            let [buckets, first_hashed, filter_words] = table.cast::<[u32; 3]>().read();
            let firsts = table.add(4 + 2 * filter_words as usize);
            let first = *firsts.add(hash.checked_rem(buckets)? as usize);
            let is_last = |at: u32| *firsts.add((buckets + at - first_hashed) as usize) & 1 == 1;
            let first = Some(first).filter(|&first| first >= first_hashed.max(1));
            iter::successors(first, |&at| (!is_last(at)).then_some(at + 1))
                .map(|at| &*symbols.add(at as usize))
                .filter(|symbol| self.string(symbol.st_name as usize) == Some(name))
                .find_map(|symbol| self.address_of(symbol))
        }
    }

    /// The version that it asks for, such as `GLIBC_2.3.2`.
    pub fn version_of(&self, import: &Import) -> Option<&'static CStr> {
        /// The entries of a list, each of which says how far on the next is.
        unsafe fn list<T: 'static>(
            first: *const T,
            next: impl Fn(&T) -> u32,
        ) -> impl Iterator<Item = (*const T, &'static T)> {
            // SAFETY: the caller passes the start of such a list.
            unsafe {
                let step = move |&at: &*const T| match next(&*at) {
                    0 => None,
                    bytes => Some(at.byte_add(bytes as usize)),
                };
                iter::successors(Some(first), step).map(|at| (at, &*at))
            }
        }

        let numbers = self.table::<u16>(tag::SYMBOL_VERSIONS)?;
        let libraries = self.table::<VersionsOfLibrary>(tag::VERSIONS_NEEDED)?;
        // SAFETY: there is a number for each symbol, and a list of versions for each library.
        unsafe {
            let number = *numbers.add(import.symbol) & 0x7fff;
            let mut versions = list(libraries, |it| it.next).flat_map(|(at, library)| {
                let first = at.byte_add(library.first_version as usize);
                list(first.cast::<Version>(), |it| it.next)
            });
            self.string(versions.find(|(_, it)| it.number == number)?.1.name as usize)
        }
    }

    /// Changes an import from `old` to `new`, although the loader may have made it read-only.
    pub fn rebind(&self, import: &Import, old: usize, new: usize) {
        // SAFETY: it only reads a setting.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let page_of = |address: usize| address & !(page_size - 1);
        let address = import.slot.as_ptr().addr();
        let is_read_only = (self.ranges(libc::PT_GNU_RELRO, 0))
            .any(|it| (page_of(it.start)..page_of(it.end)).contains(&address));
        let allow = |access| {
            // SAFETY: the page is one of data, and stays readable.
            !is_read_only
                || unsafe { libc::mprotect(page_of(address) as _, page_size, access) } == 0
        };
        if self.has_segment_at(address, libc::PT_LOAD, libc::PF_W)
            && allow(libc::PROT_READ | libc::PROT_WRITE)
        {
            let _ = (import.slot).compare_exchange(old, new, Ordering::Release, Ordering::Relaxed);
            allow(libc::PROT_READ);
        }
    }
}
