import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from editors.programs import REPOSITORY, program
from sandbox import Sandbox

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]


@pytest.fixture
def box(tmp_path):
    """The example project."""
    shutil.copytree(REPOSITORY / "docs/example", tmp_path / "lighthouse")
    (tmp_path / "lighthouse/.git").mkdir()
    return Sandbox(tmp_path / "lighthouse")


@pytest.fixture
def page():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1400, "height": 760})
        page.set_default_timeout(60_000)
        yield page
        browser.close()


@pytest.fixture
def save_picture(page, request, tmp_path):
    """For a person to look at: in the folder SCREENSHOTS, or else beside the test's files."""
    name = re.sub(r"\W+", "-", request.node.name)
    return lambda end="": page.screenshot(path=Path(os.environ.get("SCREENSHOTS", tmp_path), f"{name}{end}.png"))
