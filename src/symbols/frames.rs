//! Chooses, among the functions that were inlined at one address, the one to name.
//!
//! The innermost is seldom of interest: it is an iterator's `next`, or an intrinsic. So it is the
//! innermost that the program's own authors wrote, and a closure counts as the function around it.

use sigprof_core::internal::Site;

/// Parts of the paths of other people's source.
const FOREIGN: [&str; 7] = [
    "/rustc/",
    "/rustlib/",
    "/rust/deps/",
    "/registry/src/",
    "/usr/include/",
    "/usr/lib/",
    "/include/c++/",
];

#[derive(Default)]
pub struct Frame {
    pub function: String,
    pub file: String,
    pub line: Option<u32>,
}

/// `frames` come innermost first, and `symbol` is the name of the outermost.
pub fn site(mut frames: Vec<Frame>, symbol: Option<String>) -> Site {
    // Debug information for lines alone has no namespaces.
    let last = frames.pop().unwrap_or_default();
    let outermost = Frame {
        function: symbol.unwrap_or(last.function),
        ..last
    };
    let mut own = frames.iter().filter(|it| it.is_own());
    let place = own.clone().next().unwrap_or(&outermost);
    let inlined = own.find(|it| !it.is_closure());
    match &*outermost.function {
        "" => Site::default(),
        outer => Site {
            function: without_clone_mark(inlined.map_or(outer, |it| &it.function)).into(),
            inlined_into: inlined.map_or("", |_| without_clone_mark(outer)).into(),
            file: place.file.as_str().into(),
            line: place.line,
            ..Site::default()
        },
    }
}

impl Frame {
    fn is_own(&self) -> bool {
        !self.file.is_empty() && !FOREIGN.iter().any(|part| self.file.contains(part))
    }

    fn is_closure(&self) -> bool {
        let name = &self.function;
        name.is_empty()
            || name.contains("{closure")
            || name.contains("{lambda")
            || name == "operator()"
    }
}

/// Compilers make copies of a function, and name them `fir.constprop.0` or `fir(int) [clone .cold]`.
fn without_clone_mark(name: &str) -> &str {
    let is_plain = !name.contains([' ', ':', '(']);
    let end = name.find(if is_plain { "." } else { " [clone ." });
    &name[..end.filter(|&end| end > 0).unwrap_or(name.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(frames: &[(&str, &str, u32)], symbol: &str) -> String {
        let frame = |&(function, file, line): &(&str, &str, u32)| Frame {
            function: function.into(),
            file: file.into(),
            line: Some(line),
        };
        let it = site(frames.iter().map(frame).collect(), Some(symbol.into()));
        format!(
            "{} {}:{:?} {}",
            it.function, it.file, it.line, it.inlined_into
        )
    }

    #[test]
    fn the_innermost_function_of_the_programs_own_is_named() {
        let frames = [
            ("mul", "/rustc/1f/library/core/src/ops/arith.rs", 1),
            ("{closure#0}", "src/agc.rs", 2),
            ("fold", "/rustc/1f/library/core/src/iter/mod.rs", 3),
            ("gain", "src/agc.rs", 4),
            ("frame", "src/main.rs", 5),
        ];
        assert_eq!(
            named(&frames, "rx::frame"),
            "gain src/agc.rs:Some(2) rx::frame"
        );
        assert_eq!(
            named(&[frames[0], frames[4]], "rx::frame"),
            "rx::frame src/main.rs:Some(5) "
        );
    }

    #[test]
    fn a_compilers_copies_of_a_function_have_its_name() {
        assert_eq!(named(&[], "fir.constprop.0"), "fir :None ");
        assert_eq!(
            named(&[], "fir(int, ...) [clone .cold]"),
            "fir(int, ...) :None "
        );
    }
}
