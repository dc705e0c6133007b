import json
import os
import subprocess
import sys

import pytest

from sandbox import COMMAND, words
from token_budget.cli import terminal
from token_budget.rules.engine import RULES

PLAN = ".claude/commands/a plan,1.md"
READ = "Read `constitution.md`.\n\n"
BASELINE_V1 = """{"version": 1, "findings": [
  {"rule": "duplicate-constitution", "path": ".claude/commands/a plan,1.md", "subject": "constitution.md", "sizes": [0]}
]}"""


@pytest.fixture
def box(box):
    return box.write({"CLAUDE.md": "@constitution.md\n", "constitution.md": "Be exact.\n", PLAN: READ})


def test_text_and_exit_codes(box):
    lines = box.ok("check").splitlines()
    assert lines[0].startswith(f"{PLAN}:1:7: warning [duplicate-constitution] ")
    assert lines[-1] == "Average body: 2 words (limit 1,500); 0 of 1 over."
    assert box.run("check", "--fail-on", "warning").code == 1
    assert box.run("check", "CLAUDE.md", "--fail-on", "warning").code == 0
    assert "nope: no such file" in box.refused("check", "nope")


def test_github_annotations_escape_the_path(box):
    start = "::warning file=.claude/commands/a plan%2C1.md,line=1,col=7,title=duplicate-constitution::"
    assert box.ok("check", "--format", "github").startswith(start)


def test_a_stored_baseline_survives_moved_lines_and_fails_on_a_new_finding(box):
    check = ("check", "--fail-on", "warning", "--baseline", "base.json")
    assert box.write({"base.json": BASELINE_V1, PLAN: f"# Plan\n\n{READ}"}).run(*check).code == 0
    assert box.write({PLAN: READ * 2}).run(*check).code == 1


def test_an_accepted_finding_fails_once_it_has_grown_by_more_than_five_per_cent(box):
    check = ("check", "--fail-on", "warning", "--baseline", "base.json")
    box.write({PLAN: words(3000)}).ok("check", "--write-baseline", "base.json")
    assert [box.write({PLAN: words(count)}).run(*check).code for count in (3001, 3100, 3200)] == [0, 0, 1]


def test_a_baseline_is_written_in_version_1_and_over_no_other_file(box):
    box.ok("check", "--write-baseline", "base.json")
    assert json.loads(box.read("base.json")) == json.loads(BASELINE_V1)
    assert "not a baseline" in box.refused("check", "--write-baseline", "CLAUDE.md")
    assert "Upgrade" in box.write({"base.json": '{"version": 2}'}).refused("check", "--baseline", "base.json")


@pytest.mark.parametrize("rule", RULES)
def test_explain(box, rule):
    assert box.ok("explain", rule).startswith(f"{rule} ({RULES[rule].severity})\n\n{RULES[rule].explanation[:20]}")


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_completion(box, shell):
    assert "--write-baseline" in box.ok("completion", shell)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["check"], ["pygls", "lsprotocol", "ctok", "splintr"]),
        (["count", "CLAUDE.md"], ["pygls"]),
        (["explain"], ["pygls"]),
        (["concise", "status"], ["pygls", "kitoken", "ctok"]),
    ],
)
def test_a_command_loads_only_what_it_needs(box, arguments, unwanted):
    box.ok("concise", "on")
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    trace = subprocess.run(command, cwd=box.root, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert "argparse" in modules
    assert modules.isdisjoint(unwanted)


@pytest.mark.parametrize("arguments", [["concise", "on"], ["check"], ["context"], ["show", "CLAUDE.md"]])
def test_a_console_that_is_not_utf_8(box, arguments):
    box.write({"CLAUDE.md": "# 漢字\n@constitution.md\n"})
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, *arguments], cwd=box.root, env=environment, capture_output=True, check=True)
    assert done.stdout.isascii()
    assert done.stdout


def test_users_text_cannot_drive_the_terminal(box):
    box.write({"CLAUDE.md": "# Clear \x1b[2J it\n"})
    assert "Clear \ufffd[2J it" in box.ok("show", "CLAUDE.md")


def test_long_work_shows_a_bar_on_a_terminal_only(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "_PATIENCE", -1)
    assert list(terminal.with_progress("ab", "Checking")) == ["a", "b"]
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert list(terminal.with_progress("ab", "Checking")) == ["a", "b"]
    assert "0/2" in capsys.readouterr().err


@pytest.mark.parametrize("size", ["Infinity", "NaN", "1e999", "null"])
def test_a_baseline_whose_size_is_no_number_is_named(box, size):
    entry = f'{{"rule": "a", "path": "a", "subject": "", "sizes": [{size}]}}'
    box.write({"old.json": f'{{"version": 1, "findings": [{entry}]}}'})
    assert "old.json: not a baseline file" in box.refused("check", "--baseline", "old.json")
