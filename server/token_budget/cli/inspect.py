"""The commands that only look: `count`, `context`, `timeline`, `search` and `show`."""

import os
from argparse import Namespace
from pathlib import Path

from token_budget.api.context import context, context_text
from token_budget.api.count import size_of_file, sizes
from token_budget.api.projects import path_in
from token_budget.api.requests import ContextRequest, ReportRequest, SearchRequest, TimelineRequest, parse
from token_budget.api.search import search
from token_budget.api.show import show
from token_budget.api.tasks import tasks
from token_budget.api.timeline import list_runs, timeline
from token_budget.cli.history import usage_if_asked
from token_budget.cli.locate import project_around, root_of, section_request
from token_budget.cli.terminal import print_document, print_json, say
from token_budget.errors import Unreadable, UserError
from token_budget.files.disk import Disk, read_file
from token_budget.model.history import History
from token_budget.project.project import Project
from token_budget.report import text as render
from token_budget.report.page import report_page


def _answer(arguments: Namespace, answer: object, lines: list[str]) -> int:
    if arguments.format == "json":
        return print_json(answer)
    say(*lines)
    return 0


def _report(arguments: Namespace, project: Project, values: dict[str, object]) -> int:
    print_document(report_page(project, parse(ReportRequest, values), usage_if_asked(arguments, project)))
    return 0


def _count(arguments: Namespace) -> int:
    location, files, problems = Disk(root_of(".")).location, [], []
    for name in arguments.files:
        try:
            data = read_file(name)
            if data is None:
                raise Unreadable("it is a folder" if os.path.isdir(name) else "no such file")
            files.append(size_of_file(location.name_of(Path(name).parent.resolve() / Path(name).name), data))
        except Unreadable as error:
            problems.append(f"{name}: {error}.")
    if files:
        _answer(arguments, sizes(files), render.count(sizes(files)))
    if problems:
        raise UserError(*problems)
    return 0


def _context(arguments: Namespace) -> int:
    if not os.path.isdir(arguments.cwd):
        raise UserError(f"--cwd {arguments.cwd}: no such folder.")
    project = project_around(arguments, arguments.cwd)
    values = vars(arguments) | {"cwd": path_in(project, arguments.cwd)}
    values["files"] = [path_in(project, name) or "." for name in arguments.files or ()]
    request = parse(ContextRequest, values)
    if arguments.format == "html":
        return _report(arguments, project, values)
    if request.history:
        sampled = tasks(project, request, History(project, request.history))
        return _answer(arguments, sampled, render.tasks(sampled))
    if not request.text:
        answer = context(project, request)
        return _answer(arguments, answer, render.context(answer))
    if arguments.format == "json":
        return print_json({"text": context_text(project, request)})
    print_document(context_text(project, request))
    return 0


def _timeline(arguments: Namespace) -> int:
    project, request = project_around(arguments), parse(TimelineRequest, vars(arguments))
    if arguments.format == "html":
        return _report(arguments, project, vars(arguments))
    if not request.name:
        runs = list_runs(project, request)
        return _answer(arguments, runs, render.run_list(runs))
    answer = timeline(project, request)
    return _answer(arguments, answer, render.timeline(answer, request.detail))


def _search(arguments: Namespace) -> int:
    request = parse(SearchRequest, vars(arguments) | {"query": " ".join(arguments.query)})
    answer = search(project_around(arguments), request)
    return _answer(arguments, answer, render.search(answer, request.detail))


def _show(arguments: Namespace) -> int:
    project, request = section_request(arguments)
    answer = show(project, request._replace(why=arguments.why))
    return _answer(arguments, answer, render.show(answer))


COMMANDS = {"count": _count, "context": _context, "timeline": _timeline, "search": _search, "show": _show}
