"""The state file that carries an isolated phase's summary, and the step that reads it."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from token_budget.agents import profile
from token_budget.document.document import Document
from token_budget.edits.memory_text import after_last_line, safe_offset
from token_budget.files.change import Change
from token_budget.files.paths import join
from token_budget.model.commands import answers_to
from token_budget.model.instruction_files import instruction_files
from token_budget.model.state_file import reads_state
from token_budget.project.detection import detected_agents
from token_budget.project.file_lists import STATE_FILE
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.project.speckit import uses_speckit

_READ_STATE = (
    "Also read `{state}` if it exists: it records the steps that ran in subagents, which this conversation has not"
    " seen. Count what it lists under Errors among this session's errors, and include these forwarded errors in your"
    " output."
)
_FEATURE_FOLDER = re.compile(r"(?<![\w./-])((?:[\w.-]+/){0,3}specs/[\w-]*[<{][\w-]+[>}])/")  # `docs/specs/<feature>/`
_ERRORS = re.compile(r"\berrors?\b", re.IGNORECASE)


def state_file(project: Project) -> str:
    return project.settings().state_file or join(_state_folder(project), STATE_FILE)


def _state_folder(project: Project) -> str:
    """Where the project keeps each feature's specs; failing that, its agent's own folder."""
    if uses_speckit(project):
        return "specs/<feature>"
    texts = filter(None, map(project.text, instruction_files(project)))
    named = Counter(folder for text in texts if "specs/" in text for folder in _FEATURE_FOLDER.findall(text))
    own = [posixpath.dirname(profile(agent).references) for agent in detected_agents(project)]
    return next(iter([*(folder for folder, _ in named.most_common(1)), *own]), "")


def read_state_later(project: Project, path: str, later: Sequence[str]) -> Change:
    """Have the step that collects errors read the state file; with no such step, the pipeline's own end."""
    collectors = (step for step in later if answers_to(project, step, project.settings().state_reader))
    reader = next((step for step in collectors if not is_generated(project, step)), path)
    if reads_state(project, reader):
        return Change()
    document, text = project.require(reader), _READ_STATE.format(state=state_file(project))
    offset = safe_offset(document, _where_errors_are_collected(document) if reader != path else None)
    at_line_start = offset == 0 or document.body[offset - 1] == "\n"
    return Change().edit(document, document.insert(offset, f"\n{text}\n" if at_line_start else f"\n\n{text}"))


def _where_errors_are_collected(document: Document) -> int | None:
    section = next((one for one in document.sections if _ERRORS.search(one.heading.title)), None)
    if section is None:
        return None
    span = document.own_text(section)
    opening = [block for block in document.blocks if span.covers(block.span)][1:2]
    if opening and opening[0].kind == "Paragraph" and not document.slice(opening[0].span).rstrip("*").endswith(":"):
        span = opening[0].span
    return after_last_line(document, span)
