//! Stand-ins for functions of any signature.
//!
//! x86-64 and AArch64 pass integers and pointers in one sequence of registers and stack slots, and
//! floats in another. A stand-in takes more of each than any wrapped function has, and passes them
//! all on. So a mistake in what we know of a function can spoil its row, but never its call.

use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering};

use once_cell::race::OnceBox;

use crate::notes;

/// What to do around the calls of one function.
pub trait Wrapper: Send + Sync {
    /// It must [forward](Call::forward) the call.
    fn wrap(&'static self, call: &mut Call);

    /// Whether the function at this address is the one that its name suggests.
    fn suits(&self, _real: usize) -> bool {
        true
    }

    /// Whether the result is a float or a complex number, which come back in other registers.
    fn returns_floats(&self) -> bool {
        false
    }
}

/// A call on its way to the real function.
pub struct Call {
    hook: &'static Hook,
    /// The integer and pointer arguments, and after them whatever was in their places.
    pub words: [usize; 16],
    floats: [f64; 2],
    /// The result, if it is an integer or a pointer.
    pub returned: usize,
    returned_floats: Floats,
}

struct Hook {
    name: Box<str>,
    real: usize,
    wrapper: Box<dyn Wrapper>,
    returns_floats: bool,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Floats(f64, f64);

/// Hooks, and for each the function that stands in for it.
struct Pool<R, const N: usize> {
    hooks: [[OnceBox<Hook>; 16]; N],
    stand_ins: [[Function<R>; 16]; N],
    taken: AtomicUsize,
}

macro_rules! with_signature {
    ($($word:ident)+; $($float:ident)+) => {
        /// An exception, or the cancelling of a thread, passes through.
        type Function<R> = unsafe extern "C-unwind" fn($($word: usize,)+ $($float: f64),+) -> R;

        unsafe extern "C-unwind" fn stand_in<R: Returned, const AT: usize>(
            $($word: usize,)+ $($float: f64),+
        ) -> R {
            enter(AT, [$($word),+], [$($float),+])
        }

        impl Call {
            unsafe fn call_real<R>(&self) -> R {
                let ([$($word),+], [$($float),+]) = (self.words, self.floats);
                // SAFETY: the function gets what its caller passed, as the module's comment says.
                unsafe { mem::transmute::<usize, Function<R>>(self.hook.real)($($word,)+ $($float),+) }
            }
        }
    };
}

with_signature!(a b c d e f g h i j k l m n o p; x y);

/// Sixteen stand-ins for each number.
macro_rules! stand_ins {
    ($($high:literal)+) => {
        [$(stand_ins!(@row $high: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)),+]
    };
    (@row $high:literal: $($low:literal)+) => {
        [$(stand_in::<_, { 16 * $high + $low }>),+]
    };
}

static FOR_WORDS: Pool<usize, 32> = Pool::new(stand_ins!(
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
));
static FOR_FLOATS: Pool<Floats, 4> = Pool::new(stand_ins!(0 1 2 3));

trait Returned: Sized {
    fn hook(at: usize) -> Option<&'static Hook>;
    fn of(call: &Call) -> Self;
}

impl Returned for usize {
    fn hook(at: usize) -> Option<&'static Hook> {
        FOR_WORDS.hooks.as_flattened()[at].get()
    }

    fn of(call: &Call) -> Self {
        call.returned
    }
}

impl Returned for Floats {
    fn hook(at: usize) -> Option<&'static Hook> {
        FOR_FLOATS.hooks.as_flattened()[at].get()
    }

    fn of(call: &Call) -> Self {
        call.returned_floats
    }
}

#[inline(never)]
fn enter<R: Returned>(at: usize, words: [usize; 16], floats: [f64; 2]) -> R {
    let hook = R::hook(at).expect("a stand-in is given out after its hook is set");
    let mut call = Call {
        hook,
        words,
        floats,
        returned: 0,
        returned_floats: Floats::default(),
    };
    hook.wrapper.wrap(&mut call);
    R::of(&call)
}

/// The address of a function that has `wrapper` wrap each call of the one at `real`.
pub fn stand_in_for(name: &str, real: usize, wrapper: Box<dyn Wrapper>) -> Option<usize> {
    let hook = Hook {
        name: name.into(),
        real,
        returns_floats: wrapper.returns_floats(),
        wrapper,
    };
    match hook.returns_floats {
        true => FOR_FLOATS.stand_in_for(hook),
        false => FOR_WORDS.stand_in_for(hook),
    }
}

impl<R, const N: usize> Pool<R, N> {
    const fn new(stand_ins: [[Function<R>; 16]; N]) -> Self {
        Self {
            hooks: [const { [const { OnceBox::new() }; 16] }; N],
            stand_ins,
            taken: AtomicUsize::new(0),
        }
    }

    fn stand_in_for(&self, hook: Hook) -> Option<usize> {
        let hooks = self.hooks.as_flattened();
        let is_same = |other: &Hook| (other.real, &other.name) == (hook.real, &hook.name);
        let known = hooks.iter().position(|it| it.get().is_some_and(is_same));
        let at = known.unwrap_or_else(|| self.taken.fetch_add(1, Ordering::Relaxed));
        if at == hooks.len() {
            notes::leave("The program has too many copies of its libraries to wrap them all.");
        }
        hooks.get(at)?.get_or_init(|| Box::new(hook));
        Some(self.stand_ins.as_flattened()[at] as usize)
    }
}

impl Call {
    /// The name that the program called.
    pub fn name(&self) -> &'static str {
        &self.hook.name
    }

    /// Makes the real call.
    #[inline]
    pub fn forward(&mut self) {
        // SAFETY: the program was about to make this call.
        unsafe {
            match self.hook.returns_floats {
                true => self.returned_floats = self.call_real(),
                false => self.returned = self.call_real(),
            }
        }
    }
}

/// The arguments of a call, as C or Fortran passes them.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub words: &'a [usize],
    /// Fortran passes the address of every number.
    pub are_by_reference: bool,
}

impl Arguments<'_> {
    /// Of a 64-bit integer it reads the low half.
    ///
    /// # Safety
    ///
    /// The argument must be an integer.
    pub unsafe fn int(self, at: usize) -> i32 {
        match self.are_by_reference {
            // SAFETY: the function itself is about to read it.
            true => unsafe { self.element(at, 0) },
            false => self.words[at] as i32,
        }
    }

    /// An integer, or 0 if it is negative.
    ///
    /// # Safety
    ///
    /// As for [`Self::int`].
    pub unsafe fn size(self, at: usize) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { self.int(at) }.try_into().unwrap_or(0)
    }

    /// # Safety
    ///
    /// The argument must be null, or point to an array with this element.
    pub unsafe fn element<T: Default>(self, at: usize, index: usize) -> T {
        match self.words[at] {
            0 => T::default(),
            // SAFETY: the caller's promise.
            array => unsafe { (array as *const T).add(index).read_unaligned() },
        }
    }
}
