//! Programs with scopes of their own, and so with another copy of the recorder.

use std::path::Path;

use crate::subject::FRAMES;
use crate::support::{Folder, calls, calls_at, in_checkout, program, succeed, text};

pub fn a_rust_programs_scopes_are_recorded_with_any_session_or_none() {
    for (role, files) in [
        ("no session", &["raw.txt"][..]),
        ("session from the environment", &["raw.txt"]),
        ("session with no output", &["raw.txt"]),
        ("session with its own output", &["own.txt", "raw.txt"]),
    ] {
        let folder = Folder::new();
        let output = succeed(&mut folder.subject(&[], role));
        assert_eq!(folder.files(), files, "{role}");
        assert_eq!(calls(&folder.profile(), "frame"), FRAMES, "{role}");
        if role != "no session" {
            assert_eq!(text(&output.stdout), "1\n", "{role}");
            assert_eq!(calls(&folder.profile(), "afterwards"), 1, "{role}");
        }
    }
}

pub fn library_calls_nest_under_the_scopes_of_rust() {
    let folder = Folder::new();
    succeed(&mut folder.subject(&[], "fftw"));
    assert_eq!(calls_at(&folder.profile(), "frame:fftwf_execute"), FRAMES);
}

pub fn library_calls_nest_under_the_scopes_of_c() {
    let built = in_checkout("target/bindings/release");
    assert!(
        Path::new(&built).join("libsigprof.a").exists(),
        ".ci/c builds it"
    );
    let (include, rpath) = (
        in_checkout("bindings/c/include"),
        format!("-Wl,-rpath,{built}"),
    );
    for library in ["-l:libsigprof.a", "-l:libsigprof.so"] {
        let folder = Folder::new();
        let flags = [
            "-I", &include, "-L", &built, &rpath, library, "-lfftw3f", "-lvolk", "-lm",
        ];
        folder.compile("scopes", "scopes", &flags);
        for words in [&["./scopes"][..], &["./scopes", "session"]] {
            let profile = folder.profile_of(words);
            for (tag, calls) in [
                ("fftwf_plan_dft_1d", 1),
                ("frame:left:fftwf_execute", 10),
                ("frame:left:volk_32f_x2_dot_prod_32f", 30_010),
                ("frame:right:volk_32f_x2_dot_prod_32f", 30_010),
                ("fftwf_destroy_plan", 1),
            ] {
                assert_eq!(calls_at(&profile, tag), calls, "{library} {words:?} {tag}");
            }
        }
    }
}

pub fn library_calls_nest_under_the_scopes_of_python() {
    let (python, script) = (
        in_checkout("target/bindings/venv/bin/python"),
        program("scopes.py"),
    );
    for words in [&[&*python, &script][..], &[&python, &script, "session"]] {
        let folder = Folder::new();
        let profile = folder.profile_of(words);
        assert_eq!(folder.files(), ["raw.txt"]);
        assert_eq!(calls_at(&profile, "frame:fftwf_execute"), 15, "{profile}");
        let product = profile.row("frame:scipy_cblas_cgemm64_").unwrap();
        assert_eq!(
            (product.shape(), product.ops()),
            ("C 20x30 30x40", 15 * 8 * 20 * 30 * 40)
        );
        assert_eq!(calls(&profile, "fftwf_plan_dft_1d"), 1);
        assert_eq!(calls(&profile, "fftwf_destroy_plan"), 1);
    }
}
