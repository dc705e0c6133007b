"""Files that the always-on text names for the work on certain files, as in "When working on `web/**`, read X".

The agent's program does not load them, so they are in no total. They show what moving text behind such a pointer saves.
"""

import re
from collections.abc import Iterator

from token_budget.document.document import Document
from token_budget.document.text import Span, line_around
from token_budget.model.agent_settings import Session
from token_budget.model.memory import SentText, always_on_paths
from token_budget.model.reach import named_files
from token_budget.model.scoped import Part, Scope, nested_memory
from token_budget.model.steps import steps
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.reading.step import Verb

_CODE = re.compile(r"`([^`\s]+)`")


@query
def pointed_parts(project: Project, session: Session) -> list[Part]:
    always = always_on_paths(project, session)
    folders = {path: folder for folder, paths in nested_memory(project).items() for path in paths}
    found = []
    for path in always:
        read = {step.target for step in steps(project, path) if step.verb is Verb.READ}
        for span, target in named_files(project, path):
            globs = tuple(_globs_before(project, project.require(path), span)) if target in read else ()
            if target not in always and (globs or target in folders):
                text = SentText(target, "memory", project.text(target) or "", parent=path)
                found.append(Part(target, Scope(globs=globs) if globs else Scope(folders[target]), (text,), False))
    return found


def _globs_before(project: Project, document: Document, span: Span) -> Iterator[str]:
    """The globs and folders in code spans, on the same line."""
    for written in _CODE.findall(document.body, line_around(document.body, span.start).start, span.start):
        if "*" in written or ("/" in written[1:] and project.is_folder(written.strip("/"))):
            yield written
