//! A profiler for signal-processing code, with vector operations in the style of VSIPL++.
//!
//! Mark your own work with [`scope!`], do the arithmetic with [`ops`], and record both with a
//! [`Config`]. The result is a [`Profile`] to print or assert on, and a file for `fmt-profile`.
//! The [`report`] module does for a program all that `fmt-profile` does.
//!
//! ```
//! use sigprof::ndarray::{Array1, Array2};
//! use sigprof::ops::{self, Each};
//!
//! let session = sigprof::Config::new().with_env()?.start()?;
//! let (window, mut pulses) = (Array1::<f32>::ones(480), Array2::<f32>::ones((16, 480)));
//! {
//!     sigprof::scope!("taper");
//!     ops::vmmul_in_place(Each::Row, &window, &mut pulses)?;
//! }
//! eprintln!("{}", session.finish()?); // taper, taper:vmmul and taper:vmmul:vmul
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | feature | effect |
//! |---|---|
//! | `nested-event-names`, on by default | Each event is booked under those that enclose it. |
//! | `solvers` | Adds the Cholesky and QR solvers to [`ops`]. They lengthen the first build by half. |
//! | `tracing` | Adds `Layer`, which records the spans of the `tracing` crate. |

#[cfg(feature = "tracing")]
pub use sigprof_core::Layer;
pub use sigprof_core::{
    CallSite, Category, Config, Context, Counter, CountingAllocator, Entered, Error, Flow, Mode,
    Profile, Row, Scope, ScopeBuilder, Section, Session, clock, file, gauge, instant, model, scope,
    set_gauge,
};
#[doc(inline)]
pub use sigprof_ops as ops;
pub use sigprof_ops::{ndarray, num_complex};
#[doc(inline)]
pub use sigprof_report as report;

/// Whether the operations were built with optimisation. If not, their times say nothing about a
/// release build, and a program that reports them should say so.
pub const IS_OPTIMIZED: bool = !matches!(env!("SIGPROF_OPT_LEVEL").as_bytes(), b"0");

/// Keeps the programs in the manual working.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/fmt-profile.md")]
    struct FmtProfile;
    #[doc = include_str!("../docs/guide.md")]
    struct Guide;
    #[doc = include_str!("../docs/recording.md")]
    struct RecordingPage;
}
