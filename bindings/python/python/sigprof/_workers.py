"""Makes the processes of `multiprocessing` record, each to a file beside its parent's.

There is no public hook for a new process. What there is, a `_config` that each process inherits
and the helpers in `multiprocessing.util`, has been the same since Python 3.4.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._native import begin_worker, end_worker

if TYPE_CHECKING:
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
        from multiprocessing import util

        begin_worker(self.mode, self.output)
        # A worker leaves by `os._exit`, which runs these but no `atexit` handler.
        util.Finalize(None, end_worker, exitpriority=_LAST)


def _unpickle(mode: _Mode | None, output: Path) -> _Settings:
    settings = _Settings(mode, output)
    settings.begin()
    return settings
