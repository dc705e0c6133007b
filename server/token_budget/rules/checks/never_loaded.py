"""No detected agent loads this memory file, rule or skill, or an agent gets none of the project's memory.

Claude Code skips AGENTS.md beside a CLAUDE.md, Gemini CLI reads only GEMINI.md, and Cursor ignores `.md` among its
rules. Import the file from one that the agent loads, or add the front matter that turns the rule on. If the file is
for an agent that was not detected, list that agent under `agents`.

A skill is `NAME/SKILL.md`, in that letter case, and for most agents lies directly in their skills folder and has a
description. A file that a loaded one names is left alone, since the agent can find it that way.

A scoped rule is reported if its globs are misspelt, or name a place that has moved or is gone. Globs for a type of
file, for tests or documentation, or for what git ignores are left alone, since such files may come later.

Nested memory is reported, once for each cause, if an agent gets the root's file of that name and would load nested
memory under another name. That is left alone if the always-on text points to nested files.
"""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import chain

from token_budget.agents import profile
from token_budget.agents.profile import MEMORY_OR_RULE, Kind
from token_budget.document.text import Place
from token_budget.edits.action import Action
from token_budget.edits.make_loaded import load_actions, memory_file_of
from token_budget.model.agent_settings import Session, configured
from token_budget.model.dead_globs import dead_rules
from token_budget.model.instruction_files import readers_of, sessions_near
from token_budget.model.memory import always_on_files, always_on_paths, sent_memory
from token_budget.model.memory_sources import Applies, sent_text, sources
from token_budget.model.overlooked import overlooked
from token_budget.model.resolve import resolve_import
from token_budget.model.stranded import stranded_memory
from token_budget.project.detection import SHARED_MEMORY, agents_in_use, detected_agents
from token_budget.project.places import Role, is_for_people, is_sample
from token_budget.project.project import Project
from token_budget.project.roles import roles_by_path, roles_of
from token_budget.rules.finding import Finding, Rule
from token_budget.wording import counted

_LONGEST_PATH = 200
_FULL_MEMORY = 4_000  # characters in a memory file that plainly stands on its own
_MOST_ALIKE = 3  # more findings with one cause become one
_MISPLACED = "misplaced"
_DEAD_GLOBS = "globs"


def _is_used(project: Project, role: Role) -> bool:
    path, document = role.path, project.document(role.path)
    if path in always_on_files(project) or document is None or not document.body.strip():
        return True
    if any(_reaches(project, role, session) for session in sessions_near(project, path)):
        return True
    return _is_for_others(project, role) or any(reader != path for reader in readers_of(project, path))


def _is_for_others(project: Project, role: Role) -> bool:
    """A memory file stands beside the one that is loaded on purpose, if it names that one or is its short form.

    One in a subfolder, under a name that the project does not use itself, belongs to something that it ships or holds.
    """
    loaded = {path for session in sessions_near(project, role.path) for path in always_on_paths(project, session)}
    names = {posixpath.basename(path) for path in loaded} - {posixpath.basename(role.path)}
    body = project.require(role.path).body
    longest = max((len(project.require(path).body) for path in loaded), default=0)
    is_short_form = role.alias == SHARED_MEMORY and longest > max(2 * len(body), _FULL_MEMORY)
    is_a_guest = bool(role.base) and not project.real(posixpath.basename(role.alias))
    return role.kind is Kind.MEMORY and (is_short_form or is_a_guest or any(name in body for name in names))


def _reaches(project: Project, role: Role, session: Session) -> bool:
    """Whether an agent gets a file's text at some time, in this file or as a copy."""
    agent, sent = configured(project, session.agent), sent_memory(project, session)
    if agent.evidence == "unverified" or any(cut.path == role.path for cut in sent.cuts):
        return True
    if any(one.path == role.path and one.applies is not Applies.NEVER for one in sources(project, session)):
        return True
    if role.base and agent.memory.nested_by_setting and role.agent == agent.id:
        return True
    return sent_text(agent.memory, project.require(role.path)).strip() in {
        "",
        *(one.text.strip() for one in sent.files),
    }


def _why(project: Project, role: Role, agent: str) -> str:
    name, loaded = profile(agent).name, sources(project, Session(agent, role.base))
    if any(source.path == role.path for source in loaded):
        return f"{name} needs front matter that says when it applies"
    if role.kind is Kind.RULE and role.agent == agent:
        return f"{name} ignores {posixpath.splitext(role.alias)[1]} files in this folder"
    if stub := next((source.path for source in loaded if _is_broken_link(project, source.path)), None):
        return f"{stub} holds only this file's name, as a link that was checked out as text does"
    is_known = any(found.agent == agent for found in roles_by_path(project)[role.path])
    winner = next((source.alias for source in loaded if source.kind == "memory"), None)
    return (
        f"{name} skips it because of {winner}"
        if is_known and winner
        else f"{name} does not read {role.alias.removeprefix(role.base).lstrip('/')}"
    )


def _has_common_name(role: Role) -> bool:
    return role.alias in profile(role.agent).memory.root_only


def _candidates(project: Project) -> list[Role]:
    roles = (
        found[0] for found in roles_by_path(project).values() if found[0].kind in MEMORY_OR_RULE and found[0].agent
    )
    return [
        role
        for role in roles
        if not (role.package or is_sample(role.alias) or is_for_people(role.alias) or _has_common_name(role))
    ]


def _concerned(project: Project, role: Role) -> Sequence[str]:
    agents = detected_agents(project)
    return [role.agent] if role.kind is Kind.RULE and role.agent in agents else agents


def is_reported(project: Project, path: str) -> bool:
    """Whether this rule says that no detected agent loads a file."""
    own = (role for role in _candidates(project) if role.path == path)
    return bool(detected_agents(project)) and any(not _is_used(project, role) for role in own)


def _unused_files(project: Project) -> Iterator[Finding]:
    for role in _candidates(project) if detected_agents(project) else ():
        if not _is_used(project, role):
            reasons = "; ".join(_why(project, role, agent) for agent in _concerned(project, role))
            advice = (
                "Mend its front matter or its name"
                if role.kind is Kind.RULE
                else "Import it from a file that is loaded"
            )
            message = f"No detected agent loads this file: {reasons}. {advice}, or list its agent under `agents`."
            yield Finding(project.require(role.path).line_place(), message)


def _is_broken_link(project: Project, path: str) -> bool:
    """Where git cannot make symbolic links, it writes the target's name as the file's text."""
    text = (project.text(path) or "").strip()
    return len(text) < _LONGEST_PATH and "\n" not in text and bool(resolve_import(project, path, text))


def _agents_left_out(project: Project) -> Iterator[Finding]:
    at_root = [role for role in _candidates(project) if role.kind is Kind.MEMORY and not role.base]
    shared = [one for one in at_root if one.path in always_on_files(project) and not _is_broken_link(project, one.path)]
    shared = [one for one in shared if not one.alias.startswith(".github/")]  # that is written for one agent
    verified = [agent for agent in agents_in_use(project) if profile(agent).evidence != "unverified"]
    left_out = [
        agent
        for agent in verified
        if all(_is_broken_link(project, one) for one in always_on_paths(project, Session(agent)))
    ]
    if shared and left_out:
        role = min(shared, key=lambda role: (role.alias != SHARED_MEMORY, "local" in role.alias))
        yield Finding(
            project.require(role.path).line_place(),
            f"{' and '.join(profile(agent).name for agent in left_out)} {'get' if left_out[1:] else 'gets'} none of the"
            f" project's memory: {'; '.join(_why(project, role, agent) for agent in left_out)}. Import or link it from"
            " a file that the agent reads.",
            subject=",".join(left_out),
        )


def _nested_left_out(project: Project, reported: set[str]) -> Iterator[Finding]:
    for agent in agents_in_use(project):
        by_reason: dict[str, list[Finding]] = {}
        for path, reason in stranded_memory(project, agent):
            own = posixpath.basename(memory_file_of(project, agent, posixpath.dirname(path)))
            message = (
                f"{reason} So work in this folder goes without it. Import or link it from a {own} beside it, or point"
                " to it from the root's memory."
            )
            if path not in reported:
                by_reason.setdefault(reason, []).append(
                    Finding(project.require(path).line_place(), message, subject=agent)
                )
        yield from map(_as_one, by_reason.values())


def _dead_rules(project: Project) -> Iterator[Finding]:
    for path, globs, mended in dead_rules(project):
        if not any(reader != path for reader in readers_of(project, path)):
            advice = f"Did you mean `{mended}`?" if mended else "Correct its scope, or remove the rule."
            message = (
                f"No file matches {', '.join(f'`{glob}`' for glob in globs)}, so no work brings this rule. {advice}"
            )
            yield Finding(project.require(path).line_place(), message, subject=_DEAD_GLOBS)


def check(project: Project) -> Iterator[Finding]:
    misplaced = (Finding(Place(path), cause, subject=_MISPLACED) for path, cause in overlooked(project).items())
    unused = list(_unused_files(project))
    by_cause: dict[str, list[Finding]] = {}
    for finding in chain(unused, _agents_left_out(project), misplaced, _dead_rules(project)):
        by_cause.setdefault(finding.message, []).append(finding)
    for alike in by_cause.values():
        yield from alike if len(alike) <= _MOST_ALIKE else [_as_one(alike)]
    yield from _nested_left_out(project, {finding.place.path for finding in unused})


def _as_one(alike: list[Finding]) -> Finding:
    first, *others = sorted(alike, key=lambda finding: (finding.place.path.count("/"), finding.place))
    related = tuple((finding.place, "Not loaded either") for finding in others)
    more = f" The same goes for {counted(len(others), 'more file')}." if others else ""
    return first._replace(message=first.message + more, related=related)


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    if finding.subject in (_MISPLACED, _DEAD_GLOBS):
        return
    role = roles_of(project, finding.place.path)[0]
    for agent in finding.subject.split(",") if finding.subject else _concerned(project, role):
        yield from load_actions(project, Session(agent, role.base), role.path)


RULE = Rule(__doc__, "warning", check_project=check, fix="Import it, or add front matter", fixes=fixes)
