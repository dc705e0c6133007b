"""What a file has the agent do, in order: read files, write them, and call commands."""

import posixpath
import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from token_budget import bounds
from token_budget.agents import profile, profiles
from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE, Kind, Listed, Profile
from token_budget.document.calls import CLEAR, Call, Mode
from token_budget.document.document import Document
from token_budget.document.frontmatter import is_true, text_of
from token_budget.document.names import Spelling, spelling
from token_budget.document.reads import Access, Form, Verb
from token_budget.document.text import Place, Span, line_around
from token_budget.model.attachments import sent_along
from token_budget.model.commands import commands_by_name, display_name, name_key, resolve_command, speckit_rank
from token_budget.model.resolve import paths_that_may_exist, plain_path, resolve_pattern, resolve_read
from token_budget.project import speckit
from token_budget.project.file_lists import state_names
from token_budget.project.memo import firewall, query
from token_budget.project.places import is_for_people
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution, kind_of, role_of

# "Explore" in `subagent_type: "Explore"` or "an Explore subagent"
_SUBAGENT_TYPE = re.compile(r"subagent_type\W+(\w+)|\b(\w+)[`*\"']* (?:sub-?)?agent")


class Certainty(StrEnum):
    CERTAIN = "certain"  # the agent's program does it
    ORDERED = "ordered"  # every run takes this step
    POSSIBLE = "possible"  # under a condition, one branch among several, or unclear


class Does(StrEnum):
    READ = "read"
    WRITE = "write"
    APPEND = "append"
    OVERWRITE = "overwrite"
    CALL = "call"
    CLEAR = "clear"


WRITES = (Does.WRITE, Does.APPEND, Does.OVERWRITE)


class Step(NamedTuple):
    """It holds no offset, so that a file's steps stay equal while someone types between them."""

    does: Does
    target: str  # a project file; empty if there is none
    certainty: Certainty = Certainty.ORDERED  # for an agent that is not among `sent_by`
    written: str = ""
    form: Form = Form.PROSE
    sent_by: tuple[str, ...] = ()  # the agents whose programs attach or import the target
    guarded: bool = False
    deliberate: bool = False
    partial: bool = False
    implied: bool = False  # an agent that has the file will not read it again
    is_carried_out: bool = False  # a read of a file that the agent is told to follow
    for_know_how: bool = False  # a call whose text does the caller's own work, which the caller may retell
    skippable: bool = False  # a possible call that has its place in a sequence
    handoff: bool = False  # a call that comes after the command's own work
    subagent: int = 0  # steps with the same number share one subagent's context
    built_in: str = ""  # that subagent's name, if it is one of an agent's own that get no memory

    @property
    def is_possible(self) -> bool:
        return self.certainty is Certainty.POSSIBLE

    def certainty_for(self, agent: str) -> Certainty:
        return Certainty.CERTAIN if agent in self.sent_by else self.certainty


class Site(NamedTuple):
    """Where a step stands."""

    path: str
    step: int = -1  # -1 for the file as a whole


class Located(NamedTuple):
    span: Span  # empty for a step in the front matter
    step: Step


def is_state_file(project: Project, written: str) -> bool:
    return posixpath.basename(written) in state_names(project)


@query
def located_steps(project: Project, path: str) -> list[Located]:
    document = project.document(path)
    if document is None:
        return []
    launches = list(_launches(project, path))
    found = [
        *_on_files(project, document, _paths_that_matter(project, document).__contains__),
        *_on_commands(project, document),
    ]
    found = [*(_in_its_brief(one, launches) for one in found), *(launch for launch, _ in launches)]
    numbers = {0: 0}
    in_body = [
        Located(span, step._replace(subagent=numbers.setdefault(step.subagent, len(numbers))))
        for span, step in sorted(found, key=lambda one: one.span)
    ]
    end = Span(len(document.body), len(document.body))
    unwritten = (*_template_of(project, document, in_body), *_from_front_matter(project, document))
    return in_body + [Located(end, step) for step in unwritten]


def _template_of(project: Project, document: Document, written: list[Located]) -> Iterator[Step]:
    """The template that a command of Spec Kit always gets, unless a step reads it already."""
    rank = speckit_rank(project, document.path)
    name = None if rank is None else speckit.TEMPLATES.get(speckit.ORDER[rank])
    if name and "template" in document.body:
        folder = "" if document.path.startswith("templates/") else ".specify/"
        target = resolve_read(project, document.path, folder + name)
        if target and all(step.target != target or step.is_possible for _, step in written):
            yield Step(Does.READ, target, written=folder + name, implied=True)


def _subagent(delegation: int | None) -> int:
    return 0 if delegation is None else delegation + 1


def _built_in_at(project: Project, path: str, delegation: int | None) -> str:
    if delegation is None:
        return ""
    body = project.require(path).body
    found = _SUBAGENT_TYPE.finditer(body, *line_around(body, delegation))
    return next(filter(None, (_built_in(project, path, one[1] or one[2]) for one in found)), "")


def _built_in(project: Project, path: str, name: str) -> str:
    """A subagent of the project takes the place of its built-in namesake."""
    is_known = any(name in one.subagents.without_memory for one in profiles().values())
    return name if is_known and not resolve_command(project, path, name, (Kind.SUBAGENT,)) else ""


def every_read(project: Project, document: Document) -> list[Located]:
    """With the reads of files that do not exist, which are no steps."""
    return sorted(one for one in _on_files(project, document, bool) if one.step.does is Does.READ)


def _on_files(project: Project, document: Document, matters: Callable[[str], bool]) -> Iterator[Located]:
    sent = sent_along(project, document)
    ends = {one.span.end - gap for one in sent for gap in (0, 1)}  # an attachment may end in a brace
    previous = None
    for access in document.accesses(matters):
        if access.span.end not in ends:
            step = _step_for(project, document.path, access)
            if access.is_otherwise and previous and (previous.target, previous.does) == (step.target, step.does):
                step = _step_for(project, document.path, access._replace(condition="", unclear=False))  # both branches
            previous = step
            choices = resolve_pattern(project, document.path, access.target) if _may_pick(step) else ()
            picks = [step._replace(target=one, certainty=Certainty.POSSIBLE, implied=True) for one in choices]
            yield from (Located(access.span, one) for one in picks[: bounds.PICKS] or [step])
    for (span, written, target, form), agents in sent.items():
        yield Located(span, Step(Does.READ, target, Certainty.POSSIBLE, written, form, agents, implied=True))


def _may_pick(step: Step) -> bool:
    return step.does is Does.READ and not step.target and step.written.endswith(".md")


def _paths_that_matter(project: Project, document: Document) -> set[str]:
    """Those that may be a project file, or one that a rule looks for though it is missing."""
    found, states = paths_that_may_exist(project, document.path), state_names(project)

    def is_looked_for(written: str) -> bool:
        is_named = "references" in written or "constitution" in written.lower() or written.rpartition("/")[2] in states
        return is_named or (written.endswith(".md") and plain_path(written) is None)

    return found.union(filter(is_looked_for, document.written_paths - found))


def _step_for(project: Project, path: str, access: Access) -> Step:
    # A command's own "read X for ..." is an order, unless a topic's section lists it or points to a reference with it.
    is_pointer = access.in_section and (access.is_bullet or "reference" in access.target) and not access.is_carried_out
    is_optional = kind_of(project, path) not in INVOKED or is_pointer
    # Memory has a file read in every session only if it says so, or before all its topics.
    is_for_a_topic = kind_of(project, path) in MEMORY_OR_RULE and access.in_section and not access.is_routine
    is_loose = is_for_a_topic or (access.cross_reference and is_optional)
    is_failed_import = access.form is Form.AT and kind_of(project, path) in MEMORY_OR_RULE
    is_aside = access.unclear or (is_loose and "constitution" not in access.target.lower())
    is_off = access.needs_file and not resolve_read(project, path, access.needs_file)
    is_possible = access.condition or is_aside or is_off or (access.partial and access.verb is Verb.READ)
    return Step(
        Does(access.verb),
        resolve_read(project, path, access.target) or "",
        Certainty.POSSIBLE if is_possible else Certainty.ORDERED,
        access.target,
        access.form,
        guarded=access.guarded,
        deliberate=access.deliberate,
        partial=access.partial,
        implied=access.implied or is_failed_import,
        is_carried_out=access.is_carried_out,
        subagent=_subagent(access.delegation),
        built_in=_built_in_at(project, path, access.delegation),
    )


@query
def named_commands(project: Project, path: str) -> list[tuple[Call, str]]:
    """Each use of a command's name in a file, with the command's path; "" for `/clear`."""
    document, known = project.document(path), commands_by_name(project)
    if document is None:
        return []
    calls = document.calls(lambda name: name == CLEAR or name_key(name) in known)
    found = ((call, _meant_by(project, path, call.name, spelling(document.body, call.span))) for call in calls)
    return [(call, target) for call, target in found if target or call.name == CLEAR]


@query
def _meant_by(project: Project, path: str, name: str, written_as: Spelling) -> str:
    command = written_as is not Spelling.SUBAGENT and resolve_command(project, path, name)
    subagent = written_as is not Spelling.COMMAND and resolve_command(project, path, name, (Kind.SUBAGENT,))
    return command or subagent or ""


def _calls(project: Project, path: str) -> list[tuple[Call, str]]:
    named = () if is_for_people(path) else named_commands(project, path)
    calls = [(call, target) for call, target in named if call.mode is not Mode.MENTION]
    return [(call, target) for call, target in calls if target != path and not _goes_back(project, path, target)]


def _on_commands(project: Project, document: Document) -> Iterator[Located]:
    calls = [one for one in _calls(project, document.path) if kind_of(project, one[1]) is not Kind.SUBAGENT]
    for call, target in calls:
        step = Step(
            Does.CALL if target else Does.CLEAR,
            target,
            Certainty.ORDERED if call.mode is Mode.STEP else Certainty.POSSIBLE,
            call.name,
            skippable=call.mode is Mode.SKIPPABLE,
            for_know_how=call.for_know_how,
            handoff=call.handoff and (call is calls[-1][0] or call.mode is Mode.CHOICE),
            subagent=_subagent(call.delegation),
            built_in=_built_in_at(project, document.path, call.delegation),
        )
        yield Located(call.span, step)


def _launches(project: Project, path: str) -> Iterator[tuple[Located, Span]]:
    """Each subagent that a file starts by name, with its brief. It has one context, however often it is named.

    A subagent can seldom start another, and one that is named as what comes next is left to the user.
    """
    contexts: dict[str, int] = {}
    for call, target in _calls(project, path):
        if kind_of(project, target) is Kind.SUBAGENT:
            is_own = call.delegation is not None and _subagent(call.delegation) not in contexts.values()
            context = contexts.setdefault(target, _subagent(call.delegation if is_own else call.span.start))
            is_sure = call.mode is Mode.STEP and not call.handoff and kind_of(project, path) is not Kind.SUBAGENT
            certainty = Certainty.ORDERED if is_sure else Certainty.POSSIBLE
            step = Step(Does.CALL, target, certainty, call.name, for_know_how=True, subagent=context)
            yield Located(call.span, step), Span(call.span.start, call.span.start + call.introduces)


def _in_its_brief(one: Located, launches: list[tuple[Located, Span]]) -> Located:
    """What is listed under "Start the x agent with:" is that subagent's to do."""
    launch = next((launch for launch, brief in launches if brief.holds(one.span.start)), None)
    return one._replace(step=one.step._replace(subagent=launch.step.subagent)) if launch else one


def _goes_back(project: Project, caller: str, callee: str) -> bool:
    """Naming an earlier phase of Spec Kit is advice for when something is missing."""
    earlier = speckit_rank(project, callee) if callee else None
    return earlier is not None and earlier < (speckit_rank(project, caller) or 0)


def _from_front_matter(project: Project, document: Document) -> Iterator[Step]:
    role = role_of(project, document.path)
    if role is None or role.kind not in INVOKED:
        return
    if role.agent:
        yield from _sent_with_body(project, document, profile(role.agent), profile(role.agent).listed(role.kind))
    names = _handoff_names(document)
    certainty = Certainty.POSSIBLE if len(names) > 1 else Certainty.ORDERED
    kinds = sorted(INVOKED, key=lambda kind: kind is not role.kind)
    for name in names:
        target = resolve_command(project, document.path, name, kinds)
        if target and target != document.path:
            yield Step(Does.CALL, target, certainty, name, handoff=True)


def _sent_with_body(project: Project, document: Document, agent: Profile, listed: Listed) -> Iterator[Step]:
    """The agent that a prompt starts, and the skills that a subagent preloads, unless they are hidden from models."""
    is_forked = forked_into(project, document.path) is not None
    starts = listed.forks_agent if listed.forks_agent and is_forked else listed.starts_agent
    for key, kind in ((starts, Kind.SUBAGENT), (listed.preloads, Kind.SKILL)):
        for name in filter(None, map(str.strip, text_of(document.fields, key).split(","))):
            target = resolve_command(project, document.path, name, (kind,))
            if target and not (kind is Kind.SKILL and _is_flagged(project, target, agent.skills.hidden_by)):
                yield Step(Does.CALL, target, Certainty.CERTAIN, name)


@firewall
def _is_flagged(project: Project, path: str, flag: str) -> bool:
    document = project.document(path)
    return document is not None and is_true(document.fields, flag)


@firewall
def forked_into(project: Project, path: str) -> str | None:
    """None unless a command runs in a subagent. Then that one's name, if it is built in and gets no memory."""
    document = project.document(path)
    if document is None or text_of(document.fields, "context") != "fork":
        return None
    return _built_in(project, path, text_of(document.fields, "agent"))


def _handoff_names(document: Document) -> list[str]:
    handoffs = document.fields.get("handoffs")
    entries = handoffs if isinstance(handoffs, list) else []
    return [text_of(entry, "agent") if isinstance(entry, dict) else str(entry) for entry in entries]


@firewall
def steps(project: Project, path: str) -> tuple[Step, ...]:
    """A file's steps. Reading a file in order to change it later is deliberate."""
    located = located_steps(project, path)
    found = [step for _, step in located]
    amends = name_key(display_name(project, path)).endswith("constitution")  # whatever its language
    writes: dict[str, Located] = {}
    for index, one in reversed(list(enumerate(located))):
        if (step := one.step).does in WRITES:
            writes[step.target] = one
        elif step.does is Does.READ:
            write = writes.pop(step.target, None)
            if (write and _is_for(project, path, one, write)) or (amends and is_constitution(project, step.target)):
                found[index] = step._replace(deliberate=True)
    return tuple(found)


def _is_for(project: Project, path: str, read: Located, write: Located) -> bool:
    """A write that only some runs make, in another section, is not what a read is for."""
    section_of = project.require(path).segment_index
    return not write.step.is_possible or section_of(read.span.start) == section_of(write.span.start)


@query
def place_of(project: Project, site: Site) -> Place:
    document, located = project.document(site.path), located_steps(project, site.path)
    span = located[site.step].span if 0 <= site.step < len(located) else None
    return document.place(span) if document and span and span.start < span.end else Place(site.path)
