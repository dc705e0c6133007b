"""The gate, with changes that no edit of ours would make."""

import pytest

from token_budget.api.projects import open_project
from token_budget.document.text import Span
from token_budget.edits.gate import checked
from token_budget.errors import Refusal
from token_budget.files.change import Change, NewFile

RULE = "Put every route under a version prefix."
FILES = {"AGENTS.md": f"Use tabs.\n\n{RULE}\n", "CLAUDE.md": "@AGENTS.md\n", ".codex/config.toml": "", "src/a.py": ""}


def replacing(project, path, old, new, **new_files):
    document = project.require(path)
    span = Span(start := document.body.index(old), start + len(old))
    change = Change(new_files=[NewFile(*file) for file in new_files.items()], destinations=set(new_files))
    return change.edit(document, document.replace(span, new)), span


@pytest.mark.parametrize(
    ("path", "old", "new", "files", "message"),
    [
        ("AGENTS.md", RULE, "", {}, f"This would lose “{RULE}” (AGENTS.md:3)."),
        ("AGENTS.md", "every", "a", {}, "This would lose"),
        ("AGENTS.md", RULE, "", {"a.md": RULE}, "Claude Code and Codex would no longer get"),
        ("AGENTS.md", RULE, "", {"src/CLAUDE.md": RULE}, f"Codex would no longer get “{RULE}” (AGENTS.md:3)"),
        ("AGENTS.md", RULE, f"<!-- {RULE} -->", {}, "Claude Code would no longer get"),
        ("AGENTS.md", "Use tabs.", "Use tabs. " + "x " * 17_000, {}, "Codex would no longer get"),
        ("AGENTS.md", "Use tabs.", "Use tabs. Read `docs/a.md`.", {}, "AGENTS.md:1 would point to docs/a.md"),
        ("AGENTS.md", RULE, "Read `a.md`.", {"a.md": RULE}, ""),
        ("AGENTS.md", "route", "route (old or new)", {}, ""),
    ],
    ids=range(9),
)
def test_it_names_what_would_be_lost_and_for_whom(box, path, old, new, files, message):
    project = open_project(box.write(FILES).root)
    change, _ = replacing(project, path, old, new, **files)
    if message:
        with pytest.raises(Refusal) as refusal:
            checked(project, change)
        assert str(refusal.value).startswith(message)
    else:
        assert checked(project, change) is change


def test_a_copy_in_a_section_that_stays_as_it_is_counts(box):
    project = open_project(box.write({"AGENTS.md": f"# One\n\n{RULE}\n\n# Two\n\n{RULE}\n"}).root)
    change, _ = replacing(project, "AGENTS.md", RULE, "")
    assert checked(project, change) is change


def test_a_new_file_may_not_hide_another(box):
    project = open_project(box.write({"AGENTS.md": RULE, ".claude/settings.json": "{}"}).root)
    with pytest.raises(Refusal, match=r"Claude Code would no longer get .*AGENTS\.md:1"):
        checked(project, Change(new_files=[NewFile("CLAUDE.md", "Be brief.\n")]))


def test_only_what_a_change_gives_up_may_go(box):
    project = open_project(box.write(FILES).root)
    change, span = replacing(project, "AGENTS.md", f"Use tabs.\n\n{RULE}", "")
    change.gives_up.append(("AGENTS.md", span._replace(end=9)))
    with pytest.raises(Refusal, match="version prefix"):
        checked(project, change)
    change.gives_up.append(("AGENTS.md", span))
    assert checked(project, change) is change


def test_a_file_that_is_cut_already_gets_a_warning(box):
    project = open_project(box.write({"AGENTS.md": "".join(f"Rule {n} holds.\n" for n in range(3000))}).root)
    change, _ = replacing(project, "AGENTS.md", "Rule 0 holds.", "Rule 0 holds. And a new one stands before the rest.")
    assert "past the point where Codex cuts that file" in checked(project, change).warnings[0]


def test_a_file_that_is_only_just_within_reach_can_still_be_split(box):
    command = "# A\n\n## Part\n\nKeep each one short.\nDate it.\n"
    box.write(
        {"CLAUDE.md": "See `docs/all.md`.", "docs/all.md": "See `more.md`.", "docs/more.md": "`kit/commands/a.md`"}
    )
    box.write({"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/commands/a.md": command})
    box.ok("extract", "kit/commands/a.md#Part", "--write")
    assert "Date it." in box.read("kit/references/a/part.md")


@pytest.mark.parametrize("sentence", ["Read `notes.md` first.", "The reasons are in `notes.md`."])
def test_text_stays_where_its_paths_lead_to_their_files(box, sentence):
    box.write({"api/CLAUDE.md": f"Be exact.\n\n## Routes\n\n{sentence}\nDate it.\n", "api/notes.md": "Notes.\n"})
    before, outcome = box.snapshot(), box.run("extract", "api/CLAUDE.md#Routes", "--write")
    assert (outcome.code, box.snapshot()) == (2, before)
    assert "notes.md" in outcome.err


def test_text_that_only_its_owner_may_read_stays_so(box):
    box.write({"CLAUDE.local.md": "# Mine\n\n## Keys\n\nThey are in the vault.\nAsk Sam.\n"})
    (box.root / "CLAUDE.local.md").chmod(0o600)
    box.ok("extract", "CLAUDE.local.md#Keys", "--write")
    assert (box.root / "references/keys.md").stat().st_mode & 0o777 == 0o600
