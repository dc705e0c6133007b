"""The steps that no sentence orders: those of a file's front matter, and the templates of Spec Kit."""

from collections.abc import Iterator

from token_budget.agents import profile, profiles
from token_budget.agents.profile import INVOKED, Kind
from token_budget.document.document import Document
from token_budget.document.frontmatter import is_true, text_of
from token_budget.model.commands import resolve_command, speckit_rank
from token_budget.model.resolve import resolve_read
from token_budget.project import speckit
from token_budget.project.memo import stable_query
from token_budget.project.project import Project
from token_budget.project.roles import role_of
from token_budget.reading.step import Certainty, Located, Step, Verb


def built_in_named(project: Project, path: str, name: str) -> str:
    """A subagent of the project takes the place of its built-in namesake."""
    is_known = any(name in one.subagents.without_memory for one in profiles().values())
    return name if is_known and not resolve_command(project, path, name, (Kind.SUBAGENT,)) else ""


def template_of(project: Project, document: Document, written: list[Located]) -> Iterator[Step]:
    """The template that a command of Spec Kit always gets, unless a step reads it already."""
    rank = speckit_rank(project, document.path)
    name = None if rank is None else speckit.TEMPLATES.get(speckit.ORDER[rank])
    if name and "template" in document.body:
        folder = "" if document.path.startswith("templates/") else ".specify/"
        target = resolve_read(project, document.path, folder + name)
        if target and all(step.target != target or step.is_possible for _, step in written):
            yield Step(Verb.READ, folder + name, "speckit-template", never_repeats=True, target=target)


def from_front_matter(project: Project, document: Document) -> Iterator[Step]:
    role = role_of(project, document.path)
    if role is None or role.kind not in INVOKED:
        return
    yield from _sent_with_body(project, document, role.agent, role.kind) if role.agent else ()
    entries = handoffs if isinstance(handoffs := document.fields.get("handoffs"), list) else []
    certainty = Certainty.POSSIBLE if len(entries) > 1 else Certainty.ORDERED
    for name in (text_of(entry, "agent") if isinstance(entry, dict) else str(entry) for entry in entries):
        target = resolve_command(project, document.path, name, sorted(INVOKED, key=lambda kind: kind is not role.kind))
        if target and target != document.path:
            yield Step(Verb.CALL, name, "front-matter", certainty, handoff=True, target=target)


def _sent_with_body(project: Project, document: Document, agent: str, kind: Kind) -> Iterator[Step]:
    """The agent that a prompt starts, and the skills that a subagent preloads, unless they are hidden from models."""
    listed, is_forked = profile(agent).listed(kind), forked_into(project, document.path) is not None
    starts = listed.forks_agent if listed.forks_agent and is_forked else listed.starts_agent
    for key, sent in ((starts, Kind.SUBAGENT), (listed.preloads, Kind.SKILL)):
        for name in filter(None, map(str.strip, text_of(document.fields, key).split(","))):
            target = resolve_command(project, document.path, name, (sent,))
            if target and not (sent is Kind.SKILL and _is_flagged(project, target, profile(agent).skills.hidden_by)):
                yield Step(Verb.CALL, name, "front-matter", Certainty.CERTAIN, target=target)


@stable_query
def _is_flagged(project: Project, path: str, flag: str) -> bool:
    document = project.document(path)
    return document is not None and is_true(document.fields, flag)


@stable_query
def forked_into(project: Project, path: str) -> str | None:
    """None unless a command runs in a subagent. Then that one's name, if it is built in and gets no memory."""
    document = project.document(path)
    if document is None or text_of(document.fields, "context") != "fork":
        return None
    return built_in_named(project, path, text_of(document.fields, "agent"))
