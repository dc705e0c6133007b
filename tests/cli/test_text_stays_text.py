"""What a user's file holds never acts on the program that shows it."""

import json

import pytest

from sandbox import words
from token_budget.api.hover import hover
from token_budget.api.projects import open_project

ODD, SHOWN = "\x1b[31m\x9b\u202e", "\ufffd[31m\ufffd\ufffd"
COMMAND = f".claude/commands/a{ODD}.md"


@pytest.fixture(autouse=True)
def _project(box):
    box.write({COMMAND: f"# Go\n\n{words(1500)}\n\n## If it is red {ODD}\n\n{words(300, 'undo')}\n"})


@pytest.mark.parametrize("line", ["check", "check --format github", "search red", "optimize", "context --format html"])
def test_on_the_command_line(box, line):
    printed = box.ok(*line.split())
    assert (SHOWN in printed, set(printed) & set("\x1b\x9b\u202e")) == (True, set())


@pytest.mark.parametrize("line", [1, 5])
def test_in_a_hover(box, line):
    assert SHOWN.replace("[", "\\[") in hover(open_project(box.root), COMMAND, line, 3).markdown


def test_in_sarif_braces_are_no_placeholder(box):
    first = {f".claude/commands/b{{0}}{ODD}.md": "Read `constitution.md`.\n\nNext, run /c.\n"}
    box.write({**first, ".claude/commands/c.md": "Read `constitution.md`.\n", "constitution.md": "Be exact.\n"})
    plain = "".join(finding["message"] for finding in box.findings())
    results = json.loads(box.ok("check", "--format", "sarif"))["runs"][0]["results"]
    text = "".join(result["message"]["text"] for result in results)
    assert text.count("{{0}}") == plain.count("{0}") > 0
    assert ("\x1b" in plain, "\x1b" in text) == (True, False)
