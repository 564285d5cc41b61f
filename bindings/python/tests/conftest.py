import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def own_folder_and_no_settings(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("SIGPROF_")]:
        monkeypatch.delenv(name)
