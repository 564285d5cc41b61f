//! Where in the code threads were found, and how often.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// A place in the code. The recorder knows its offset, and a report puts its names in place of that.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    /// From the start of the library's file.
    pub offset: Option<u64>,
    /// The path of a program or a library, or a name such as `[vdso]`.
    pub library: Arc<str>,
    /// Which [build](crate::internal::builds) of the library the offset is in.
    pub build: Arc<str>,
    /// It is empty if it is not known, like the texts below.
    pub function: Arc<str>,
    /// The function that the compiler has made it a part of.
    pub inlined_into: Arc<str>,
    /// The source file.
    pub file: Arc<str>,
    /// In that file.
    pub line: Option<u32>,
}

/// Some samples, and the processor time that they stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hits {
    /// The processor time.
    pub time: Duration,
    /// How many samples there were.
    pub count: u64,
}

/// The samples of one row, of one incident, or of the code outside any scope.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Samples(BTreeMap<Arc<Site>, Hits>);

/// All the samples of one function, or of a library's code that has no names.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    /// The one that took the most time.
    pub site: &'a Site,
    /// Of all its sites.
    pub hits: Hits,
}

/// One sample, for as long as a late call may need it.
#[derive(Clone, Debug)]
pub struct Sighting {
    /// In nanoseconds since recording began.
    pub at: u64,
    /// As in a span.
    pub thread: u32,
    /// The innermost row that was open.
    pub row: u32,
    /// Where the thread was.
    pub site: Arc<Site>,
    /// The processor time that it stands for.
    pub time: Duration,
}

impl Site {
    /// Somewhere in a library.
    #[must_use]
    pub fn within(library: Arc<str>) -> Self {
        Self {
            library,
            ..Self::default()
        }
    }

    /// Without its folder.
    #[must_use]
    pub fn library_name(&self) -> &str {
        self.library.rsplit('/').next().unwrap_or_default()
    }

    /// The function's name, or else the library's.
    #[must_use]
    pub fn name(&self) -> &str {
        match &*self.function {
            "" => self.library_name(),
            function => function,
        }
    }
}

impl Hits {
    /// A single sample.
    #[must_use]
    pub fn one(time: Duration) -> Self {
        Self { time, count: 1 }
    }

    /// Takes in further samples.
    pub fn add(&mut self, more: Self) {
        self.time = self.time.saturating_add(more.time);
        self.count = self.count.saturating_add(more.count);
    }
}

impl Samples {
    pub(crate) const NONE: &Self = &Self(BTreeMap::new());

    /// Whether there are none.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each site once.
    pub fn sites(&self) -> impl ExactSizeIterator<Item = (&Arc<Site>, Hits)> {
        self.0.iter().map(|(site, &hits)| (site, hits))
    }

    /// Takes in samples at one site.
    pub fn count(&mut self, site: Arc<Site>, hits: Hits) {
        self.0.entry(site).or_default().add(hits);
    }

    /// Takes in all of `other`.
    pub fn add(&mut self, other: &Self) {
        (other.sites()).for_each(|(site, hits)| self.count(site.clone(), hits));
    }

    /// Of all sites.
    #[must_use]
    pub fn sum(&self) -> Hits {
        let mut sum = Hits::default();
        self.0.values().for_each(|&hits| sum.add(hits));
        sum
    }

    /// Moves the samples of each site to the one that `replace` gives, if it gives any.
    pub fn replace_sites(&mut self, mut replace: impl FnMut(&Site, Hits) -> Option<Site>) {
        for (site, hits) in std::mem::take(&mut self.0) {
            self.count(replace(&site, hits).map_or(site, Arc::new), hits);
        }
    }

    /// Each function once, the busiest first.
    #[must_use]
    pub fn functions(&self) -> Vec<Function<'_>> {
        let mut found = BTreeMap::new();
        for (site, hits) in self.sites() {
            let first = (Hits::default(), (hits, site));
            let (sum, busiest) = found
                .entry((&site.function, &site.library))
                .or_insert(first);
            sum.add(hits);
            if hits > busiest.0 {
                *busiest = (hits, site);
            }
        }
        let functions = found.into_values();
        let mut functions =
            Vec::from_iter(functions.map(|(hits, (_, site))| Function { site, hits }));
        functions.sort_by_key(|function| Reverse(function.hits));
        functions
    }

    /// Takes out those of the sites for which `is_taken` holds.
    pub(crate) fn take_where(&mut self, is_taken: impl Fn(&Site) -> bool) -> Self {
        let all = std::mem::take(&mut self.0).into_iter();
        let (taken, left) = all.partition(|(site, _)| is_taken(site));
        self.0 = left;
        Self(taken)
    }

    /// Those that have come after `earlier`.
    pub(crate) fn since(&self, earlier: &Self) -> Self {
        let new = self.sites().filter_map(|(site, hits)| {
            let old = earlier.0.get(site).copied().unwrap_or_default();
            let time = hits.time.saturating_sub(old.time);
            let count = hits.count.checked_sub(old.count).filter(|&it| it > 0)?;
            Some((site.clone(), Hits { time, count }))
        });
        Self(new.collect())
    }
}
