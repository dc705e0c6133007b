"""Telling the client what changed: diagnostics, the status, and progress."""

import asyncio
import gc
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from token_budget.api.diagnostics import diagnostics_of, mistakes_without_place
from token_budget.api.status import project_status
from token_budget.lsp.folder import File, Folder
from token_budget.lsp.positions import Json
from token_budget.lsp.workspace import Workspace
from token_budget.rules.engine import checked_files, quick_findings_in
from token_budget.rules.finding import Finding
from token_budget.rules.preparation import files_with_steps, prepare

SOURCE = "token-budget"

_SEVERITY = {"error": 1, "warning": 2, "info": 3}
_PROGRESS_EVERY = 0.1  # seconds
_MANY_FILES = 200  # from here on, the first pass is long enough for the status and some findings to go ahead


def diagnostics(workspace: Workspace, file: File, findings: list[Finding]) -> list[Json]:
    folder = file.folder
    convert = lru_cache(lambda path: (folder.uri_of(path), workspace.positions(File(folder, path))))
    return [
        {
            "range": convert(file.path)[1].range(finding.place),
            "severity": _SEVERITY[finding.severity],
            "code": finding.rule,
            "source": SOURCE,
            "message": finding.message,
            "relatedInformation": [
                {
                    "location": {"uri": convert(place.path)[0], "range": convert(place.path)[1].range(place)},
                    "message": note,
                }
                for place, note in finding.related
            ],
        }
        for finding in findings
    ]


def status_of(folder: Folder, file: str | None = None) -> Json:
    found = project_status(folder.project, file)
    return {"root": folder.path, "rootUri": folder.uri, **found, "memoryFileUri": folder.uri_of(found["memoryFile"])}


class Publisher:
    """Publishes whenever no message is waiting, the edited file first, and stops as soon as one arrives."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._transport = workspace.server.transport
        self._indexing: set[Folder] = set()

    def run(self) -> None:
        edited = self._workspace.last_edited
        for folder in sorted(self._workspace.folders, key=lambda folder: not edited or folder is not edited.folder):
            if not folder.indexed and folder not in self._indexing:
                self._indexing.add(folder)
                self._workspace.spawn(self._index(folder))
            elif folder not in self._indexing and folder.revision != folder.project.revision:
                try:
                    for _ in self._publish(folder):
                        if self._transport.has_input:
                            return
                except Exception:
                    logging.getLogger(__name__).exception("Could not check %s", folder.path)

    async def _index(self, folder: Folder) -> None:
        """The first pass over a project, which is the only long one."""
        progress = await self._progress(f"token-budget/index/{id(folder)}")
        progress({"kind": "begin", "title": "Token Budget", "message": "Indexing", "percentage": 0})
        due = time.monotonic() + _PROGRESS_EVERY
        gc.disable()  # nearly all that is made now stays
        try:
            for path, share in self._first_pass(folder):
                if is_due := time.monotonic() > due:
                    progress({"kind": "report", "message": path, "percentage": int(100 * share)})
                    due = time.monotonic() + _PROGRESS_EVERY
                if is_due or self._transport.has_input:
                    await asyncio.sleep(0.001)
        except Exception:
            logging.getLogger(__name__).exception("Could not index %s", folder.path)
        progress({"kind": "end"})
        self._indexing.discard(folder)
        folder.indexed, folder.revision = True, -1
        self.run()
        gc.freeze()
        gc.enable()

    def _first_pass(self, folder: Folder) -> Iterator[tuple[str, float]]:
        """Each file as it is done, with the share of all work that is. Open files come first."""
        project, total = folder.project, len(files_with_steps(folder.project))
        for done, path in enumerate(chain([""], prepare(project))):
            if total > _MANY_FILES and folder.revision != project.revision:
                self._publish_quick_findings(folder)
            yield path, done / max(total, done, 1) / 2
        if total > _MANY_FILES:
            self._publish_status(folder)
        paths = [*folder.buffers, *checked_files(project)]
        for done, path in enumerate(paths):
            findings = diagnostics_of(project, path)
            if path in folder.buffers and not self._transport.has_input:
                self._publish_file(folder, path, findings)
            yield path, (1 + done / len(paths)) / 2

    def _publish_quick_findings(self, folder: Folder) -> None:
        for path in folder.buffers:
            if findings := quick_findings_in(folder.project, path):
                self._publish_file(folder, path, findings)
        folder.revision = folder.project.revision

    async def _progress(self, token: str) -> Callable[[Json], None]:
        """A function that reports progress; to no one if the client takes none."""
        if self._workspace.supports("window.work_done_progress"):
            with suppress(JsonRpcException, TimeoutError):
                create = types.WorkDoneProgressCreateParams(token=token)
                await asyncio.wait_for(self._workspace.server.window_work_done_progress_create_async(create), 0.5)
                return lambda value: self._transport.send(
                    method=types.PROGRESS, params={"token": token, "value": value}
                )
        return lambda _: None

    def _publish(self, folder: Folder) -> Iterator[None]:
        project, edited = folder.project, self._workspace.last_edited
        self._name_stale_tabs(folder)
        if edited and edited.folder is folder and edited.path in folder.buffers:
            findings = diagnostics_of(project, edited.path)
            yield  # what was just worked out is stale if another edit has come in
            self._publish_file(folder, edited.path, findings)
        current = set()
        for path in dict.fromkeys([*folder.buffers, *checked_files(project)]):
            findings = diagnostics_of(project, path)
            yield
            if findings or path in folder.buffers:
                current.update(self._publish_file(folder, path, findings))
        self.withdraw(folder, folder.published.keys() - current)
        self._report_settings(folder)
        self._publish_status(folder)
        folder.revision = project.revision

    def _name_stale_tabs(self, folder: Folder) -> None:
        """An editor does not notice that the file behind a link has changed."""
        for path, buffers in folder.buffers.items():
            for buffer in (buffer for buffer in buffers if buffer.is_behind):
                saved = folder.project.saved_text(path)
                if saved not in (None, buffer.heard_of):
                    buffer.heard_of = saved
                    self._transport.send(method="tokenBudget/newerOnDisk", params={"uri": buffer.uri})

    def _publish_status(self, folder: Folder) -> None:
        project = folder.project
        now = status_of(folder)
        self._keep_lenses_current(folder, (project.commit(), project.settings(), now["concise"]))
        if now != folder.status:
            folder.status = now
            self._transport.send(method="tokenBudget/status", params=now)

    def _keep_lenses_current(self, folder: Folder, basis: object) -> None:
        if folder.basis_of_lenses not in (None, basis):
            self._workspace.refresh_lenses()
        folder.basis_of_lenses = basis

    def _publish_file(self, folder: Folder, path: str, findings: list[Finding]) -> list[str]:
        """Returns the URIs under which the file has diagnostics, or is open."""
        if path in folder.buffers:
            targets: list[tuple[str, int | None]] = [(buffer.uri, buffer.version) for buffer in folder.buffers[path]]
        else:
            targets = [(folder.uri_of(path), None)] if findings and not self._workspace.open_files_only else []
        for uri, version in targets:
            if folder.published.get(uri) != (version, findings):
                folder.published[uri] = (version, findings)
                params = {"uri": uri, "diagnostics": diagnostics(self._workspace, File(folder, path), findings)}
                self._transport.send(
                    method=types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
                    params=params | ({} if version is None else {"version": version}),
                )
        return [uri for uri, _ in targets]

    def withdraw(self, folder: Folder, uris: set[str]) -> None:
        for uri in uris:
            _, findings = folder.published.pop(uri)
            # A client takes two spellings of a URI for one, so clearing the old one may clear the new one too.
            file = self._workspace.locate(uri)
            if findings:
                self._transport.send(
                    method=types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params={"uri": uri, "diagnostics": []}
                )
            if findings and file and file.folder is folder and folder.published.pop(folder.uri_of(file.path), None):
                self._publish_file(folder, file.path, diagnostics_of(folder.project, file.path))

    def _report_settings(self, folder: Folder) -> None:
        """A problem in a file has its diagnostic. One in the environment or the editor has no place but a message."""
        problems = mistakes_without_place(folder.project)
        for problem in problems - folder.reported:
            self._workspace.tell(f"Token Budget: {problem}", types.MessageType.Warning)
        folder.reported = problems
