"""What happens across `yield` and `await`."""

import asyncio
import contextlib
import functools
import inspect
import threading
import time
from collections.abc import AsyncGenerator, Generator, Iterator
from typing import Any

import greenlet
import pytest
from support import column, run

import sigprof


def test_a_decorated_generator_is_recorded_only_while_it_runs() -> None:
    @sigprof.scope(ops=10)
    def echo() -> Generator[int, int, str]:
        try:
            yield (yield 1)
        except KeyError:
            yield -1
        return "done"

    with sigprof.session("accum") as session:
        steps = echo()
        assert (next(steps), steps.send(5), steps.throw(KeyError())) == (1, 5, -1)
        sigprof.instant("consumer")
        with pytest.raises(StopIteration, match="done"):
            next(steps)
    assert inspect.isgeneratorfunction(echo)
    assert column(session.profile) == {"echo": 4, "consumer": 1}
    assert column(session.profile, "ops")["echo"] == 10


def test_decorated_tasks_do_not_nest_in_one_another() -> None:
    @sigprof.scope
    async def fetch(number: int) -> int:
        await asyncio.sleep(0)
        with sigprof.scope("parse"):
            return number

    async def main() -> list[int]:
        return await asyncio.gather(*map(fetch, range(5)))

    with sigprof.session("accum") as session:
        assert asyncio.run(main()) == list(range(5))
    assert inspect.iscoroutinefunction(fetch)
    assert column(session.profile) == {"fetch": 10, "fetch:parse": 5}


def test_a_decorated_asynchronous_generator_yields_and_is_closed() -> None:
    @sigprof.scope
    async def blocks() -> AsyncGenerator[int, None]:
        try:
            yield 1
            yield 2
        finally:
            await asyncio.sleep(0)
            sigprof.instant("closed")

    async def main() -> None:
        assert [block async for block in blocks()] == [1, 2]
        unfinished = blocks()
        await anext(unfinished)
        await unfinished.aclose()

    with sigprof.session("accum") as session:
        asyncio.run(main())
    assert column(session.profile) == {"blocks": 7, "blocks:closed": 2}


def hold(name: str) -> Iterator[None]:
    with sigprof.scope(name):
        yield


def test_a_with_block_stays_open_and_may_end_out_of_order() -> None:
    with sigprof.session("accum") as session:
        first, second = hold("first"), hold("second")
        for steps in (first, second, first, second):
            next(steps, None)
        sigprof.instant("after")
    assert column(session.profile, "open_calls") == {"first": 0, "first:second": 0, "after": 0}


def test_a_block_that_ends_on_another_thread_is_counted_and_raises_nothing() -> None:
    with sigprof.session("accum") as session:
        steps = hold("moved")
        thread = threading.Thread(target=next, args=(steps,))
        thread.start()
        thread.join()
        assert list(steps) == []
    assert column(session.profile) == {
        "moved": 1,
        "(misuse, a scope is not open on this thread)": 1,
    }


def test_an_async_generator_that_is_left_unfinished_is_closed_once() -> None:
    program = """
        import asyncio

        @sigprof.scope
        async def pulses():
            try:
                yield
            finally:
                await asyncio.sleep(0.01)
                print("closed")

        kept = pulses()

        async def main():
            await anext(kept)

        asyncio.run(main())
    """
    finished = run(program)
    assert (finished.stdout, finished.stderr) == ("closed\n", "")


def test_a_coroutine_with_a_budget_is_one_call_and_its_waits_can_make_it_late() -> None:
    @sigprof.scope(budget=0.02, ops=7)
    async def fetch() -> None:
        for _ in range(3):
            await asyncio.sleep(0.01)
            sigprof.instant("piece")

    async def main() -> None:
        await asyncio.gather(fetch(), fetch())

    with sigprof.session("accum") as session:
        asyncio.run(main())
    assert column(session.profile) == {"fetch": 2, "fetch:piece": 6}
    row = session.profile.rows()[0]
    assert (row["overruns"], row["ops"], row["open_calls"]) == (2, 14, 0)


def test_blocks_around_awaits_keep_their_time_and_make_one_thread_no_busier() -> None:
    async def fetch() -> None:
        with sigprof.scope("fetch") as call:
            await asyncio.sleep(0.05)
            call.add(items=1)
            with sigprof.scope("parse"):
                pass

    async def main() -> None:
        with sigprof.scope("batch"):
            await asyncio.gather(*(fetch() for _ in range(3000)))
        sigprof.Flow("flow").run(sigprof.instant, "stage")

    began = time.perf_counter()
    with sigprof.session("accum") as session:
        asyncio.run(main())
    elapsed, profile = time.perf_counter() - began, session.profile
    assert column(profile) == {
        "batch": 1,
        "batch:fetch": 3000,
        "batch:fetch:parse": 3000,
        "flow": 1,
        "flow:stage": 1,
    }
    assert set(column(profile, "open_calls").values()) == {0}
    assert column(profile, "items")["batch:fetch"] == 3000
    assert column(profile, "min_s")["batch:fetch"] > 0.049
    assert column(profile, "busy_s")["batch"] < elapsed


def test_greenlets_in_one_function_are_calls_side_by_side() -> None:
    @sigprof.scope
    def fetch() -> None:
        hub.switch()

    hub = greenlet.getcurrent()
    first, second = greenlet.greenlet(fetch), greenlet.greenlet(fetch)
    with sigprof.session("accum") as session, sigprof.scope("main"):
        first.switch()
        second.switch()
        time.sleep(0.02)
        sigprof.instant("between")
        first.switch()
        second.switch()
    assert column(session.profile) == {"main": 1, "main:fetch": 2, "main:between": 1}
    assert column(session.profile, "min_s")["main:fetch"] > 0.019


def test_a_scope_over_a_context_manager_has_its_code_but_not_the_block() -> None:
    @sigprof.scope("receiver")
    @contextlib.contextmanager
    def receiver() -> Iterator[int]:
        sigprof.instant("open")
        yield 7
        sigprof.instant("close")

    with sigprof.session("accum") as session, receiver() as channel:
        sigprof.instant(f"use {channel}")
    expected = {"receiver": 2, "receiver:open": 1, "receiver:close": 1, "use 7": 1}
    assert column(session.profile) == expected


def test_a_coroutine_is_followed_through_another_decorator_or_an_object() -> None:
    async def tune() -> int:
        sigprof.instant("tuned")
        return 7

    @functools.wraps(tune)
    def logged() -> Any:
        return tune()

    class Tuner:
        async def __call__(self) -> int:
            return await tune()

    with sigprof.session("accum") as session:
        assert asyncio.run(sigprof.scope("logged")(logged)()) == 7
        assert asyncio.run(sigprof.scope("object")(Tuner())()) == 7
    assert {"logged:tuned", "object:tuned"} < set(column(session.profile))
