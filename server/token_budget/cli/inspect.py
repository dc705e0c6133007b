"""The commands that only look: `count`, `context`, `timeline` and `search`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from token_budget.api.context import context, context_text
from token_budget.api.count import size_of_file, sizes
from token_budget.api.requests import ContextRequest, ReportRequest, TimelineRequest, parse
from token_budget.api.tasks import tasks
from token_budget.cli.history import usage_if_asked
from token_budget.cli.locate import project_and_request, root_of
from token_budget.cli.plain import run_plain
from token_budget.cli.terminal import print_answer, print_document, print_json
from token_budget.errors import Unreadable, UserError
from token_budget.files.disk import Disk, read_file
from token_budget.model.history import History
from token_budget.project.project import Project
from token_budget.report import text as render
from token_budget.report.page import report_page


def _report(arguments: Namespace, project: Project, values: dict[str, object]) -> int:
    print_document(report_page(project, parse(ReportRequest, values), usage_if_asked(arguments, project)))
    return 0


def run_count(arguments: Namespace) -> int:
    location, files, problems = Disk(root_of(".")).location, [], []
    for name in arguments.files:
        try:
            data = sys.stdin.buffer.read() if name == "-" else read_file(name)
            if data is None:
                raise Unreadable("it is a folder" if os.path.isdir(name) else "no such file")
            shown = name if name == "-" else location.name_of(Path(name).parent.resolve() / Path(name).name)
            files.append(size_of_file(shown, data))
        except Unreadable as error:
            problems.append(f"{name}: {error}.")
    if files:
        print_answer(arguments.format, sizes(files), render.count(sizes(files)))
    if problems:
        raise UserError(*problems)
    return 0


def run_context(arguments: Namespace) -> int:
    if not os.path.isdir(arguments.cwd):
        raise UserError(f"--cwd {arguments.cwd}: no such folder.")
    project, request = project_and_request(arguments, ContextRequest)
    if arguments.format == "html":
        return _report(arguments, project, request._asdict())
    if request.history:
        sampled = tasks(project, request, History(project, request.history))
        return print_answer(arguments.format, sampled, render.tasks(sampled))
    if not request.text:
        answer = context(project, request)
        return print_answer(arguments.format, answer, render.context(answer))
    if arguments.format == "json":
        return print_json({"text": context_text(project, request)})
    print_document(context_text(project, request))
    return 0


def run_timeline(arguments: Namespace) -> int:
    if arguments.format != "html":
        return run_plain(arguments)
    project, request = project_and_request(arguments, TimelineRequest)
    return _report(arguments, project, request._asdict())


def run_search(arguments: Namespace) -> int:
    arguments.query = " ".join(arguments.query)
    return run_plain(arguments)
