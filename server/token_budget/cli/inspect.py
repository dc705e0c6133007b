"""The commands that only look: `count`, `context`, `timeline`, `search` and `show`."""

import os
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from token_budget import bounds
from token_budget.api import Answer
from token_budget.api import context as context_query
from token_budget.api import search as search_query
from token_budget.api import show as show_query
from token_budget.api import timeline as timeline_query
from token_budget.cli.locate import open_project, root_of, split_section
from token_budget.cli.terminal import print_document, print_json, say
from token_budget.document.document import check_blank_runs
from token_budget.document.encoding import decode, normalise
from token_budget.errors import Unreadable, UserError
from token_budget.files import disk
from token_budget.project.project import Project, join
from token_budget.report import text as render
from token_budget.tokens import o200k


def _answer(arguments: Namespace, answer: Answer, as_text: Callable[[Answer], list[str]]) -> int:
    if arguments.format == "json":
        return print_json(answer)
    say(*as_text(answer))
    return 0


def _report(project: Project, arguments: Namespace, cwd: str = "") -> int:
    from token_budget.report.page import page

    setups = context_query.setups(project, arguments.agent, cwd, getattr(arguments, "personal", False))
    print_document(page(project, setups, getattr(arguments, "name", None), arguments.agent))
    return 0


def count(arguments: Namespace) -> int:
    project, files, problems = Project(root_of(".")), [], []
    for name in arguments.files:
        try:
            data = disk.read(name, bounds.FILE_BYTES)
            if data is None:
                raise Unreadable("it is a folder" if os.path.isdir(name) else "no such file")
            text = normalise(decode(data)[0])
            check_blank_runs(text)
        except Unreadable as error:
            problems.append(f"{name}: {error}.")
            continue
        path = project.relative(Path(name).parent.resolve() / Path(name).name)
        files.append({"path": path, "tokens": o200k.count(text), "words": len(text.split()), "bytes": len(data)})
    if files:
        _answer(arguments, {"files": files, "tokenizer": o200k.NAME}, render.count)
    if problems:
        raise UserError("\nerror: ".join(problems))
    return 0


def context(arguments: Namespace) -> int:
    if not os.path.isdir(arguments.cwd):
        raise UserError(f"--cwd {arguments.cwd}: no such folder.")
    project = open_project(arguments, arguments.cwd)
    cwd = join(project.locate(arguments.cwd))
    if arguments.format == "html":
        return _report(project, arguments, cwd)
    setups = context_query.setups(project, arguments.agent, cwd, arguments.personal)
    if not arguments.text:
        answer = context_query.context(project, setups, arguments.invoke, arguments.detail, arguments.limit)
        return _answer(arguments, answer, render.context)
    text = context_query.sent_text(project, setups, arguments.invoke)
    if arguments.format == "json":
        return print_json({"text": text})
    print_document(text)
    return 0


def timeline(arguments: Namespace) -> int:
    project = open_project(arguments)
    if arguments.format == "html":
        return _report(project, arguments)
    answer = timeline_query.timeline(project, arguments.name, arguments.agent, arguments.limit)
    return _answer(arguments, answer, lambda found: render.timeline(found, arguments.detail))


def search(arguments: Namespace) -> int:
    answer = search_query.search(open_project(arguments), " ".join(arguments.query), arguments.limit)
    return _answer(arguments, answer, lambda found: render.search(found, arguments.detail))


def show(arguments: Namespace) -> int:
    file, section = split_section(arguments.file)
    project = open_project(arguments, file)
    return _answer(arguments, show_query.show(project, project.locate(file), section), render.show)
