"""The requests that only look: hover, inlay hints, code lenses, definition and references."""

from lsprotocol import types

from token_budget.api import hover as hover_query
from token_budget.api.navigation import loaders_of, target_at
from token_budget.api.since_head import change_since_head
from token_budget.api.status import WorkCost, work_cost
from token_budget.api.usage_of_file import phrases
from token_budget.document.text import Place
from token_budget.lsp.actions import concise_command
from token_budget.lsp.folder import File
from token_budget.lsp.history import history_so_far
from token_budget.lsp.lost import lost_of
from token_budget.lsp.positions import Json
from token_budget.lsp.workspace import Workspace
from token_budget.model.history import History
from token_budget.model.work import scoped_to
from token_budget.wording import counted


def _location(workspace: Workspace, file: File, place: Place) -> Json:
    return {
        "uri": file.folder.uri_of(place.path),
        "range": workspace.positions(File(file.folder, place.path)).range(place),
    }


def hover(workspace: Workspace, params: types.HoverParams) -> Json | None:
    file = workspace.instruction_file(params.text_document.uri)
    if file is None:
        return None
    positions = workspace.positions(file)
    line, column = positions.from_client(params.position)
    found = hover_query.hover(file.project, file.path, line, column, file.folder.usage, _history_for(workspace, file))
    if found is None:
        return None
    formats = workspace.supports("text_document.hover.content_format") or [types.MarkupKind.Markdown]
    if types.MarkupKind.Markdown in formats:
        contents = {"kind": "markdown", "value": found.markdown}
    else:
        contents = {"kind": "plaintext", "value": hover_query.as_plain_text(found.markdown)}
    return {"contents": contents, "range": positions.range(found.place)}


def inlay_hints(workspace: Workspace, params: types.InlayHintParams) -> list[Json]:
    file = workspace.instruction_file(params.text_document.uri)
    if file is None:
        return []
    document, positions, hints = file.project.require(file.path), workspace.positions(file), []
    for heading, span in document.sections:
        place = document.place(span._replace(end=heading.end))
        if params.range.start.line < place.end_line <= params.range.end.line + 1:
            position = positions.position(place.end_line - 1, place.end_column)
            hints.append(
                {"position": position, "label": f"· {counted(document.tokens_in(span), 'token')}", "paddingLeft": True}
            )
    return hints


def code_lenses(workspace: Workspace, params: types.CodeLensParams) -> list[Json]:
    file = workspace.instruction_file(params.text_document.uri)
    if file is None:
        return []
    top = workspace.positions(file).range(Place(file.path))
    cost = hover_query.cost_line(file.project, file.path, _history_for(workspace, file))
    if change := change_since_head(file.project, file.path):
        cost += f" · {change:+,} since HEAD"
    use = " · ".join(phrases(file.folder.usage, file.path)) if file.folder.usage else ""
    lost, arguments = lost_of(file.folder).lens(workspace, file), [{"uri": params.text_document.uri}]
    commands = [
        *({"title": title, "command": ""} for title in (cost, use)),
        {"title": lost, "command": "tokenBudget.sinceHead", "arguments": arguments},
        concise_command(file),
    ]
    return [{"range": top, "command": command} for command in commands if command and command["title"]]


def work(workspace: Workspace, uri: str) -> WorkCost | None:
    """Nothing during the first pass, after which the status tells a client to ask again."""
    file = workspace.locate(uri)
    return work_cost(file.project, file.path) if file and file.folder.indexed else None


def _history_for(workspace: Workspace, file: File) -> History | None:
    return history_so_far(workspace, file.folder) if scoped_to(file.project, file.path) else None


def _target(workspace: Workspace, file: File, at: types.Position) -> str | None:
    return target_at(file.project, file.path, *workspace.positions(file).from_client(at))


def definition(workspace: Workspace, params: types.DefinitionParams) -> list[Json] | None:
    file = workspace.instruction_file(params.text_document.uri)
    target = file and _target(workspace, file, params.position)
    return [_location(workspace, file, Place(target))] if file and target else None


def references(workspace: Workspace, params: types.ReferenceParams) -> list[Json]:
    """Who loads the file named under the cursor, or else this file."""
    file = workspace.locate(params.text_document.uri)
    if file is None:
        return []
    target = _target(workspace, file, params.position) or file.path
    return [_location(workspace, file, place) for place in loaders_of(file.project, target)]
