"""`slim`, `extract`, `inline` and `isolate`: the change that each request comes to."""

from collections import Counter
from collections.abc import Iterator
from typing import TypedDict

from token_budget.agents.profile import INVOKED
from token_budget.api.check import Progress
from token_budget.api.requests import ExtractRequest, IsolateRequest, SectionRequest, SlimRequest
from token_budget.api.show import find_section, section_span
from token_budget.document.text import Span
from token_budget.edits.extract.choice import Choice, extract_as_chosen
from token_budget.edits.extract.parts import Unit, section_unit, selection_unit
from token_budget.edits.extract.places import destination
from token_budget.edits.inline.pointers import pointers
from token_budget.edits.inline.restore import inline_and_delete
from token_budget.edits.isolate.wrap import isolate, steps_named
from token_budget.edits.slim.figures import Figures, figures
from token_budget.edits.slim.plan import Size, is_over, size_limit, size_of, slim, words_before_any_move
from token_budget.errors import UserError
from token_budget.files.change import Change, Checked
from token_budget.model.instruction_files import instruction_files
from token_budget.project.generated import generator_of, is_generated
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.rules.engine import findings_in
from token_budget.wording import counted

_GENERATED = "{} generates it, and will overwrite an edit."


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


def summarise(change: Checked, *, written: bool) -> ChangeSummary:
    return {
        "changed": [document.path for document in change.edits],
        "created": [new.path for new in change.new_files],
        "removed": [removal.document.path for removal in change.removals],
        "written": written,
        "notes": [*(f"Warning: {warning}" for warning in change.warnings), *change.notes],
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
            (generated if is_generated(project, path) and not request.generated else chosen)[path] = None
    plan = slim(project, list(chosen), request.target)
    skipped: list[Skipped] = [
        {"path": path, "reason": _GENERATED.format(generator_of(project, path)) + " Name it, or use --generated."}
        for path in generated
        if path not in chosen
    ]
    return plan.change, {**figures(project, list(chosen), plan), "skipped": skipped}


def _bodies(project: Project, folder: str, progress: Progress, *, only_oversized: bool) -> Iterator[str]:
    files = [path for path in instruction_files(project) if not folder or path.startswith(folder + "/")]
    for path in progress(files, "Measuring"):
        is_body = kind_of(project, path) in INVOKED and project.document(path)
        if is_body and (not only_oversized or _was_oversized(project, path)):
            yield path


def _was_oversized(project: Project, path: str) -> bool:
    """Now, or with its references inlined. So a second run counts its target from the same files."""
    if any(one.rule == "oversized-body" for one in findings_in(project, path)):
        return True
    now, limit = size_of(project, path), size_limit(project, path)
    words = words_before_any_move(project, path)
    return words > now.words and is_over(Size(words, now.tokens * words // max(now.words, 1)), limit)


def plan_extract(project: Project, request: ExtractRequest) -> Change:
    choice = Choice(request.when, request.to, request.paths, request.force)
    return extract_as_chosen(project, request.file, _part(project, request), choice)


def _part(project: Project, request: ExtractRequest) -> Unit:
    document = project.require(request.file)
    if request.section and not request.lines:
        return section_unit(document, find_section(document, request.section))
    if not request.lines:
        raise UserError(f"Name a section, as in {request.file}#Examples, or --lines. `token-budget show` lists them.")
    first, _, last = request.lines.partition("-")
    numbers = [int(one) for one in (first, last or first) if one.isdecimal() and len(one) < 9]
    count = document.text.rstrip("\n").count("\n") + 1
    if len(numbers) < 2 or not 0 < numbers[0] <= numbers[1] <= count or document.offset_at(numbers[0]) < 0:
        raise UserError(f"{request.file}: lines {request.lines} are not a range such as 12-40 within its body.")
    start, end = (
        min(document.offset_at(line, column), len(document.body))
        for line, column in zip(numbers, (0, 10**9), strict=True)
    )
    section = None if last else document.section_at(start)
    return section_unit(document, section) if section else selection_unit(document, Span(start, end))


def on_generated(project: Project, change: Change) -> list[str]:
    """A word on the edited files that another tool will overwrite."""
    tools = Counter(filter(None, (generator_of(project, document.path) for document in change.edits)))
    return [
        f"{tool} generates {counted(count, 'file')} here, and will overwrite this edit. Make it again after an upgrade."
        for tool, count in tools.items()
    ]


def plan_inline(project: Project, request: SectionRequest) -> Change:
    within = section_span(project.require(request.file), request.section)
    found = [pointer for pointer in pointers(project, request.file) if within.covers(pointer.span)]
    return inline_and_delete(project, request.file, found)


def plan_isolate(project: Project, request: IsolateRequest) -> Change:
    return isolate(project, request.file, steps_named(project, request.file, request.steps))
