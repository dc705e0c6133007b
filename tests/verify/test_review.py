"""What a reviewer gets to read."""

import pytest

from gitrepo import commit, git, needs_git, repository
from sandbox import Sandbox

pytestmark = needs_git
API = "## API\n\n- Return errors as problem documents.\n- Put every route under a version prefix.\n- Page each list.\n"
BEFORE = f"""# Shop

## Layout

| Folder | Holds |
|---|---|
| `web/` | The storefront |

## Rules

- Run `pytest -n auto` before each commit.
- NEVER force-push.
- Tag each release after its merge.

{API}"""
AFTER = """# Shop

## Rules

- Run `pytest -n` before each commit.
- After its merge, tag the release.

For a route, read `docs/api.md`. For a page, read `docs/web.md`.
"""


@pytest.fixture
def trimmed(box):
    return repository(box.write({"CLAUDE.md": BEFORE})).write({"CLAUDE.md": AFTER, "docs/api.md": API})


def test_the_text_is_folded_by_section_with_the_worst_first(trimmed):
    assert trimmed.ok("verify").split("\n")[:-2] == [
        "Weakened or gone",
        "  CLAUDE.md:9 Rules: 1 gone, 1 weakened",
        "      11 weakened Run `pytest -n auto` before each commit.",
        "         now      Run `pytest -n` before each commit. (line 5)",
        "         lacks    pytest -n auto",
        "      12 gone     NEVER force-push.",
        "  CLAUDE.md:3 Layout: 2 gone (inventory)",
        "       5 gone     | Folder | Holds |",
        "       7 gone     | `web/` | The storefront |",
        "",
        "Dead pointers: these lead to no file",
        "  CLAUDE.md:8 → docs/web.md",
        "",
        "Reworded, the least alike first",
        "  CLAUDE.md:9 Rules: 1 reworded",
        "      13 reworded Tag each release after its merge.",
        "         now      After its merge, tag the release. (line 6)",
        "",
        "Kept word for word, in another place or with another reach",
        "  CLAUDE.md:15 API: 3 statements now in docs/api.md; always → pointer",
        "",
        "Statements: 3 gone, 1 weakened, 1 reworded, 3 kept in another place or reach, 1 dead pointer.",
    ]


def test_a_cut_list_keeps_the_rules_and_says_that_it_is_cut(trimmed):
    text, answer = trimmed.ok("verify", "--limit", "1"), trimmed.json("verify", "--limit", "1")
    assert ("NEVER force-push" in text, "storefront" in text, "Showing 1 of 4 statements" in text) == (
        True,
        False,
        True,
    )
    assert (answer["items"][0]["line"], answer["shown"], answer["total"], answer["counts"]["gone"]) == (12, 1, 8, 3)


def test_json_is_in_the_order_of_the_files(trimmed):
    assert [item["line"] for item in trimmed.json("verify")["items"]] == [5, 7, 11, 12, 13, 17, 18, 19]


def test_the_exit_code_is_one_only_for_a_named_fate(trimmed):
    runs = ([], ["--fail-on", "unreachable"], ["--fail-on", "unreachable, gone"], ["--fail-on", "weakened"])
    assert [trimmed.run("verify", *flags).code for flags in runs] == [0, 0, 1, 1]
    assert "Choose from: unreachable, weakened, gone" in trimmed.refused("verify", "--fail-on", "moved")


def test_annotations_mark_each_loss(trimmed):
    assert trimmed.run("verify", "--format", "github", "--fail-on", "gone").out.split("\n")[:3] == [
        "::warning file=CLAUDE.md,line=8,title=dead pointer::docs/web.md does not exist.",
        "::error file=CLAUDE.md,line=12,title=gone::Was CLAUDE.md:12: NEVER force-push.",
        "::warning file=CLAUDE.md,line=5,title=weakened::Was CLAUDE.md:11: Run `pytest -n auto` before each commit."
        "%0ALacks: pytest -n auto",
    ]


def test_diff_and_the_report_say_it_too(trimmed):
    for format_ in ("text", "markdown"):
        assert trimmed.ok("diff", "--format", format_).split("\n")[-2].startswith("Statements: 3 gone, 1 weakened")
    assert trimmed.json("diff")["statements"] == trimmed.json("verify")["counts"]
    assert "NEVER force-push." in trimmed.ok("context", "--format", "html")
    commit(trimmed)
    assert "Since the last commit" not in trimmed.ok("context", "--format", "html")
    assert trimmed.ok("verify") == "Every statement stands where it did, and reaches the same agents.\n"
    assert trimmed.json("verify", "HEAD^", "HEAD")["counts"]["gone"] == 3


def test_users_text_stays_text(box):
    odd = "[a][b] ![c](d 'e') Ask @all about #12 | <img src=x> and [this](https://a.example) \x1b[31m </details> now."
    repository(box.write({"CLAUDE.md": f"## <b>@team</b>\n\n{odd}\n"})).write({"CLAUDE.md": "Tabs.\n"})
    comment = box.ok("verify", "--format", "markdown")
    assert "Ask \\@&#8203;all about \\#&#8203;12 \\| \\<img src=x\\> and this" in comment
    assert "\\[a\\]\\[b\\] \\!\\[c\\](d 'e')" in comment
    assert ("<b>" in comment, "@team" in comment) == (False, False)
    assert "<img" not in box.ok("context", "--format", "html")
    assert not any("\x1b" in box.ok("verify", "--format", one) for one in ("text", "markdown", "github"))


def test_what_git_cannot_answer(trimmed, tmp_path):
    assert "nowhere: git knows no such revision." in trimmed.refused("verify", "nowhere")
    commit(trimmed)
    git(trimmed, "clone", "--depth=1", trimmed.root.as_uri(), "../shallow")
    assert "This clone is shallow" in Sandbox(tmp_path / "shallow").refused("verify", "HEAD~")
    assert "no git repository" in Sandbox(tmp_path / "loose").write({"CLAUDE.md": "Tabs."}).refused("verify")
