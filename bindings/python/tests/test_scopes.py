import doctest
import inspect
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
import pytest
from support import column

import sigprof


def test_the_example_in_the_docstring_holds() -> None:
    assert doctest.testmod(sigprof) == (0, 2)


def test_scopes_nest_and_add_up_their_counts() -> None:
    with sigprof.session("accum") as session, sigprof.scope("frame") as frame:
        for _ in range(3):
            with sigprof.scope("fft", shape="C 8", ops=120.9, bytes=np.int64(64), items=2**60 + 1):
                sigprof.instant("ready", items=1)
            frame.add(ops=1, bytes=2, items=4)
    profile = session.profile
    assert column(profile) == {"frame": 1, "frame:fft": 3, "frame:fft:ready": 3}
    figures = {key: column(profile, key) for key in ("shape", "ops", "bytes", "items")}
    assert [it["frame:fft"] for it in figures.values()] == ["C 8", 360, 192, 3 * 2**60 + 3]
    assert [it["frame"] for it in figures.values()][1:] == [3, 6, 12]


def test_a_decorator_keeps_the_function_and_can_take_its_name() -> None:
    @sigprof.scope
    def halve(size: int, *, least: int = 1) -> int:
        """Recurses."""
        return size if size == least else halve(size // 2, least=least)

    class Radar:
        @sigprof.scope(ops=5)
        def scan(self) -> None: ...

        @sigprof.scope("set up")
        @staticmethod
        def make() -> None: ...

    with sigprof.session("accum") as session:
        assert halve(4, least=2) == 2
        Radar().scan()
        Radar().make()
    assert column(session.profile, "ops") == {
        "halve": 0,
        "halve:halve": 0,
        "Radar.scan": 5,
        "set up": 0,
    }
    assert (halve.__doc__, list(inspect.signature(halve).parameters)) == (
        "Recurses.",
        ["size", "least"],
    )


@pytest.mark.parametrize("kind", [ValueError, KeyboardInterrupt])
def test_an_exception_ends_the_scope_and_goes_on(kind: type[BaseException]) -> None:
    with sigprof.session("accum") as session:
        with pytest.raises(kind), sigprof.scope("outer"), sigprof.scope("inner"):
            raise kind
        sigprof.instant("after")
    assert column(session.profile, "open_calls") == {"outer": 0, "outer:inner": 0, "after": 0}


def test_budgets_categories_and_gauges_are_recorded() -> None:
    with sigprof.session("accum", "raw.txt") as session:
        session.set_category("signal", False)
        with sigprof.scope("late", budget=1e-9, detail="dwell 36"):
            sigprof.gauge("depth of the queue", 7.5)
        with sigprof.scope("idle", budget=timedelta(hours=1), category="wait"):
            sigprof.instant("left out", category="signal")
    assert column(session.profile, "overruns") == {"late": 1, "idle": 0}
    assert column(session.profile, "is_wait") == {"late": False, "idle": True}
    assert column(session.profile, "budget_s")["idle"] == pytest.approx(3600)
    assert all(text in Path("raw.txt").read_text() for text in ("dwell 36", "depth of the queue"))


def test_a_detail_function_runs_only_for_a_trace_and_its_error_is_contained(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    details, errors = ["pulse 7"], list[Any]()
    monkeypatch.setattr(sys, "unraisablehook", errors.append)
    scope = sigprof.scope("pulse", detail=details.pop)
    with sigprof.session("accum"), scope:
        assert details
    with sigprof.session("trace", "trace.json") as session, scope, scope:
        assert [error.exc_type for error in errors] == [IndexError]
    assert "pulse 7" in Path("trace.json").read_text()
    assert column(session.profile) == {"pulse": 1, "pulse:pulse": 1}


def test_ctrl_c_gets_through_a_detail_function() -> None:
    def interrupted() -> str:
        raise KeyboardInterrupt

    with sigprof.session("trace", "trace.txt") as session:
        with pytest.raises(KeyboardInterrupt), sigprof.scope("pulse", detail=interrupted):
            pass
        sigprof.instant("after")
    assert column(session.profile, "open_calls") == {"pulse": 0, "after": 0}


def test_a_name_from_an_undecodable_file_name_is_recorded() -> None:
    with sigprof.session("accum") as session, sigprof.scope("caf\udce9"):
        pass
    assert [name.rstrip("\ufffd") for name in column(session.profile)] == ["caf"]


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"name": 7}, TypeError, "name is 7"),
        ({"name": None}, TypeError, "needs a name"),
        ({"name": "a", "ops": -1}, ValueError, "ops is -1"),
        ({"name": "a", "bytes": float("nan")}, ValueError, "bytes is nan"),
        ({"name": "a", "items": "4"}, TypeError, "items is '4'"),
        ({"name": "a", "budget": "1ms"}, TypeError, "seconds or a timedelta"),
        ({"name": "a", "budget": timedelta(-1)}, ValueError, "from 0 up"),
        ({"name": "a", "category": "io"}, ValueError, "one of user, signal"),
    ],
)
def test_a_bad_argument_raises_even_with_profiling_off(
    arguments: dict[str, Any], kind: type[Exception], message: str
) -> None:
    with pytest.raises(kind, match=message), sigprof.scope(**arguments):
        pass


def test_threads_can_share_a_scope_and_work_under_a_context() -> None:
    all_inside = threading.Barrier(4)

    @sigprof.scope
    def pulse(number: int) -> int:
        all_inside.wait()
        return number

    with sigprof.session("accum") as session, ThreadPoolExecutor(4) as pool, sigprof.scope("frame"):
        context = sigprof.Context.current()
        tasks = [pool.submit(context.run, pulse, number) for number in range(8)]
        tasks += [pool.submit(pulse, number) for number in range(8, 12)]
        assert [task.result() for task in tasks] == list(range(12))
    assert column(session.profile) == {"frame": 1, "frame:pulse": 8, "pulse": 4}


def test_a_flow_is_one_call_across_threads() -> None:
    with sigprof.session("accum") as session, ThreadPoolExecutor(1) as pool:
        flow = sigprof.Flow("interval", budget=1e-9, detail="dwell 7")
        flow.run(sigprof.instant, "front")
        pool.submit(flow.run, sigprof.instant, name="back").result()
        flow.end()
        flow.run(sigprof.instant, "too late")
    calls = {"interval": 1, "interval:front": 1, "interval:back": 1, "too late": 1}
    assert column(session.profile) == calls
    assert column(session.profile, "overruns")["interval"] == 1


def test_a_flow_counts_from_its_sample_and_can_be_given_up() -> None:
    with sigprof.session("accum") as session:
        flows = [sigprof.Flow("block", budget=30, since=time.monotonic() - 31)]
        flows += [sigprof.Flow("block", budget=30) for _ in range(3)]
        _, dropped, failed, retried = flows
        for flow in (failed, retried):
            with pytest.raises(ZeroDivisionError):
                flow.run(divmod, 1, 0)
        for flow in flows:
            if flow is not failed:
                flow.run(int)
        dropped.abandon()
        for flow in flows:
            flow.end()
    assert column(session.profile, "overruns") == {"block": 1}
    assert column(session.profile, "abandoned") == {"block": 2}
    with pytest.raises(ValueError, match="monotonic"):
        sigprof.Flow("block", since=time.time())


def test_a_scope_with_no_name_can_stand_above_a_class_method() -> None:
    class Radar:
        @sigprof.scope
        @classmethod
        def make(cls) -> type:
            return cls

    class Sonar(Radar):
        pass

    with sigprof.session("accum") as session:
        assert Sonar().make() is Sonar
    assert column(session.profile) == {"Radar.make": 1}


def test_a_decorated_function_can_be_sent_by_value() -> None:
    @sigprof.scope(ops=3, shape="S 1", category="signal", budget=60)
    def power(x: int) -> int:
        return x * x

    with sigprof.session("accum") as session:
        assert cloudpickle.loads(cloudpickle.dumps(power))(4) == 16
    [row] = session.profile.rows()
    assert (row["path"], row["ops"], row["shape"], row["overruns"]) == (["power"], 3, "S 1", 0)
