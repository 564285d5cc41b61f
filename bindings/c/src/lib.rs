//! The functions of `sigprof.h`, over the public API of `sigprof-core`. The header documents them.
//!
//! # Safety
//!
//! Every pointer may be null. Otherwise it is what the header says, and text ends with a NUL.

#![allow(clippy::missing_safety_doc, reason = "the rule above is for them all")]

mod allocations;
mod call;
mod failure;
mod handover;
mod places;
mod scope;
mod session;
mod stack;
mod text;
