"""A profiler for signal-processing code: nested scopes with operation counts.

>>> with session("accum") as recorded:
...     with scope("fft", ops=51200):
...         pass
>>> [(row["path"], row["ops"]) for row in recorded.profile.rows()]
[(['fft'], 51200)]
"""

from ._handover import Context, Flow
from ._native import (
    Comparison,
    Profile,
    Report,
    Scope,
    compare,
    gauge,
    instant,
    load,
    scope,
)
from ._session import Session, session

__all__ = [
    "Comparison",
    "Context",
    "Flow",
    "Profile",
    "Report",
    "Scope",
    "Session",
    "compare",
    "gauge",
    "instant",
    "load",
    "scope",
    "session",
]
