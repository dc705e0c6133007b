"""Code actions. A quick fix in open files is a plain edit; any other is a command that the server carries out."""

from lsprotocol import types

from token_budget.api.actions import Offer, offers
from token_budget.document.text import Place
from token_budget.edits.concise.location import candidates, status
from token_budget.errors import Refusal
from token_budget.files import disk
from token_budget.lsp.editing import workspace_edit
from token_budget.lsp.positions import Json
from token_budget.lsp.publisher import diagnostics
from token_budget.lsp.session import File, Session
from token_budget.project.discovery import INVOKED, kind_of


def concise_command(file: File) -> Json | None:
    """The toggle, for memory and command files."""
    project = file.project
    if kind_of(project, file.path) not in (*INVOKED, "memory", "rule") and file.path not in candidates(project):
        return None
    on = status(project, None).on
    return {
        "title": f"{'Disable' if on else 'Enable'} concise mode",
        "command": "tokenBudget.concise",
        "arguments": [{"state": "off" if on else "on", "uri": file.folder.uri_of(file.path)}],
    }


def code_actions(session: Session, params: types.CodeActionParams) -> list[Json]:
    file = session.instruction_file(params.text_document.uri)
    if file is None:
        return []
    positions = session.positions(file)
    at = Place(file.path, *positions.from_client(params.range.start), *positions.from_client(params.range.end))
    literals = bool(session.supports("text_document.code_action.code_action_literal_support"))
    asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    actions = [_action(session, file, at, offer, literals) for offer in offers(file.project, at, asked=asked)]
    # An editor shows a light bulb wherever there is an action, so unasked the toggle stays on the first line.
    if (asked or at.line == 1) and (toggle := concise_command(file)):
        actions.append({"title": toggle["title"], "kind": "refactor.rewrite", "command": toggle})
    if only := params.context.only:
        kinds = tuple(str(getattr(kind, "value", kind)) + "." for kind in only)
        actions = [action for action in actions if (action["kind"] + ".").startswith(kinds)]
    return actions if literals else [action["command"] for action in actions]


def _action(session: Session, file: File, at: Place, offer: Offer, literals: bool) -> Json:
    title = offer.action.title
    action: Json = {"title": title, "kind": "quickfix" if offer.finding else f"refactor.{offer.kind}"}
    if offer.finding:
        action |= {"diagnostics": diagnostics(session, file, [offer.finding]), "isPreferred": offer.action.automatic}
    if literals and offer.action.automatic and (edit := _plain_edit(session, file, offer)):
        return action | {"edit": edit}
    buffer = file.folder.buffer(file.path)
    arguments = {
        "uri": file.folder.uri_of(file.path),
        "version": buffer and buffer.version,
        "at": at[1:],
        "title": title,
    }
    return action | {"command": {"title": title, "command": "tokenBudget.apply", "arguments": [arguments]}}


def _plain_edit(session: Session, file: File, offer: Offer) -> Json | None:
    try:
        change = offer.action.make()
        for document in change.edits:
            disk.writable(file.project.root, document.path)
    except Refusal:
        return None  # the command will say why
    all_open = all(document.path in file.folder.buffers for document in change.edits)
    return workspace_edit(session, file.folder, change) if all_open and not change.new_files else None
