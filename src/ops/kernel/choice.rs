//! Which instruction set the kernels run on. Plans are laid out for the width of its vectors, so
//! it is chosen once for the process.

use std::marker::PhantomData;
use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

use super::{InstructionSet, Kernels, SimdReal};

/// The instruction set that the operations use: `avx512`, `avx2`, `sse2`, `neon` or `other`.
///
/// It is the widest that the processor has, unless the variable `SIGPROF_SIMD` names another, so
/// that each can be timed on one machine. A name that the processor lacks gets a warning on
/// standard error, and the widest is used.
///
/// ```
/// let name = sigprof::ops::instruction_set();
/// assert!(["avx512", "avx2", "sse2", "neon", "other"].contains(&name));
/// ```
pub fn instruction_set() -> &'static str {
    static CHOSEN: LazyLock<&str> = LazyLock::new(|| {
        let names: Vec<_> = named::<f32>().into_iter().map(|(name, _)| name).collect();
        let wanted = std::env::var_os("SIGPROF_SIMD").unwrap_or_default();
        choose(&names, &wanted.to_string_lossy()).unwrap_or_else(|warning| {
            use std::io::Write;
            // Unlike `eprintln!`, this does not panic if standard error is closed.
            let _ = writeln!(std::io::stderr(), "sigprof: {warning}");
            names[0]
        })
    });
    &CHOSEN
}

/// The kernels for [`instruction_set`], and then those of each narrower set.
pub fn usable<T: SimdReal>() -> Vec<Box<dyn Kernels<T>>> {
    let sets = named()
        .into_iter()
        .skip_while(|&(name, _)| name != instruction_set());
    sets.map(|(_, kernels)| kernels).collect()
}

/// The kernels that this processor can run, widest first.
#[cfg(test)]
pub fn available<T: SimdReal>() -> Vec<Box<dyn Kernels<T>>> {
    named().into_iter().map(|(_, kernels)| kernels).collect()
}

fn choose(names: &[&'static str], wanted: &str) -> Result<&'static str, String> {
    let is_wanted = |name: &&str| wanted.is_empty() || name.eq_ignore_ascii_case(wanted);
    names.iter().copied().find(is_wanted).ok_or_else(|| {
        let (all, widest) = (names.join(", "), names[0]);
        format!("SIGPROF_SIMD is {wanted:?}, but this processor has only {all}; using {widest}")
    })
}

/// Each instruction set that this processor has, widest first. There is always at least one.
fn named<T: SimdReal>() -> Vec<(&'static str, Box<dyn Kernels<T>>)> {
    fn boxed<T: SimdReal, S: Simd>(simd: S) -> Box<dyn Kernels<T>> {
        Box::new(InstructionSet::<S, T::Native<S>>(simd, PhantomData))
    }

    let level = Level::new();
    // SSE4.2 adds nothing that these loops use, so it is not worth its compile time.
    #[cfg(target_arch = "x86_64")]
    let sets = [
        level.as_avx512().map(|simd| ("avx512", boxed(simd))),
        level.as_avx2().map(|simd| ("avx2", boxed(simd))),
        level.as_sse2().map(|simd| ("sse2", boxed(simd))),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let sets = {
        let is_arm = cfg!(target_arch = "aarch64");
        let name = if is_arm { "neon" } else { "other" };
        [Some((
            name,
            fearless_simd::dispatch!(level, simd => boxed(simd)),
        ))]
    };
    sets.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::choose;

    #[test]
    fn the_widest_set_is_used_unless_another_that_exists_is_named() {
        let names = ["avx2", "sse2"];
        assert_eq!(choose(&names, ""), Ok("avx2"));
        assert_eq!(choose(&names, "SSE2"), Ok("sse2"));
        assert_eq!(
            choose(&names, "avx512").unwrap_err(),
            r#"SIGPROF_SIMD is "avx512", but this processor has only avx2, sse2; using avx2"#
        );
    }
}
