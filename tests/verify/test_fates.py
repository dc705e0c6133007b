"""What `verify` says of one statement."""

import pytest

from gitrepo import needs_git

pytestmark = needs_git
OTHERS = "# Shop\n\nPrices are kept in whole cents.\n\n"


@pytest.fixture
def fates(trim):
    def of(before, after, **files):
        items = trim({"CLAUDE.md": f"{OTHERS}{before}\n", **files}, {"CLAUDE.md": f"{OTHERS}{after}\n"})
        return [(item["fate"], *item["missing"]) for item in items]

    return of


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Tag each release. Then post the notes.", "Tag each\nrelease. Then\npost the notes."),
        ("- Tag each release\n- Post the notes", "1. Post the notes\n2. Tag each release"),
        ("Never push to **main**.", "> _NEVER_ push to main"),
        ("Tag each release. Post the notes.", "* Post the notes.\n* Tag each release."),
        ("**Tests:** run them\n**Docs:** build them", "Tests: run them Docs: build them"),
        ("Keep the cache read-only.", "Keep the cache read-\nonly."),
        ("| Tool | Use |\n|---|---|\n| make | builds |", "|Tool|Use|\n|:-|-:|\n|make|builds|"),
        ("```sh\nmake test\n```", "~~~bash\nmake test   # all of them\n~~~"),
        ("Use tabs, e.g. In Makefiles.", "Use tabs, e.g.\nIn Makefiles."),
        ("本番のデータベースを変更しない。", "本番のデータ\nベースを変更しない。"),
        ("Keep the caf\u00e9 menu short.", "Keep the cafe\u0301 menu short."),
    ],
)
def test_layout_is_no_change(fates, before, after):
    assert fates(before, after) == []


@pytest.mark.parametrize(
    ("before", "after", "missing"),
    [
        ("Don't squash the commits of a release.", "Squash the commits of a release.", "Don't"),
        ("Squash the commits of a release.", "Never squash the commits of a release.", "(now negated: Never)"),
        ("Do not rebase, and do not amend a commit.", "Do not rebase, and amend a commit.", "not"),
        ("Delete it with `git branch -d`.", "Delete it with `git branch -D`.", "git branch -d"),
        ("Run `pytest` before a commit.", "Run `pytest --lf` before a commit.", "pytest"),
        ("Always push with --force-with-lease here.", "Always push with --force here.", "--force-with-lease"),
        ("Routes live in src/api/v1/ for now.", "Routes live in src/api/v2/ for now.", "src/api/v1/"),
        ("Wait 2 seconds, and try 2 times.", "Wait 2 seconds, and try 5 times.", "2"),
        ("We need Python 3.11 or later.", "We need Python 3.1 or later.", "3.11"),
        ("See [the limits](src/limits.py) first.", "See [the limits](lib/limits.py) first.", "src/limits.py"),
        ("```sh\nrm -r build/cache\n```", "```sh\nrm -r build\n```", "rm -r build/cache"),
        ("本番のデータベースを直接変更してはいけません。", "本番のデータベースを直接変更してください。", "ません"),
        ("不要直接修改生产环境的数据库。", "直接修改生产环境的数据库。", "不要"),
        ("## Never force-push\n\nIt hurts.", "## Force-push\n\nIt hurts.", "Never"),
    ],
)
def test_a_changed_fact_is_named(fates, before, after, missing):
    assert fates(before, after) == [("weakened", missing)]


@pytest.mark.parametrize(
    ("before", "after", "count"),
    [
        ("Keep a file under 1,000 lines.", "A file stays under 1000 lines.", 1),
        ("Don't commit generated files.", "Never commit generated files.", 1),
        ("Run `make lint` and then run `make test`.", "Run `make lint`. Then run `make test`.", 1),
        ("Use Bun's own APIs only.", "Use Bun's own APIs only; there is no build step.", 1),
        (
            "- Always sort the imports of every module that you touch.\n- Each public function needs a docstring.",
            "Style: sorted imports, docstrings on public functions, short names.",
            2,
        ),
        ("- Never commit secrets to this repository.", "Never:\n\n- commit secrets to this repository", 1),
    ],
)
def test_a_rewording_with_all_facts_is_no_loss(fates, before, after, count):
    assert fates(before, after) == [("reworded",)] * count


def test_a_neighbour_that_looks_alike_is_no_counterpart(fates):
    stays = "- `make e2e` runs the browser tests."
    assert fates(f"- `make unit` runs the unit tests.\n{stays}", stays) == [("gone",)]


def test_one_of_two_copies_may_go_but_not_be_inverted(fates, box):
    rule = "Never deploy on a Friday afternoon."
    assert fates(f"{rule}\n\n## Ops\n\n{rule}", f"{rule}\n\n## Ops\n") == []
    box.write({"CLAUDE.md": f"{OTHERS}{rule}\n\n## Ops\n\nDeploy on a Friday afternoon.\n"})
    assert [(item["line"], item["fate"]) for item in box.json("verify")["items"]] == [(9, "weakened")]


def test_a_few_words_in_another_file_prove_nothing(fates):
    assert fates("Be brief.\n\nSee `guide.md`.", "See `guide.md`.", **{"guide.md": "Be brief.\n"}) == [("gone",)]


def test_links_that_a_move_adjusts_are_the_same(trim):
    before = {"CLAUDE.md": "Follow [the style](docs/style.md) in all prose.\n", "docs/style.md": "Plain words.\n"}
    after = {"CLAUDE.md": "Read `docs/prose.md`.\n", "docs/prose.md": "Follow [the style](style.md) in all prose.\n"}
    assert [(item["fate"], item["to"]["path"]) for item in trim(before, after)] == [("kept", "docs/prose.md")]


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
@pytest.mark.parametrize("is_linked", [False, True])
def test_encodings_line_ends_and_links_change_nothing(trim, box, encode, is_linked):
    name = "AGENTS.md" if is_linked else "CLAUDE.md"
    if is_linked:
        (box.root / "CLAUDE.md").symlink_to(name)
    [item] = trim({name: encode(f"{OTHERS}Tag each\nrelease.\n")}, {name: encode(OTHERS)})
    assert (item["path"], item["line"], item["end_line"], item["fate"]) == (name, 5, 6, "gone")
    assert item["reach"]["claude"] == {"before": "always", "after": "none"}


def test_a_renamed_file_shows_what_it_lost(trim):
    text = "Tag the commit.\n\nNever skip the changelog entry.\n\nWait 10 minutes for the canary.\n"
    after = text.replace("Never skip the changelog entry.\n", "").replace("10", "1")
    items = trim({".claude/commands/a.md": text}, {".claude/commands/a.md": None, ".claude/commands/b.md": after})
    assert sorted((item["line"], item["fate"], item["unreachable"]) for item in items) == [
        (1, "kept", False),
        (3, "gone", False),
        (5, "weakened", False),
    ]


def test_a_file_that_became_a_link_is_rewritten_in_its_target(trim, box):
    trim({"CLAUDE.md": "Look at the neighbouring files for their patterns and their style.\n"}, {"CLAUDE.md": None})
    box.write({"AGENTS.md": "Follow the conventions: check neighbouring files.\n"})
    (box.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert [(item["fate"], item["to"]["path"]) for item in box.json("verify")["items"]] == [("reworded", "AGENTS.md")]
