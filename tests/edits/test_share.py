"""Which copies of a passage one reference can serve."""

import pytest

from sandbox import words

PASSAGE = words(120) + "."


def skills(passage):
    header = "---\nname: {}\ndescription: Does it.\n---\n"
    return {
        ".claude/skills/a/SKILL.md": f"{header.format('a')}# A\n\n{passage}\n\n1. Run /b.\n",
        ".claude/skills/b/SKILL.md": f"{header.format('b')}# B\n\n{passage}\n",
    }


def shares(box):
    assert box.findings("repeated-text")
    return [item["id"] for item in box.json("optimize")["items"] if item["kind"] == "share"]


def test_two_plugins_share_nothing(box):
    manifests = {f"{name}/.claude-plugin/plugin.json": f'{{"name": "{name}"}}' for name in ("one", "two")}
    commands = {"one/commands/a.md": f"{PASSAGE}\n\n1. Run /b.\n", "two/commands/b.md": f"{PASSAGE}\n"}
    assert shares(box.write(manifests | commands)) == []


@pytest.mark.parametrize("way", ["Tick [the list](checklist.md).", "Read `checklist.md`."])
def test_copies_that_lead_to_different_files_are_not_shared(box, way):
    box.write({".claude/skills/a/checklist.md": "Mine.", ".claude/skills/b/checklist.md": "Yours."})
    assert shares(box.write(skills(f"{PASSAGE} {way}"))) == []


def test_a_plugins_command_finds_the_reference_wherever_it_is_installed(box):
    box.write({"kit/.claude-plugin/plugin.json": "{}", "kit/commands/a.md": f"# A\n\n{PASSAGE}\n\n1. Run /b.\n"})
    box.write({"kit/skills/b/SKILL.md": f"---\ndescription: B\n---\n# B\n\n{PASSAGE}\n"})
    box.ok("optimize", "--only", *shares(box), "--write")
    assert "Read `${CLAUDE_PLUGIN_ROOT}/skills/b/references/b.md`" in box.read("kit/commands/a.md")
    assert box.findings() == []
