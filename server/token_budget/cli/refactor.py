"""`slim`, `extract`, `inline` and `isolate`. Each prints a diff unless `--write` is given."""

from argparse import Namespace

from token_budget.api.projects import path_in
from token_budget.api.refactor import (
    ChangeSummary,
    SlimFigures,
    plan_extract,
    plan_inline,
    plan_isolate,
    plan_slim,
    summarise,
)
from token_budget.api.requests import IsolateRequest, SlimRequest, parse
from token_budget.cli.locate import project_around, section_request
from token_budget.cli.terminal import print_document, print_json, say, with_progress
from token_budget.files.change import Change
from token_budget.files.transaction import apply
from token_budget.project.project import Project
from token_budget.report import text as render
from token_budget.wording import counted


def _finish(arguments: Namespace, project: Project, change: Change, figures: SlimFigures | None = None) -> int:
    if arguments.write:
        apply(project.location, change)
    done = summarise(change, written=arguments.write)
    if arguments.format == "json":
        return print_json({**(figures or {}), **done})
    if change and not arguments.write:
        print_document(done["diff"] + "\n")
    say(*(render.slim(figures) if figures else ()), *change.notes, _closing(done) if change else "Nothing to change.")
    return 0


def _closing(done: ChangeSummary) -> str:
    if not done["written"]:
        return "Nothing was written. Add --write to apply this."
    files = {"changed": done["changed"], "created": done["created"], "removed": done["removed"]}
    outcome = ", ".join(f"{what} {counted(len(paths), 'file')}" for what, paths in files.items() if paths)
    return f"✓ {outcome.capitalize()}."


def _slim(arguments: Namespace) -> int:
    project = project_around(arguments, next(iter(arguments.files), "."))
    paths = {"files": [path_in(project, name) for name in arguments.files], "folder": path_in(project, ".")}
    return _finish(arguments, project, *plan_slim(project, parse(SlimRequest, vars(arguments) | paths), with_progress))


def _extract(arguments: Namespace) -> int:
    project, request = section_request(arguments)
    return _finish(arguments, project, plan_extract(project, request))


def _inline(arguments: Namespace) -> int:
    project, request = section_request(arguments)
    return _finish(arguments, project, plan_inline(project, request))


def _isolate(arguments: Namespace) -> int:
    project = project_around(arguments, arguments.file)
    request = IsolateRequest(path_in(project, arguments.file), tuple(map(str.strip, arguments.steps.split(","))))
    return _finish(arguments, project, plan_isolate(project, request))


COMMANDS = {"slim": _slim, "extract": _extract, "inline": _inline, "isolate": _isolate}
