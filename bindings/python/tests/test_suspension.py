"""What happens across `yield` and `await`."""

import asyncio
import inspect
import threading
from collections.abc import AsyncGenerator, Generator, Iterator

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
