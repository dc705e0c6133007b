"""What an agent may ask for and see: nothing outside the project. Some tools need their own function for that."""

import os
from collections.abc import Mapping
from functools import partial

from token_budget.api.check import check, include_named
from token_budget.api.context import context
from token_budget.api.optimize import options, savings
from token_budget.api.phrasing import phrased_for
from token_budget.api.projects import path_in
from token_budget.api.requests import (
    CheckRequest,
    ContextRequest,
    OptimizeRequest,
    R,
    SearchRequest,
    checked,
    parse,
    parse_with_paths,
)
from token_budget.api.search import search
from token_budget.api.section_name import split_section
from token_budget.api.tasks import tasks
from token_budget.errors import UserError
from token_budget.files.paths import is_outside
from token_budget.model.history import History
from token_budget.project.project import Project
from token_budget.report import text as render
from token_budget.wording import cap

Values = Mapping[str, object]

_FINDINGS = 20


def request_from(project: Project, request: type[R], given: Values) -> R:
    values = dict(given)
    if "for" in given:
        values["files"] = checked("for", tuple[str, ...], given["for"] or ())
    if "revisions" in given:
        values["revisions"] = checked("revisions", str, given["revisions"] or "").split()
    if given.get("file") and hasattr(request, "section"):
        values |= split_section(checked("file", str, given["file"]), project.location.root)
    return parse_with_paths(request, values, partial(_inside, project))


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


def run_context(project: Project, values: Values) -> list[str]:
    request = request_from(project, ContextRequest, values)
    if request.history:
        return render.tasks(tasks(project, request, History(project, request.history)))
    return render.context(context(project, request))


def run_search(project: Project, values: Values) -> list[str]:
    request = parse(SearchRequest, values)
    return render.search(search(project, request, partial(_is_inside, project)), request.detail)


def run_check(project: Project, values: Values) -> list[str]:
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


def run_optimize(project: Project, values: Values) -> list[str]:
    request = request_from(project, OptimizeRequest, values)
    found = options(project, request)
    items = [item for item in found.items if _is_inside(project, item.path)]
    errors = [one for one in found.errors if _is_inside(project, one["path"])]
    lines = render.savings(savings(found._replace(items=items, errors=errors), request))
    return [phrased_for("agent", line) if line[:1].isalpha() else line for line in lines]
