"""Python beside the project's other builds, which .ci/python makes first."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import RECORD, column, run

import sigprof

CHECKOUT = Path(__file__).resolve().parents[3]
RELEASE = Path(os.environ.get("RUST_RELEASE_DIR", CHECKOUT / "target/release"))
C_RELEASE = Path(os.environ.get("C_RELEASE_DIR", CHECKOUT / "target/bindings/release"))
DATA = CHECKOUT.parent / "shared/data"

pytestmark = pytest.mark.other_builds

CPP_LIBRARY = """
    #include <sigprof.hpp>

    extern "C" void detect() {
        static sigprof::Session session;
        SIGPROF_SCOPE("detect");
    }

    extern "C" void calibrate() {
        sigprof::Session session;
        SIGPROF_SCOPE("calibrate");
    }
"""


def build_library() -> None:
    Path("library.cpp").write_text(CPP_LIBRARY)
    include, archive = CHECKOUT / "bindings/c/include", C_RELEASE / "libsigprof.a"
    build = f"c++ -shared -fPIC library.cpp -o library.so -I {include} {archive}"
    subprocess.run(build.split(), check=True)


def fmt_profile(*args: str | Path) -> list[dict[str, object]]:
    output = subprocess.check_output([RELEASE / "fmt-profile", "--format=json", *args])
    rows: list[dict[str, object]] = json.loads(output)["rows"]
    return rows


@pytest.mark.parametrize(
    "name", ["vsipl/ops-accum.txt", "vsipl/ops-trace.txt", "traces/clang/templates_O2_g0.json"]
)
def test_rows_are_those_of_fmt_profile(name: str) -> None:
    assert sigprof.load(DATA / name).rows() == fmt_profile(DATA / name)


def test_an_xray_log_is_named_by_its_map() -> None:
    log, symbols = (DATA / "traces/xray/direct" / name for name in ("log.xray", "map.yaml"))
    assert sigprof.load(log, symbols=symbols).rows() == fmt_profile("--symbols", symbols, log)


def test_the_prototype_and_the_port_compare_stage_by_stage() -> None:
    prototype = [sys.executable, str(CHECKOUT / "bindings/python/examples/pulse_compression.py")]
    port = [str(RELEASE / "examples/pulse_compression")]
    for command, output in (prototype, "numpy.txt"), (port, "rust.txt"):
        printed = subprocess.check_output(command, env=os.environ | {"SIGPROF_OUTPUT": output})
        assert b"echo is at sample 1234;" in printed
    rows = fmt_profile("--baseline", "numpy.txt", "rust.txt")
    assert len(rows) == 6
    assert all(row["change"] is not None for row in rows)
    assert sigprof.compare(sigprof.load("numpy.txt"), sigprof.load("rust.txt")).rows() == rows


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("with sigprof.session(), sigprof.scope('frame'): library.detect()", "detect"),
        ("library.detect(); record()", "detect"),
        ("library.calibrate(); record()", "calibrate"),
        ("record(); library.calibrate()", "calibrate"),
    ],
)
def test_two_copies_of_the_recorder_each_write_a_file(steps: str, expected: str) -> None:
    build_library()
    program = f"""
        import ctypes, threading

        def record():
            with sigprof.session(), sigprof.scope("frame"):
                pass

        threading.Thread(target=threading.Event().wait, daemon=True).start()
        library = ctypes.CDLL("./library.so")
        {steps}
    """
    assert run(program, **RECORD).returncode == 0
    profiles = [column(sigprof.load(path)) for path in Path().glob("raw*.txt")]
    assert sorted(profiles, key=list) == [{expected: 1}, {"frame": 1}]


def test_a_signal_leaves_the_whole_profile_of_each_copy() -> None:
    build_library()
    program = """
        import ctypes, signal, time

        def handler():
            action = ctypes.create_string_buffer(256)
            ctypes.CDLL(None).sigaction(signal.SIGTERM, None, action)
            return action.raw[:8]

        library = ctypes.CDLL("./library.so")
        sigprof.session()
        pythons = handler()
        library.detect()
        while handler() == pythons:
            time.sleep(0.01)
        library.detect()
        with sigprof.scope("frame"):
            signal.raise_signal(signal.SIGTERM)
    """
    assert run(program, **RECORD).returncode == -signal.SIGTERM
    assert column(sigprof.load(*Path().glob("raw*.txt"))) == {"frame": 1, "detect": 2}
