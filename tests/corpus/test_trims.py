"""`verify` on real trims, and on real memory files with damage planted in them."""

import random
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from gitrepo import git, needs_git
from sandbox import Sandbox

pytestmark = needs_git
# The file that the agents load at the root, in the first commit of each
MEMORY = {
    "ActivityPub": "AGENTS.md",
    "cli": "CLAUDE.md",
    "functionalscript": "AGENTS.md",
    "grafana-pathfinder-app": "AGENTS.md",
    "kesha-voice-kit": "CLAUDE.md",
    "koku": "AGENTS.md",
}
NO_CUT = ("--set", "agent_limits={codex: {memory_bytes: 0}}")  # or text would cross the point where Codex cuts
# A pattern, and what becomes of its first match in a line of prose
DAMAGE = {
    "negation dropped": (r"\b(?:[Nn]ever|NEVER|[Dd]o not|[Dd]on't) (?=[a-z])", ""),
    "negation added": (r"\b(must|should)(?= (?!not|never)[a-z])", r"\1 not"),
    "number": (r"(?<=[a-z] )(\d+)(?= [a-z])", r"\g<1>7"),
    "flag": (r"(?<= --)([a-z]{3})", r"no-\1"),
    "path": (r"(?<=`)(\w+)(?=/[\w./-]*`)", r"\1x"),
    "sentence": (r"(?<=[a-z]\. )[A-Z][a-z]+(?: [a-z,]+){6,}\.(?= |$)|^- [A-Z][a-z]+(?: [a-z,]+){5,}\.?$", ""),
}


@pytest.fixture(params=MEMORY)
def project(request, shared, box):
    git(box, "clone", "--quiet", str(shared / "trims" / f"{request.param}.bundle"), "../clone")
    clone = Sandbox(box.root / "../clone")
    git(clone, "checkout", "--quiet", "HEAD^")
    return clone, MEMORY[request.param]


def prose_lines(lines):
    """The numbers, from 0, of the lines outside fences that are no headings."""
    in_fence = False
    for number, line in enumerate(lines):
        in_fence ^= (is_fence := line.lstrip(" >").startswith("```"))
        if not in_fence and not is_fence and not line.startswith("#"):
            yield number


def test_the_labelled_lines_of_real_trims(shared):
    command = [sys.executable, shared / "trims/conform.py", Path(sys.executable).with_name("token-budget")]
    done = subprocess.run(command, capture_output=True, text=True)
    print(done.stdout)
    assert (done.returncode, "6/6 measures hold" in done.stdout) == (0, True), done.stderr


@pytest.mark.parametrize("seed", range(3))
def test_all_planted_damage_is_reported(project, seed):
    box, path = project
    chance, lines, planted = random.Random(seed), box.read(path).split("\n"), {}
    for kind, (pattern, replacement) in DAMAGE.items():
        fitting = [n for n in prose_lines(lines) if n + 1 not in planted and re.search(pattern, lines[n])]
        for number in chance.sample(fitting, min(len(fitting), 3)):
            lines[number], planted[number + 1] = re.sub(pattern, replacement, lines[number], count=1), kind
    items = box.write({path: "\n".join(lines)}).json("verify", *NO_CUT)["items"]
    items = [item for item in items if item["path"] == path]
    fates = {line: {one["fate"] for one in items if one["line"] <= line <= one["end_line"]} for line in planted}
    # A deleted sentence may stand in another document too, and is then reported with that place.
    wrong = {
        line: kind
        for line, kind in planted.items()
        if not fates[line] or (kind != "sentence" and "weakened" not in fates[line])
    }
    assert (len(planted) >= 6, wrong) == (True, {})
    others = [one for one in items if not any(one["line"] <= line <= one["end_line"] for line in planted)]
    assert not others, others


def test_a_move_to_a_file_that_nothing_names_is_unreachable(project):
    box, path = project
    sections = re.split(r"(?m)^(?=## )", box.read(path))
    whole = [one for one in sections[1:-1] if one.count("```") % 2 == 0 and 300 < len(one) < 3000]
    moved = random.Random(1).choice(whole)
    box.write({path: box.read(path).replace(moved, ""), "attic/notes.md": moved})
    outcome, items = box.run("verify", "--fail-on", "unreachable"), box.json("verify")["items"]
    assert (outcome.code, "attic/notes.md" in outcome.out) == (1, True)
    assert {item["fate"] for item in items} == {"kept"}
    assert all(item["unreachable"] for item in items if item["to"]["path"] == "attic/notes.md")


def test_rewrapping_and_reordering_report_nothing(project):
    box, path = project
    chance, lines = random.Random(2), box.read(path).split("\n")
    for number in list(prose_lines(lines)):
        if lead := re.match(r" *(?:[-*] |\d+\. )?(?=[\w*`\[])", lines[number]):
            rest = " " * len(lead[0])
            pieces = textwrap.wrap(
                lines[number],
                chance.randint(30, 70),
                subsequent_indent=rest,
                break_long_words=False,
                break_on_hyphens=False,
            )
            if not any(re.match(r" *(?:[-+*>#|=]|\d+[.)]|<)", piece) for piece in pieces[1:]):  # that would be markup
                lines[number] = "\n".join(pieces)
    starts = [
        number
        for number in range(len(lines))
        if lines[number].startswith("## ") and number - 1 in set(prose_lines(lines))
    ]
    sections = ["\n".join(lines[first:last]) + "\n" for first, last in zip([0, *starts], [*starts, None], strict=True)]
    box.write({path: sections[0] + "".join(chance.sample(sections[1:], len(sections) - 1))})
    assert (len(sections) > 4, box.json("verify", *NO_CUT)["items"]) == (True, [])
