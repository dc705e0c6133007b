"""The three costs, never merged: always on, on invocation, and on demand."""

from typing import NamedTuple

from token_budget import bounds
from token_budget.errors import unknown
from token_budget.model.agent_settings import Setup, configured
from token_budget.model.listing import Entry, available, listing
from token_budget.model.memory import Load, sent_memory
from token_budget.model.resolve import name_key
from token_budget.model.steps import is_followed, steps
from token_budget.project.discovery import Role
from token_budget.project.memo import query
from token_budget.project.project import Project, is_outside, join
from token_budget.tokens import o200k


class OnDemand(NamedTuple):
    path: str
    tokens: int
    every_run: bool


def always_on(project: Project, setup: Setup) -> list[Load]:
    return [*sent_memory(project, setup).loads, *listing(project, setup).loads]


@query
def _listing_tokens(project: Project, setup: Setup) -> int:
    return sum(load.tokens for load in listing(project, setup).loads)


@query
def always_on_tokens(project: Project, setup: Setup) -> int:
    return sum(load.tokens for load in sent_memory(project, setup).loads) + _listing_tokens(project, setup)


@query
def file_tokens(project: Project, path: str) -> int:
    """What reading a whole file costs."""
    if path.lower().endswith(".toml"):  # not every TOML file is a command
        return o200k.count((project.text(path) or "").replace("\r\n", "\n"))
    document = project.document(path)
    return document.tokens if document else 0


def find_entry(project: Project, setup: Setup, name: str) -> Entry:
    entries = available(project, setup)
    for exact in (True, False):
        for entry in entries:
            names = [entry.name, entry.role.name] if exact else [entry.name.rpartition(":")[2]]
            if name_key(name) in map(name_key, names) or (not exact and name_key(entry.name) == f"speckit-{name}"):
                return entry
    raise unknown(f"command of {configured(project, setup.agent).name}", name, sorted(entry.name for entry in entries))


def on_invocation(project: Project, role: Role, cwd: str = "") -> list[Load]:
    """A body as the role's agent sends it, and the files that its program attaches."""
    document = project.document(role.path)
    if document is None:
        return []
    if not role.agent:
        return [Load(role.path, "body", document.body)]
    listed = configured(project, role.agent).listed(role.kind)
    loads = [Load(role.path, "body", document.text if listed.sends_front_matter else document.body)]
    for found in document.imports(listed.attachments)[: bounds.IMPORTS]:
        target = join(cwd, found.target)
        if is_outside(target):
            continue
        whole_folder = listed.attachments == "gemini-command" and project.is_folder(target)
        for path in (
            [path for path in project.listing().files if path.startswith(target + "/")] if whole_folder else [target]
        ):
            if (real := project.real(path)) and (text := project.text(real)) is not None:
                loads.append(
                    Load(real, "attachment", text.replace("\r\n", "\n"), parent=role.path, at=found.span.start)
                )
    return loads


def on_demand(project: Project, path: str) -> list[OnDemand]:
    """The files that a file tells the agent to read, and those that they do in turn. Each is listed once."""
    found: dict[str, bool] = {}
    pending = [(path, True)]
    while pending:
        source, certain = pending.pop(0)
        for step in steps(project, source):
            if step.verb == "read" and step.target not in ("", path) and not step.inlined:
                every_run = certain and not step.condition
                if step.target not in found or (every_run and not found[step.target]):
                    found[step.target] = every_run
                    if is_followed(project, step.target):
                        pending.append((step.target, every_run))
    return [OnDemand(target, file_tokens(project, target), every_run) for target, every_run in found.items()]


@query
def body_tokens(project: Project, role: Role) -> int:
    """The body alone, as the role's agent sends it."""
    document = project.document(role.path)
    if document is None:
        return 0
    whole = role.agent and role.kind == "skill" and configured(project, role.agent).skills.sends_front_matter
    return document.tokens if whole else document.body_tokens
