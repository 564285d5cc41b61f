//! No file is lost and no program is held up, whatever a process does with its streams, its
//! children and its ending.
//!
//! This binary is also the programs under test, which is why it has a `main` of its own.

cfg_if::cfg_if! {
    if #[cfg(target_os = "linux")] {
        mod children;
        mod exits;
        mod streams;
        mod support;

        fn main() {
            support::run(&[children::CASES, exits::CASES, streams::CASES].concat());
        }
    } else {
        fn main() {}
    }
}
