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

from ._native import Orders, begin_worker, end_worker

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._native import _Category, _Mode

_KEY = "sigprof"
_LAST = -1000  # Finalizers run from the highest priority down.
_PREPARING = threading.Lock()


def follow(mode: _Mode | None, output: Path | None, run: str) -> Workers | None:
    """Applies to the processes that are made from now on."""
    if output is None or not _is_file(output):
        return None
    workers = Workers(mode, Path(os.getcwd().replace("%", "%%"), output), run)
    _inherited()[_KEY] = workers
    return workers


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


class Workers:
    """Those of one session. It gets to a child by `fork`, or else by pickling."""

    def __init__(
        self, mode: _Mode | None, output: Path, run: str, orders_folder: str | None = None
    ) -> None:
        from multiprocessing import util

        self._settings = mode, output, run
        self._owner = None if orders_folder else os.getpid()
        self._orders_folder = orders_folder
        self._orders: Orders | None = None
        self._categories: dict[_Category, bool] = {}
        util.register_after_fork(self, Workers._after_fork)

    def reset(self) -> None:
        if orders := self._own_orders():
            orders.reset()

    def set_category(self, category: _Category, on: bool) -> None:
        self._categories[category] = on
        if orders := self._own_orders():
            orders.set_category(category, on)

    def end(self) -> None:
        """Returns once their files are whole."""
        if _inherited().get(_KEY) is self:
            del _inherited()[_KEY]
        if (orders := self._own_orders()) and self._orders_folder:
            orders.end()
            self._orders = None
            import shutil

            # Windows keeps a file that a worker has open.
            shutil.rmtree(self._orders_folder, ignore_errors=True)

    def prepare(self) -> None:
        """Comes before each new process, so that a program which makes none needs no folder."""
        if self._orders_folder is not None or self._owner != os.getpid():
            return
        with _PREPARING:
            try:
                self._orders_folder = self._orders_folder or self._make_orders()
            except OSError as error:
                print(f"sigprof: the workers cannot record: {error}", file=sys.stderr)

    def _make_orders(self) -> str:
        import tempfile

        path = tempfile.mkdtemp(prefix="sigprof-")
        self._orders = Orders(path)
        for category, on in self._categories.items():
            self._orders.set_category(category, on)
        return path

    def _own_orders(self) -> Orders | None:
        return self._orders if self._owner == os.getpid() else None

    def __reduce__(self) -> tuple[object, ...]:
        self.prepare()
        return _unpickle, (*self._settings, self._orders_folder)

    def _after_fork(self) -> None:
        if _inherited().get(_KEY) is self:
            self._begin()

    def _begin(self) -> None:
        if self._orders_folder is not None:
            begin_worker(*self._settings, self._orders_folder)
            at_exit(end_worker)


def _unpickle(mode: _Mode | None, output: Path, run: str, orders_folder: str | None) -> Workers:
    workers = Workers(mode, output, run, orders_folder)
    workers._begin()
    return workers


def _before_fork() -> None:
    if "multiprocessing" in sys.modules and (workers := _inherited().get(_KEY)):
        workers.prepare()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork)
