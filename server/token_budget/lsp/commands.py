"""The server's commands. Each takes one object, in which `uri` picks the project."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from lsprotocol import types

from token_budget.api import DEFAULT_LIMIT, DETAILS
from token_budget.api import context as context_query
from token_budget.api import search as search_query
from token_budget.api import show as show_query
from token_budget.api import timeline as timeline_query
from token_budget.api.actions import offers
from token_budget.document.text import Place
from token_budget.edits.concise import location as concise_file
from token_budget.edits.concise.toggle import turn_off, turn_on
from token_budget.edits.extract.move import destination
from token_budget.edits.slim import plan as slim_edit
from token_budget.edits.slim.figures import figures, summary
from token_budget.errors import Refusal, UserError, unknown
from token_budget.lsp.editing import make
from token_budget.lsp.positions import Json
from token_budget.lsp.publisher import status_of
from token_budget.lsp.session import File, Session, path_of
from token_budget.project.project import Project, is_outside, join
from token_budget.report import text as render
from token_budget.report.page import page

T = TypeVar("T")


def _option(options: Json, name: str, kind: type[T]) -> T | None:
    value = options.get(name)
    if value is not None and (type(value) is not kind or (isinstance(value, int) and value < 0)):
        raise UserError(f"Bad value for {name}: expected {'a whole number' if kind is int else kind.__name__}.")
    return value


def _choice(options: Json, name: str, choices: tuple[str, ...], default: str) -> str:
    value = _option(options, name, str) or default
    if value not in choices:
        raise unknown(name, value, choices)
    return value


def _limit(options: Json) -> int:
    limit = _option(options, "limit", int)
    return DEFAULT_LIMIT if limit is None else limit


def _answer(options: Json, answer: Json, as_text: Callable[[Json], list[str]]) -> Json:
    """With `format: text`, the lines that the command line prints, for a client that only shows them."""
    return {"lines": as_text(answer)} if _choice(options, "format", ("json", "text"), "json") == "text" else answer


def _project(session: Session, options: Json) -> Project:
    return session.folder_for(options.get("uri")).project


def _inside(project: Project, name: str) -> str:
    """A URI, or a path from the project's root."""
    return project.locate(path_of(name) or os.path.join(project.root, name))


def _file(session: Session, options: Json) -> File:
    folder, name = (
        session.folder_for(options.get("uri")),
        _option(options, "file", str) or _option(options, "path", str),
    )
    if not name and not options.get("uri"):
        raise UserError("Name a file, with `file` or `uri`.")
    return File(folder, _inside(folder.project, name or options["uri"]))


async def concise(session: Session, options: Json) -> Json:
    state = _choice(options, "state", ("on", "off", "toggle", "status"), "status")
    folder, name = session.folder_for(options.get("uri")), _option(options, "file", str)
    project = folder.project
    file = _inside(project, name) if name else None
    async with session.writing:
        if state == "status":
            return status_of(folder, file=file)
        on = state == "on" or (state == "toggle" and not concise_file.status(project, file).on)
        change = (turn_on if on else turn_off)(project, file)
        expected = project.preview(change)
        await make(session, folder, change, "Concise mode")
        # Until an editor has reported the new text, the answer rests on what it was asked to do.
        result = status_of(folder, project if concise_file.status(project, file).on == on else expected, file)
    if not options.get("quiet"):
        session.tell(" ".join(change.notes))
        if result["unreachable"]:
            session.tell(" ".join(result["unreachable"]), types.MessageType.Warning)
    return result | {"messages": change.notes, "changed": [folder.uri_of(document.path) for document in change.edits]}


def context(session: Session, options: Json) -> Json:
    project = _project(session, options)
    cwd = join(_inside(project, _option(options, "cwd", str) or "."))
    if is_outside(cwd) or not project.is_folder(cwd):
        raise UserError(f"{cwd} is no folder of this project.")
    setups = context_query.setups(project, _option(options, "agent", str), cwd, bool(options.get("personal")))
    invoke = _option(options, "invoke", str)
    if options.get("text"):
        return {"text": context_query.sent_text(project, setups, invoke)}
    detail = _choice(options, "detail", DETAILS, "summary")
    return _answer(options, context_query.context(project, setups, invoke, detail, _limit(options)), render.context)


def timeline(session: Session, options: Json) -> Json:
    name, agent = _option(options, "name", str), _option(options, "agent", str)
    answer = timeline_query.timeline(_project(session, options), name, agent, _limit(options))
    return _answer(options, answer, lambda found: render.timeline(found, "standard"))


def search(session: Session, options: Json) -> Json:
    answer = search_query.search(_project(session, options), _option(options, "query", str) or "", _limit(options))
    return _answer(options, answer, lambda found: render.search(found, "standard"))


def show(session: Session, options: Json) -> Json:
    file, section = _file(session, options), _option(options, "section", str)
    path = file.path
    if "#" in path and not file.project.real(path):
        path, _, section = path.partition("#")
    return _answer(options, show_query.show(file.project, path, section), render.show)


def report(session: Session, options: Json) -> Json:
    folder, agent = session.folder_for(options.get("uri")), _option(options, "agent", str)
    html = page(folder.project, context_query.setups(folder.project, agent), _option(options, "name", str), agent)
    return {"html": html, "rootUri": folder.uri}


def _check_version(file: File, options: Json) -> None:
    buffer = file.folder.buffer(file.path)
    if buffer and options.get("version") not in (None, buffer.version):
        raise Refusal(f"{file.path} has changed meanwhile. Nothing was changed; ask again.")


async def slim(session: Session, options: Json) -> Json:
    """The figures and the new text of one file. With `write`, the change is made."""
    async with session.writing:
        file = _file(session, options)
        project, document = file.project, file.project.require(file.path)
        _check_version(file, options)
        destination(project, file.path)
        plan = slim_edit.slim(project, [file.path], _option(options, "target", int))
        answer = figures(project, [file.path], plan)
        if options.get("write"):
            await make(session, file.folder, plan.change, "Slim")
    references = [{"path": new.path, "text": new.text} for new in plan.change.new_files]
    return answer | {
        "summary": summary(answer["total"]),
        "text": plan.change.result(document),
        "references": references,
    }


async def apply(session: Session, options: Json) -> None:
    """Carry out a code action. It is worked out anew, from the text as it is now."""
    async with session.writing:
        file = _file(session, options)
        at: list[Any] = _option(options, "at", list) or []
        if len(at) != 4 or not all(type(number) is int and number >= 0 for number in at):
            raise UserError("Bad value for at: expected four whole numbers.")
        _check_version(file, options)
        found = [one for one in offers(file.project, Place(file.path, *at)) if one.action.title == options.get("title")]
        if not found:
            raise Refusal("This action no longer applies. Nothing was changed.")
        change = found[0].action.make()
        await make(session, file.folder, change, found[0].action.title)
    if change.notes:
        session.tell(" ".join(change.notes))
