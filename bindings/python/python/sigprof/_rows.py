"""The rows of a report as dicts."""

from __future__ import annotations

import json
from typing import Any


class Path(list[str]):
    """A list of names that can also be a key, as pandas needs to group by it."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))


def rows_of(report: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(report, object_hook=_with_path)["rows"]
    return rows


def _with_path(row: dict[str, Any]) -> dict[str, Any]:
    if isinstance(row.get("path"), list):
        row["path"] = Path(row["path"])
    return row
