"""The manual's examples do what it says, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from gitrepo import needs_git, repository
from manual import FENCE, REPOSITORY, assert_shows, blocks, commands, page, write_files
from sandbox import COMMAND, Sandbox
from token_budget.api.registry import COMMANDS
from token_budget.rules.engine import RULES

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (REPOSITORY / "docs").glob("*.md"))]


def section(path, heading):
    return page(path).partition(f"\n{heading}\n")[2].partition("\n\n#")[0]


@needs_git
@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="needs a POSIX shell")
def test_the_tutorial_prints_what_it_shows(tmp_path, home):
    shutil.copytree(REPOSITORY / "docs/tutorial", tmp_path / "clone/docs/tutorial")
    steps = commands(page("docs/tutorial.md"))
    script = [f'token-budget() {{ {shlex.join(COMMAND)} "$@"; }}', "exec 2>&1"]
    script += [f"{command} || exit; printf '\\0'" for command, _ in steps]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "XDG_CONFIG"))}
    done = subprocess.run(
        ["bash", "-c", "\n".join(script)],
        cwd=tmp_path / "clone",
        env=environment | {"GIT_CONFIG_NOSYSTEM": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout
    for (_, shown), printed in zip(steps, done.stdout.split("\0")[:-1], strict=True):
        assert_shows(shown, printed)


def test_the_samples_are_no_instructions_of_this_repository(box):
    shutil.copytree(REPOSITORY / "docs", box.root / "docs")
    assert box.json("check")["files"] == 0


@pytest.mark.parametrize("rule", RULES)
def test_a_rules_bad_example_gets_its_finding_and_the_good_one_none(box, rule):
    bad, good = blocks(section("docs/rules.md", f"### `{rule}`"), "text")
    assert {found["rule"] for found in write_files(box, bad).findings()} == {rule}
    assert write_files(box, good).findings() == []


@needs_git
@pytest.mark.parametrize(
    ("path", "heading"),
    [("docs/reading.md", "## Why was a read missed?"), ("docs/verify.md", "## An example")],
)
def test_an_example_prints_what_it_shows(tmp_path, path, heading):
    """The first block of files is committed, and the others are changes to it."""
    text = page(path).partition(f"\n{heading}\n")[2]
    first, *changes = (block for block in blocks(text, "text") if block.startswith("=== "))
    box = repository(write_files(Sandbox(tmp_path / "project"), first))
    for change in changes:
        write_files(box, change)
    [(command, shown)] = commands(text)
    assert_shows(shown, box.ok(*shlex.split(command)[1:]))


def test_every_command_is_in_the_table():
    table = page("docs/command-line.md").partition("| Command | What it does |")[2].partition("\n\n")[0]
    assert [name for name, one in COMMANDS.items() if one.cli and not re.search(rf"`{name}\b", table)] == []


def anchors(path):
    """As GitHub makes them from the headings."""
    titles = re.findall(r"^#+ (.+)", FENCE.sub("", path.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("path", PAGES)
def test_links_lead_to_a_file_and_a_heading(path):
    def resolves(link):
        name, _, anchor = link.partition("#")
        target = (REPOSITORY / path).parent / name if name else REPOSITORY / path
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCE.sub("", page(path)))
    assert [link for link in links if not resolves(link)] == []


def test_the_readme_leads_to_every_page():
    assert [path for path in PAGES[1:] if f"]({path})" not in page("README.md")] == []
