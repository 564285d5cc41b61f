//! `sigprof compare`, on commands that copy profiles which were made with a fake clock.

#![cfg(unix)]

mod commands;
mod support;
mod verdicts;
