"""`FILE#SECTION`, in which either part may hold a `#`."""

import pytest

from token_budget.api.section_name import split_section


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("a.md", {"file": "a.md"}),
        ("a.md#", {"file": "a.md"}),
        ("a.md#F# too", {"file": "a.md", "section": "F# too"}),
        ("C#.md", {"file": "C#.md"}),
        ("C#.md#F# too", {"file": "C#.md", "section": "F# too"}),
        ("unsaved#.md", {"file": "unsaved#.md"}),
        ("unsaved#.md#Style", {"file": "unsaved#.md", "section": "Style"}),
        ("missing.md#a#b", {"file": "missing.md", "section": "a#b"}),
    ],
)
def test_the_cut_falls_after_a_file_that_exists(box, name, parts):
    box.write({"a.md": "", "C#.md": ""})
    assert split_section(name, box.root, {"unsaved#.md"}.__contains__) == parts
