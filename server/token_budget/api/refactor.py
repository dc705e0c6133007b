"""`slim`, `extract`, `inline` and `isolate`: the change that each request comes to."""

from collections.abc import Iterator
from typing import TypedDict

from token_budget.agents.profile import INVOKED
from token_budget.api.check import Progress
from token_budget.api.requests import IsolateRequest, SectionRequest, SlimRequest
from token_budget.api.show import find_section, section_span
from token_budget.edits.extract.move import destination, extract
from token_budget.edits.extract.parts import section_unit
from token_budget.edits.inline.pointers import pointers
from token_budget.edits.inline.restore import inline_and_delete
from token_budget.edits.isolate.wrap import isolate, steps_named
from token_budget.edits.slim.figures import Figures, figures
from token_budget.edits.slim.plan import slim
from token_budget.errors import UserError
from token_budget.files.change import Change
from token_budget.model.instruction_files import instruction_files
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.rules.engine import findings_in

_GENERATED = "Spec Kit generated it, and editing it gets in the way of upgrades. Name it to slim it all the same."


class Skipped(TypedDict):
    path: str
    reason: str


class SlimFigures(Figures):
    skipped: list[Skipped]


class ChangeSummary(TypedDict):
    changed: list[str]
    created: list[str]
    removed: list[str]
    written: bool
    notes: list[str]
    diff: str


def summarise(change: Change, *, written: bool) -> ChangeSummary:
    return {
        "changed": [document.path for document in change.edits],
        "created": [new.path for new in change.new_files],
        "removed": [removal.document.path for removal in change.removals],
        "written": written,
        "notes": change.notes,
        "diff": change.diff(),
    }


def plan_slim(project: Project, request: SlimRequest, progress: Progress) -> tuple[Change, SlimFigures]:
    chosen: dict[str, None] = {}
    generated: dict[str, None] = {}
    for name in request.files or (request.folder,):
        if not project.is_folder(name):
            destination(project, project.require(name).path)
            chosen[name] = None
            continue
        for path in _bodies(project, name, progress, only_oversized=not (request.target and request.files)):
            (generated if is_generated(project, path) else chosen)[path] = None
    plan = slim(project, list(chosen), request.target)
    skipped: list[Skipped] = [{"path": path, "reason": _GENERATED} for path in generated if path not in chosen]
    return plan.change, {**figures(project, list(chosen), plan), "skipped": skipped}


def _bodies(project: Project, folder: str, progress: Progress, *, only_oversized: bool) -> Iterator[str]:
    files = [path for path in instruction_files(project) if not folder or path.startswith(folder + "/")]
    for path in progress(files, "Measuring"):
        is_body = kind_of(project, path) in INVOKED and project.document(path)
        if is_body and (not only_oversized or any(one.rule == "oversized-body" for one in findings_in(project, path))):
            yield path


def plan_extract(project: Project, request: SectionRequest) -> Change:
    file, section = request
    if section is None:
        raise UserError(f"Name a section, as in {file}#Examples. `token-budget show {file}` lists them.")
    document = project.require(file)
    return extract(project, file, [section_unit(document, find_section(document, section))])


def plan_inline(project: Project, request: SectionRequest) -> Change:
    within = section_span(project.require(request.file), request.section)
    found = [pointer for pointer in pointers(project, request.file) if within.covers(pointer.span)]
    return inline_and_delete(project, request.file, found)


def plan_isolate(project: Project, request: IsolateRequest) -> Change:
    return isolate(project, request.file, steps_named(project, request.file, request.steps))
