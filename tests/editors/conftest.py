import os
import re
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from editors.programs import REPOSITORY, package, program
from editors.workbench import Workbench, code_server
from sandbox import Sandbox

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]
CLIPBOARD = ["clipboard-read", "clipboard-write"]


@pytest.fixture
def box(tmp_path):
    """The example project."""
    shutil.copytree(REPOSITORY / "docs/example", tmp_path / "lighthouse")
    (tmp_path / "lighthouse/.git").mkdir()
    return Sandbox(tmp_path / "lighthouse")


@pytest.fixture
def gemini_only(tmp_path):
    """As Spec Kit sets a project up for Gemini CLI, with no memory file."""
    (tmp_path / "rocket/.git").mkdir(parents=True)
    files = {".specify/memory/constitution.md": "Be exact.\n", ".gemini/commands/speckit.plan.toml": 'prompt = "Plan."'}
    return Sandbox(tmp_path / "rocket").write(files)


@pytest.fixture
def page():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1400, "height": 760}, permissions=CLIPBOARD)
        page.set_default_timeout(60_000)
        yield page
        browser.close()


@pytest.fixture
def save_picture(page, request, tmp_path):
    """For a person to look at: in the folder SCREENSHOTS, or else beside the test's files."""
    name = re.sub(r"\W+", "-", request.node.name)
    return lambda end="": page.screenshot(path=Path(os.environ.get("SCREENSHOTS", tmp_path), f"{name}{end}.png"))


@pytest.fixture
def start(box, page, tmp_path, save_picture):
    """Opens the project. PATH has neither Python nor token-budget, unless a test adds them."""
    (tools := tmp_path / "tools").mkdir()
    for name in ("bash", "sh", "env", "dirname", "readlink", "realpath", "uname"):
        (tools / name).symlink_to(shutil.which(name))
    with ExitStack() as stack:

        def start(*path, frozen=False, opens=f"folder={box.root}", **options):
            url = stack.enter_context(code_server(tmp_path / "code", package(frozen), [*path, tools], **options))
            return Workbench(page, f"{url}/?{opens}")

        yield start
        save_picture()
