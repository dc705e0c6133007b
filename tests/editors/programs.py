"""Finding what `tests/run editors` installs and builds."""

import os
import shutil
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
INSTALLED = Path(sys.executable).parent  # the folder of `token-budget`


def _required(found, what):
    if not found:
        give_up = pytest.fail if os.environ.get("TOKEN_BUDGET_REQUIRE_EDITORS") else pytest.skip
        give_up(f"needs {what}; see `tests/run editors`")
    return Path(found)


def program(name):
    return _required(shutil.which(name, path=REPOSITORY / ".editors" / name / "bin") or shutil.which(name), name)


def package(frozen):
    pattern = "token-budget-*-*.vsix" if frozen else "token-budget.vsix"
    return _required(next((REPOSITORY / "client-vscode").glob(pattern), None), pattern)
