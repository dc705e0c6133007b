"""Token Budget on Python for Windows, under Wine. The tests themselves run on Linux."""

import os
import subprocess
from functools import partial
from pathlib import Path

import pytest

from windows.wine import Wine

NO_STREAMS = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)


@pytest.fixture(scope="session")
def prepared():
    folder = os.environ.get("TOKEN_BUDGET_WINE")
    if not folder:
        pytest.skip("needs Wine; see `tests/run windows`")
    run = partial(subprocess.run, env=Wine(Path(folder), None).environment, check=True, **NO_STREAMS)
    run(["wineserver", "--persistent"])
    run(["wineboot"])  # its services would otherwise keep the first program's pipes open
    yield Path(folder)
    run(["wineserver", "--kill"])


@pytest.fixture
def wine(prepared, box):
    return Wine(prepared, box.root)
