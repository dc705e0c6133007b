"""The bill for the work that is done: certain files, the recent commits, and what an edit saves for them."""

import random
import re

import pytest

from gitrepo import commit, git, needs_git, repository
from sandbox import Sandbox, words
from token_budget.api.projects import open_project
from token_budget.files import git as our_git
from token_budget.mcp.offers import call
from token_budget.tokens import o200k

WEB = f"# Web\n\n## Styles\n\n{words(200, 'style')}\n\n## Forms\n\n{words(150, 'form')}\n"
SQL = f"## Queries\n\n{words(120, 'query')}\n\n## Indexes\n\n{words(100, 'index')}\n"
RULE = ".claude/rules/sql.md"
SHOP = {
    "CLAUDE.md": f"# Shop\n\n## Releasing\n\n{words(90, 'ship')}\n\n## The `db/` folder\n\n{words(110, 'row')}\n",
    "web/CLAUDE.md": WEB,
    RULE: f'---\npaths: ["**/*.sql"]\n---\n{SQL}',
    "web/a.ts": "",
    "db/a.sql": "",
}
CONDITION = "If it is needed for the task"


def with_commits(box, *changes):
    """After a first commit of all files."""
    repository(box)
    for number, paths in enumerate(changes):
        commit(box.write(dict.fromkeys(paths, f"{number}\n")))
    return box


@pytest.fixture
def shop(box):
    """Of 20 commits, 16 touch web/, and 5 a file of SQL in db/."""
    return with_commits(box.write(SHOP), *[["web/a.ts"]] * 15, *[["db/a.sql"]] * 4)


def bill(box, *files, agent="claude"):
    [total] = box.json("context", "--agent", agent, *(("--for", *files) if files else ()))["items"]
    return total["tokens"] + total.get("scoped", 0)


def item(box, title, *arguments):
    return next(one for one in box.json("optimize", *arguments)["items"] if title in one["title"])


def apply(box, found):
    when = "" if found["paths"] else found["when"] or CONDITION
    entry = f'{{id: {found["id"]}, apply: force, when: "{when}", to: "{found["to"]}", paths: {found["paths"]}}}'
    box.write({"../plan.yml": f"version: 1\nitems:\n  - {entry}\n"})
    return box.json("optimize", "--apply", "../plan.yml")


def test_work_on_a_file_brings_its_folders_memory_and_its_rules_once(box):
    always = bill(box.write(SHOP))
    assert bill(box, "README.md") == always
    assert bill(box, "web/not/there.ts") == always + o200k.count(WEB)
    assert bill(box, "web/a.ts", "web/b.sql", "db") == always + o200k.count(WEB) + o200k.count(SQL)
    assert bill(box, "webs/a.ts") == always
    assert box.ok("context", "--for", "web/a.ts", "--text").endswith(WEB)
    assert "lies outside" in box.refused("context", "--for", "../a.ts")


def test_nested_files_that_do_not_arrive_are_named_with_the_reason(box):
    box.write(
        {"AGENTS.md": "Root.\n", "CLAUDE.md": "@AGENTS.md\n", "pkg/AGENTS.md": "Mine.\n", ".codex/config.toml": ""}
    )
    answer = box.json("context", "--for", "pkg/a.py")
    reasons = {one["agent"]: one["reason"] for one in answer["missed"]["items"]}
    assert reasons["codex"] == "Codex loads it only when it is started in pkg/."
    assert "because there is CLAUDE.md" in reasons["claude"]
    assert {one["agent"]: one["scoped"] for one in answer["items"]} == {"claude": 0, "codex": 0}


def test_a_start_in_a_package_says_why_so_little_is_sent(box):
    box.write({"AGENTS.md": words(50), "CLAUDE.md": "@AGENTS.md\n", "pkg/AGENTS.md": "Mine.\n"})
    said = box.ok("context", "--cwd", "pkg", "--agent", "claude")
    assert "Not sent: AGENTS.md. CLAUDE.md imports it, but Claude Code follows no import out of" in said
    assert "Not sent: pkg/AGENTS.md." in said


@needs_git
def test_a_typical_task_is_the_bill_for_each_commits_files(box):
    chance, paths = random.Random(7), ["web/a.ts", "web/q.sql", "db/a.sql", "db/b.py", "é x.md"]
    changes = [chance.sample(paths, chance.randint(1, 3)) for _ in range(22)]
    answer = with_commits(box.write(SHOP), *changes).json("context", "--history", "21")
    bills = sorted(bill(box, *files) for files in changes[1:])
    task = answer["typical"]["claude"]
    assert (answer["commits"], task["mean"], task["p90"]) == (21, round(sum(bills) / 21), bills[18])
    web = sum(any(path.startswith("web/") for path in files) for files in changes[1:])
    assert {one["path"]: one["share"] for one in answer["items"]}["web/CLAUDE.md"] == web / 21
    assert "lower bound" in box.ok("context", "--history")


@needs_git
def test_merges_are_no_tasks_and_a_renamed_file_touches_both_folders(box):
    with_commits(box.write(SHOP), ["web/a.ts"])
    git(box, "switch", "-c", "side", "HEAD~")
    git(box, "mv", "db/a.sql", "web/a.txt")
    commit(box)
    git(box, "merge", "--no-edit", "main")
    answer = box.json("context", "--history")
    assert (answer["commits"], {one["path"]: one["commits"] for one in answer["items"]}) == (
        3,
        {"web/CLAUDE.md": 3, RULE: 2},
    )


@needs_git
def test_a_project_in_a_folder_of_its_repository_goes_by_its_own_commits(box):
    box.write({f"app/{path}": text for path, text in (SHOP | {"token-budget-config.yml": ""}).items()})
    with_commits(box, ["app/web/a.ts"], ["web/a.ts"], ["app/b.txt"])
    answer = Sandbox(box.root / "app").json("context", "--history")
    assert (answer["commits"], answer["items"][0]["commits"]) == (3, 2)


@needs_git
@pytest.mark.parametrize(("depth", "said"), [(1, "no commits to go by"), (4, "only 3 commits")])
def test_a_shallow_clone_says_how_many_commits_it_had(shop, depth, said):
    git(shop, "clone", f"--depth={depth}", shop.root.as_uri(), "../shallow")
    clone = Sandbox(shop.root.parent / "shallow")
    text = clone.ok("context", "--history")
    assert (said in text, "on average" in text, "web/CLAUDE.md" in text) == (True, False, True)
    assert item(clone, "Styles")["average"] is None


def test_without_git_there_are_plain_figures_and_the_root_comes_first(box):
    answer = box.write(SHOP).json("context", "--history")
    assert (answer["commits"], answer["typical"]["claude"]["mean"], answer["items"][0]["share"]) == (0, None, None)
    assert [one["path"] for one in box.json("optimize")["items"]][:3] == ["CLAUDE.md", "CLAUDE.md", "web/CLAUDE.md"]
    assert "too few for an average" in box.ok("optimize")
    assert "cannot go with" in box.refused("context", "--history", "--text")


@needs_git
def test_one_git_process_serves_all_items(shop, monkeypatch):
    asked, ask = [], our_git.changed_files
    monkeypatch.setattr(our_git, "changed_files", lambda *given: asked.append(given) or ask(*given))
    shop.ok("check")
    assert not asked
    shop.ok("optimize", "--diff")
    assert len(asked) == 1


@needs_git
def test_scoped_savings_rank_by_their_average(shop):
    items = shop.json("optimize")["items"]
    figures = [one["per_turn"] if one["average"] is None else one["average"] for one in items]
    assert (len(items), figures) == (6, sorted(figures, reverse=True))
    styles, queries = item(shop, "Styles"), item(shop, "Queries")
    assert (styles["per_turn"], styles["work"], styles["share"]) == (0, "web/", 0.8)
    assert (queries["work"], queries["average"]) == ("**/*.sql", round(queries["scoped"] / 4))
    assert "a turn of work on web/, which 80% of commits touch" in shop.ok("optimize")


@needs_git
@pytest.mark.parametrize(
    ("title", "file"), [("Styles", "web/a.ts"), ("Queries", "db/a.sql"), ("db/", "db/b.py"), ("Releasing", "a.py")]
)
def test_each_saving_is_what_context_then_shows(shop, title, file):
    def figures():
        return bill(shop), bill(shop, file), shop.json("context", "--history")["typical"]["claude"]["mean"]

    found, before = item(shop, title), figures()
    effects = apply(shop, found)["effects"]
    root, work, mean = (old - new for old, new in zip(before, figures(), strict=True))
    assert (root, work) == (found["per_turn"], found["per_turn"] + found["scoped"])
    assert abs(mean - (found["average"] or found["per_turn"])) <= 1
    assert [one["before"] - one["after"] for one in effects if one["kind"] == "typical"] == [mean] * bool(found["work"])


def test_a_saving_leaves_out_what_the_agent_strips(box):
    box.write({"CLAUDE.md": f"# A\n\nA.\n\n## B\n\n{words(90)}\n\n<!-- {words(90, 'note')} -->\n\n## C\n\nC.\n"})
    found, before = item(box, "“B”"), bill(box)
    apply(box, found)
    assert (found["agent"], found["per_turn"]) == ("claude", before - bill(box))


def test_moving_a_nested_file_as_a_whole_is_not_offered(box):
    box.write({"CLAUDE.md": "# Shop\n", "web/CLAUDE.md": f"# Notes\n\n{words(300)}\n"})
    assert box.json("optimize")["items"] == []


@needs_git
def test_a_scope_that_every_commit_touches_is_not_offered(box):
    with_commits(box.write(SHOP), *[["db/b.py"]] * 20)
    assert "`db/` folder" not in box.ok("optimize")


@pytest.mark.parametrize(
    ("path", "files"),
    [("web", {"web/CLAUDE.md"}), ("web/a.ts", {"web/CLAUDE.md"}), ("db", {RULE}), ("CLAUDE.md", {"CLAUDE.md"})],
)
def test_optimize_for_a_path(box, path, files):
    assert {one["path"] for one in box.write(SHOP).json("optimize", path)["items"]} == files
    assert "nowhere: no such file" in box.refused("optimize", "nowhere")


@needs_git
def test_the_preview_of_a_scoped_move_gives_its_average(shop):
    said = shop.ok("extract", "CLAUDE.md#Releasing", "--paths", "web/**")
    turn, task = (
        re.search(rf"{what} Claude Code: (\d+) → (\d+)", said.replace(",", "")) for what in ("turn of", "task of")
    )
    assert int(task[1]) - int(task[2]) == pytest.approx((int(turn[1]) - int(turn[2])) / 5, abs=2)
    assert "For work on web/**: 0 → " in said


@needs_git
def test_the_report_has_a_row_for_each_folder(shop):
    text = re.sub(r"<[^>]*>", "", shop.ok("context", "--format", "html"))
    tokens = o200k.count(WEB)
    assert f"web/ {tokens} 80% of commits, so {round(0.8 * tokens)} on average" in text
    assert f"**/*.sql {o200k.count(SQL)} 25% of commits" in text


@needs_git
def test_an_agent_can_ask_the_same(shop):
    project = open_project(shop.root)
    asked = [("context", {"for": ["web/a.ts"]}), ("context", {"history": 20}), ("optimize", {"paths": ["web"]})]
    typed = [("context", "--for", "web/a.ts"), ("context", "--history", "20"), ("optimize", "web")]
    answers, printed = [call(project, *one) for one in asked], [shop.ok(*one).splitlines() for one in typed]
    assert answers[:2] == printed[:2]
    assert answers[2][:-2] == printed[2][:-2]  # the next steps are in each front end's own words
