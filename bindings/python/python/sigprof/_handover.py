"""Contexts and flows, which carry work to other threads.

The work is called from here and not from native code. Python ends a daemon thread by unwinding it,
which a Rust frame would turn into an abort.
"""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from ._native import Handover

if TYPE_CHECKING:
    from collections.abc import Callable
    from datetime import timedelta

_P = ParamSpec("_P")
_Result = TypeVar("_Result")


class _Place:
    __slots__ = ("_handover",)
    _handover: Handover

    def run(
        self, function: Callable[_P, _Result], /, *args: _P.args, **kwargs: _P.kwargs
    ) -> _Result:
        """Calls `function` on this thread, and books its time and its scopes here."""
        with self._handover:
            return function(*args, **kwargs)


class Context(_Place):
    """A place in the profile, to book work under on any thread.

    Without one, the scopes of another thread are at the top level.
    """

    __slots__ = ()

    def __init__(self) -> None:
        self._handover = Handover.context()

    @staticmethod
    def current() -> Context:
        """The innermost scope that is open on this thread."""
        return Context()


class Flow(_Place):
    """A piece of work, such as a frame, that is timed from end to end as it passes between threads.

    It is one call of a row at the top level. Each `run` is a stage, and the time in which no stage
    ran counts as queued. With `since`, a moment from `time.monotonic()`, it counts from then.
    """

    __slots__ = ()

    def __init__(
        self,
        name: str,
        *,
        budget: float | timedelta | None = None,
        detail: str | None = None,
        since: float | None = None,
    ) -> None:
        age = None if since is None else time.monotonic() - since
        self._handover = Handover.flow(name, budget, detail, age)

    def end(self) -> None:
        """Ends the flow, once no stage is running. Losing the last reference does the same."""
        self._handover.end()

    def abandon(self) -> None:
        """Ends a flow whose work was given up. It is counted, and has no latency.

        So is a flow that ends before any stage, or whose last stage raised an exception.
        """
        self._handover.abandon()
