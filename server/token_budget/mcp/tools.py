"""The tools. An agent pays for their definitions on every turn, so each word here counts."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from token_budget.api.check import check, include_named
from token_budget.api.context import context
from token_budget.api.optimize import options, savings
from token_budget.api.projects import path_in
from token_budget.api.requests import (
    CheckRequest,
    ContextRequest,
    OptimizeRequest,
    SearchRequest,
    SectionRequest,
    TimelineRequest,
    parse,
)
from token_budget.api.search import search
from token_budget.api.show import show
from token_budget.api.timeline import list_runs, timeline
from token_budget.errors import UserError
from token_budget.files.paths import is_outside
from token_budget.project.project import Project
from token_budget.report import text as render
from token_budget.wording import cap

Values = Mapping[str, object]

_TEXT, _NUMBER, _DETAIL = {"type": "string"}, {"type": "integer"}, {"enum": ["summary", "standard", "full"]}
_FINDINGS = 20


class Tool(NamedTuple):
    description: str
    parameters: Mapping[str, object]
    run: Callable[[Project, Values], list[str]]
    required: tuple[str, ...] = ()


def _context(project: Project, values: Values) -> list[str]:
    return render.context(context(project, parse(ContextRequest, values)))


def _timeline(project: Project, values: Values) -> list[str]:
    request = parse(TimelineRequest, values)
    if not request.name:
        return render.run_list(list_runs(project, request))
    return render.timeline(timeline(project, request), request.detail)


def _search(project: Project, values: Values) -> list[str]:
    request = parse(SearchRequest, values)
    return render.search(search(project, request), request.detail)


def _inside(project: Project, name: object) -> str:
    """An agent's own permissions decide about other files, and this must be no way round them."""
    absolute = project.location.root / str(name)
    if is_outside(project.location.name_of(absolute.resolve())):
        raise UserError(f"{name} lies outside the project.")
    return path_in(project, absolute)


def _show(project: Project, values: Values) -> list[str]:
    file, _, section = str(values["file"]).partition("#")
    return render.show(show(project, SectionRequest(_inside(project, file), section or None)))


def _check(project: Project, values: Values) -> list[str]:
    path = _inside(project, values.get("path") or ".")
    if not (project.real(path) or project.is_folder(path)):
        raise UserError(f"{path}: no such file or folder.")
    request = parse(CheckRequest, {"limit": _FINDINGS, **values, "paths": [path]})
    include_named(project, request)
    shown = cap(check(project, request, lambda paths, _: paths).findings, request.limit)
    project.name_files(())
    lines = [f"{one.place}: {one.severity} [{one.rule}] {one.message}" for one in shown.items]
    return [*lines, *filter(None, [shown.hint])] or ["No findings."]


def _optimize(project: Project, values: Values) -> list[str]:
    request = parse(OptimizeRequest, values)
    return render.savings(savings(options(project, request), request))


TOOLS = {
    "context": Tool(
        "Tokens that each agent is sent on every turn; with invoke, also a command's or skill's.",
        {"agent": _TEXT, "invoke": _TEXT, "detail": _DETAIL, "limit": _NUMBER},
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
    "show": Tool("A file's sections and reads; FILE#SECTION adds its text.", {"file": _TEXT}, _show, ("file",)),
    "check": Tool("Oversized, repeated or unloaded instructions.", {"path": _TEXT, "limit": _NUMBER}, _check),
    "optimize": Tool("Edits that would save tokens, ranked. Changes nothing.", {"limit": _NUMBER}, _optimize),
}


def call(project: Project, name: str, given: Values) -> str:
    """A tool's answer as the command line prints it. Only the parameters that it declares are passed on."""
    tool = TOOLS.get(name)
    if tool is None:
        raise UserError(f"There is no tool {name}. There are: {', '.join(TOOLS)}.")
    if lacking := [key for key in tool.required if not given.get(key)]:
        raise UserError(f"{name} needs {lacking[0]}.")
    project.refresh()
    if problems := project.layered_settings().problems:
        raise UserError(*map(str, problems))
    return "\n".join(tool.run(project, {key: value for key, value in given.items() if key in tool.parameters}))
