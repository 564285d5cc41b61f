"""Makes the processes of `multiprocessing` record, each to a file beside its parent's.

There is no public hook for a new process. What there is, a `_config` that each process inherits
and the helpers in `multiprocessing.util`, has been the same since Python 3.4.
"""

from __future__ import annotations

import os
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._native import begin_worker, end_worker

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._native import _Mode

_KEY = "sigprof"
_LAST = -1000  # Finalizers run from the highest priority down.


def follow(mode: _Mode | None, output: Path | None) -> None:
    """Applies to the processes that are made from now on."""
    if output is not None and _is_file(output):
        infix = "" if "%p" in output.name else ".pid%p"
        folder = Path(os.getcwd().replace("%", "%%"), output.parent)
        _inherited()[_KEY] = _Settings(mode, folder / f"{output.stem}{infix}{output.suffix}")


def stop_following() -> None:
    _inherited().pop(_KEY, None)


def is_worker() -> bool:
    """Also while a worker that is spawned imports the main module."""
    if (multiprocessing := sys.modules.get("multiprocessing")) is None:
        return False
    is_importing = hasattr(multiprocessing.current_process(), "_inheriting")
    return is_importing or multiprocessing.parent_process() is not None


def at_exit(action: Callable[[], None]) -> None:
    """A worker leaves by `os._exit`, which runs no `atexit` handler, but does run finalizers."""
    from multiprocessing import util

    def after_threads() -> None:
        vars(threading)["_shutdown"]()  # Before Python 3.13 this would come only next.
        action()

    def register(_: object) -> None:
        if os.getpid() == pid:
            util.Finalize(None, after_threads, exitpriority=_LAST)

    pid = os.getpid()
    register(action)
    # A worker forgets its finalizers once it has imported the main module.
    util.register_after_fork(action, register)


def _is_file(output: Path) -> bool:
    """Whether it is, or will be, a file that others can be put beside."""
    is_descriptor = output.is_symlink() and output.parts[:2] in (("/", "dev"), ("/", "proc"))
    return str(output) != "-" and not is_descriptor and (output.is_file() or not output.exists())


def _inherited() -> dict[str, Any]:
    import multiprocessing  # Slow to import, and not needed while profiling is off.

    config: dict[str, Any] = vars(multiprocessing.current_process())["_config"]
    return config


class _Settings:
    """Gets to a child by `fork`, or else by pickling."""

    def __init__(self, mode: _Mode | None, output: Path) -> None:
        from multiprocessing import util

        self.mode, self.output = mode, output
        util.register_after_fork(self, _Settings.after_fork)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (self.mode, self.output)

    def after_fork(self) -> None:
        if _inherited().get(_KEY) is self:
            self.begin()

    def begin(self) -> None:
        begin_worker(self.mode, self.output)
        at_exit(end_worker)


def _unpickle(mode: _Mode | None, output: Path) -> _Settings:
    settings = _Settings(mode, output)
    settings.begin()
    return settings
