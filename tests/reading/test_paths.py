"""What is a path, and what the words around it say about whether its file has to exist."""

import pytest

from token_budget.document.document import Document
from token_budget.reading import provisos
from token_budget.reading.uses import Uses


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("See docs/a.md, **b.toml**, @c.txt and [d.md].", ["docs/a.md", "b.toml", "c.txt", "d.md"]),
        ("`说明.md`, 见a.md", ["说明.md", "a.md"]),
        ("*.md, **/a.md, *-b.md, *c.md*", ["*.md", "**/a.md", "*-b.md", "c.md"]),
        ("{root}/a.md, {b.md}, <name>/c.md, <file>d.md, +e.md", ["{root}/a.md", "b.md", "<name>/c.md", "d.md", "e.md"]),
        ("[a.md](b.md) [`c.md`](d.md)", ["b.md", "d.md"]),
        ("Node.js, `a.js`, @b.js, src/c.js", ["a.js", "b.js", "src/c.js"]),
        ("https://example.org/a.md, //share/b.md", ["//share/b.md"]),
        (".md, a.mdx, a.md.bak, a.md/b", []),
    ],
)
def test_paths(text, paths):
    document = Document("a.md", text)
    assert list(map(document.slice, document.paths)) == paths


def clause(text):
    document = Document("a.md", text)
    return Uses(document).clause_at(document.paths[0])


@pytest.mark.parametrize(
    ("text", "if_named", "if_read"),
    [
        ("It is in a.md.", False, False),
        ("The output is here. It is in a.md.", True, False),
        ("It is not in a.md.", True, False),
        ("One, such as a.md.", True, True),
        ("Write `[it](a.md)`.", True, True),
        ("See [it](a.md).", False, False),
        ("See `a.md`.", False, False),
        ("## Examples\nIt is in a.md.", True, True),
        ("Examples\n\nIt is in a.md.", False, False),
    ],
)
def test_an_example(text, if_named, if_read):
    assert [provisos.is_an_example(clause(text), is_read=is_read) for is_read in (False, True)] == [if_named, if_read]


@pytest.mark.parametrize(
    ("text", "may_be"),
    [
        ("Read a.md.", False),
        ("Read a.md if it exists.", True),
        ("Check whether there are notes:\n- a.md", True),
        ("- Read a.md.\n- Stop if it is missing.", True),
        ("- Read a.md.\n- Wait.\n- Stop if it is missing.", False),
        ("If there is a.md, read it.", True),
        ("If it fails, read a.md and read on.", False),
        ("There is a.md, so read it.", False),
        ("Read a.md (optional).", True),
    ],
)
def test_a_file_that_may_be_absent(text, may_be):
    assert provisos.may_be_absent(clause(text)) == may_be


@pytest.mark.parametrize(
    ("text", "follows"),
    [("Run it.\n\nRead a.md.", True), ("```\nx\n```\nRead a.md.", True), ("Read a.md. Run.", False)],
)
def test_a_file_that_a_command_may_leave_behind(text, follows):
    assert provisos.follows_a_command(clause(text)) == follows
