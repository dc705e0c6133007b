"""File names that are not UTF-8, not ASCII, or not one line, as a real process prints them."""

import json
import os
import subprocess
import sys
from urllib.parse import unquote

import pytest

from sandbox import COMMAND

LATIN_1 = os.fsdecode(b"caf\xe9") if sys.platform == "linux" else None
BROKEN = "Read `references/gone.md`.\n"

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")


def printed(box, *arguments, **environment):
    """Both streams of a command that must succeed. They must be UTF-8."""
    done = subprocess.run([*COMMAND, *arguments], cwd=box.root, env=os.environ | environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode() + done.stderr.decode()


@on_linux
def test_the_report_of_a_project_with_a_latin_1_name(box):
    box.write({f".claude/commands/{LATIN_1}.md": "Go.\n", f".claude/rules/{LATIN_1}.md": "Use tabs.\n"})
    page = printed(box, "context", "--format", "html")
    assert ".claude/rules/caf" in page
    assert "</html>" in page


@on_linux
def test_concise_mode_beside_a_command_with_a_latin_1_name(box):
    before = box.write({f".claude/commands/{LATIN_1}.md": "Go.\n", "CLAUDE.md": "Use tabs.\n"}).snapshot()
    printed(box, "concise", "on")
    assert "concise mode (active)" in box.read("CLAUDE.md")
    printed(box, "concise", "off")
    assert box.snapshot() == before


@on_linux
@pytest.mark.parametrize("line_break", ["\n", "\r"], ids=["lf", "cr"])
@pytest.mark.parametrize(
    "line",
    [
        "check",
        "check --format github",
        "check --diff",
        "check --fix",
        "context --detail full",
        "timeline",
        "search constitution",
        "count FILE",
        "show FILE",
        "slim FILE",
        "extract FILE#Notes",
    ],
)
def test_a_line_break_in_a_name_starts_no_line_of_output(box, line, line_break):
    path = f".claude/commands/a{line_break}::error::forged.md"
    box.write({"CLAUDE.md": "@constitution.md\n", "constitution.md": "Be exact.\n", ".claude/commands/b.md": "B.\n"})
    box.write({path: "Read `constitution.md`.\n\n## Notes\n\nKeep it short.\n\n## Steps\n\n1. Run /b\n2. Run /b\n"})
    outcome = box.run(*(word.replace("FILE", path) for word in line.split()))
    output = outcome.out + outcome.err
    assert "forged" in output
    assert [line for line in output.splitlines() if line.lstrip().startswith("::error::")] == []


@pytest.mark.parametrize("form", ["github", "sarif"])
def test_output_for_ci_is_utf_8_whatever_the_terminal_takes(box, form):
    box.write({".claude/commands/计划.md": BROKEN})
    output = printed(box, "check", "--format", form, PYTHONIOENCODING="cp1252")
    assert ".claude/commands/计划.md" in (output if form == "github" else unquote(json.dumps(json.loads(output))))


def test_count_reads_standard_input_for_a_dash(box):
    command = [*COMMAND, "count", "-", "--format", "json"]
    done = subprocess.run(command, input=b"one two\r\n", cwd=box.root, capture_output=True, check=True)
    assert json.loads(done.stdout)["files"] == [{"path": "-", "tokens": 3, "words": 2, "bytes": 9}]
