//! The sites of C's macros. A C99 inline function may have a constant of its own but no variable,
//! so a site is found here by the address of that constant.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::call::Site;

const BITS: u32 = 14;

/// A place that finds so many slots taken has no site, which only makes its calls slower.
const MOST_PROBES: usize = 8;

/// Each with the address that it is for, or 0.
static SITES: [(AtomicUsize, Site); 1 << BITS] =
    [const { (AtomicUsize::new(0), Site::new()) }; 1 << BITS];

#[inline(always)]
pub fn site_at(address: usize) -> Option<&'static Site> {
    let first = ((address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BITS)) as usize;
    let (owner, site) = &SITES[first];
    if owner.load(Ordering::Relaxed) == address {
        return Some(site);
    }
    search(address, first)
}

#[inline(never)]
fn search(address: usize, first: usize) -> Option<&'static Site> {
    let is_its = |owner: &AtomicUsize| {
        let claim = |found| (found == 0).then_some(address);
        let claimed = owner.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim);
        claimed.is_ok() || claimed == Err(address)
    };
    let mut slots = (first..first + MOST_PROBES).map(|at| &SITES[at % SITES.len()]);
    slots.find(|(owner, _)| is_its(owner)).map(|(_, site)| site)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::ptr;

    use super::*;

    #[test]
    fn each_place_keeps_a_site_of_its_own() {
        let sites =
            || Vec::from_iter((1..=2000).map(|it| ptr::from_ref(site_at(it * it).unwrap())));
        assert_eq!(sites(), sites());
        assert_eq!(HashSet::<_>::from_iter(sites()).len(), 2000);
    }
}
