"""`diff` is the difference of what `context` and `timeline` show before and after."""

import shutil
import subprocess
from pathlib import Path

import pytest

from gitrepo import commit, git, needs_git, repository
from sandbox import Sandbox, words

pytestmark = needs_git

PLAN, WORK = ".claude/commands/plan.md", ".claude/commands/work.md"
FILES = {
    "CLAUDE.md": "Tabs.\n",
    PLAN: "# Plan\n\nRead `docs/rules.md`.\n\nNext, run /work.\n",
    WORK: f"# Work\n\n{words(20)}\n\n{words(20, 'step')}\n",
    "docs/rules.md": words(40),
}


@pytest.fixture(autouse=True)
def _committed(box):
    repository(box.write(FILES))


def changes(box, *arguments):
    return {(item["kind"], item["name"]): item for item in box.json("diff", *arguments)["items"]}


def shown(box):
    context = box.json("context", "--invoke", "plan")
    return {
        ("always_on", "claude"): context["items"][0]["tokens"],
        ("invocation", "plan"): context["invoked"]["on_invocation"],
        ("every_run", "plan"): context["invoked"]["on_invocation"] + context["invoked"]["on_demand"],
        ("run", "plan"): box.json("timeline", "plan")["run"]["tokens"],
    }


def test_each_figure_is_the_one_that_context_and_timeline_show(box):
    before = shown(box)
    box.write({"CLAUDE.md": words(30), PLAN: FILES[PLAN] + "\nBe brief.\n", "docs/rules.md": words(99)})
    expected = {key: (before[key], after) for key, after in shown(box).items()}
    assert {key: (item["before"], item["after"]) for key, item in changes(box).items()} == expected
    commit(box)
    snapshot = box.snapshot()
    assert {key: (item["before"], item["after"]) for key, item in changes(box, "HEAD~", "HEAD").items()} == expected
    assert (box.ok("diff"), box.snapshot()) == ("No cost has changed.\n", snapshot)


def test_a_reference_that_grows_is_named_and_can_fail_a_build(box):
    found = changes(box.write({"docs/rules.md": words(140)}))
    assert list(found) == [("every_run", "plan"), ("run", "plan")]
    assert found["run", "plan"]["causes"] == [{"path": "docs/rules.md", "change": 200}]
    assert [box.run("diff", "--fail-over", limit).code for limit in ("199", "200", "50%", "900%", "x")] == [
        1,
        0,
        1,
        0,
        2,
    ]


def test_a_rename_costs_nothing_and_a_deletion_all(box):
    (box.root / "docs/rules.md").rename(box.root / "docs/law.md")
    (box.root / PLAN).rename(box.root / ".claude/commands/draft.md")
    box.write({".claude/commands/draft.md": FILES[PLAN].replace("rules", "law")})
    assert {kind for kind, _ in changes(box)} <= {"always_on"}
    (box.root / WORK).unlink()
    assert (changes(box)["invocation", "work"]["after"], changes(box)["run", "draft"]["change"] < 0) == (0, True)


def test_each_side_has_its_own_settings(box):
    box.write({"token-budget-config.yml": "always_on_extra: [docs/rules.md]"})
    assert changes(box)["always_on", "claude"]["causes"] == [{"path": "docs/rules.md", "change": 80}]


def test_a_file_that_git_ignores_is_no_change(box):
    assert changes(box.write({".gitignore": "*.local.md", "CLAUDE.local.md": words(30)})) == {}


def test_three_dots_start_from_the_merge_base(box):
    git(box, "branch", "topic")
    commit(box.write({"CLAUDE.md": words(30)}))
    git(box, "switch", "topic")
    commit(box.write({"docs/rules.md": words(50)}))
    assert [("always_on", "claude") in changes(box, span) for span in ("main...topic", "main..topic")] == [False, True]


def test_what_git_cannot_answer(box, tmp_path):
    assert "nowhere: git knows no such revision." in box.refused("diff", "nowhere")
    commit(box)
    git(box, "clone", "--depth=1", box.root.as_uri(), "../shallow")
    assert "shallow" in Sandbox(tmp_path / "shallow").refused("diff", "HEAD~")
    assert "no git repository" in Sandbox(tmp_path / "loose").write(FILES).refused("diff")


def test_users_text_stays_text_in_markdown(box):
    box.write({".claude/commands/@all [a](b) #1.md": "Go."})
    assert "| Invocation | \\@all \\[a\\](b) \\#1 | 0 | 2 | **+2** |" in box.ok("diff", "--format", "markdown")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_manuals_workflow_is_valid():
    page = (Path(__file__).parents[2] / "docs/usage-and-diff.md").read_text("utf-8")
    workflow = page.partition("```yaml\n")[2].partition("```")[0]
    done = subprocess.run(["actionlint", "-"], input=workflow, text=True, capture_output=True)
    assert ("token-budget diff" in workflow, done.returncode) == (True, 0), done.stdout
