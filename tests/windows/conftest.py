"""Token Budget on Python for Windows, under Wine. The tests themselves run on Linux."""

import os
import subprocess
from pathlib import Path

import pytest

from windows.wine import Wine


@pytest.fixture(scope="session")
def prepared():
    folder = os.environ.get("TOKEN_BUDGET_WINE")
    if not folder:
        pytest.skip("needs Wine; see `tests/run windows`")
    yield Path(folder)
    subprocess.run(["wineserver", "--wait"], env=Wine(Path(folder), None).environment, check=True)


@pytest.fixture
def wine(prepared, box):
    return Wine(prepared, box.root)
