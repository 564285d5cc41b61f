"""A recording from its start to its stored profile."""

from __future__ import annotations

import atexit
import os
import sys
from typing import TYPE_CHECKING

from . import _workers
from ._native import Profile, Recording

if TYPE_CHECKING:
    from typing_extensions import Self

    from ._native import _Category, _Mode, _Path

_running: Session | None = None
_hooked_process: int | None = None


def session(mode: _Mode | None = None, output: _Path | None = None) -> Session:
    """Starts recording on all threads, as the SIGPROF_ variables say.

    That is not at all, unless SIGPROF_MODE, SIGPROF_OUTPUT or an argument is given. The arguments
    override those two. It raises `ValueError` for a bad setting, `OSError` if the output cannot be
    written, and `RuntimeError` if a session is running.
    """
    return Session(mode, output)


class Session:
    """Records until its `with` block ends, `finish` is called, or the interpreter exits."""

    def __init__(self, mode: _Mode | None = None, output: _Path | None = None) -> None:
        global _running
        if _running is not None and _running._recording.is_ours:
            raise RuntimeError("a profiling session is already running")
        recording = Recording(mode, output)
        self._recording: Recording = recording
        self._finished: Profile | None = None
        # A program that names no mode has no plans for the profile, so its user must get to see it.
        self._is_printed = recording.is_on and mode is None and recording.output is None
        self._workers: _workers.Workers | None = None
        if recording.is_on:
            _running = self
            atexit.register(self._finish_unattended)
            self._workers = _workers.follow(mode, recording.output, recording.run)
            if _workers.is_worker():
                _finish_with_worker()

    @property
    def profile(self) -> Profile:
        """The totals. While recording they are those so far, with open scopes timed up to now."""
        return self._finished or self._recording.snapshot()

    def reset(self) -> None:
        """Starts the totals afresh, as after a warm-up. Workers do so too."""
        self._recording.reset()
        if self._workers is not None:
            self._workers.reset()

    def set_category(self, category: _Category, on: bool) -> None:
        """Switches a category on or off from now on."""
        self._recording.set_category(category, on)
        if self._workers is not None:
            self._workers.set_category(category, on)

    def finish(self) -> Profile:
        """Stops recording, writes the output if there is one, and returns the totals.

        It raises `OSError` if the output could not be written. `profile` then has the totals.
        """
        global _running
        if self._finished is None:
            if _running is self:
                _running = None
            if self._workers is not None:
                self._workers.end()
            self._finished, failure = self._recording.finish()
            atexit.unregister(self._finish_unattended)
            if failure is not None:
                raise OSError(failure)
            if self._is_printed and self._recording.is_ours:
                print(self._finished, file=sys.stderr)
        return self._finished

    def _finish_unattended(self) -> None:
        try:
            self.finish()
        except OSError as error:
            print(f"sigprof: {error}\n{self.profile}", file=sys.stderr)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object, /) -> None:
        if error is None:
            self.finish()
        else:  # The program's own exception must not be replaced.
            self._finish_unattended()


def _finish_with_worker() -> None:
    global _hooked_process
    if _hooked_process != os.getpid():
        _hooked_process = os.getpid()
        _workers.at_exit(_finish_running)


def _finish_running() -> None:
    if _running is not None:
        _running._finish_unattended()
