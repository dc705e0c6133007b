"""Which packages a session has, and whether a file is used here or only shipped to other people's projects."""

import posixpath
import re

from token_budget.agents import profile
from token_budget.errors import unknown
from token_budget.files.paths import folders_down_to, join
from token_budget.model.agent_settings import Session, config_table
from token_budget.project.memo import query
from token_budget.project.packages import declared_packages, roles_in
from token_budget.project.places import Role
from token_budget.project.plugins import Package, installed_plugins
from token_budget.project.project import Project
from token_budget.project.roles import roles, roles_of
from token_budget.project.walk import files_below

_START_HOOK = re.compile(r'"[sS]essionStart"\s*:\s*\[\s*\{')  # "SessionStart": [{
_ANY_AGENT = "claude"  # whose listing stands for that of a package that is written for any agent


@query
def _by_package(project: Project) -> dict[str, list[Role]]:
    found: dict[str, list[Role]] = {}
    for role in roles(project):
        if role.package:
            found.setdefault(role.package, []).append(role)
    return found


@query
def active_packages(project: Project, session: Session) -> list[Package]:
    """Those with a manifest for this agent. One that is installed takes the place of its source."""
    switches = config_table(project, session, "enabled_plugins")
    on = {key.partition("@")[0] for key, value in switches.items() if value is True}
    own = [package for package in declared_packages(project) if package.agent == session.agent]
    found = [package for package in own if package.name in session.packages or package.listed_as in on]
    if session.personal:
        needs_switch = bool(profile(session.agent).plugins.register)
        found += [one for one in installed_plugins(project, session.agent) if one.listed_as in on or not needs_switch]
    return list({package.name: package for package in found}.values())


@query
def package_roles(project: Project, session: Session) -> list[Role]:
    """What the session's packages give it. With no manifest for this agent, they give it all that they hold."""
    active, found = active_packages(project, session), []
    for package in active:
        if package in declared_packages(project):
            found += [role for role in _by_package(project).get(package.name, ()) if role.agent == session.agent]
        else:
            found += roles_in(package, lambda place: files_below(project, place) or filter(project.real, [place]))
    for name in set(session.packages) - {package.name for package in active}:
        found += {role.path: role._replace(agent=session.agent) for role in _by_package(project)[name]}.values()
    return found


def find_package(project: Project, name: str) -> str:
    names = {package.listed_as: package.name for package in declared_packages(project) if package.listed_as}
    if names.get(name, name) not in _by_package(project):
        raise unknown("plugin", name, sorted(_by_package(project)))
    return names.get(name, name)


def _is_active(project: Project, role: Role) -> bool:
    return bool(role.agent) and any(one.name == role.package for one in active_packages(project, Session(role.agent)))


@query
def shipped_packages(project: Project) -> list[Session]:
    """For each package that is not switched on here, a session that has only that one."""
    found = []
    for name, own in _by_package(project).items():
        if not any(_is_active(project, role) for role in own) and any(shipper(project, role.path) for role in own):
            agent = next((role.agent for role in own if role.agent), _ANY_AGENT)
            found.append(Session(agent, packages=(name,), elsewhere=True))
    return found


def shipped_plugins(project: Project) -> list[Session]:
    """Those that are installed as a whole. People pick from a catalogue."""
    return [session for session in shipped_packages(project) if active_packages(project, session)]


@query
def shipper(project: Project, path: str) -> Role | None:
    """The role by which a file, or the skill or package around it, is shipped. None if it is used here."""
    if own := roles_of(project, path):
        is_used = any(_is_active(project, role) if role.package else role.agent for role in own)
        return None if is_used else next((role for role in own if role.package), None)
    for folder in reversed(folders_down_to(posixpath.dirname(path))):
        if roles_of(project, skill := join(folder, "SKILL.md")):
            return shipper(project, skill)
        if folder and (role := _first_role_at(project).get(folder)):
            return shipper(project, role.path)
    return None


@query
def _first_role_at(project: Project) -> dict[str, Role]:
    return {own[0].base: own[0] for own in _by_package(project).values()}


@query
def has_start_hook(project: Project, session: Session) -> bool:
    """Whether a hook may add text that cannot be seen from here."""
    agent = profile(session.agent)
    files = [] if session.elsewhere else list(agent.hook_files)
    for package in active_packages(project, session):
        files += [join(package.root, "hooks/hooks.json"), join(package.root, agent.plugins.manifest)]
    return any(_START_HOOK.search(project.text(path) or "") for path in files)
