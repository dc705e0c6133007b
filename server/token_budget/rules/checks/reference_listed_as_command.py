"""A reference file lies in a commands folder, so the agent offers it as a slash command.

Claude Code also lists its first line on every turn. Move it beside the skill that reads it, to the plugin's own
`references/`, or to `.claude/references/`, and correct the lines that point to it.
"""

from collections.abc import Iterator

from token_budget.agents import profile
from token_budget.model.agent_settings import Setup
from token_budget.model.instruction_files import readers_of
from token_budget.model.listing import available
from token_budget.model.steps import step_place, steps
from token_budget.project.discovery import role_of
from token_budget.project.project import Project, join
from token_budget.rules.finding import Finding, Rule
from token_budget.tokens import o200k

_SHARED_FOLDERS = frozenset(
    {"reference", "refs", "resources", "templates", "partials", "shared", "_shared", "includes"}
)


def check(project: Project, path: str) -> Iterator[Finding]:
    role = role_of(project, path)
    if role is None or role.kind != "command" or not role.agent:
        return
    folders, document = set(role.name.split(":")[:-1]), project.require(path)
    if "references" not in folders and (_SHARED_FOLDERS.isdisjoint(folders) or "description" in document.fields):
        return
    readers = readers_of(project, path)
    if "references" not in folders and not readers:
        return
    entry = next((entry for entry in available(project, Setup(role.agent)) if entry.role.path == path), None)
    cost = f", and lists it on every turn ({o200k.count(entry.text):,} tokens)" if entry and entry.text else ""
    folder = join(role.base, "references" if role.plugin else profile(role.agent).references)
    reads = [
        (reader, index)
        for reader in readers
        for index, step in enumerate(steps(project, reader))
        if step.target == path
    ]
    yield Finding(
        document.line_place(),
        f"This reference lies in a commands folder, so {profile(role.agent).name} offers it as "
        f"/{entry.name if entry else role.name}{cost}. Move it to {folder}/.",
        tuple((step_place(project, reader, index), "Read here") for reader, index in reads),
    )


RULE = Rule("reference-listed-as-command", "warning", __doc__, check_file=check)
