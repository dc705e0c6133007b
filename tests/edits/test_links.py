import pytest

FOLDER = ".claude/skills/a"
SKILL, REFERENCE, COMMAND = f"{FOLDER}/SKILL.md", f"{FOLDER}/references/part.md", ".claude/commands/b.md"


def extracted(box, content, newline="\n"):
    """What a section's content becomes in its reference. Inline must then restore every byte."""
    skill = f"# Top\n\n## Part\n\n{content}\n".replace("\n", newline)
    box.write({SKILL: skill, f"{FOLDER}/doc.md": "D", f"{FOLDER}/scripts/run.sh": "", "root.md": "R"})
    before = box.snapshot()
    box.ok("extract", f"{SKILL}#Part", "--write")
    reference = box.read(REFERENCE)
    box.ok("inline", SKILL, "--write")
    assert box.snapshot() == before
    return reference.replace(newline, "\n").removeprefix("## Part\n\n").removesuffix("\n")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "content",
    [
        'é 漢 [a](^doc.md "A title") and ![b](^img/b.png)',
        'See <img alt="a" src="^a.png"> and <a href=^doc.md>this</a>.',
        "<p>\n  <img\n    src='^a.png'>\n</p>",
        "[a](<^my file.md>)",
        "[a](^a(1).md)",
        "[a](^scripts) and [b](^scripts/)",
        "[a][r]\n\n[r]: <^doc.md>",
        '> [r]:\n> ^doc.md "A title"',
        "[![a](^a.png)](^doc.md#part) and [](^doc.md)",
        "[`a](b.md)`](^doc.md)",
        "| a |\n|---|\n| [a](^doc.md) |",
        "<step>\nOpen [a](^doc.md).\n</step>",
        "```markdown\n```sh\nls\n```\n[a](doc.md)\n```\n\n[a](^doc.md)",
    ],
)
def test_a_link_is_adjusted(box, content, newline):
    assert extracted(box, content.replace("^", ""), newline) == content.replace("^", "../")


@pytest.mark.parametrize(
    "content",
    [
        "It needs a runtime.[^1]\n\n[^1]: Node.js will do.",
        "`[a](doc.md)` and `` `x` [a](doc.md) `` and `<img src='a.png'>`",
        "Text.\n\n    [a](doc.md)",
        "```\n[a](doc.md)\n```",
        "\\[a](doc.md)",
        '<!-- <img src="a.png"> -->\n\nText.',
        "[a](https://example.com/a.md), [b](/doc.md), [c](root.md), [d](url), [e]() and [f](#)",
        "### Example\n\n### Example\n\n[a](#example-1) and [b](#part)",
        '<a name="spot"></a>\n\n[a](#spot)',
    ],
)
def test_what_needs_no_adjusting_stays(box, content):
    assert extracted(box, content) == content


@pytest.mark.parametrize(
    ("written", "adjusted"),
    [
        ("#top", "../SKILL.md#top"),
        ("./doc.md", "./../doc.md"),
        ("references/other.md", "other.md"),
        ("SKILL.md#top", ".././SKILL.md#top"),
        ("../a/doc.md", ".././../a/doc.md"),
        ("references/", ".././references/"),
    ],
)
def test_each_spelling_comes_back(box, written, adjusted):
    assert extracted(box, f"See\n[a]({written})") == f"See\n[a]({adjusted})"


def test_the_indent_of_a_nested_item_does_not_make_it_code(box):
    box.write({SKILL: "- One\n  - Two\n    - See [a](doc.md)\n"})
    before = box.snapshot()
    box.act("Extract", SKILL, 3, 3)
    assert b"    - See [a](../doc.md)\n" in box.snapshot().values()
    box.ok("inline", SKILL, "--write")
    assert box.snapshot() == before


@pytest.mark.parametrize(
    ("above", "content", "below", "reason"),
    [
        ("[a](#name)", "### Name", "", f"{SKILL}:3 depends on its heading “Name”"),
        ("[a]: #name", "### Name", "", "“Name”"),
        ("[a](#caf%C3%A9)", "### Café", "", "“Café”"),
        ("## Example\n\n[a](#example-1)", "### Example", "", "“Example”"),
        ("[a](#example-1)", "### Example", "## Example", "“Example”"),
        ("## Example", "### Example\n\n[a](#example-1)", "", "“Example”"),
        ("[a](#spot)", '<a name="spot"></a>', "", "anchor #spot"),
        ('<a href="#spot">a</a>', '### Name <span id="spot"></span>', "", "anchor #spot"),
        ("[a][R]", "[r]: doc.md", "", "[R] would be parted"),
        ("", "Text.[^1]", "[^1]: A note.", "[^1] would be parted"),
    ],
)
def test_a_move_that_would_break_a_link_is_refused(box, above, content, below, reason):
    box.write({SKILL: f"# Top\n\n{above}\n\n## Part\n\n{content}\n\nText.\n\n## End\n\n{below}\n"})
    assert reason in box.refused("extract", f"{SKILL}#Part", "--write")


def test_a_link_from_another_instruction_file_keeps_a_subheading_in_place(box):
    box.write({SKILL: "## Part\n\n### Name\n\nText.\n", COMMAND: "See [a](../skills/a/SKILL.md#name)."})
    assert f"{COMMAND}:1 depends on its heading “Name”" in box.refused("extract", f"{SKILL}#Part", "--write")


@pytest.mark.parametrize(
    "above", ["[a](#part)", "`[a](#name)`", "[a](doc.md#name)", "## Name\n\n[a](#name)", "`[r]` and list[r2]"]
)
def test_other_links_are_no_obstacle(box, above):
    box.write({SKILL: f"# Top\n\n{above}\n\n## Part\n\n### Name\n\n[r]: doc.md\n", f"{FOLDER}/doc.md": "# Name"})
    box.ok("extract", f"{SKILL}#Part", "--write")
