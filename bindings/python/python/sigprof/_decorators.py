"""Wraps a function in a scope.

Other code runs while a generator or coroutine is suspended. So its scope is closed at each `yield`
and `await`, and each stretch between them is a call. Only the first carries the counts. A
coroutine with a budget is one call instead, since the time that it awaits can make it late.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import itertools
import sys
import types
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from typing import Any

from ._native import Scope, resume_task, suspend_task

_Function = Callable[..., Any]

_CONTEXT_MANAGERS: list[Callable[[Any], _Function]] = [
    contextlib.contextmanager,
    contextlib.asynccontextmanager,
]


def name_of(function: object) -> str:
    name: str = getattr(function, "__qualname__", type(function).__qualname__)
    return name.rpartition("<locals>.")[2]


def decorate(function: _Function, first: Scope, resumed: Scope, has_budget: bool) -> Any:
    if isinstance(function, (staticmethod, classmethod)):
        return type(function)(decorate(function.__func__, first, resumed, has_budget))
    if isinstance(function, type) or not callable(function):
        raise TypeError(f"a scope can decorate a function, but not {function!r}")
    for make in _CONTEXT_MANAGERS:
        if inspect.isfunction(function) and function.__code__ is make(name_of).__code__:
            return make(decorate(vars(function)["__wrapped__"], first, resumed, has_budget))

    def plain(*args: Any, **kwargs: Any) -> Any:
        with first:
            return function(*args, **kwargs)

    def indirect(*args: Any, **kwargs: Any) -> Any:
        with first:
            result = function(*args, **kwargs)
        rest = _suspending(type(result), lambda: result, resumed, resumed, has_budget)
        return result if rest is None else rest()

    wrapper = _suspending(_kind_of(function), function, first, resumed, has_budget)
    if wrapper is None:
        # Another decorator, or an object, may stand before a function that suspends.
        may_suspend = _kind_of(inspect.unwrap(function)) or _kind_of(type(function).__call__)
        wrapper = indirect if may_suspend else plain
    return functools.wraps(function)(wrapper)


def _kind_of(function: object) -> type | None:
    """What a function that suspends returns."""
    if inspect.isgeneratorfunction(function):
        return types.GeneratorType
    if inspect.iscoroutinefunction(function):
        return types.CoroutineType
    return types.AsyncGeneratorType if inspect.isasyncgenfunction(function) else None


def _suspending(
    kind: type | None, function: _Function, first: Scope, resumed: Scope, has_budget: bool
) -> _Function | None:
    """The wrapper for a function that returns this kind of thing, if that suspends."""

    def scopes() -> Iterator[Scope]:
        return itertools.chain([first], itertools.repeat(resumed))

    def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        return (yield from _in_stretches(function(*args, **kwargs), scopes()))

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await _awaited(function(*args, **kwargs), scopes(), has_budget)

    async def async_generator(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        items, stretches = function(*args, **kwargs), scopes()
        step = _first_step(items)
        while True:
            try:
                item = await _awaited(step, stretches, has_budget)
            except StopAsyncIteration:
                return
            try:
                step = items.asend((yield item))
            except BaseException as error:
                step = items.athrow(error)

    wrappers: dict[type | None, _Function] = {
        types.GeneratorType: generator,
        types.CoroutineType: coroutine,
        types.AsyncGeneratorType: async_generator,
    }
    return wrappers.get(kind)


@types.coroutine
def _awaited(steps: Any, scopes: Iterator[Scope], is_one_call: bool) -> Generator[Any, Any, Any]:
    if not is_one_call:
        return (yield from _in_stretches(steps, scopes))
    with next(scopes):
        return (yield from _in_stretches(steps, itertools.repeat(_Turn())))


class _Turn:
    """A stretch of a call that stays open. One that raises nothing is followed by a wait."""

    def __enter__(self) -> None:
        resume_task()

    def __exit__(self, kind: object, error: object, traceback: object, /) -> None:
        if error is None:
            suspend_task()


def _first_step(items: AsyncGenerator[Any, Any]) -> Any:
    """Hides `items` from the event loop, which would close it at the same time as its wrapper."""
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(None, lambda _: None)
    try:
        return items.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)


def _in_stretches(steps: Any, scopes: Iterator[Scope | _Turn]) -> Generator[Any, Any, Any]:
    """Does what `yield from steps` does, with a scope open whenever `steps` runs."""
    resume, value = steps.send, None
    while True:
        try:
            with next(scopes):
                item = resume(value)
        except StopIteration as stop:
            return stop.value
        try:
            resume, value = steps.send, (yield item)
        except BaseException as error:
            resume, value = steps.throw, error
