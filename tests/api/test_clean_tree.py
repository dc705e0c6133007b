"""Whatever git takes for unchanged or ignores is no change to `diff` and `verify`, and a real change beside it is."""

import os

import pytest

from gitrepo import commit, git, needs_git, repository
from sandbox import Sandbox, words

pytestmark = needs_git

RULES = f"# Rules\n\nNever push to `main`.\n\n{words(30)}\n"
SKILL = "---\nname: ship\ndescription: Ships it.\n---\nTag the release.\n"
GO, SHIP = ".claude/commands/go.md", ".claude/skills/ship/SKILL.md"


def check_out_again(box, path):
    (box.root / path).unlink()
    git(box, "checkout", "--", path)


def submodule(box):
    other = repository(Sandbox(box.root.parent / "other").write({"SKILL.md": SKILL, "rules.md": RULES}))
    for place in (".claude/skills/ship", "shared"):
        git(box, "-c", "protocol.file.allow=always", "submodule", "add", other.root.as_uri(), place)
    commit(box.write({"CLAUDE.md": "@shared/rules.md\n"}))


def submodule_that_is_not_checked_out(box):
    submodule(box)
    git(box, "submodule", "deinit", "--force", "--all")


def filtered(box):
    git(box, "config", "filter.mask.clean", "tr a-z n-za-m")
    git(box, "config", "filter.mask.smudge", "tr a-z n-za-m")
    commit(box.write({".gitattributes": "CLAUDE.md filter=mask\n", "CLAUDE.md": RULES}))


def filtered_and_touched(box):
    filtered(box)
    os.utime(box.root / "CLAUDE.md", (1, 1))


def line_ends(box):
    """Codex cuts its memory by bytes."""
    lines = "".join(f"- Rule {number} holds.\n" for number in range(2500))
    commit(box.write({".gitattributes": "*.md text eol=crlf\n", "AGENTS.md": lines, ".codex/config.toml": ""}))
    check_out_again(box, "AGENTS.md")


def sparse(box):
    commit(box.write({SHIP: SKILL, "pkg/CLAUDE.md": RULES, ".gemini/commands/a.toml": "prompt = 'Go.'"}))
    git(box, "sparse-checkout", "set", ".claude/commands")


def without_links(box):
    (box.write({"AGENTS.md": RULES}).root / "CLAUDE.md").symlink_to("AGENTS.md")
    commit(box)
    git(box, "config", "core.symlinks", "false")
    check_out_again(box, "CLAUDE.md")


def ignored_link(box):
    commit(box.write({"AGENTS.md": RULES, "GEMINI.md": "Tabs.\n", ".gitignore": "/CLAUDE.md\n", "docs/a.md": words(9)}))
    (box.root / "CLAUDE.md").symlink_to("docs/a.md")


def ignored_folder(box):
    commit(box.write({".gitignore": ".gemini/\n", "GEMINI.md": RULES}))
    box.write({".gemini/commands/a.toml": "prompt = 'Go.'"})


def linked_settings(box):
    box.write({SHIP: SKILL, "settings.json": '{"skillOverrides": {"ship": "off"}}'})
    (box.root / ".claude/settings.json").symlink_to("../settings.json")
    commit(box)


def assumed_unchanged(box):
    commit(box.write({"CLAUDE.md": RULES}))
    git(box, "update-index", "--assume-unchanged", "CLAUDE.md")
    box.write({"CLAUDE.md": "Tabs.\n"})


@pytest.fixture(autouse=True)
def _committed(box):
    repository(box.write({GO: "Go on.\n"}))


def changed(box, *revisions):
    return {cause["path"] for item in box.json("diff", *revisions)["items"] for cause in item["causes"]}


@pytest.mark.parametrize(
    "prepare",
    [
        submodule_that_is_not_checked_out,
        submodule,
        filtered,
        filtered_and_touched,
        line_ends,
        sparse,
        without_links,
        ignored_link,
        ignored_folder,
        linked_settings,
        assumed_unchanged,
    ],
)
def test_a_clean_tree_has_no_change(box, prepare):
    prepare(box)
    assert box.ok("diff", "--fail-over", "0") == "No cost has changed.\n"
    assert not any(box.json("verify")["counts"].values())
    assert git(box, "status", "--porcelain") == ""
    assert changed(box.write({GO: "Go on.\n\nThen stop.\n"})) == {GO}


def test_ignored_settings_that_are_an_agents_only_sign_are_no_change(box):
    git(box, "rm", GO)
    commit(box.write({"AGENTS.md": RULES, ".gitignore": "*.local.json\n"}))
    box.write({".claude/settings.local.json": "{}"})
    assert box.ok("diff", "--fail-over", "0") == "No cost has changed.\n"


def test_a_change_in_a_submodule_shows_before_and_after_its_commit(box):
    submodule(box)
    assert changed(box.write({SHIP: SKILL + "\nPush the tag.\n"})) == {SHIP}
    commit(Sandbox((box.root / SHIP).parent))
    commit(box)
    assert (changed(box), changed(box, "HEAD~"), changed(box, "HEAD~", "HEAD")) == (set(), {SHIP}, {SHIP})


def test_a_change_to_a_filtered_file_shows_and_no_filter_is_run(box):
    filtered(box)
    git(box, "config", "filter.mask.clean", "touch ran; cat")
    git(box, "config", "filter.mask.smudge", "touch ran; cat")
    assert (changed(box), changed(box.write({"CLAUDE.md": "Tabs.\n"})), box.has("ran")) == (set(), {"CLAUDE.md"}, False)


def test_a_change_of_the_same_size_shows(box):
    commit(box.write({"CLAUDE.md": "Keep each migration under 200 lines.\n"}))
    box.write({"CLAUDE.md": "Keep each migration under 900 lines.\n"})
    assert box.json("verify")["counts"]["weakened"] == 1


def test_of_a_new_folder_only_the_ignored_files_were_there_before(box):
    commit(box.write({".gitignore": "own.md\n"}))
    box.write({".claude/rules/own.md": words(9), ".claude/rules/new.md": words(5)})
    assert changed(box) == {".claude/rules/new.md"}


def test_a_clean_tree_is_not_taken_apart(box, monkeypatch):
    monkeypatch.delattr("token_budget.api.verify.account")
    assert box.json("verify")["total"] == 0


def test_a_change_to_settings_alone_is_verified(box):
    commit(box.write({SHIP: SKILL, ".claude/settings.json": "{}"}))
    box.write({".claude/settings.json": '{"skillOverrides": {"ship": "off"}}'})
    assert box.json("verify")["counts"]["unreachable"] == 1


def test_a_file_that_has_become_unreadable_is_named_and_not_called_gone(box):
    box.write({GO: "Go on.\n\0"})
    for command in ("diff", "verify"):
        assert f"{GO} cannot be compared: it holds binary data" in box.refused(command)


def test_a_repository_of_another_owner_gives_gits_reason(box, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for command in ("diff", "verify"):
        assert "safe.directory" in box.refused(command)
