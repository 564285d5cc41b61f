import gzip
import os
from html.parser import HTMLParser
from pathlib import Path

import pandas
import pytest
from support import column

import sigprof


def stacks(text: str) -> sigprof.Profile:
    """A profile with exact times, from folded stacks in nanoseconds."""
    Path("stacks.gz").write_bytes(gzip.compress(text.encode()))
    return sigprof.load("stacks.gz")


def test_rows_go_into_a_data_frame() -> None:
    profile = stacks("main;fft 700\nmain 300\n")
    frame = pandas.DataFrame(profile.rows())
    assert list(frame["path"]) == [["main"], ["main", "fft"]]
    assert list(frame["total_s"]) == pytest.approx([1000e-9, 700e-9])
    both = pandas.DataFrame(profile.rows() + profile.rows()).groupby("path")["total_s"].sum()
    assert list(both) == pytest.approx([2000e-9, 1400e-9])
    assert {row["name"] for row in profile.rows("flat")} == {"main", "fft"}


def test_a_profile_prints_as_the_tree() -> None:
    profile = stacks("main;fft 700\nmain 300\n")
    assert "├─ fft" in str(profile)
    assert profile.render("folded").splitlines() == ["main 300", "main;fft 700"]


def test_a_notebook_gets_the_whole_page_in_one_frame() -> None:
    tags = []

    class Parser(HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            tags.append((tag, dict(attrs)["srcdoc"]))

    profile = stacks('main;"></iframe><b>&amp 5\n')
    Parser().feed(profile._repr_html_())
    assert tags == [("iframe", profile.render("html"))]


def test_a_saved_profile_loads_again_and_several_add_up() -> None:
    profile = stacks("main;fft 700\n")
    profile.save("saved.txt")
    profile.save("page.html")
    assert Path("page.html").read_text() == profile.render("html")
    both = sigprof.load("saved.txt", Path("stacks.gz"))
    assert column(both, "total_s")["main:fft"] == pytest.approx(1400e-9)


def test_a_comparison_finds_the_slower_row() -> None:
    before = [stacks(f"main;fft {700_000_000 + run}\nmain;mag 300000000\n") for run in range(5)]
    after = [stacks(f"main;fft {1400_000_000 + run}\nmain;mag 300000000\n") for run in range(5)]
    assert "fft" in str(sigprof.compare(before, after, fail_above=10).failure)
    assert sigprof.compare(after, before, fail_above=10).failure is None
    assert sigprof.compare(before[0], after[0], fail_above=10, noise=2).failure
    change = column(sigprof.compare(before[0], after[0]), "change")
    assert (change["main:fft"], change["main:mag"]) == pytest.approx((1.0, 0.0))


def test_errors_are_the_usual_exceptions() -> None:
    profile = stacks("main;fft 1\n")
    with pytest.raises(FileNotFoundError, match=r"^missing.txt: "):
        sigprof.load("missing.txt")
    with pytest.raises(FileNotFoundError, match=r"^map.yaml: "):
        sigprof.load("stacks.gz", symbols="map.yaml")
    with pytest.raises(ValueError, match=r"^stacks.gz:1: not a profile"):
        stacks("Dear reader,\n")
    with pytest.raises(FileNotFoundError, match=r"no/page.html"):
        profile.save("no/page.html")
    with pytest.raises(ValueError, match="one of tree, flat"):
        profile.rows("pie")
    with pytest.raises(TypeError, match="baseline must be a Profile"):
        sigprof.compare("raw.txt", profile)  # type: ignore[arg-type]
    with pytest.raises(ValueError, match="fail_above is -1"):
        sigprof.compare(profile, profile, fail_above=-1)


def test_a_trace_that_is_loaded_has_the_views_of_single_calls() -> None:
    with sigprof.session("trace", "trace.txt"), sigprof.scope("fft", detail="dwell 36"):
        pass
    profile = sigprof.load("trace.txt")
    assert [row["detail"] for row in profile.rows("events")] == ["dwell 36"]
    os.utime("trace.txt", (0, 0))
    with pytest.raises(ValueError, match="has changed since it was loaded"):
        profile.rows("events")
