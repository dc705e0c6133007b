"""Reading transcripts for the editor. Another process does it, so that no keystroke waits."""

import asyncio
import json
import logging
import sys
from typing import TYPE_CHECKING, cast

from token_budget.api.requests import WHOLE_USAGE, UsageRequest
from token_budget.errors import UserError
from token_budget.lsp.folder import Folder
from token_budget.lsp.workspace import Workspace

if TYPE_CHECKING:
    from token_budget.api.usage import Usage

_REFRESH_SECONDS = 600
# With -P, Python does not import from the project's folder.
_OURSELVES = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "token_budget"]


async def read_usage(folder: Folder, request: UsageRequest) -> "Usage":
    flags = [f"--{name}={value}" for name, value in request._asdict().items() if value is not None]
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *_OURSELVES, "usage", "--format=json", *flags, cwd=folder.path, stdin=pipe, stdout=pipe, stderr=pipe
    )
    try:
        answer, complaint = await process.communicate(b"")
    finally:
        if process.returncode is None:
            process.kill()
    if process.returncode:
        raise UserError(complaint.decode(errors="replace").strip().removeprefix("error: "))
    return cast("Usage", json.loads(answer))


def switch_usage(workspace: Workspace, *, is_on: bool) -> None:
    """Only the editor's own setting comes here, and never a project's."""
    if is_on and workspace.usage_task is None:
        workspace.usage_task = asyncio.ensure_future(_keep_fresh(workspace))
    elif not is_on and workspace.usage_task:
        workspace.usage_task.cancel()
        workspace.usage_task = None
        for folder in workspace.folders:
            folder.usage = None
        workspace.refresh_lenses()


async def _keep_fresh(workspace: Workspace) -> None:
    due: dict[Folder, float] = {}
    while True:
        await asyncio.sleep(0.2 if not due else 2)
        now = asyncio.get_running_loop().time()
        for folder in [one for one in workspace.folders if one.indexed and due.get(one, now) <= now]:
            due[folder] = now + _REFRESH_SECONDS
            try:
                folder.usage = await read_usage(folder, WHOLE_USAGE)
            except (UserError, OSError) as error:
                logging.getLogger(__name__).error("Could not read the transcripts of %s: %s", folder.path, error)
            workspace.refresh_lenses()
