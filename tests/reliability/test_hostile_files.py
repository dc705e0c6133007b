"""Each case runs in a process with a cap on memory and processor time, beside a file whose finding must still come."""

import json
import subprocess
import sys

import pytest

from sandbox import COMMAND
from token_budget.rules.engine import RULES

BAD, GOOD = ".claude/commands/bad.md", ".claude/commands/good.md"
BOMB = "".join(f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 12))


def cap_resources():
    import resource

    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


def capped(box, *arguments):
    done = subprocess.run(
        [*COMMAND, *arguments, "--format", "json"],
        cwd=box.root,
        capture_output=True,
        text=True,
        preexec_fn=cap_resources if sys.platform == "linux" else None,
    )
    assert (done.returncode in (0, 1), done.stderr) == (True, "")
    return json.loads(done.stdout)


def findings(box):
    found = capped(box.write({GOOD: "Read `references/gone.md`."}), "check")["findings"]
    assert [one["rule"] for one in found if one["path"] == GOOD] == ["missing-reference"]
    assert "internal-error" not in {one["rule"] for one in found}
    return [one for one in found if one["path"] != GOOD]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(lambda: " " * 1_000_000 + "x", "white-space", id="a million spaces"),
        pytest.param(lambda: f"---\na: {'[' * 50_000}\n---\n", "nests", id="nested brackets"),
        pytest.param(lambda: f"---\nk0: &k0 x\n{BOMB}---\n", "expands", id="alias bomb"),
        pytest.param(lambda: "---\na: &a [*a]\n---\n", "nests", id="alias loop"),
        pytest.param(lambda: "> " * 20_000 + "x", "quotes nest", id="nested quotes"),
        pytest.param(lambda: b"word\n" * 12_000_000, "60,000,000 bytes", id="60 MB"),
        pytest.param(lambda: bytes(range(256)) * 50, "binary", id="binary"),
    ],
)
def test_past_a_limit_a_file_gets_one_finding(box, content, cause):
    [finding] = findings(box.write({BAD: content()}))
    assert (finding["rule"], finding["path"]) == ("unreadable-file", BAD)
    assert cause in finding["message"]


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "-",
        "[",
        "`",
        "```\n",
        "```a\n",
        "# a\n",
        "<!--",
        "<!--\n",
        "@a ",
        "/good ",
        "Read a.md ",
        "- ",
        "*a _b ",
        "a.md,",
        "(",
        "1. Run /good\n",
        "- Read `a.md`\n",
    ],
)
def test_350_kb_of_one_thing_is_analysed(box, piece):
    rules = {one["rule"] for one in findings(box.write({BAD: piece * (350_000 // len(piece)), "a.md": "A"}))}
    assert "oversized-body" in rules


def test_past_5000_names_the_rest_of_the_file_is_still_checked(box):
    rules = {one["rule"] for one in findings(box.write({BAD: "b.md, " * 5000}))}
    assert rules == {"unreadable-file", "oversized-body"}


def test_symlink_loops(box):
    box.write({".claude/skills/a/SKILL.md": "A", GOOD: ""})
    (box.root / ".claude/skills/a/loop").symlink_to("..")
    (box.root / BAD).symlink_to("bad.md")
    assert [(one["rule"], one["path"]) for one in findings(box)] == [("unreadable-file", BAD)]


def test_sixty_commands_that_all_call_each_other(box):
    calls = "".join(f"{n + 1}. Run /c{n}\n" for n in range(60))
    box.write({f".claude/commands/c{n}.md": f"Read `constitution.md`.\n\n{calls}" for n in range(60)})
    found = findings(box.write({"constitution.md": "Be exact."}))
    assert sum(one["rule"] == "duplicate-constitution" for one in found) == 60
    assert capped(box, "timeline")["total"] == 60


@pytest.mark.parametrize("memory", ["CLAUDE.md", "GEMINI.md"])
def test_imports_that_double_at_each_level(box, memory):
    box.write({f"l{n}.md": f"@l{n + 1}.md\n" * 8 for n in range(40)} | {memory: "@l0.md\n", ".gemini/x": ""})
    assert "broken-import" in {one["rule"] for one in findings(box)}


def test_a_rule_that_crashes_is_reported_and_the_others_run(box, monkeypatch):
    class Panic(BaseException):
        pass

    def crash(*_):
        raise Panic("boom")

    monkeypatch.setitem(RULES, "oversized-body", RULES["oversized-body"]._replace(check_file=crash))
    messages = box.check({GOOD: "«internal-error|Read» «missing-reference|`references/gone.md`»."})
    assert "oversized-body crashed (Panic: boom)" in messages[0]
