"""The text of the concise block, and of a line that imports it."""

import re
from datetime import UTC, datetime

from token_budget.agents.profile import Kind
from token_budget.edits.concise.location import markers
from token_budget.project.packages import calls_with_prefix
from token_budget.project.places import Role
from token_budget.project.project import Project
from token_budget.project.roles import roles_by_path
from token_budget.project.speckit import uses_speckit
from token_budget.tokens import o200k

# Tells `off` that `on` made the file, and how many folders for it: `<!-- new file +2 -->`.
CREATED = re.compile(r"(?:^|(?<=--> ))<!-- new file(?: \+(\d))? -->$", re.MULTILINE)
_IMPORT_MARK = "<!-- token-budget: concise-import -->"
# "@AGENTS.md <!-- token-budget: concise-import -->", also in bold, which `off` takes back. The group has the path.
MARKED_IMPORT = re.compile(
    rf"^(?:\*\*)?@(\S+?)(?:\*\*)? {_IMPORT_MARK}(?: <!-- new file(?: \+\d)? -->)?$", re.MULTILINE
)

_SPECKIT = (
    "`/speckit.*` or `speckit-*` commands (constitution, specify, clarify, plan, tasks, analyze, implement, checklist,"
    " token-budget.*)"
)
_DIRECTIVE = """Only during {scope}:
- Do not narrate plans or steps, recap the prompt, or announce writes.
- End with only the files created or changed, one per line, and any blocking question or unmet assumption \
in one sentence; else "Done."
- Leave untouched tables, code and data in artifacts, and a report or question that is the command's product.
- "explain", "walk me through", "why" or "what did you do" lifts this for one reply."""
_TOKENS_FOR_NAMES = 24
_NAME = re.compile(r"[\w.:-]+")  # `team:plan`; a name with any other character could break the block
_ASCII_NAME = re.compile(_NAME.pattern, re.ASCII)


def command_roles(project: Project) -> list[Role]:
    return [found[0] for found in roles_by_path(project).values() if found[0].kind in (Kind.COMMAND, Kind.SKILL)]


def _command_names(project: Project, name_pattern: re.Pattern[str]) -> list[str]:
    """The project's slash commands, a whole plugin as one."""
    roles = [role for role in command_roles(project) if name_pattern.fullmatch(role.package + role.name)]
    roles = [role if calls_with_prefix(project, role) else role._replace(package="") for role in roles]
    in_plugin = [role.package for role in roles if role.package]
    ordered = sorted(roles, key=lambda role: role.kind)
    names = (
        f"{role.package}:{role.name if in_plugin.count(role.package) < 4 else '*'}" if role.package else role.name
        for role in ordered
    )
    return list(dict.fromkeys(f"`/{name}`" for name in names))


def _scope(project: Project, in_ascii: bool) -> str:
    scope = project.settings().concise_scope
    if scope == "speckit" or (scope == "auto" and uses_speckit(project)):
        return _SPECKIT
    names = _command_names(project, _ASCII_NAME if in_ascii else _NAME)
    shown = names[:8]
    while len(", ".join(shown).encode()) > _TOKENS_FOR_NAMES and o200k.count(", ".join(shown)) > _TOKENS_FOR_NAMES:
        shown.pop()
    listed = ", ".join(shown) + (" and all others" if len(shown) < len(names) else "")
    return "this project's slash commands" + (f" ({listed})" if shown else "")


def block_text(project: Project, new_folders: int | None = None, *, in_ascii: bool = False) -> str:
    """`new_folders` is given if the file is made for the block."""
    begin, end = markers(project)
    directive = project.settings().concise_directive.strip() or _DIRECTIVE.format(scope=_scope(project, in_ascii))
    lines = [begin, f"<!-- toggled: {datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} -->"]
    if new_folders is not None:
        lines.append(_created(new_folders))
    return "\n".join([*lines, "", "## Token Budget — concise mode (active)", "", directive, "", end])


def import_text(line: str, new_folders: int | None = None) -> str:
    """`new_folders` is given if the file is made for this line."""
    return f"{line} {_IMPORT_MARK}" + ("" if new_folders is None else f" {_created(new_folders)}")


def _created(new_folders: int) -> str:
    return f"<!-- new file{f' +{min(new_folders, 9)}' if new_folders else ''} -->"
