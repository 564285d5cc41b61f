//! No file is lost and no program is held up, whatever a process does with its streams, its
//! children and its ending.
//!
//! This binary is also the programs under test, which is why it has a `main` of its own.

cfg_if::cfg_if! {
    if #[cfg(target_os = "linux")] {
        mod children;
        mod exits;
        mod harm;
        mod previous;
        mod signals;
        mod streams;
        mod support;

        fn main() {
            let cases = [
                children::CASES,
                exits::CASES,
                harm::CASES,
                previous::CASES,
                signals::CASES,
                streams::CASES,
            ];
            support::run(&cases.concat());
        }
    } else {
        fn main() {}
    }
}
