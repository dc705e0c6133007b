import shutil
import subprocess

import pytest

PIPELINE = {".claude/commands/go.md": "1. Run /plan\n2. Run /work\n3. Run /compound\n"}
APPEND = "Append the errors to `session-state.md`.\n"


def test_nobody_reads_the_state(box):
    box.write({**PIPELINE, ".claude/commands/work.md": "Work.\n", ".claude/commands/compound.md": "Learn.\n"})
    box.check({".claude/commands/plan.md": f"«state-not-read|{APPEND}»"})
    box.fix("state-not-read")
    assert "session-state.md" in box.read(".claude/commands/compound.md")


@pytest.mark.parametrize(
    "step",
    [
        "Write the errors to «state-overwritten|`session-state.md`».\n",
        "```bash\necho done > «state-overwritten|session-state.md»\n```\n",
    ],
)
def test_a_later_step_overwrites_the_state(box, step):
    box.write({**PIPELINE, ".claude/commands/plan.md": APPEND})
    box.check({".claude/commands/work.md": step, ".claude/commands/compound.md": "Read `session-state.md`.\n"})
    box.fix("state-overwritten")


def test_the_first_step_may_write_it(box):
    box.write({**PIPELINE, ".claude/commands/plan.md": "Write `session-state.md`.\n"})
    box.check({".claude/commands/work.md": APPEND, ".claude/commands/compound.md": "Read `session-state.md`.\n"})


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_committed_lines_were_lost(box):
    box.write({"session-state.md": "## Step: plan\n\n- one\n- two\n"})
    for command in (["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@a", "commit", "-m", "a"]):
        subprocess.run(["git", *command], cwd=box.root, check=True, capture_output=True)
    box.check({"session-state.md": "## Step: plan\n\n- one\n- two\n- three\n"})
    box.check({"session-state.md": "«state-overwritten|## Step: plan»\n\n- two\n"})


def test_an_entry_without_a_header(box):
    box.check({"session-state.md": "# State\n\n## Step: plan\n\n### Errors\n\nNone\n\n«state-malformed|### Errors»\n"})
