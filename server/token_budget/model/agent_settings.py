"""A profile as this project configures it, in the agent's own settings and in ours."""

import re
from typing import Any, NamedTuple

from token_budget.agents import profile
from token_budget.agents.profile import Profile
from token_budget.files.paths import join
from token_budget.project.memo import query
from token_budget.project.packages import plugins
from token_budget.project.project import Project
from token_budget.project.tables import read_table, strings, value_at

_START_HOOK = re.compile(r'"[sS]essionStart"\s*:\s*\[\s*\{')  # "SessionStart": [{


class Session(NamedTuple):
    """Which agent is started, and where."""

    agent: str
    cwd: str = ""
    personal: bool = False  # with the user's own files and those above the repository


@query
def config_values(project: Project, agent: str) -> dict[str, Any]:
    """The values of the profile's `config_keys` that the project sets."""
    values = {}
    for path in profile(agent).config_files:
        table = read_table(project, path, profile(agent).config_format)
        for name, key in profile(agent).config_keys.items():
            if (value := value_at(table, key)) is not None:
                values[name] = value
    return values


@query
def configured(project: Project, agent: str) -> Profile:
    base, values = profile(agent), config_values(project, agent)
    first, *others = base.memory.groups
    names = [*(strings(values.get("memory_names")) or first), *strings(values.get("fallback_names"))]
    limits = {"memory_bytes": values["memory_bytes"]} if isinstance(values.get("memory_bytes"), int) else {}
    limits |= project.settings().agent_limits.get(agent, {})
    return base._replace(memory=base.memory._replace(groups=[names, *others]), limits=base.limits._replace(**limits))


@query
def has_start_hook(project: Project, agent: str) -> bool:
    """Whether a hook may add text that cannot be seen from here."""
    files = list(profile(agent).hook_files)
    for plugin in plugins(project):
        if plugin.agent == agent:
            files += [join(plugin.root, "hooks/hooks.json"), join(plugin.root, profile(agent).plugin_manifest)]
    return any(_START_HOOK.search(project.text(path) or "") for path in files)
