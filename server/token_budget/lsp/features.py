"""The requests that only look: hover, inlay hints, code lenses, definition and references."""

from lsprotocol import types

from token_budget.api import hover as hover_query
from token_budget.api.navigation import loaders_of, target_at
from token_budget.document.text import Place
from token_budget.lsp.actions import concise_command
from token_budget.lsp.positions import Json
from token_budget.lsp.session import File, Session
from token_budget.wording import counted


def _location(session: Session, file: File, place: Place) -> Json:
    return {
        "uri": file.folder.uri_of(place.path),
        "range": session.positions(File(file.folder, place.path)).range(place),
    }


def hover(session: Session, params: types.HoverParams) -> Json | None:
    file = session.instruction_file(params.text_document.uri)
    if file is None:
        return None
    positions = session.positions(file)
    found = hover_query.hover(file.project, file.path, *positions.from_client(params.position))
    if found is None:
        return None
    formats = session.supports("text_document.hover.content_format") or [types.MarkupKind.Markdown]
    if types.MarkupKind.Markdown in formats:
        contents = {"kind": "markdown", "value": found.markdown}
    else:
        contents = {"kind": "plaintext", "value": hover_query.as_plain_text(found.markdown)}
    return {"contents": contents, "range": positions.range(found.place)}


def inlay_hints(session: Session, params: types.InlayHintParams) -> list[Json]:
    file = session.instruction_file(params.text_document.uri)
    if file is None:
        return []
    document, positions, hints = file.project.require(file.path), session.positions(file), []
    for heading, span in document.sections:
        place = document.place(span._replace(end=heading.end))
        if params.range.start.line < place.end_line <= params.range.end.line + 1:
            position = positions.position(place.end_line - 1, place.end_column)
            hints.append(
                {"position": position, "label": f"· {counted(document.tokens_in(span), 'token')}", "paddingLeft": True}
            )
    return hints


def code_lenses(session: Session, params: types.CodeLensParams) -> list[Json]:
    file = session.instruction_file(params.text_document.uri)
    if file is None:
        return []
    top = session.positions(file).range(Place(file.path))
    commands = [{"title": hover_query.cost_line(file.project, file.path), "command": ""}, concise_command(file)]
    return [{"range": top, "command": command} for command in commands if command]


def _target(session: Session, file: File, at: types.Position) -> str | None:
    return target_at(file.project, file.path, *session.positions(file).from_client(at))


def definition(session: Session, params: types.DefinitionParams) -> list[Json] | None:
    file = session.instruction_file(params.text_document.uri)
    target = file and _target(session, file, params.position)
    return [_location(session, file, Place(target))] if file and target else None


def references(session: Session, params: types.ReferenceParams) -> list[Json]:
    """Who loads the file named under the cursor, or else this file."""
    file = session.locate(params.text_document.uri)
    if file is None:
        return []
    target = _target(session, file, params.position) or file.path
    return [_location(session, file, place) for place in loaders_of(file.project, target)]
