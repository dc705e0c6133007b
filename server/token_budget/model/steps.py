"""What a file has the agent do, in order: read files, write them, and call commands."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from token_budget.agents import profile
from token_budget.document.calls import CLEAR, Call, Mode
from token_budget.document.document import Document
from token_budget.document.frontmatter import text_of
from token_budget.document.reads import Access
from token_budget.document.text import Place, Span
from token_budget.model.resolve import commands_by_name, name_key, resolve_command, resolve_path
from token_budget.project import speckit
from token_budget.project.discovery import INVOKED, agents_of, is_constitution, kind_of, role_of, state_names
from token_budget.project.memo import firewall, query
from token_budget.project.project import Project, join

_PROSE = (".md", ".mdc", ".markdown", ".txt", ".rst")
_ARTIFACT = re.compile(
    r"(?:^|/)(?:(?:spec|plan|tasks|research|data-model|quickstart|session-state)\.md$|(?:specs|plans|todos)/)",
    re.IGNORECASE,
)
_FOR_PEOPLE = re.compile(r"(?:^|/)(?:README|CHANGELOG|CONTRIBUTING|LICENSE)[^/]*$", re.IGNORECASE)
_SHELL_INJECTION = re.compile(r"![`{][^`{}\n]*$")


class Step(NamedTuple):
    """It holds no offset, so that a file's steps stay equal while someone types between them."""

    verb: str  # read, write, append, overwrite, call or clear
    target: str  # a project file; empty if there is none
    written: str = ""
    form: str = "prose"
    guarded: bool = False
    deliberate: bool = False
    partial: bool = False
    inlined: bool = False  # by the agent's program, whatever the text around it says
    condition: str = ""  # of a call: "choice"
    handoff: bool = False  # a call that ends the command
    subagent: int = 0  # steps with the same number share one subagent's context


class Located(NamedTuple):
    span: Span
    step: Step


def is_standing(path: str) -> bool:
    """Whether a file is prose that stays the same along a run, unlike a feature's artifacts."""
    return path.lower().endswith(_PROSE) and ("/references/" in f"/{path}" or not _ARTIFACT.search(path))


def is_followed(project: Project, path: str) -> bool:
    """Whether the agent takes a file that it reads as further instructions."""
    kind = kind_of(project, path)
    return is_standing(path) and kind in (*INVOKED, "reference") and not _FOR_PEOPLE.search(path)


def is_state_file(project: Project, written: str) -> bool:
    return posixpath.basename(written) in state_names(project)


def _matters(project: Project, path: str) -> Callable[[str], bool]:
    """Whether a written path may be a project file, or one that a rule looks for though it is missing."""
    index, state = project.index(), state_names(project)
    if project.single_files or path not in index.plain_files:
        return bool
    return lambda written: (
        index.may_hold(written)
        or "references" in written
        or written.endswith(state)
        or "constitution" in written.lower()
    )


@query
def located_steps(project: Project, path: str) -> list[Located]:
    document = project.document(path)
    if document is None:
        return []
    subagents: dict[int | None, int] = {None: 0}
    inlined = _inlined(project, document)
    found = []
    for access in document.accesses(_matters(project, path)):
        if not any(access.span.end == other.span.end or other.span.covers(access.span) for other in inlined):
            subagent = subagents.setdefault(access.delegation, len(subagents))
            found.append(Located(access.span, _step_for(project, document, access)._replace(subagent=subagent)))
    calls = [
        (call, target)
        for call, target in named_commands(project, path)
        if call.mode is not Mode.MENTION and target != path
    ]
    for call, target in calls:
        if _goes_back_in_speckit(project, path, target):
            continue
        step = Step(
            "call" if target else "clear",
            target,
            call.name,
            condition="choice" if call.mode == "choice" else "",
            handoff=call.handoff and (call is calls[-1][0] or call.mode == "choice"),
            subagent=subagents.setdefault(call.delegation, len(subagents)),
        )
        found.append(Located(call.span, step))
    end = Span(len(document.body), len(document.body))
    found = sorted([*found, *inlined], key=lambda located: located.span)
    found += [Located(end, step) for step in _from_front_matter(project, document)]
    return [one for one in found if not (one.step.target and project.is_excluded(one.step.target))]


def _step_for(project: Project, document: Document, access: Access) -> Step:
    target, start = resolve_path(project, document.path, access.target) or "", access.span.start
    is_cat = (access.verb, access.form) == ("read", "shell")
    injected = is_cat and bool(_SHELL_INJECTION.search(document.body, max(start - 80, 0), start))
    return Step(
        access.verb,
        target,
        access.target,
        access.form,
        guarded=access.guarded and not injected,
        deliberate=access.deliberate,
        partial=access.partial,
        inlined=injected,
        condition=access.condition,
    )


@query
def named_commands(project: Project, path: str) -> list[tuple[Call, str]]:
    """Each use of a command's name in a file, with the command's path; "" for `/clear`."""
    document, known = project.document(path), commands_by_name(project)
    if document is None:
        return []
    calls = document.calls(lambda name: name == CLEAR or name_key(name) in known)
    targets = {name: resolve_command(project, path, name) for name in {call.name for call in calls}}
    return [(call, targets[call.name] or "") for call in calls if targets[call.name] or call.name == CLEAR]


def _inlined(project: Project, document: Document) -> list[Located]:
    """The `@path`s that the program of a detected agent expands."""
    role, found = role_of(project, document.path), {}
    invoked = role is not None and role.kind in INVOKED
    for agent in agents_of(project, document.path) if role and "@" in document.body else ():
        assert role
        syntax = profile(agent).listed(role.kind).attachments if invoked else profile(agent).memory.imports
        base = ("" if role.plugin else role.base) if invoked else posixpath.dirname(document.path)
        for span, written in document.imports(syntax):
            if target := project.real(join(base, written)):
                found[span.start] = Located(span, Step("read", target, written, "at", inlined=True))
    return list(found.values())


def _from_front_matter(project: Project, document: Document) -> Iterator[Step]:
    role = role_of(project, document.path)
    if role is None or role.kind not in INVOKED:
        return
    # A Copilot prompt's agent runs in the same conversation.
    agent = text_of(document.fields, "agent") if role.alias.endswith(".prompt.md") else ""
    if target := resolve_command(project, document.path, agent, kinds=("subagent",)):
        yield Step("call", target, agent)
    handoffs = document.fields.get("handoffs")
    entries = handoffs if isinstance(handoffs, list) else []
    names = [text_of(entry, "agent") if isinstance(entry, dict) else str(entry) for entry in entries]
    kinds = ("subagent", "command", "skill") if role.kind == "subagent" else ("command", "skill", "subagent")
    for name in names:
        target = resolve_command(project, document.path, name, kinds=kinds)
        if target and target != document.path:
            yield Step("call", target, name, condition="choice" if len(names) > 1 else "", handoff=True)


def speckit_rank(project: Project, path: str) -> int | None:
    """A command's position in Spec Kit's order."""
    role = role_of(project, path)
    key = name_key(role.name) if role else ""
    name = key.removeprefix("speckit-")
    known = name in speckit.ORDER and (name != key or ".specify" in project.listing().folders)
    return speckit.ORDER.index(name) if known else None


def _goes_back_in_speckit(project: Project, caller: str, callee: str) -> bool:
    """Naming an earlier phase is advice for when something is missing."""
    earlier = speckit_rank(project, callee) if callee else None
    return earlier is not None and earlier < (speckit_rank(project, caller) or 0)


@firewall
def steps(project: Project, path: str) -> tuple[Step, ...]:
    """A file's steps. Reading a file in order to change it later is deliberate."""
    found = [step for _, step in located_steps(project, path)]
    to_be_written: set[str] = set()
    for index in reversed(range(len(found))):
        step = found[index]
        if step.verb in ("write", "append", "overwrite"):
            to_be_written.add(step.target)
        elif step.verb == "read" and step.target in to_be_written:
            to_be_written.remove(step.target)
            found[index] = step._replace(deliberate=True)
    role = role_of(project, path)
    if role and name_key(role.name).endswith("constitution"):  # whatever its language, this command rewrites it
        amended = dict.fromkeys(step.target for step in found if step.target and is_constitution(project, step.target))
        found = [step._replace(deliberate=True) if step.target in amended else step for step in found]
    return tuple(found)


@query
def step_place(project: Project, path: str, index: int) -> Place:
    """Where a step stands; the file's first line for index -1."""
    document, located = project.document(path), located_steps(project, path)
    return document.place(located[index].span) if document and 0 <= index < len(located) else Place(path)


@firewall
def starts_new_context(project: Project, path: str) -> bool:
    document = project.document(path)
    return document is not None and text_of(document.fields, "context") == "fork"
