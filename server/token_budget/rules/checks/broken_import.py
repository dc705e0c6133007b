"""An `@import` brings nothing in: its target is missing, it closes a cycle, or it lies deeper than the agent follows.

Only what is spelled like a file counts, so a scoped package or a handle in prose is left alone. Gemini CLI takes a full
stop or a comma after the path as part of it.
"""

import re
from collections.abc import Iterator

from token_budget import bounds
from token_budget.agents import profile
from token_budget.model.agent_settings import Setup
from token_budget.model.instruction_files import working_folders
from token_budget.model.memory import FailedImport, loaded_paths, sent_memory
from token_budget.model.resolve import plain_path, resolve_path
from token_budget.model.steps import is_standing
from token_budget.project.discovery import INVOKED, agents_of, detected_agents, role_of
from token_budget.project.project import Project, is_outside, join
from token_budget.rules.finding import Finding, Rule

_FILE = re.compile(r"\.{1,2}/[\w./-]*\w|[^\s~/][^\s]*\.(?:mdc?|markdown|txt|rst|json|ya?ml|toml)\b", re.IGNORECASE)


def _is_meant_as_file(target: str) -> bool:
    return bool(_FILE.match(target.replace(" ", "_"))) and plain_path(target) is not None and ".local." not in target


def _message(project: Project, setup: Setup, failure: FailedImport) -> str | None:
    agent, written = profile(setup.agent), failure.at.target
    target = join(failure.path, "..", written)
    if failure.cause == "cycle":
        return f"@{written} closes a cycle of imports, and brings nothing new. Remove it."
    if failure.cause == "bound":
        return (
            f"Imports multiply here past {bounds.IMPORTS:,} expansions, and the rest is not counted. Import each file"
            " once."
        )
    if failure.cause == "depth" and project.real(target) not in loaded_paths(project, setup):
        return (
            f"{agent.name} follows imports for {agent.memory.hops} hops, so @{written} is not loaded. Import it"
            " higher up."
        )
    if failure.cause != "missing" or not _is_meant_as_file(written) or is_outside(target):
        return None
    if project.real(target) or project.is_folder(target) or project.is_excluded(target):
        return None
    if (bare := _FILE.match(written)) and project.real(join(failure.path, "..", bare[0])):
        return (
            f"{agent.name} takes “{written[bare.end() :]}” as part of the path, so @{bare[0]} is not loaded. Put a"
            " space after it."
        )
    return f"@{written} has no target: there is no {target}. Correct the path, which counts from this file's folder."


def check_project(project: Project) -> Iterator[Finding]:
    seen = set()
    for setup in (Setup(agent, folder) for agent in detected_agents(project) for folder in working_folders(project)):
        for failure in sent_memory(project, setup).failures:
            key = (failure.path, failure.at.span.start) if failure.cause != "bound" else ("", 0)
            if key not in seen and (message := _message(project, setup, failure)):
                seen.add(key)
                yield Finding(project.require(failure.path).place(failure.at.span), message, subject=failure.at.target)


def check_file(project: Project, path: str) -> Iterator[Finding]:
    role, document = role_of(project, path), project.require(path)
    if role is None or role.kind not in INVOKED or role.plugin or role.agent not in agents_of(project, path):
        return  # a plugin's command attaches files of the project where it is installed
    for span, written in document.imports(profile(role.agent).listed(role.kind).attachments):
        plausible = _is_meant_as_file(written) and is_standing(written) and not document.in_fence(span.start)
        if plausible and not is_outside(written) and not resolve_path(project, path, written):
            message = (
                f"@{written} has no target, so nothing is attached. Correct the path, which counts from the project's"
                " root."
            )
            yield Finding(document.place(span), message, subject=written)


RULE = Rule("broken-import", "warning", __doc__, check_file, check_project)
