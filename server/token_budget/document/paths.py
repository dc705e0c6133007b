"""File names in prose."""

import re
from collections.abc import Iterator

from token_budget.document.text import Span

_DOCUMENTS = "mdc?|markdown|txt|rst|ya?ml|jsonc?|toml|xml|csv|adoc"
_SOURCES = "py|tsx?|jsx?|mjs|rb|go|rs|java|kt|swift|cs|cpp|c|h|php|sh|ps1|sql|html|css|cfg|ini|proto|graphql|log"
# ".md" and ".py", but not in ".mdx" or ".md.bak"
_EXTENSION = re.compile(rf"\.(?:{_DOCUMENTS}|MD|(?P<source>{_SOURCES}))(?![A-Za-z0-9_/]|[.-][A-Za-z0-9])")
_NAME_BACKWARDS = re.compile(r"[A-Za-z0-9_./\\~$*{}<>\[\]@+-]*")  # "nalp/scod" for "docs/plan.md"
_QUOTED_BACKWARDS = re.compile(r"[^\s`:=(,|\"']+(?=`)")  # the same after a backtick, in any script
_TAG = re.compile(r"<\w+>(?=[^/.-])")  # "<file>" in "<file>plan.md", but not "<name>" in "<name>/plan.md"
_LONGEST = 260
_PAIRS = {"[": "]", "{": "}", "<": ">"}

PLACEHOLDER = re.compile(r"[<{\[*$]|YYYY|NNN|\.\.\.")  # in "<name>.md", "*.md", "$DIR/a.md", "YYYY-MM.md"


def find_paths(text: str) -> Iterator[Span]:
    """Each path with a known extension, without the markup or the `@` around it."""
    for extension in _EXTENSION.finditer(text):
        dot, end = extension.span()
        backwards = text[max(dot - _LONGEST, 0) : dot][::-1]
        name = (text.startswith("`", end) and _QUOTED_BACKWARDS.match(backwards)) or _NAME_BACKWARDS.match(backwards)
        start = _without_markup(text, dot - len(name[0]), dot) if name else dot
        written = text[start:end]
        if start == dot or (written.startswith("//") and text[start - 1 : start] == ":"):
            continue
        if text.startswith(("](", "`]("), end):  # a link's text; its destination follows
            continue
        if extension["source"] and "/" not in written and text[start - 1 : start] not in ("`", "@"):
            continue  # "Node.js"
        yield Span(start, end)


def _without_markup(text: str, start: int, end: int) -> int:
    while start < end:
        first = text[start]
        unclosed = first in _PAIRS and text.count(first, start, end) > text.count(_PAIRS[first], start, end)
        emphasis = first == "*" and text[start:end].lstrip("*")[:1] not in ("/", "", "-")
        if unclosed or emphasis or first in "@>]}+-":
            start += 1
        elif first == "<" and (tag := _TAG.match(text, start, end)):
            start = tag.end()
        else:
            break
    return start
