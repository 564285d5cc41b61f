import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import sigprof

RECORD = {"SIGPROF_MODE": "accum", "SIGPROF_OUTPUT": "raw.txt"}


def column(report: sigprof.Report, key: str = "calls") -> dict[str, Any]:
    """One value of each row, by its tag."""
    return {":".join(row["path"]): row[key] for row in report.rows()}


def run(program: str, *args: str, **variables: str) -> subprocess.CompletedProcess[str]:
    """Runs a program that has imported sigprof, in a new interpreter."""
    Path("program.py").write_text("import sigprof\n" + textwrap.dedent(program))
    command = [sys.executable, "program.py", *args]
    env = os.environ | variables
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
