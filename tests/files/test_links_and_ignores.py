"""Edits lose no text to a link, to another file that needs it, or to `.gitignore`."""

import pytest

from gitrepo import git, needs_git, repository

HEAD = "---\nname: ship\ndescription: Ship a release\n---\n# Ship\n\n"
POINTER = "## Notes\n\nRead `references/notes.md` now and follow it.\n"
NOTES = "## Notes\n\nKeep each one short.\n"
GO = ".claude/commands/go.md"


@pytest.mark.parametrize("linked", ["references/notes.md", "references"])
def test_inline_leaves_a_file_that_another_skill_links_to(box, linked):
    box.write({"shared/references/notes.md": NOTES, ".claude/skills/a/SKILL.md": HEAD + POINTER})
    box.write({".claude/skills/b/SKILL.md": f"{HEAD}The folder `references/` has more.\n"})
    for skill in "ab":
        link = box.root / ".claude/skills" / skill / linked
        link.parent.mkdir(exist_ok=True)
        link.symlink_to("../" * (3 + linked.count("/")) + f"shared/{linked}")
    box.ok("inline", ".claude/skills/a/SKILL.md", "--write")
    assert box.read(".claude/skills/a/SKILL.md") == HEAD + NOTES
    assert box.has("shared/references/notes.md")
    assert box.read(".claude/skills/b/references/notes.md") == NOTES


@pytest.mark.parametrize(
    "other",
    [
        {".claude/skills/b/SKILL.md": f"{HEAD}Read `.claude/skills/my skill/references/notes.md`.\n"},
        {".claude/skills/b/SKILL.md": f"{HEAD}Read [the notes](<../my skill/references/notes.md>).\n"},
        {"README.md": "See [the notes](.claude/skills/my%20skill/references/notes.md).\n"},
    ],
    ids=["a skill's read", "a skill's link", "the readme"],
)
def test_inline_keeps_a_reference_that_another_file_names(box, other):
    skill, reference = ".claude/skills/my skill/SKILL.md", ".claude/skills/my skill/references/notes.md"
    box.write({skill: HEAD + POINTER, reference: NOTES, **other}).ok("inline", skill, "--write")
    assert box.read(skill) == HEAD + NOTES
    assert box.snapshot().get(reference) == NOTES.encode()


@pytest.mark.parametrize("linked", [True, False])
def test_inline_removes_a_reference_unless_the_readme_links_to_it(box, linked):
    skill, reference = ".claude/skills/a/SKILL.md", ".claude/skills/a/references/notes.md"
    box.write(
        {skill: HEAD + POINTER, reference: NOTES, "README.md": f"See [this]({reference if linked else skill}).\n"}
    )
    box.ok("inline", skill, "--write")
    assert box.has(reference) == linked


@needs_git
def test_extract_refuses_to_move_tracked_text_to_where_git_ignores_it(box):
    repository(box.write({".gitignore": ".claude/*\n!.claude/commands/\n", GO: f"# Go\n\n{NOTES}"}))
    assert GO in git(box, "ls-files").split()
    assert "git ignores" in box.refused("extract", f"{GO}#Notes", "--write")


@needs_git
def test_extract_goes_ahead_where_git_keeps_the_reference(box):
    ignored = ".claude/*\n!.claude/commands/\n!.claude/references/\n"
    repository(box.write({".gitignore": ignored, GO: f"# Go\n\n{NOTES}"})).ok("extract", f"{GO}#Notes", "--write")
    assert git(box, "ls-files", "--others", "--exclude-standard").split() == [".claude/references/go/notes.md"]


@pytest.mark.parametrize(
    "edit", [("concise", "on"), ("extract", "AGENTS.md#Notes", "--write")], ids=lambda edit: edit[0]
)
def test_a_hard_linked_file_is_refused(box, edit):
    box.write({"AGENTS.md": f"# Memory\n\n{NOTES}"})
    (box.root / "CLAUDE.md").hardlink_to(box.root / "AGENTS.md")
    assert "hard link" in box.refused(*edit)
    assert (box.root / "CLAUDE.md").samefile(box.root / "AGENTS.md")
