//! The texts of shapes, each formatted once.

use std::fmt::Display;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::fast::FixedState;
use once_cell::race::OnceBox;

/// A factorisation calls a product with every size down to 1, and each shape is a row.
const MOST: usize = 256;
const SLOTS: usize = 2 * MOST;

const PAST_THE_MOST: &str = "other sizes";

/// A hash table that only grows, and takes no lock.
pub struct Shapes<Shape> {
    slots: [OnceBox<(Shape, String)>; SLOTS],
    len: AtomicUsize,
}

impl<Shape: Copy + Display + Eq + Hash> Shapes<Shape> {
    pub const fn new() -> Self {
        Self {
            slots: [const { OnceBox::new() }; SLOTS],
            len: AtomicUsize::new(0),
        }
    }

    /// A number that [`Self::text`] turns into the shape's text.
    pub fn number_of(&self, shape: Shape) -> usize {
        let home = FixedState::default().hash_one(shape) as usize % SLOTS;
        for at in (home..SLOTS).chain(0..home) {
            if self.slots[at].get().is_none() && self.len.fetch_add(1, Ordering::Relaxed) >= MOST {
                break;
            }
            let (known, _) = self.slots[at].get_or_init(|| Box::new((shape, shape.to_string())));
            if *known == shape {
                return at;
            }
        }
        SLOTS
    }

    pub fn text(&self, number: usize) -> &str {
        let slot = self.slots.get(number).and_then(OnceBox::get);
        slot.map_or(PAST_THE_MOST, |(_, text)| text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_shapes_keep_their_texts_and_the_rest_share_one() {
        let shapes = Shapes::new();
        for size in (0..1000).chain(0..1000) {
            let expected = match size < MOST {
                true => size.to_string(),
                false => PAST_THE_MOST.into(),
            };
            assert_eq!(shapes.text(shapes.number_of(size)), expected);
        }
    }
}
