import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from token_budget.document.document import Document
from token_budget.document.encoding import decode
from token_budget.errors import Unreadable


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("key: [a] [b]", "[a] [b]"),
        ("key: *.ts", "*.ts"),
        ("key: Use when: x", "Use when: x"),
        ("key: `code` first", "`code` first"),
        ("key: no", "no"),
        ("key: 1.10", "1.10"),
        ("key: 2025-13-45", "2025-13-45"),
    ],
)
def test_loose_front_matter(line, value):
    document = Document("a.md", f"---\nname: plan\n{line}\n---\nBody\n")
    assert (dict(document.fields), document.body) == ({"name": "plan", "key": value}, "Body\n")


def test_a_rule_at_the_top_is_no_front_matter():
    assert Document("a.md", "---\nJust prose.\n---\nMore\n").body_start == 0


def test_headings_in_fences_and_comments_open_no_section():
    text = "# One\n\n```markdown\n# No\n```sh\nls\n```\n# Nor this\n```\n\n<!--\n# Never\n-->\n\nTwo\n---\n"
    assert [section.heading.title for section in Document("a.md", text).sections] == ["One", "Two"]


def test_a_toml_commands_body_is_its_prompt():
    document = Document("a.toml", 'description = "Plan"\nprompt = """\nSay \\"hi\\".\n\nRead `a.md`.\n"""\n')
    assert document.body == 'Say "hi".\n\nRead `a.md`.\n'
    assert document.place(document.paths[0])[1:3] == (5, 6)


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + "café\n".encode(),
        "café\n".encode("utf-16"),
        codecs.BOM_UTF16_BE + "café\n".encode("utf-16-be"),
        "café\n".encode("utf-16-le"),
        codecs.BOM_UTF32_BE + "café\n".encode("utf-32-be"),
    ],
)
def test_encodings(data):
    assert decode(data)[0] == "café\n"


@given(st.binary(max_size=40))
def test_whatever_can_be_read_encodes_to_the_same_bytes(data):
    try:
        text, encoding = decode(data)
    except Unreadable:
        return
    assert encoding.encode(text) == data
