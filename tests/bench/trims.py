"""The rows on `verify` and the gate."""

import random
import shutil
import subprocess
import sys
from functools import partial

from bench.generate import generate
from bench.timing import BIN, ENV, Row, in_turns, peak_megabytes, wall

VERIFY, DIFF = ([BIN / "token-budget", name, "HEAD^", "HEAD", "--format", "json"] for name in ("verify", "diff"))
OPTIMIZE = ["optimize", "--generated", "--write", "--format", "json"]


def altered(change, arguments):
    """The command line, with one part of it switched off."""
    return [sys.executable, "-c", f"{change}\nfrom token_budget.cli.main import run\nrun()", *arguments]


COSTS_ALONE = altered(
    "import token_budget.verify.account as it; it.account = lambda *_: it.Account([], [], [])", DIFF[1:]
)
WITHOUT_GATE = altered("import token_budget.edits.gate as it; it.checked = lambda _, change: change", OPTIMIZE)


def git(folder, *arguments):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--message=Change")


def real_trim(project, rounds):
    """`diff` ends with the counts of `verify`, so the bound is on its time without them."""
    ours, whole, costs = in_turns(rounds, *(partial(wall, one, project) for one in (VERIFY, DIFF, COSTS_ALONE)))
    yield Row("verify (diff)", ours, whole, "s", None)
    yield Row("verify (the costs of diff alone)", ours, costs, "s", 2.0)
    yield Row("Memory of verify (the bound)", peak_megabytes(VERIFY, project, ENV), 300, "MB", 1.0)


def trimmed(project):
    """A second commit, in which every tenth line of each skill is deleted, and every tenth loses a word."""
    chance = random.Random(1)
    git(project, "init")
    commit(project)
    for path in sorted(project.rglob("SKILL.md")):
        lines = [(line, chance.random() if len(line) > 40 else 1) for line in path.read_text().split("\n")]
        kept = (line.rpartition(" ")[0] if roll < 0.2 else line for line, roll in lines if roll > 0.1)
        path.write_text("\n".join(kept))
    commit(project)
    return project


def growth(scratch, rounds):
    projects = (trimmed(generate(scratch / f"trim-{scale}", scale, largest=40_000)) for scale in (0.5, 0.05))
    yield Row(
        "verify, ten times the text", *in_turns(rounds, *(partial(wall, VERIFY, one) for one in projects)), "s", 12
    )


def gate(project, scratch, rounds):
    def on_a_copy(command):
        shutil.rmtree(scratch / "optimized", ignore_errors=True)
        return wall(command, shutil.copytree(project, scratch / "optimized", symlinks=True))

    times = in_turns(rounds, partial(on_a_copy, altered("", OPTIMIZE)), partial(on_a_copy, WITHOUT_GATE))
    yield Row("optimize --write (without the gate)", *times, "s", 1.2)
