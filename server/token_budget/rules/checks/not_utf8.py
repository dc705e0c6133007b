"""The file is in a legacy code page, so agents will see garbled text.

Agents read files as UTF-8, and get a replacement character for each byte that is not. The counts are of that garbled
text. Save the file as UTF-8. Until then, edits leave its bytes as they are and add only ASCII.
"""

from collections.abc import Iterator

from token_budget.document.encoding import first_undecoded, normalise
from token_budget.document.text import Place
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule


def check(project: Project, path: str) -> Iterator[Finding]:
    saved = project.saved(path) if project.require(path).encoding.is_legacy else None
    if saved and (offset := first_undecoded(saved.raw)) is not None:
        line = min(normalise(saved.raw[:offset]).count("\n") + 1, len(project.require(path).lines))
        message = "This file is not UTF-8, so agents will see garbled text from this line on. Save it as UTF-8."
        yield Finding(Place(path, line, 0, line + 1, 0), message)


RULE = Rule(__doc__, "warning", check_file=check, checks_state=True)
