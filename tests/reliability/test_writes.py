import errno
import os
import subprocess
import sys
from itertools import count

import pytest

from sandbox import BEGIN, COMMAND, Sandbox, words
from token_budget.api.projects import open_project
from token_budget.edits.concise.toggle import turn_on
from token_budget.errors import Refusal
from token_budget.files.disk import Disk
from token_budget.files.transaction import apply

SKILLS = [f".claude/skills/{name}/SKILL.md" for name in "ab"]
TEXTS = [words(200, stem) for stem in "ab"]
SLIM = ["slim", "--set", "limits.body_words=50", "--write"]
DISK_CALLS = ("fsync", "link", "replace")
KILLER = f"""
import itertools, os, sys
from token_budget.cli.main import main
calls = itertools.count(1)
for name in {DISK_CALLS}:
    def fatal(*arguments, real=getattr(os, name)):
        return os._exit(9) if next(calls) == int(sys.argv[1]) else real(*arguments)
    setattr(os, name, fatal)
main({SLIM})
"""


def two_skills(box):
    return box.write(
        {path: f"# A\n\n## Undo (if it fails)\n\n{text}\n" for path, text in zip(SKILLS, TEXTS, strict=True)}
    )


def assert_whole(box):
    """Each skill holds its text, or points to a file that does."""
    for path, text in zip(SKILLS, TEXTS, strict=True):
        reads = [read["path"] for read in box.json("show", path)["reads"]]
        assert sum(text in box.read(file) for file in (path, *reads)) == 1


def test_a_kill_at_any_step_loses_no_text(tmp_path):
    for step in count(1):
        box = Sandbox(tmp_path / str(step))
        done = subprocess.run([sys.executable, "-c", KILLER, str(step)], cwd=two_skills(box).root, capture_output=True)
        assert_whole(box)
        if done.returncode != 9:
            break
    assert (done.returncode, step > 8) == (0, True)


@pytest.mark.parametrize("stays_full", [False, True])
@pytest.mark.parametrize("step", range(1, 8, 2))
def test_a_full_disk_at_any_file(box, monkeypatch, step, stays_full):
    before, calls, real = two_skills(box).snapshot(), count(1), os.fsync

    def fsync(descriptor):
        if (call := next(calls)) == step or (stays_full and call > step):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    outcome = box.run(*SLIM)
    assert (outcome.code, os.strerror(errno.ENOSPC) in outcome.err) == (2, True)
    assert (box.snapshot() == before) == ("Nothing was changed" in outcome.err)
    assert stays_full or box.snapshot() == before
    assert_whole(box)


def test_a_file_that_changed_meanwhile_is_not_overwritten(box):
    change = turn_on(open_project(box.write({"AGENTS.md": "One\n"}).root))
    box.write({"AGENTS.md": "Two\n"})
    with pytest.raises(Refusal, match="changed meanwhile"):
        apply(Disk(box.root).location, change)
    assert box.snapshot() == {"AGENTS.md": b"Two\n"}


def test_many_writers_at_once(box):
    two_skills(box).write({"CLAUDE.md": "Mine\n"})
    pipe = subprocess.DEVNULL
    commands = [[*COMMAND, *arguments] for arguments in (SLIM, ["concise", "on"]) * 3]
    writers = [subprocess.Popen(command, cwd=box.root, stdout=pipe, stderr=pipe) for command in commands]
    assert {writer.wait() for writer in writers} <= {0, 2}
    assert box.read("CLAUDE.md").count(BEGIN) == 1
    assert_whole(box)
