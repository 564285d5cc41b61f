from collections.abc import Callable, Iterable
from datetime import timedelta
from os import PathLike
from pathlib import Path
from typing import Any, Literal, SupportsFloat, TypeAlias, TypeVar, final, overload

from typing_extensions import Self, disjoint_base

__all__ = [
    "Comparison",
    "Handover",
    "Orders",
    "Profile",
    "Recording",
    "Report",
    "Scope",
    "begin_worker",
    "compare",
    "end_worker",
    "gauge",
    "instant",
    "load",
    "resume_task",
    "scope",
    "suspend_task",
]

_Category: TypeAlias = Literal["user", "signal", "matvec", "elementwise", "wait"]
_Mode: TypeAlias = Literal["accum", "trace", "log", "off"]
_Path: TypeAlias = str | PathLike[str]
_Function = TypeVar("_Function", bound=Callable[..., Any])

@overload
def scope(name: _Function) -> _Function: ...
@overload
def scope(
    name: str | None = None,
    *,
    ops: SupportsFloat | None = None,
    bytes: SupportsFloat | None = None,
    items: SupportsFloat | None = None,
    shape: str | None = None,
    category: _Category | None = None,
    budget: float | timedelta | None = None,
    detail: str | Callable[[], str] | None = None,
) -> Scope: ...
def instant(
    name: str,
    *,
    ops: SupportsFloat | None = None,
    bytes: SupportsFloat | None = None,
    items: SupportsFloat | None = None,
    shape: str | None = None,
    category: _Category | None = None,
    detail: str | Callable[[], str] | None = None,
) -> None: ...
def gauge(name: str, value: SupportsFloat) -> None: ...
def load(path: _Path, /, *more: _Path, symbols: _Path | None = None) -> Profile: ...
def compare(
    baseline: Profile | Iterable[Profile],
    new: Profile | Iterable[Profile],
    *,
    fail_above: float | None = None,
    noise: float | None = None,
) -> Comparison: ...
def begin_worker(mode: _Mode | None, output: _Path, run: str, orders: _Path) -> None: ...
def end_worker() -> None: ...
def resume_task() -> None: ...
def suspend_task() -> None: ...

@final
class Scope:
    def __enter__(self) -> Self: ...
    def __exit__(self, kind: object, error: object, traceback: object, /) -> None: ...
    def __call__(self, function: _Function) -> _Function: ...
    def add(
        self,
        *,
        ops: SupportsFloat | None = None,
        bytes: SupportsFloat | None = None,
        items: SupportsFloat | None = None,
    ) -> None: ...

@final
class Handover:
    @staticmethod
    def context() -> Handover: ...
    @staticmethod
    def flow(
        name: str, budget: float | timedelta | None, detail: str | None, age: float | None
    ) -> Handover: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *exception: object) -> None: ...
    def end(self) -> None: ...
    def abandon(self) -> None: ...

@disjoint_base
class Report:
    def rows(self, view: str | None = None) -> list[dict[str, Any]]: ...
    def render(self, format: str = "text", view: str | None = None) -> str: ...
    def save(self, path: _Path, format: str | None = None, view: str | None = None) -> None: ...
    def _repr_html_(self) -> str: ...

@final
class Profile(Report): ...

@final
class Comparison(Report):
    @property
    def failure(self) -> str | None: ...

@final
class Recording:
    def __new__(cls, mode: _Mode | None, output: _Path | None) -> Self: ...
    @property
    def is_on(self) -> bool: ...
    @property
    def is_ours(self) -> bool: ...
    @property
    def output(self) -> Path | None: ...
    @property
    def run(self) -> str: ...
    def snapshot(self) -> Profile: ...
    def reset(self) -> None: ...
    def set_category(self, category: _Category, on: bool) -> None: ...
    def finish(self) -> tuple[Profile, str | None]: ...

@final
class Orders:
    def __new__(cls, folder: _Path) -> Self: ...
    def reset(self) -> None: ...
    def set_category(self, category: _Category, on: bool) -> None: ...
    def end(self) -> None: ...
