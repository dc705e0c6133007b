"""The tools. An agent pays for their definitions on every turn, so each word here counts."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from token_budget.api.check import check, include_named
from token_budget.api.context import context
from token_budget.api.diff import diff
from token_budget.api.optimize import options, savings
from token_budget.api.projects import path_in
from token_budget.api.requests import (
    CheckRequest,
    ContextRequest,
    DiffRequest,
    OptimizeRequest,
    SearchRequest,
    SectionRequest,
    TimelineRequest,
    VerifyRequest,
    checked,
    parse,
)
from token_budget.api.search import search
from token_budget.api.section_name import split_section
from token_budget.api.show import show
from token_budget.api.tasks import tasks
from token_budget.api.timeline import list_runs, timeline
from token_budget.api.verify import verify
from token_budget.errors import UserError, unknown
from token_budget.files.paths import is_outside
from token_budget.model.history import History
from token_budget.project.project import Project
from token_budget.report import history
from token_budget.report import text as render
from token_budget.report.verify import as_text
from token_budget.wording import cap

Values = Mapping[str, object]

_TEXT, _NUMBER, _DETAIL = {"type": "string"}, {"type": "integer"}, {"enum": ["summary", "standard", "full"]}
_TEXTS = {"type": "array", "items": _TEXT}
_FINDINGS = 20


class Tool(NamedTuple):
    description: str
    parameters: Mapping[str, object]
    run: Callable[[Project, Values], list[str]]
    required: tuple[str, ...] = ()


def _context(project: Project, values: Values) -> list[str]:
    request = parse(ContextRequest, {**values, "files": _paths(project, values, "for")})
    if request.history:
        return render.tasks(tasks(project, request, History(project, request.history)))
    return render.context(context(project, request))


def _paths(project: Project, values: Values, key: str) -> list[str]:
    return [_inside(project, name) or "." for name in checked(key, tuple[str, ...], values.get(key) or ())]


def _timeline(project: Project, values: Values) -> list[str]:
    request = parse(TimelineRequest, values)
    if not request.name:
        return render.run_list(list_runs(project, request))
    return render.timeline(timeline(project, request), request.detail)


def _search(project: Project, values: Values) -> list[str]:
    request = parse(SearchRequest, values)
    return render.search(search(project, request, partial(_is_inside, project)), request.detail)


def _is_inside(project: Project, path: str) -> bool:
    """An agent's own permissions decide about other files, and this must be no way round them."""
    location = project.location
    return not is_outside(path) and not is_outside(location.name_of(os.path.realpath(location.root / path)))


def _inside(project: Project, name: str) -> str:
    if "\0" in name:
        raise UserError(f"{name}: no such file or folder.")
    absolute = project.location.root / name
    if not _is_inside(project, path := path_in(project, absolute)):
        raise UserError(f"{name} lies outside the project.")
    return path


def _show(project: Project, values: Values) -> list[str]:
    file, section = split_section(checked("file", str, values["file"]), project.location.root)
    request = parse(SectionRequest, {**values, "file": _inside(project, file) or ".", "section": section})
    return render.show(show(project, request))


def _check(project: Project, values: Values) -> list[str]:
    path = _inside(project, checked("path", str, values.get("path") or "."))
    if not (project.real(path) or project.is_folder(path)):
        raise UserError(f"{path}: no such file or folder.")
    request = parse(CheckRequest, {"limit": _FINDINGS, **values, "paths": [path]})
    include_named(project, request)
    findings = check(project, request, lambda paths, _: paths).findings
    shown = cap([one for one in findings if _is_inside(project, one.place.path)], request.limit)
    project.name_files(())
    lines = [f"{one.place}: {one.severity} [{one.rule}] {one.message}" for one in shown.items]
    return [*lines, *filter(None, [shown.hint])] or ["No findings."]


def _optimize(project: Project, values: Values) -> list[str]:
    request = parse(OptimizeRequest, {**values, "paths": _paths(project, values, "paths")})
    found = options(project, request)
    inside = [item for item in found.items if _is_inside(project, item.path)]
    return render.savings(savings(found._replace(items=inside), request))


def _diff(project: Project, values: Values) -> list[str]:
    return history.diff(diff(project, parse(DiffRequest, _with_revisions(values))))


def _verify(project: Project, values: Values) -> list[str]:
    request = parse(VerifyRequest, _with_revisions(values))
    return as_text(verify(project, request), request.limit, request.detail)


def _with_revisions(values: Values) -> Values:
    return {**values, "revisions": checked("revisions", str, values.get("revisions") or "").split()}


TOOLS = {
    "context": Tool(
        "Tokens sent on every turn. for: while working on these files. history: in the last N commits' tasks."
        " invoke: add a command or skill.",
        {"agent": _TEXT, "for": _TEXTS, "history": _NUMBER, "invoke": _TEXT, "detail": _DETAIL, "limit": _NUMBER},
        _context,
    ),
    "timeline": Tool(
        "What a command's run loads, step by step. No name: list the runs.",
        {"name": _TEXT, "limit": _NUMBER},
        _timeline,
    ),
    "search": Tool(
        "Sections of instruction files that match, with their tokens.",
        {"query": _TEXT, "limit": _NUMBER},
        _search,
        ("query",),
    ),
    "show": Tool(
        "A file's sections and reads; FILE#SECTION adds its text.",
        {"file": _TEXT, "why": {"type": "boolean"}},
        _show,
        ("file",),
    ),
    "check": Tool("Oversized, repeated or unloaded instructions.", {"path": _TEXT, "limit": _NUMBER}, _check),
    "optimize": Tool(
        "Edits that would save tokens, ranked. Changes nothing.", {"paths": _TEXTS, "limit": _NUMBER}, _optimize
    ),
    "diff": Tool(
        "Costs that changed. revisions: as in git, 'A B' or 'A...B'; default HEAD and the work tree.",
        {"revisions": _TEXT, "limit": _NUMBER},
        _diff,
    ),
    "verify": Tool(
        "After a trim: which instructions are gone, weakened, reworded, moved or unreachable.",
        {"revisions": _TEXT, "detail": _DETAIL, "limit": _NUMBER},
        _verify,
    ),
}


def call(project: Project, name: str, given: Values) -> list[str]:
    """A tool's answer as the command line prints it."""
    tool = TOOLS.get(name)
    if tool is None:
        raise UserError(f"There is no tool {name}. There are: {', '.join(TOOLS)}.")
    if others := [key for key in given if key not in tool.parameters]:
        raise unknown(f"argument of {name}:", others[0], tool.parameters)
    if lacking := [key for key in tool.required if not given.get(key)]:
        raise UserError(f"{name} needs {lacking[0]}.")
    project.refresh()
    if problems := project.layered_settings().problems:
        raise UserError(*map(str, problems))
    return tool.run(project, given)
