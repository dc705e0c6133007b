"""Reads the examples out of the manual's pages."""

import re
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)

_FILE = re.compile(r"^=== (\S+)(?: \((.+)\))?\n", re.MULTILINE)  # "=== a.md", "=== a.md (deleted)"
_CLAUDES_COUNT = re.compile(r"\(≈?[\d,]+ Claude\)")  # which depends on Python's version


def page(path):
    return (REPOSITORY / path).read_text("utf-8")


def blocks(text, language):
    return [found[3] for found in FENCE.finditer(text) if found[2] == language]


def write_files(box, block):
    parts = _FILE.split(block)
    for path, note, content in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if note == "deleted":
            (box.root / path).unlink()
        else:
            box.write({path: content.encode((note or "utf-8").removeprefix("saved as "))})
    return box


def commands(text):
    """Each command of the `console` blocks, with the output that is shown for it."""
    typed = (one for block in blocks(text, "console") for one in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:])
    return [tuple(one.split("\n", 1)) for one in typed]


def assert_shows(shown, printed):
    """A line `…` stands for any lines, and ` …` for the rest of its line."""
    pattern = re.escape(_CLAUDES_COUNT.sub("", shown))
    pattern = pattern.replace(re.escape(" …\n"), r".*\n").replace(re.escape("…\n"), r"(?:.*\n)*?")
    assert re.fullmatch(pattern, _CLAUDES_COUNT.sub("", printed)), f"The page shows:\n{shown}\nIt prints:\n{printed}"
