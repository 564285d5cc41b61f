//! The latest records of one thread, which another can copy while that thread goes on.

use std::sync::atomic::Ordering;

use crate::record::single_writer::{AtomicU64, SingleWriter};

/// The writer never waits. A reader finds out afterwards what was overwritten as it read.
#[derive(Debug)]
pub struct Ring<const WORDS: usize, const SLOTS: usize> {
    /// How many records there have been.
    written: SingleWriter,
    /// `None` if there was no memory, as in a program that locks all of its own.
    slots: Option<Box<[[AtomicU64; WORDS]; SLOTS]>>,
}

impl<const WORDS: usize, const SLOTS: usize> Ring<WORDS, SLOTS> {
    pub fn new() -> Self {
        // Zeroed memory costs nothing until it is used.
        #[cfg(not(all(test, loom)))]
        let slots = bytemuck::try_zeroed_box().ok();
        #[cfg(all(test, loom))]
        let slots = Some(Box::new(
            [[(); WORDS]; SLOTS].map(|slot| slot.map(|()| AtomicU64::new(0))),
        ));
        Self {
            written: SingleWriter::default(),
            slots,
        }
    }

    #[inline(always)]
    pub fn push(&self, record: [u64; WORDS]) {
        let Some(slots) = &self.slots else { return };
        let at = self.written.get();
        for (slot, word) in slots[at as usize % SLOTS].iter().zip(record) {
            // A reader that sees this word then also sees that record `at` is being written.
            slot.store(word, Ordering::Release);
        }
        self.written.publish(at + 1);
    }

    /// The latest records for which `is_wanted` holds, oldest first, and whether any are gone.
    pub fn latest(&self, is_wanted: impl Fn(&[u64; WORDS]) -> bool) -> (Vec<[u64; WORDS]>, bool) {
        let Some(slots) = &self.slots else {
            return (Vec::new(), true);
        };
        let (mut records, mut is_cut) = (Vec::new(), false);
        for at in (0..self.written.get_published()).rev() {
            let slot = slots[at as usize % SLOTS].each_ref();
            let record = slot.map(|word| word.load(Ordering::Acquire));
            is_cut = at + SLOTS as u64 <= self.written.get_published();
            if is_cut || !is_wanted(&record) {
                break;
            }
            records.push(record);
        }
        records.reverse();
        (records, is_cut)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(not(loom))]
    fn a_reader_gets_the_latest_records_and_is_told_if_it_wanted_more() {
        let ring = Ring::<1, 4>::new();
        (1..=3).for_each(|number| ring.push([number]));
        assert_eq!(ring.latest(|_| true), (vec![[1], [2], [3]], false));
        (4..=9).for_each(|number| ring.push([number]));
        assert_eq!(ring.latest(|&[number]| number > 7), (vec![[8], [9]], false));
        assert_eq!(ring.latest(|_| true), (vec![[7], [8], [9]], true));
    }

    #[test]
    #[cfg(loom)]
    fn loom_finds_no_record_that_is_half_overwritten() {
        loom::model(|| {
            let ring = loom::sync::Arc::new(Ring::<2, 2>::new());
            ring.push([1, 1]);
            let writer = ring.clone();
            let writer = loom::thread::spawn(move || (2..4).for_each(|it| writer.push([it, it])));
            let (records, is_cut) = ring.latest(|_| true);
            assert!(records.iter().all(|[first, second]| first == second));
            assert!(is_cut || records[0] == [1, 1]);
            writer.join().unwrap();
        });
    }
}
