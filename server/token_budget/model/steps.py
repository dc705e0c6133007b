"""What a file has the agent do, in order: the reader's verdicts, with the project's files and commands put to them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from token_budget import bounds
from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE, Kind
from token_budget.document.document import Document
from token_budget.document.text import Place, Span, line_around
from token_budget.model.attachments import sent_along
from token_budget.model.commands import commands_by_name, display_name, name_key, resolve_command, speckit_rank
from token_budget.model.declared_steps import built_in_named, from_front_matter, template_of
from token_budget.model.resolve import paths_that_may_exist, plain_path, resolve_pattern, resolve_read
from token_budget.project.file_lists import state_names
from token_budget.project.memo import query, stable_query
from token_budget.project.places import is_for_people
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution, kind_of, role_of
from token_budget.reading.headings import FileKind
from token_budget.reading.names import Spelling
from token_budget.reading.rules import RULES
from token_budget.reading.step import WRITES, Certainty, Located, Step, Verb
from token_budget.reading.subagents import length_of_brief
from token_budget.reading.uses import CLEAR, Uses

# "Explore" in `subagent_type: "Explore"` or "an Explore subagent"
_SUBAGENT_TYPE = re.compile(r"subagent_type\W+(\w+)|\b(\w+)[`*\"']* (?:sub-?)?agent")
_STUB = 400  # characters in a command that does little more than attach its procedure

# Each rule's reason. These need the project, so they are not in the reader's table.
REASONS = {rule.name: rule.reason for rule in RULES} | {
    "sent-by-program": "The agent's program attaches or imports the file.",
    "front-matter": "The front matter names it.",
    "speckit-template": "This command of Spec Kit always fills in this template.",
    "one-of-a-pattern": "The path is a pattern, and this is one of the files that match it.",
    "needed-file-missing": "It is read only if a file exists, and that one does not.",
    "left-to-user": "A subagent can seldom start another, and one that comes next is left to the user.",
    "only-a-role": "Only another plugin has a subagent of this name, so the word names a role.",
    "no-step-back": "It names this command itself, or an earlier phase of Spec Kit, or stands in a file for people.",
}


class Site(NamedTuple):
    """Where a step stands."""

    path: str
    step: int = -1  # -1 for the file as a whole


@query
def uses(project: Project, path: str) -> Uses:
    kind = kind_of(project, path)
    file: FileKind = "memory" if kind in MEMORY_OR_RULE else "command" if kind in INVOKED else "other"
    return Uses(project.require(path), file)


@stable_query
def steps(project: Project, path: str) -> tuple[Step, ...]:
    """A file's steps. Reading a file in order to change it later is deliberate."""
    located = located_steps(project, path)
    found = [step for _, step in located]
    amends = name_key(display_name(project, path)).endswith("constitution")  # whatever its language
    writes: dict[str, Located] = {}
    for index, one in reversed(list(enumerate(located))):
        if (step := one.step).verb in WRITES:
            writes[step.target] = one
        elif step.verb is Verb.READ:
            write = writes.pop(step.target, None)
            if (write and _is_for(project, path, one, write)) or (amends and is_constitution(project, step.target)):
                found[index] = step._replace(deliberate=True)
    return tuple(found)


def _is_for(project: Project, path: str, read: Located, write: Located) -> bool:
    """A write that only some runs make, in another section, is not what a read is for."""
    section_of = project.require(path).segment_index
    return not write.step.is_possible or section_of(read.span.start) == section_of(write.span.start)


@query
def located_steps(project: Project, path: str) -> list[Located]:
    if (document := project.document(path)) is None:
        return []
    on_files = on_paths(project, path, _paths_that_matter(project, document).__contains__)
    found = sorted((one for one in (*on_files, *_calls(project, path)) if one.step.verb), key=lambda one: one.span)
    in_body = list(_in_subagents(project, document, found))
    unwritten = (*template_of(project, document, in_body), *from_front_matter(project, document))
    return in_body + [Located(Span(len(document.body), len(document.body)), step) for step in unwritten]


@query
def place_of(project: Project, site: Site) -> Place:
    document, located = project.document(site.path), located_steps(project, site.path)
    span = located[site.step].span if 0 <= site.step < len(located) else None
    return document.place(span) if document and span and span.start < span.end else Place(site.path)


def on_paths(project: Project, path: str, matters: Callable[[str], object] = bool) -> Iterator[Located]:
    """Reads, writes and mentions, also of files that do not exist."""
    sent = sent_along(project, project.require(path))
    is_a_stub = kind_of(project, path) in INVOKED and len(project.require(path).body) < _STUB
    ends = {one.span.end - gap for one in sent for gap in (0, 1)}  # an attachment may end in a brace
    for span, step in uses(project, path).of_paths(matters):
        if span.end not in ends:
            yield from (Located(span, one) for one in (_with_files(project, path, step) if step.verb else [step]))
    for (span, written, target, form), agents in sent.items():
        step = Step(Verb.READ, written, "sent-by-program", Certainty.POSSIBLE, form, never_repeats=True)
        yield Located(span, step._replace(target=target, sent_by=agents, is_carried_out=is_a_stub))


def _with_files(project: Project, path: str, step: Step) -> list[Step]:
    step = step._replace(target=resolve_read(project, path, step.written) or "")
    if step.needs_file and not resolve_read(project, path, step.needs_file):
        step = _doubted(step, "needed-file-missing")
    may_pick = step.verb is Verb.READ and not step.target and step.written.endswith(".md")
    picks = resolve_pattern(project, path, step.written)[: bounds.PICKS] if may_pick else []
    return [_doubted(step, "one-of-a-pattern")._replace(target=one, never_repeats=True) for one in picks] or [step]


def _doubted(step: Step, rule: str) -> Step:
    return step if step.is_possible else step._replace(certainty=Certainty.POSSIBLE, rule=rule)


def _paths_that_matter(project: Project, document: Document) -> set[str]:
    """Those that may be a project file, or one that a rule looks for though it is missing."""
    found, states = paths_that_may_exist(project, document.path), state_names(project)

    def is_looked_for(written: str) -> bool:
        is_named = "references" in written or "constitution" in written.lower() or written.rpartition("/")[2] in states
        return is_named or (written.endswith(".md") and plain_path(written) is None)

    return found.union(filter(is_looked_for, document.written_paths - found))


@query
def named_commands(project: Project, path: str) -> list[Located]:
    """Each use of a command's name in a file, mentions too. `/clear` has no target."""
    if project.document(path) is None:
        return []
    known, found = commands_by_name(project), []
    for span, step in uses(project, path).of_names(lambda name: name == CLEAR or name_key(name) in known):
        target = _meant_by(project, path, step.written, step.spelling)
        if target or step.written == CLEAR:
            found.append(Located(span, _as_call(project, path, step._replace(target=target))))
    return found


@query
def _meant_by(project: Project, path: str, name: str, written_as: Spelling | None) -> str:
    command = written_as != "subagent" and resolve_command(project, path, name)
    subagent = written_as != "command" and resolve_command(project, path, name, (Kind.SUBAGENT,))
    return command or subagent or ""


def _as_call(project: Project, path: str, step: Step) -> Step:
    if not step.verb or not step.target:
        return step._replace(verb=step.verb and Verb.CLEAR)
    rank = speckit_rank(project, step.target)
    if step.target == path or is_for_people(path) or (rank is not None and rank < (speckit_rank(project, path) or 0)):
        return Step(None, step.written, "no-step-back", Certainty.MENTION, target=step.target)
    if kind_of(project, step.target) is not Kind.SUBAGENT:
        return step
    caller, callee = role_of(project, path), role_of(project, step.target)
    is_bare = ":" not in step.written and step.rule != "tool-call"
    if is_bare and caller and callee and callee.package and caller.package not in ("", callee.package):
        return Step(None, step.written, "only-a-role", Certainty.MENTION)
    is_left = step.handoff or kind_of(project, path) is Kind.SUBAGENT
    return (_doubted(step, "left-to-user") if is_left else step)._replace(helps_caller=True, handoff=False)


def _calls(project: Project, path: str) -> Iterator[Located]:
    """Of the calls that have their place in the procedure, only the last can be a hand-off."""
    calls = [one for one in named_commands(project, path) if one.step.verb]
    last = [span for span, step in calls if kind_of(project, step.target) is not Kind.SUBAGENT][-1:]
    for span, step in calls:
        is_a_choice = step.is_possible and not step.is_skippable
        yield Located(span, step if is_a_choice or span in last else step._replace(handoff=False))


def _in_subagents(project: Project, document: Document, found: list[Located]) -> Iterator[Located]:
    """Number the subagents. One that is started by name has one context, however often, and the steps in its briefs."""
    numbers, named, merged, brief, briefed = {0: 0}, dict[str, int](), dict[int, int](), Span(0, 0), 0
    for span, step in found:
        start = briefed if brief.holds(span.start) else merged.get(step.subagent, step.subagent)
        if step.verb is Verb.CALL and kind_of(project, step.target) is Kind.SUBAGENT:
            start = step.subagent if step.subagent and step.subagent not in named.values() else span.start + 1
            start = merged[step.subagent or start] = named.setdefault(step.target, start)
            clause = uses(project, document.path).clause_at(span)
            brief, briefed = Span(span.start, span.start + length_of_brief(clause.prose, clause.span)), start
        built_in = _built_in_at(project, document, start - 1) if start else ""
        yield Located(span, step._replace(subagent=numbers.setdefault(start, len(numbers)), built_in=built_in))


def _built_in_at(project: Project, document: Document, start: int) -> str:
    found = _SUBAGENT_TYPE.finditer(document.body, *line_around(document.body, start))
    return next(filter(None, (built_in_named(project, document.path, one[1] or one[2]) for one in found)), "")
