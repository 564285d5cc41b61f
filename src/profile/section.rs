//! A scope that is not tied to a block.

use std::borrow::Cow;
use std::mem::ManuallyDrop;

use crate::record::gate::{self, COMPILED_OUT};
use crate::record::guard::VisitGuard;
use crate::{Category, Context, Scope};

/// A phase of a program that can begin in one function, end in another, and be resumed.
///
/// Each stretch is a call of the same row, wherever it is resumed. A section stays on its thread,
/// and ends when it is dropped.
///
/// If the scope that it began in ends first, the section keeps its whole time, but later scopes are
/// not booked under it.
///
/// ```
/// # use sigprof_core as sigprof;
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     let mut front_end = sigprof::Section::begin("front end");
///     front_end.pause();
///     sigprof::scope!("back end");
///     front_end.resume();
///     front_end.end();
/// })?;
/// assert_eq!(profile.row("front end").unwrap().calls(), 2);
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "a section ends when it is dropped"]
pub struct Section(
    /// `None` under `SIGPROF_OFF`. Dropping it by hand lets the compiler see that.
    ManuallyDrop<Option<SectionState>>,
);

#[derive(Debug)]
struct SectionState {
    name: Cow<'static, str>,
    /// Where its first recorded stretch began.
    home: Option<Context>,
    /// The scope is first in the pair so that it ends first.
    stretch: Option<(Scope, Option<VisitGuard>)>,
}

impl Section {
    /// Begins a section under the innermost open scope.
    #[inline]
    pub fn begin(name: impl Into<Cow<'static, str>>) -> Self {
        let phase = || SectionState {
            name: name.into(),
            home: None,
            stretch: None,
        };
        let mut section = Self(ManuallyDrop::new((!COMPILED_OUT).then(phase)));
        section.resume();
        section
    }

    /// Ends the present stretch, if there is one.
    #[inline]
    pub fn pause(&mut self) {
        if let Some(phase) = self.phase() {
            phase.stretch = None;
        }
    }

    /// Begins another stretch, unless one is going on.
    #[inline]
    pub fn resume(&mut self) {
        if gate::is_on(Category::User)
            && let Some(phase) = self.phase()
            && phase.stretch.is_none()
        {
            phase.begin_stretch();
        }
    }

    /// Ends the section. Dropping it does the same.
    #[inline]
    pub fn end(self) {}

    #[inline(always)]
    fn phase(&mut self) -> Option<&mut SectionState> {
        self.0.as_mut().filter(|_| !COMPILED_OUT)
    }
}

impl Drop for Section {
    #[inline(always)]
    fn drop(&mut self) {
        if !COMPILED_OUT {
            *self.0 = None;
        }
    }
}

impl SectionState {
    fn begin_stretch(&mut self) {
        let visit = self.home.as_ref().and_then(Context::visit);
        self.home.get_or_insert_with(Context::current);
        self.stretch = Some((Scope::named(&self.name).enter(), visit));
    }
}
