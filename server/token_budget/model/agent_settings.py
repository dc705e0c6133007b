"""A profile as this project configures it, in the agent's own settings and in ours.

A profile's `config_keys` gives the agent's key for each of these:

memory_names, fallback_names   names of memory files, before the usual ones or after them
extra_files, excluded_files    globs of files that are always on, or never
instructions, instructions_file, style   further text that is always on
main_agent                     a subagent whose body and own memory are always on
enabled_plugins                `plugin@marketplace`, true or false
skill_folders, skill_states    further places for skills; for each name, "off", "deny" or "name-only"
omit_descriptions              false if the listing has them after all
memory_bytes, listing_chars, listing_share   limits
"""

from typing import Any, NamedTuple

from token_budget.agents import profile
from token_budget.agents.profile import Profile
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.tables import read_table, strings, value_at


class Session(NamedTuple):
    """Which agent is started, and where."""

    agent: str
    cwd: str = ""
    personal: bool = False  # with the user's own files and those above the repository
    packages: tuple[str, ...] = ()  # installed, besides those that the settings switch on
    elsewhere: bool = False  # in someone else's project, which has those packages and nothing more of this one


@query
def _values(project: Project, agent: str, personal: bool) -> dict[str, Any]:
    base, values = profile(agent), dict[str, Any]()
    own = base.personal_config_files if personal else ()
    for path in sorted([*base.config_files, *own], key=lambda path: not path.startswith("~")):
        table = read_table(project, path, base.config_format)
        for name, key in base.config_keys.items():
            if (value := value_at(table, key)) is not None:
                both_tables = isinstance(value, dict) and isinstance(values.get(name), dict)
                values[name] = values[name] | value if both_tables else value
    return values


def config_value(project: Project, session: Session, name: str) -> Any:
    """None if the agent's settings do not have it."""
    return None if session.elsewhere else _values(project, session.agent, session.personal).get(name)


def config_table(project: Project, session: Session, name: str) -> dict[str, Any]:
    value = config_value(project, session, name)
    return value if isinstance(value, dict) else {}


@query
def configured(project: Project, agent: str) -> Profile:
    base, values = profile(agent), _values(project, agent, False)
    first, *others = base.memory.groups
    names = list(dict.fromkeys([*strings(values.get("memory_names")), *first, *strings(values.get("fallback_names"))]))
    limits = _limits(base, values) | dict(project.settings().agent_limits.get(agent, {}))
    entry = base.skills.full_entry if values.get("omit_descriptions") is False else base.skills.entry
    return base._replace(
        memory=base.memory._replace(groups=[names, *others]),
        limits=base.limits._replace(**limits),
        skills=base.skills._replace(entry=entry),
    )


def _limits(base: Profile, values: dict[str, Any]) -> dict[str, int]:
    limits, share, built_in = {}, values.get("listing_share"), base.built_in_listing_chars
    if isinstance(values.get("memory_bytes"), int):
        limits["memory_bytes"] = values["memory_bytes"]
    if isinstance(share, int | float) and 0 < share <= 1:
        whole = round((base.limits.listing_chars + built_in) * share / base.listing_share)
        limits["listing_chars"] = max(whole - built_in, 1)
    if (whole_text := str(values.get("listing_chars"))[:12]).isdecimal():
        limits["listing_chars"] = max(int(whole_text) - built_in, 1)
    return limits
