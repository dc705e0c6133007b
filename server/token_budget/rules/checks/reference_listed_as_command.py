"""A reference file lies in a commands folder, so the agent offers it as a slash command.

Claude Code also lists its first line on every turn. Move it beside the skill that reads it, to the plugin's own
`references/`, or to `.claude/references/`, and correct the lines that point to it.
"""

from collections.abc import Iterator

from token_budget.agents import profile
from token_budget.agents.profile import Kind
from token_budget.files.paths import join
from token_budget.model.agent_settings import Session
from token_budget.model.instruction_files import readers_of
from token_budget.model.listing import available
from token_budget.model.steps import Site, place_of, steps
from token_budget.project.places import Role
from token_budget.project.project import Project
from token_budget.project.roles import role_of
from token_budget.rules.finding import Finding, Rule
from token_budget.tokens import o200k

_SHARED_FOLDERS = frozenset(
    {"reference", "refs", "resources", "templates", "partials", "shared", "_shared", "includes"}
)


def _is_reference(project: Project, role: Role) -> bool:
    folders = set(role.name.split(":")[:-1])
    if "references" in folders:
        return True
    is_undescribed = "description" not in project.require(role.path).fields
    return not _SHARED_FOLDERS.isdisjoint(folders) and is_undescribed and bool(readers_of(project, role.path))


def _reads_of(project: Project, path: str) -> Iterator[Site]:
    for reader in readers_of(project, path):
        yield from (Site(reader, index) for index, step in enumerate(steps(project, reader)) if step.target == path)


def check(project: Project, path: str) -> Iterator[Finding]:
    role = role_of(project, path)
    if role is None or role.kind is not Kind.COMMAND or not role.agent or not _is_reference(project, role):
        return
    entry = next((entry for entry in available(project, Session(role.agent)) if entry.role.path == path), None)
    cost = f", and lists it on every turn ({o200k.count(entry.text):,} tokens)" if entry and entry.text else ""
    folder = join(role.base, "references" if role.package else profile(role.agent).references)
    yield Finding(
        project.require(path).line_place(),
        f"This reference lies in a commands folder, so {profile(role.agent).name} offers it as "
        f"/{entry.name if entry else role.name}{cost}. Move it to {folder}/.",
        tuple((place_of(project, site), "Read here") for site in _reads_of(project, path)),
    )


RULE = Rule(__doc__, "warning", check_file=check)
