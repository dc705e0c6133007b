"""An `@import` brings nothing in: its target is missing, it closes a cycle, or an agent does not follow it.

Only what is spelled like a file counts, so a scoped package or a handle in prose is left alone. Gemini CLI takes a full
stop or a comma after the path as part of it. Codex, opencode, Pi and others expand no import: they are sent the line as
text. Templates are left alone, since their paths count from where they will be copied.
"""

import re
from collections.abc import Iterator

from token_budget import bounds
from token_budget.agents import profile
from token_budget.agents.profile import INVOKED, Kind
from token_budget.document.text import Place, line_around
from token_budget.files.paths import is_outside
from token_budget.model.agent_settings import Session
from token_budget.model.context import is_prose
from token_budget.model.memory import FailedImport, Failure, always_on_paths, sent_memory, start_folders
from token_budget.model.resolve import import_path, plain_path, resolve_attachment, resolve_import
from token_budget.project.detection import agents_in_use, detected_agents
from token_budget.project.places import Role, is_template
from token_budget.project.project import Project
from token_budget.project.roles import agents_of, role_of
from token_budget.rules.finding import Finding, Rule

# `./notes`, `../a/b` or `docs/a.md`, and not `types/node` or `maria`.
_FILE = re.compile(r"\.{1,2}/[\w./-]*\w|[^\s~/][^\s]*\.(?:mdc?|markdown|txt|rst|json|ya?ml|toml)\b", re.IGNORECASE)
_WITH_SPACE = re.compile(r"@(\S+(?: \S+){1,4}?\.\w{1,8})(?![\w/])")  # `@docs/Team Notes/style.md`


def _is_meant_as_file(target: str) -> bool:
    return bool(_FILE.match(target.replace(" ", "_"))) and plain_path(target) is not None and ".local." not in target


def _message(project: Project, session: Session, failure: FailedImport) -> str | None:
    agent, written = profile(session.agent), failure.at.target
    match failure.cause:
        case Failure.CYCLE:
            return f"@{written} closes a cycle of imports, and brings nothing new. Remove it."
        case Failure.TOO_MANY:
            return f"Imports multiply past {bounds.IMPORTS:,} here, and the rest is not counted. Import each file once."
        case Failure.TOO_DEEP if resolve_import(project, failure.path, written) not in always_on_paths(
            project, session
        ):
            hops = agent.memory.hops
            return f"{agent.name} follows imports for {hops} hops, so @{written} is not loaded. Import it higher up."
        case Failure.MISSING if whole := _path_with_space(project, failure):
            return (
                f"{agent.name} ends the path at the space, so {whole} is not loaded. Put a backslash before the space."
            )
        case Failure.MISSING if project.real(written) in always_on_paths(project, session):
            return None  # it cites a file from the root, and the agent has that file anyway
        case Failure.MISSING if _is_meant_as_file(written) and not is_template(failure.path):
            return _why_missing(project, agent.name, failure.path, written)
    return None


def _path_with_space(project: Project, failure: FailedImport) -> str | None:
    found = _WITH_SPACE.match(project.require(failure.path).body, failure.at.span.start)
    return found[1] if found and resolve_import(project, failure.path, found[1]) else None


def _not_expanded(project: Project, agent: str) -> Iterator[tuple[Place, str]]:
    """Lines that are only an import, in the memory of an agent that has no imports and gets the file no other way."""
    if profile(agent).memory.imports or profile(agent).evidence not in ("recordings", "source"):
        return
    for document in map(project.require, always_on_paths(project, Session(agent))):
        for span, written in document.imports("claude-memory"):
            target = resolve_import(project, document.path, written)
            stands_alone = document.slice(line_around(document.body, span.start)).strip("-* \t\n") == document.slice(
                span
            )
            if (
                target
                and stands_alone
                and not is_outside(target)
                and target not in always_on_paths(project, Session(agent))
            ):
                yield document.place(span), written


def _unexpanded_imports(project: Project) -> Iterator[Finding]:
    """One finding for a file."""
    by_path: dict[str, dict[tuple[Place, str], list[str]]] = {}
    for agent in agents_in_use(project):
        for place, written in _not_expanded(project, agent):
            by_path.setdefault(place.path, {}).setdefault((place, written), []).append(profile(agent).name)
    for imports in by_path.values():
        ((place, written), agents), *others = imports.items()
        yield Finding(
            place,
            f"{' and '.join(agents)} {'do' if agents[1:] else 'does'} not expand imports, so @{written} is sent as"
            " plain text. Move its text here, or say “Read” before the path.",
            tuple((other, "Also not expanded") for (other, _), _ in others),
            subject=written,
        )


def _why_missing(project: Project, agent: str, importer: str, written: str) -> str | None:
    target = import_path(importer, written)
    if is_outside(target) or project.real(target) or project.is_folder(target) or project.is_excluded(target):
        return None
    if (bare := _FILE.match(written)) and resolve_import(project, importer, bare[0]):
        rest = written[bare.end() :]
        return f"{agent} takes “{rest}” as part of the path, so @{bare[0]} is not loaded. Put a space after it."
    return f"@{written} has no target: there is no {target}. Correct the path, which counts from this file's folder."


def check_project(project: Project) -> Iterator[Finding]:
    yield from _unexpanded_imports(project)
    seen = set()
    for session in (Session(agent, folder) for agent in detected_agents(project) for folder in start_folders(project)):
        for failure in sent_memory(project, session).failures:
            key = (failure.path, failure.at.span.start) if failure.cause is not Failure.TOO_MANY else ("", 0)
            if key not in seen and (message := _message(project, session, failure)):
                seen.add(key)
                yield Finding(project.require(failure.path).place(failure.at.span), message, subject=failure.at.target)


def _lies_in_the_skill(project: Project, role: Role, written: str) -> bool:
    """The agent is told a skill's folder, and reads such a file when it needs it."""
    return role.kind is Kind.SKILL and bool(resolve_import(project, role.path, written))


def check_file(project: Project, path: str) -> Iterator[Finding]:
    role, document = role_of(project, path), project.require(path)
    if role is None or role.kind not in INVOKED or role.package or role.agent not in agents_of(project, path):
        return  # a plugin's command attaches files of the project where it is installed
    for span, written in document.imports(profile(role.agent).listed(role.kind).attachments):
        plausible = _is_meant_as_file(written) and is_prose(written) and not document.in_fence(span.start)
        is_found = resolve_attachment(project, role.start, written) or _lies_in_the_skill(project, role, written)
        if plausible and not is_outside(written) and not is_found:
            message = (
                f"@{written} has no target, so nothing is attached. Correct the path, which counts from the project's"
                " root."
            )
            yield Finding(document.place(span), message, subject=written)


RULE = Rule(__doc__, "warning", check_file, check_project)
