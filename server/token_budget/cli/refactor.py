"""`optimize`, `slim`, `extract`, `inline` and `isolate`. None changes a file unless it is told to."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from functools import partial

from token_budget.api.effects import effects, scoped_effects
from token_budget.api.optimize import by_usage, change_for, options, savings
from token_budget.api.projects import path_in
from token_budget.api.refactor import (
    ChangeSummary,
    on_generated,
    plan_extract,
    plan_inline,
    plan_isolate,
    plan_slim,
    summarise,
)
from token_budget.api.requests import (
    ExtractRequest,
    IsolateRequest,
    OptimizeRequest,
    SectionRequest,
    SlimRequest,
    parse,
)
from token_budget.cli import own_files
from token_budget.cli.history import usage_if_asked
from token_budget.cli.locate import project_and_request, project_around
from token_budget.cli.terminal import print_answer, print_document, print_json, say, warn, with_progress
from token_budget.edits.extract.scoped import SCOPES
from token_budget.edits.gate import checked
from token_budget.edits.optimize import plan_file
from token_budget.files.change import Change
from token_budget.files.transaction import apply
from token_budget.model.history import History
from token_budget.project.project import Project
from token_budget.report import text as render
from token_budget.wording import counted


def _finish(
    arguments: Namespace, project: Project, change: Change, figures: Mapping[str, object], lines: Sequence[str] = ()
) -> int:
    """Warnings come before the change is made."""
    change = checked(project, change)
    change.notes += on_generated(project, change)
    if arguments.format != "json":
        say(*(f"Warning: {warning}" for warning in change.warnings))
    if arguments.write:
        apply(project.location, change)
    done = summarise(change, written=arguments.write)
    if arguments.format == "json":
        return print_json({**figures, **done})
    if change and not arguments.write:
        print_document(done["diff"] + "\n")
    say(*lines, *change.notes, _closing(done, arguments) if change else "Nothing to change.")
    return 0


def _closing(done: ChangeSummary, arguments: Namespace) -> str:
    if not done["written"]:
        how = "Use --write in place of --diff" if getattr(arguments, "diff", False) else "Add --write"
        return f"Nothing was written. {how} to apply this."
    files = {"changed": done["changed"], "created": done["created"], "removed": done["removed"]}
    outcome = ", ".join(f"{what} {counted(len(paths), 'file')}" for what, paths in files.items() if paths)
    return f"✓ {outcome.capitalize()}."


def run_slim(arguments: Namespace) -> int:
    project = project_around(arguments, next(iter(arguments.files), "."))
    paths = {"files": [path_in(project, name) for name in arguments.files], "folder": path_in(project, ".")}
    change, figures = plan_slim(project, parse(SlimRequest, vars(arguments) | paths), with_progress)
    return _finish(arguments, project, change, figures, render.slim(figures))


def run_optimize(arguments: Namespace) -> int:
    project = project_around(arguments, next(iter(arguments.paths), "."))
    paths = [path_in(project, name) or "." for name in arguments.paths]
    only = [one.strip() for one in (arguments.only or "").split(",") if one.strip()]
    # A plan names its items, and what is named is changed even if it is generated.
    request = parse(OptimizeRequest, vars(arguments) | {"only": only, "paths": paths})
    named = request._replace(generated=True) if arguments.apply or only else request
    choices = plan_file.load(arguments.apply, own_files.read(arguments.apply, "--plan")) if arguments.apply else None
    found = options(project, named, with_progress)
    if usage := usage_if_asked(arguments, project):
        found = by_usage(project, found, usage)
    answer = savings(found, request)
    if arguments.plan:
        plan = plan_file.dump(found.listed)
        own_files.write(arguments.plan, plan, partial(plan_file.require_unedited, replacement=plan))
        warn(f"Wrote {counted(len(found.listed), 'item')} to {arguments.plan}. Edit it, then use --apply.")
    if not (arguments.write or arguments.diff or arguments.apply):
        return print_answer(arguments.format, answer, [] if arguments.plan else render.savings(answer))
    change, arguments.write = change_for(found, request, choices), not arguments.diff
    changed = effects(project, change, found.history)
    return _finish(arguments, project, change, {**answer, "effects": changed}, render.effects(changed))


def run_extract(arguments: Namespace) -> int:
    project, request = project_and_request(arguments, SectionRequest)
    is_a_file = arguments.to and arguments.to not in SCOPES
    values = {"to": path_in(project, arguments.to) if is_a_file else arguments.to, **request._asdict()}
    change = plan_extract(project, parse(ExtractRequest, vars(arguments) | values))
    changed = scoped_effects(project, change, History(project))
    return _finish(arguments, project, change, {"effects": changed}, render.effects(changed))


def run_inline(arguments: Namespace) -> int:
    project, request = project_and_request(arguments, SectionRequest)
    return _finish(arguments, project, plan_inline(project, request), {})


def run_isolate(arguments: Namespace) -> int:
    arguments.steps = [step.strip() for step in arguments.steps.split(",")]
    project, request = project_and_request(arguments, IsolateRequest)
    return _finish(arguments, project, plan_isolate(project, request), {})
