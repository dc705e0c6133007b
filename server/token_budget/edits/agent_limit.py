"""Raising an agent's own limit on memory, in its TOML settings."""

import re
from collections.abc import Iterator
from functools import partial

from token_budget.agents.profile import Profile
from token_budget.document.document import Document
from token_budget.document.text import Edit
from token_budget.edits.action import Action
from token_budget.files.change import Change, NewFile
from token_budget.project.project import Project

_STEP = 16_384  # bytes, so that the file has room to grow


def raise_limit_action(project: Project, agent: Profile, dropped: int) -> Iterator[Action]:
    key = agent.config_keys.get("memory_bytes")
    if key and agent.id not in project.settings().agent_limits:
        limit = ((agent.limits.memory_bytes + dropped) // _STEP + 1) * _STEP
        title = f"Raise {agent.name}'s limit to {limit:,} bytes in {agent.config_files[0]}, and pay for the whole file"
        yield Action("raise-limit", title, partial(_set, project, agent.config_files[0], key, limit))


def _set(project: Project, path: str, key: str, value: int) -> Change:
    saved = project.saved(real) if (real := project.real(path)) else None
    if real is None or saved is None:
        return Change(new_files=[NewFile(path, f"{key} = {value}\n")])
    document = Document(real, *saved, as_text=True)
    known = re.search(rf"^{key} *= *([\d_]+)", saved.raw, re.MULTILINE)
    edit = Edit(*known.span(1), str(value)) if known else Edit(0, 0, f"{key} = {value}{document.newline}")
    return Change().edit(document, edit)
