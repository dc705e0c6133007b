"""Code actions. A quick fix in one open file is a plain edit; any other is a command that the server carries out."""

from lsprotocol import types

from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE
from token_budget.api.actions import Offer, offers
from token_budget.api.concise import unreached_names
from token_budget.api.optimize import Listed, at_lines
from token_budget.document.text import Place
from token_budget.edits.action import Group
from token_budget.edits.concise.location import candidates, status
from token_budget.edits.gate import checked
from token_budget.errors import Refusal
from token_budget.files.safe_write import writable
from token_budget.lsp.editing import refuse_garbling, workspace_edit
from token_budget.lsp.folder import File
from token_budget.lsp.positions import Json
from token_budget.lsp.publisher import diagnostics
from token_budget.lsp.restore import restore_commands
from token_budget.lsp.workspace import Workspace
from token_budget.project.roles import kind_of

_KINDS = {
    Group.FIX: "quickfix",
    Group.EXTRACT: "refactor.extract",
    Group.INLINE: "refactor.inline",
    Group.REWRITE: "refactor.rewrite",
}


def concise_command(file: File) -> Json | None:
    """The toggle, for memory and command files."""
    project = file.project
    if kind_of(project, file.path) not in (*INVOKED, *MEMORY_OR_RULE) and file.path not in candidates(project):
        return None
    on = status(project, None).on
    return {
        "title": f"{'Disable' if on else 'Enable'} concise mode",
        "command": "tokenBudget.concise",
        "arguments": [{"state": "off" if on else "on", "uri": file.folder.uri_of(file.path)}],
    }


def _concise_commands(file: File) -> list[Json]:
    """The toggle, after the way to reach the agents that will not see the block."""
    commands = list(filter(None, [concise_command(file)]))
    if commands and (names := unreached_names(file.project, None)):
        commands.insert(0, _reach_command(file, f"Make concise mode reach {' and '.join(names)}"))
    return commands


def _as_actions(commands: list[Json]) -> list[Json]:
    return [{"title": command["title"], "kind": _KINDS[Group.REWRITE], "command": command} for command in commands]


def _undo_commands(file: File) -> list[Json]:
    made = file.folder.last_edit
    if not made or file.path not in made.paths:
        return []
    title, arguments = f"Undo in {len(made.paths)} files: {made.label}", {"uri": file.folder.uri, "edit": made.id}
    return [{"title": title, "command": "tokenBudget.undo", "arguments": [arguments]}]


def _reach_command(file: File, title: str, **more: str) -> Json:
    """It goes the toggle's way, on which a client has saved files changed on disk, where agents read them."""
    arguments = {"reach": True, "uri": file.folder.uri_of(file.path), **more}
    return {"title": title, "command": "tokenBudget.concise", "arguments": [arguments]}


def code_actions(workspace: Workspace, params: types.CodeActionParams) -> list[Json]:
    file = workspace.instruction_file(params.text_document.uri)
    if file is None:
        return []
    positions = workspace.positions(file)
    at = Place(file.path, *positions.from_client(params.range.start), *positions.from_client(params.range.end))
    literals = bool(workspace.supports("text_document.code_action.code_action_literal_support"))
    asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    shows_disabled = literals and workspace.supports("text_document.code_action.disabled_support")
    actions = []
    if workspace.shows_its_file(params.text_document.uri):
        offered = (one for one in offers(file.project, at, asked=asked) if shows_disabled or not one.action.disabled)
        actions += [_action(workspace, file, at, offer, literals) for offer in offered]
        items = at_lines(file.project, file.path, at.line, at.end_line) if asked else ()
        actions += [_saving(file, item) for item in items]
        actions += _as_actions(restore_commands(workspace, file, at) if asked else [])
    if asked:
        actions += _as_actions(_undo_commands(file))
    # An editor shows a light bulb wherever there is an action, so unasked the toggle stays on the first line.
    if asked or at.line == 1:
        actions += _as_actions(_concise_commands(file))
    if only := params.context.only:
        kinds = tuple(str(getattr(kind, "value", kind)) + "." for kind in only)
        actions = [action for action in actions if (action["kind"] + ".").startswith(kinds)]
    return actions if literals else [action["command"] for action in actions]


def _action(workspace: Workspace, file: File, at: Place, offer: Offer, literals: bool) -> Json:
    title = offer.action.title
    action: Json = {"title": title, "kind": _KINDS[Group.FIX if offer.finding else offer.action.group]}
    if offer.action.disabled:
        return action | {"disabled": {"reason": f"It cannot move: {offer.action.disabled}."}}
    if offer.finding:
        action |= {"diagnostics": diagnostics(workspace, file, [offer.finding]), "isPreferred": offer.automatic}
    if offer.finding and offer.finding.rule == "concise-unreachable":
        return action | {"command": _reach_command(file, title, action=offer.action.id)}
    if literals and offer.automatic and (edit := _plain_edit(workspace, file, offer)):
        return action | {"edit": edit}
    buffer = file.folder.buffer(file.path)
    arguments = {
        "uri": file.folder.uri_of(file.path),
        "version": buffer and buffer.version,
        "at": at[1:],
        "action": offer.action.id,
    }
    return action | {"command": {"title": title, "command": "tokenBudget.apply", "arguments": [arguments]}}


def _saving(file: File, item: Listed) -> Json:
    """An item of Optimize. `asks` lets a client ask for the condition that it lacks, and show its `rules`."""
    figure = item["saves"].replace(" a ", " tokens a ", 1)
    scope = f" for {', '.join(item['paths'])}" if item["paths"] else ""
    title = f"Optimize: {item['title']}{scope} (saves {figure}{', against a rule to stay' * item['needs_force']})"
    decision = {"when": item["when"], "to": item["to"], "paths": item["paths"]}
    arguments = {
        "uri": file.folder.uri,
        "items": [{"id": item["id"], "apply": "force" if item["needs_force"] else True, **decision}],
        "write": True,
        "asks": item["when"] == "" and not item["paths"],
        "rules": item["rules"],
    }
    command = {"title": title, "command": "tokenBudget.optimize", "arguments": [arguments]}
    return {"title": title, "kind": _KINDS[Group.REWRITE], "command": command}


def _plain_edit(workspace: Workspace, file: File, offer: Offer) -> Json | None:
    try:
        change = checked(file.project, offer.action.make())
        for document in change.edits:
            writable(file.project.location, document.path)
        refuse_garbling(file.folder, change)
    except Refusal:
        return None  # the command will say why
    is_one_open_file = len(change.contents()) == 1 and any(file.folder.buffer(one.path) for one in change.edits)
    return workspace_edit(workspace, file.folder, change) if is_one_open_file else None
