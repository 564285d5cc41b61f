//! Turns an address into an offset in one build of a file.
//!
//! It asks the kernel and not the loader, whose locks the program needs and a `fork` leaves held.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::builds;
use crate::model::samples::Site;

const DELETED: &str = " (deleted)";

#[derive(Default)]
pub struct Libraries {
    /// Those of code, in the order of their addresses.
    mappings: Vec<Mapping>,
    pub newly_seen: Vec<Site>,
}

#[derive(Debug)]
struct Mapping {
    addresses: Range<u64>,
    offset: u64,
    inode: u64,
    name: Arc<str>,
    /// Found at its first sample. It is empty if the file was gone by then.
    build: Option<Arc<str>>,
}

impl Libraries {
    /// Comes before the sites of these addresses are asked for, since libraries come and go.
    pub fn check(&mut self, addresses: impl Iterator<Item = u64>) {
        let used = BTreeSet::from_iter(addresses.map(|address| self.position(address)));
        let is_there = |at: Option<usize>| at.is_some_and(|at| self.mappings[at].is_there());
        if !used.into_iter().all(is_there) {
            let maps = fs::read("/proc/self/maps").unwrap_or_default();
            self.update(&String::from_utf8_lossy(&maps));
        }
    }

    fn update(&mut self, maps: &str) {
        let mut mappings = Vec::from_iter(maps.lines().filter_map(Mapping::of_code));
        for new in &mut mappings {
            let old = (self.position(new.addresses.start)).map(|at| &self.mappings[at]);
            let same = old.filter(|old| (old.inode, &old.name) == (new.inode, &new.name));
            new.build = same.and_then(|old| old.build.clone());
        }
        self.mappings = mappings;
    }

    fn position(&self, address: u64) -> Option<usize> {
        let at = (self.mappings).partition_point(|it| it.addresses.end <= address);
        (self.mappings.get(at)?.addresses.contains(&address)).then_some(at)
    }

    pub fn site(&mut self, address: u64) -> Site {
        let Some(mapping) = self.position(address).map(|at| &mut self.mappings[at]) else {
            return Site::within("[unloaded]".into());
        };
        let is_new = mapping.build.is_none();
        let build = mapping.build.take().unwrap_or_else(|| mapping.find_build());
        let site = Site {
            offset: (!build.is_empty()).then(|| address - mapping.addresses.start + mapping.offset),
            build: mapping.build.insert(build).clone(),
            ..Site::within(mapping.name.clone())
        };
        (self.newly_seen).extend((is_new && site.offset.is_some()).then(|| site.clone()));
        site
    }
}

impl Mapping {
    /// Reads a line such as `7f2c1000-7f2c9000 r-xp 00026000 fe:00 1835 /usr/lib/libm.so.6`.
    fn of_code(line: &str) -> Option<Self> {
        let mut fields = line.splitn(6, ' ');
        let [addresses, access, offset, _, inode] = [(); 5].map(|()| fields.next());
        access?.contains('x').then_some(())?;
        let hexadecimal = |digits| u64::from_str_radix(digits, 16).ok();
        let (start, end) = addresses?.split_once('-')?;
        Some(Self {
            addresses: hexadecimal(start)?..hexadecimal(end)?,
            offset: hexadecimal(offset?)?,
            inode: inode?.parse().ok()?,
            name: match fields.next().unwrap_or_default().trim_start() {
                "" => "[generated]".into(),
                name => name.strip_suffix(DELETED).unwrap_or(name).into(),
            },
            build: None,
        })
    }

    /// The path of the file that is mapped there now.
    fn link(&self) -> Option<String> {
        let Range { start, end } = self.addresses;
        let link = fs::read_link(format!("/proc/self/map_files/{start:x}-{end:x}"));
        Some(link.ok()?.to_string_lossy().into_owned())
    }

    fn is_there(&self) -> bool {
        let is_its = |link: String| *link.strip_suffix(DELETED).unwrap_or(&link) == *self.name;
        self.inode == 0 || self.link().is_some_and(is_its)
    }

    /// The file is read first. If it has not been replaced afterwards, it is the one that is mapped.
    fn find_build(&self) -> Arc<str> {
        let build = (self.inode != 0).then(|| builds::of_file(Path::new(&*self.name)));
        let is_mapped = |_: &String| self.link().is_some_and(|link| *link == *self.name);
        build.flatten().filter(is_mapped).unwrap_or_default().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_in_the_code_that_is_mapped_there_now() {
        let mut libraries = Libraries::default();
        let maps = "1000-2000 r--p 00000000 fe:00 7    /opt/my radar/rx\n\
                    2000-3000 r-xp 00001000 fe:00 7    /opt/my radar/rx (deleted)\n\
                    5000-6000 rwxp 00000000 00:00 0 \n";
        libraries.update(maps);
        libraries.mappings[0].build = Some("ab12".into());
        libraries.update(maps);
        let names = [0x1fff, 0x2000, 0x3000, 0x5fff].map(|it| libraries.site(it).library);
        let expected = [
            "[unloaded]",
            "/opt/my radar/rx",
            "[unloaded]",
            "[generated]",
        ];
        assert_eq!(names, expected.map(Arc::from));
        assert_eq!(libraries.site(0x2034).offset, Some(0x1034));

        libraries.update(&maps.replace(" 7 ", " 8 "));
        assert_eq!(libraries.site(0x2034).offset, None);
    }
}
