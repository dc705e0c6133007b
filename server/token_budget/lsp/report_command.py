"""The command `tokenBudget.report`, and the notice that a report is out of date."""

import asyncio
import time
from weakref import WeakKeyDictionary

from token_budget.api.requests import ReportRequest, parse
from token_budget.lsp.call import Call
from token_budget.lsp.folder import Folder
from token_budget.lsp.positions import Json
from token_budget.lsp.workspace import Workspace
from token_budget.report.page import report_page

_QUIET_SECONDS = 0.5
_QUIET_PER_WORK = 3  # a report that takes long to make waits for a longer pause in the typing

_State = tuple[object, ...]
_reported: WeakKeyDictionary[Folder, _State] = WeakKeyDictionary()  # for each project whose report is followed


async def run_report(call: Call) -> Json:
    workspace, folder, start = call.workspace, call.folder, time.process_time()
    request = parse(ReportRequest, call.values | {"cwd": call.path_of(call.options.cwd)})
    html = report_page(call.project, request, folder.usage, call.history)
    if call.options.follow:
        if folder not in _reported:
            quiet = max(_QUIET_SECONDS, _QUIET_PER_WORK * (time.process_time() - start))
            workspace.spawn(_tell_when_stale(workspace, folder, quiet))
        _reported[folder] = _state(workspace, folder)
    return {"html": html, "rootUri": folder.uri}


def _state(workspace: Workspace, folder: Folder) -> _State:
    return folder.project.revision, folder.usage, folder in workspace.folders


async def _tell_when_stale(workspace: Workspace, folder: Folder, quiet: float) -> None:
    """Once, when the project has changed and then stayed as it is for a while."""
    before = None
    while (now := _state(workspace, folder)) == _reported[folder] or now != before:
        before = now
        await asyncio.sleep(_QUIET_SECONDS if now == _reported[folder] else quiet)
    del _reported[folder]
    workspace.server.transport.send(method="tokenBudget/reportStale", params={"rootUri": folder.uri})
