"""A pytest-lsp client that keeps buffers as an editor does."""

import asyncio
import re

from lsprotocol import types
from pygls.protocol import default_converter
from pytest_lsp import LanguageClient
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

from sandbox import COMMAND

FULL = {
    "workspace": {
        "applyEdit": True,
        "workspaceEdit": {"documentChanges": True},
        "configuration": True,
        "workspaceFolders": True,
    },
    "window": {"workDoneProgress": True},
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "publishDiagnostics": {"relatedInformation": True, "versionSupport": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "refactor"]}}},
    },
}


def lines_of(text):
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]*$", text)


def span(line, character=0, end_line=None, end_character=None):
    end = types.Position(line if end_line is None else end_line, character if end_character is None else end_character)
    return types.Range(types.Position(line, character), end)


async def until(condition):
    async with asyncio.timeout(30):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result


def _converter():
    """lsprotocol takes any action that has a command for a bare command."""
    converter = default_converter()
    converter.register_structure_hook(
        types.Command | types.CodeAction,
        lambda found, _: converter.structure(found, types.CodeAction if "kind" in found else types.Command),
    )
    return converter


class Editor:
    """It counts columns in UTF-32, which is how Python indexes a string."""

    def __init__(self, box):
        self.box, self.client = box, LanguageClient(converter_factory=_converter)
        register_lsp_features(self.client, DEFAULT_CLIENT_FEATURES)
        self.buffers, self.versions, self.statuses = {}, {}, []
        self.declines, self.disk_when_asked, self.meanwhile = False, None, lambda: None
        self.client.feature("tokenBudget/status")(lambda params: self.statuses.append(params))
        self.client.feature(types.WORKSPACE_APPLY_EDIT)(lambda params: self._asked_to_edit(params))

    async def start(self, capabilities=FULL, folders=None, **parameters):
        await self.client.start_io(*COMMAND, "serve")
        offered = {**capabilities, "general": {"positionEncodings": ["utf-32"]}}
        folders = [self.box.root] if folders is None else folders
        await self.client.initialize_session(
            types.InitializeParams(
                capabilities=default_converter().structure(offered, types.ClientCapabilities),
                workspace_folders=[types.WorkspaceFolder(folder.as_uri(), folder.name) for folder in folders],
                **parameters,
            )
        )
        return self

    async def stop(self):
        await self.client.shutdown_session()
        await self.client.stop()

    def open(self, path, text=None):
        uri = self.box.uri(path)
        self.buffers[uri], self.versions[uri] = self.box.read(path) if text is None else text, 1
        item = types.TextDocumentItem(uri, "markdown", 1, self.buffers[uri])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return types.TextDocumentIdentifier(uri)

    def text(self, path):
        return self.buffers[self.box.uri(path)]

    def type(self, path, where, text):
        self._change(self.box.uri(path), where, text)

    def save(self, path):
        self.box.write({path: self.text(path).encode()})
        document = types.TextDocumentIdentifier(self.box.uri(path))
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(document))

    def _change(self, uri, where, text):
        lines = lines_of(self.buffers[uri])
        start, end = (sum(map(len, lines[: at.line])) + at.character for at in (where.start, where.end))
        self.buffers[uri] = self.buffers[uri][:start] + text + self.buffers[uri][end:]
        self.versions[uri] += 1
        document = types.VersionedTextDocumentIdentifier(version=self.versions[uri], uri=uri)
        change = types.TextDocumentContentChangePartial(range=where, text=text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def apply(self, edit):
        for change in edit.document_changes or ():
            uri = change.text_document.uri
            assert change.text_document.version == self.versions.get(uri)
            if uri not in self.buffers:
                self.open(uri.removeprefix(self.box.root.as_uri() + "/"))
        by_uri = edit.changes or {change.text_document.uri: change.edits for change in edit.document_changes}
        for uri, edits in by_uri.items():
            for one in reversed(edits):
                self._change(uri, one.range, one.new_text)

    def _asked_to_edit(self, params):
        self.disk_when_asked = self.box.snapshot()
        self.meanwhile()
        if not self.declines:
            self.apply(params.edit)
        return types.ApplyWorkspaceEditResult(applied=not self.declines)

    async def sees(self, path, *rules):
        """Wait until these are the file's diagnostics."""
        uri, published = self.box.uri(path), self.client.diagnostics
        await until(lambda: uri in published and [found.code for found in published[uri]] == list(rules))
        return published[uri]

    async def status(self, **wanted):
        await until(lambda: self.statuses and all(getattr(self.statuses[-1], key) == wanted[key] for key in wanted))
        return self.statuses[-1]

    async def hover(self, document, line, character=1):
        found = await self.client.text_document_hover_async(
            types.HoverParams(document, types.Position(line, character))
        )
        return found and found.contents.value

    async def actions(self, document, where):
        params = types.CodeActionParams(document, where, types.CodeActionContext([]))
        return {action.title: action for action in await self.client.text_document_code_action_async(params)}

    async def act(self, document, where, title):
        [action] = [one for name, one in (await self.actions(document, where)).items() if name.startswith(title)]
        if getattr(action, "edit", None):
            return self.apply(action.edit)
        command = action if isinstance(action, types.Command) else action.command
        return await self.client.workspace_execute_command_async(
            types.ExecuteCommandParams(command.command, command.arguments)
        )

    async def command(self, name, /, **options):
        return await self.client.workspace_execute_command_async(
            types.ExecuteCommandParams(f"tokenBudget.{name}", [options])
        )
