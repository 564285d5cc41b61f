//! Numbers for the places inside a call, so that two calls can be set side by side.
//!
//! A place is a name under another place. Shapes make no difference, since they may take turns.

use std::iter;
use std::sync::Arc;

use hashbrown::HashMap;

use super::Directory;

/// The time of any further place stays in the place around it.
const MOST_PLACES: usize = 1 << 16;

/// It is greater than the place around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place(u32);

impl Place {
    /// The call itself.
    pub const CALL: Self = Self(0);

    /// The time that a flow spends in none of its stages.
    pub const QUEUE: Self = Self(1);

    const FIRST_NAMED: u32 = 2;
}

#[derive(Clone, Debug, Default)]
pub(super) struct Places {
    by_row: HashMap<(Place, u32), Place>,
    by_name: HashMap<(Place, Arc<str>), Place>,
    parents: Vec<Place>,
}

impl Places {
    pub fn of_row(&mut self, parent: Place, row: u32, names: &dyn Directory) -> Place {
        if let Some(&known) = self.by_row.get(&(parent, row)) {
            return known;
        }
        let place = self.of_name(parent, names.label(row).name);
        if self.by_row.len() < MOST_PLACES {
            self.by_row.insert((parent, row), place);
        }
        place
    }

    pub fn of_name(&mut self, parent: Place, name: Arc<str>) -> Place {
        if self.parents.len() == MOST_PLACES {
            return self.by_name.get(&(parent, name)).copied().unwrap_or(parent);
        }
        *self.by_name.entry((parent, name)).or_insert_with(|| {
            self.parents.push(parent);
            Place(Place::FIRST_NAMED + self.parents.len() as u32 - 1)
        })
    }

    /// The call and its queue have none.
    pub fn parent(&self, place: Place) -> Option<Place> {
        Some(self.parents[place.0.checked_sub(Place::FIRST_NAMED)? as usize])
    }

    /// `place`, and those around it.
    pub fn ancestry(&self, place: Place) -> impl Iterator<Item = Place> {
        iter::successors(Some(place), |&place| self.parent(place))
    }
}
