//! Groups of events that are switched on and off together.

/// A group of events, named as in VSIPL++.
///
/// ```
/// # use sigprof_core as sigprof;
/// use sigprof::{Category, Config};
///
/// let ((), profile) = Config::new().categories([Category::Signal]).capture(|| {
///     sigprof::scope!("filter", category = Signal);
///     sigprof::scope!("bookkeeping");
/// })?;
/// assert_eq!(profile.rows().count(), 1);
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Category {
    /// Transforms and filters.
    Signal,
    /// Products of vectors and matrices.
    Matvec,
    /// Element-wise operations, reductions and copies.
    Elementwise,
    /// The program's own scopes. This is the default.
    User,
    /// Waiting for a channel, a lock or a device. Its time is shown apart, and is not busy time.
    Wait,
}

impl Category {
    /// Every category, with its name in `SIGPROF_CATEGORIES`.
    pub(crate) const NAMED: [(&str, Self); 5] = [
        ("signal", Self::Signal),
        ("matvec", Self::Matvec),
        ("elementwise", Self::Elementwise),
        ("user", Self::User),
        ("wait", Self::Wait),
    ];

    #[inline]
    pub(crate) const fn bit(self) -> u8 {
        1 << self as u8
    }

    pub(crate) fn mask(categories: impl IntoIterator<Item = Self>) -> u8 {
        categories
            .into_iter()
            .fold(0, |mask, category| mask | category.bit())
    }
}
