"""An entry in `session-state.md` has no step header, so a later step cannot tell whose errors these are.

Each entry starts with a `##` header that names its step, as in `## Step: plan`, with its parts under `###` headings.
"""

import re
from collections.abc import Iterator

from token_budget.agents.profile import Kind
from token_budget.document.outline import Heading
from token_budget.document.text import Span, line_around
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.rules.finding import Finding, Rule

_PART = re.compile(r"errors|decisions|files produced|components invoked", re.IGNORECASE)
# "- a point" or "**Errors:** none"
_ENTRY_LINE = re.compile(rf"^[ \t]*(?:[-*+] |\W*(?:{_PART.pattern})\W*:)", re.IGNORECASE | re.MULTILINE)
_MESSAGE = "This entry has no step header. Put one above it, as in `## Step: plan`."


def check(project: Project, path: str) -> Iterator[Finding]:
    if kind_of(project, path) is not Kind.STATE:
        return
    document = project.require(path)
    entries = [one for one in document.outline.headings if one.level > 1 or _PART.fullmatch(one.title)]
    loose = _ENTRY_LINE.search(document.body, 0, entries[0].start if entries else len(document.body))
    if loose and not document.in_fence(loose.start()):
        yield Finding(document.place(line_around(document.body, loose.start())), _MESSAGE)
    for heading in _parts_without_header(entries, has_header=bool(loose)):
        yield Finding(document.place(Span(heading.start, heading.end)), _MESSAGE, subject=heading.title.lower())


def _parts_without_header(headings: list[Heading], *, has_header: bool) -> Iterator[Heading]:
    """A part such as "Errors" that comes before any step's header, or a second time under one."""
    parts: set[str] | None = set() if has_header else None  # those seen under the current header
    for heading in headings:
        title = heading.title.lower()
        if not _PART.fullmatch(title):
            parts = set() if heading.level <= 3 and (heading.level == 2 or parts is None) else parts
            continue
        if parts is None or title in parts:
            yield heading
            parts = set()
        parts.add(title)


RULE = Rule(__doc__, "warning", check_file=check, checks_state=True)
