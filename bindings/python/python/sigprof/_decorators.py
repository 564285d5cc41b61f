"""Wraps a function in a scope.

Other code runs while a generator or coroutine is suspended. So its scope is closed at each `yield`
and `await`, and each stretch between them is a call. Only the first carries the counts.
"""

from __future__ import annotations

import functools
import inspect
import itertools
import sys
import types
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from typing import Any

from ._native import Scope

_Function = Callable[..., Any]


def name_of(function: object) -> str:
    name: str = getattr(function, "__qualname__", type(function).__qualname__)
    return name.rpartition("<locals>.")[2]


def decorate(function: _Function, first: Scope, resumed: Scope) -> Any:
    if isinstance(function, (staticmethod, classmethod)):
        return type(function)(decorate(function.__func__, first, resumed))
    if isinstance(function, type) or not callable(function):
        raise TypeError(f"a scope can decorate a function, but not {function!r}")

    def scopes() -> Iterator[Scope]:
        return itertools.chain([first], itertools.repeat(resumed))

    def plain(*args: Any, **kwargs: Any) -> Any:
        with first:
            return function(*args, **kwargs)

    def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        return (yield from _in_stretches(function(*args, **kwargs), scopes()))

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await _in_stretches(function(*args, **kwargs), scopes())

    async def async_generator(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        items, stretches = function(*args, **kwargs), scopes()
        step = _first_step(items)
        while True:
            try:
                item = await _in_stretches(step, stretches)
            except StopAsyncIteration:
                return
            try:
                step = items.asend((yield item))
            except BaseException as error:
                step = items.athrow(error)

    wrapper: _Function = plain
    if inspect.isgeneratorfunction(function):
        wrapper = generator
    elif inspect.iscoroutinefunction(function):
        wrapper = coroutine
    elif inspect.isasyncgenfunction(function):
        wrapper = async_generator
    return functools.wraps(function)(wrapper)


def _first_step(items: AsyncGenerator[Any, Any]) -> Any:
    """Hides `items` from the event loop, which would close it at the same time as its wrapper."""
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(None, lambda _: None)
    try:
        return items.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)


@types.coroutine
def _in_stretches(steps: Any, scopes: Iterator[Scope]) -> Generator[Any, Any, Any]:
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
