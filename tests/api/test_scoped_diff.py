"""Scoped text in `diff` and its gate, and one row for one change."""

import pytest

from gitrepo import commit, needs_git, repository
from sandbox import words

pytestmark = needs_git

ROOT, NESTED, RULE = "CLAUDE.md", "pkg/CLAUDE.md", ".claude/rules/api.md"
SECTION = f"## Stock\n\n{words(200)}\n"
FILES = {ROOT: "Tabs.\n", NESTED: "# Package\n", "pkg/a.py": "", "pkg/api/b.py": "", "web/c.ts": ""}


@pytest.fixture(autouse=True)
def _committed(box):
    repository(box.write(FILES))


def rule(*globs, text=SECTION):
    return f"---\npaths: [{', '.join(map(repr, globs))}]\n---\n{text}"


def rows(box):
    return [(item["kind"], item["name"]) for item in box.json("diff")["items"]]


def scoped(box):
    return [item for item in box.json("diff")["items"] if item["kind"] == "scoped"]


def fails(box, *limits):
    return [bool(box.run("diff", "--fail-over", limit).code) for limit in limits]


def bill(box, file):
    [item] = box.json("context", "--for", file)["items"]
    return item["tokens"] + item["scoped"]


def test_a_nested_file_that_grows_costs_what_context_shows_for_that_work(box):
    before = bill(box, "pkg/a.py")
    [item] = scoped(box.write({NESTED: SECTION}))
    assert (item["name"], item["change"]) == (NESTED, growth := bill(box, "pkg/a.py") - before)
    assert item["work"] == [{"agent": "claude", "scope": "pkg/", "started_there": False}]
    assert fails(box, growth - 1, growth, "50%") == [True, False, True]


def test_one_row_names_each_agents_way_to_the_file(box):
    commit(box.write({".codex/config.toml": "", NESTED: "@AGENTS.md\n", "pkg/AGENTS.md": "# Package\n"}))
    assert rows(box.write({"pkg/AGENTS.md": SECTION})) == [("scoped", "pkg/AGENTS.md")]
    for form in ("text", "markdown"):
        assert "Claude Code at work on pkg/; Codex" in (said := box.ok("diff", "--format", form))
        assert "started in pkg/" in said


@pytest.mark.parametrize("place", [{NESTED: FILES[NESTED] + SECTION}, {RULE: rule("pkg/**")}, {RULE: rule("*.rs")}])
def test_a_move_out_of_the_always_on_text_is_no_growth(box, place):
    commit(box.write({ROOT: f"Tabs.\n\n{SECTION}"}))
    box.write({ROOT: "Tabs.\n", **place})
    assert (fails(box, 0, "0%"), scoped(box)[0]["change"] > 400) == ([False, False], True)
    assert "that work pays no more" in box.ok("diff")


def test_a_move_counts_with_what_it_adds(box):
    commit(box.write({ROOT: f"Tabs.\n\n{SECTION}"}))
    before = bill(box, "pkg/a.py")
    [item] = scoped(box.write({ROOT: "Tabs.\n", RULE: rule("pkg/**", text=SECTION + words(20, "more"))}))
    assert item["net"] == bill(box, "pkg/a.py") - before
    assert fails(box, item["net"] - 1, item["net"], "5%", "20%") == [True, False, True, False]


def test_a_move_to_a_subfolder_is_no_growth_but_one_to_a_sibling_is(box):
    commit(box.write({NESTED: SECTION}))
    assert fails(box.write({NESTED: "", "pkg/api/CLAUDE.md": SECTION}), 0) == [False]
    assert fails(box.write({"pkg/api/CLAUDE.md": "", "web/CLAUDE.md": SECTION}), 100) == [True]


def test_a_wider_scope_is_growth_and_a_narrower_one_is_not(box):
    commit(box.write({RULE: rule("pkg/**")}))
    assert fails(box.write({RULE: rule("pkg/api/**")}), 0) == [False]
    [item] = scoped(box.write({RULE: rule("pkg/**", "web/**")}))
    assert (item["work"][0]["scope"], item["before"], fails(box, 100)) == ("web/**", 0, [True])


def test_growth_adds_up_only_for_the_same_work(box):
    assert fails(box.write({NESTED: SECTION, "web/CLAUDE.md": SECTION}), 500) == [False]
    assert fails(box.write({RULE: rule("*.ts")}), 500) == [True]


def test_a_renamed_folder_or_rule_is_no_change(box):
    commit(box.write({NESTED: SECTION, RULE: rule("web/**", text=words(30, "web"))}))
    (box.root / "pkg").rename(box.root / "lib")
    (box.root / RULE).rename(box.root / ".claude/rules/web.md")
    assert rows(box) == []


def test_the_report_has_the_same_row(box):
    [item] = scoped(box.write({NESTED: FILES[NESTED] + SECTION}))
    page = box.ok("context", "--format", "html")
    assert f"{item['before']} → {item['after']} tokens" in page.partition("Since the last commit")[2]
    assert "Claude Code at work on pkg/" in page


def with_subagents(box):
    for name in ("one", "two", "three"):
        box.write({f".claude/agents/{name}.md": f"---\nname: {name}\ndescription: Helps.\n---\nRead `docs/a.md`.\n"})
        box.write({f".claude/commands/by-{name}.md": f"Use the {name} subagent to check it.\n\nThen run /end.\n"})
    commit(box.write({".claude/commands/end.md": "Stop.\n", "docs/a.md": words(9), "docs/b.md": words(50)}))
    assert len(box.json("timeline")["items"]) == 3
    return box


def test_a_change_to_memory_is_one_row_however_many_contexts_load_it(box):
    assert rows(with_subagents(box).write({ROOT: SECTION})) == [("always_on", "claude")]


def test_so_is_a_change_to_a_file_that_memory_has_read(box):
    commit(with_subagents(box).write({ROOT: "Before any work, always read `docs/b.md`.\n"}))
    assert rows(box.write({"docs/b.md": words(99)})) == [("every_run", "claude")]
    assert fails(box, 50) == [True]
