"""A profile as this project configures it, in the agent's own settings and in ours."""

import re
import tomllib
from typing import Any, NamedTuple

from token_budget.agents import profile
from token_budget.agents.profile import Profile
from token_budget.project.discovery import plugins, read_json, strings
from token_budget.project.memo import query
from token_budget.project.project import Project, join

_START_HOOK = re.compile(r'"[sS]essionStart"\s*:\s*\[\s*\{')


class Setup(NamedTuple):
    """Who is asking, and from where."""

    agent: str
    cwd: str = ""
    personal: bool = False  # with the user's own files and those above the repository


@query
def config_values(project: Project, agent: str) -> dict[str, Any]:
    """The values of the profile's `config_keys` that the project sets."""
    values = {}
    for path in profile(agent).config_files:
        try:
            table = tomllib.loads(project.text(path) or "") if path.endswith(".toml") else read_json(project, path)
        except (tomllib.TOMLDecodeError, RecursionError):
            continue
        for name, key in profile(agent).config_keys.items():
            value: Any = table
            for part in key.split("."):
                value = value.get(part) if isinstance(value, dict) else None
            if value is not None:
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
