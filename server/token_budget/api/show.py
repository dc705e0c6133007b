"""`show`: the sections and reads of one file, or of one section. It is never capped."""

from collections.abc import Iterator
from typing import NotRequired, TypedDict

from token_budget.api.requests import SectionRequest
from token_budget.document.document import Document, Section
from token_budget.document.links import anchor_of
from token_budget.document.text import Span, whole_lines
from token_budget.edits.extract.obstacles import must_stay, obstacle
from token_budget.edits.extract.places import MOVABLE
from token_budget.errors import unknown
from token_budget.model.costs import file_tokens
from token_budget.model.instruction_files import sessions_with
from token_budget.model.steps import REASONS, named_commands, on_paths
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.reading.step import Certainty, Verb
from token_budget.tokens import o200k


class ShownSection(TypedDict):
    title: str
    line: int
    level: int
    tokens: int
    words: int
    stays: str | None  # why it cannot move to a reference


class ShownRead(TypedDict):
    line: int
    target: str  # as written
    guarded: bool
    conditional: bool
    certainty: Certainty
    path: str | None
    tokens: int | None


class Verdict(TypedDict):
    line: int
    written: str
    verb: Verb | None
    certainty: Certainty
    rule: str
    reason: str


class FileOutline(TypedDict):
    path: str
    tokenizer: str
    tokens: int
    body_tokens: int
    body_words: int
    sections: list[ShownSection]
    reads: list[ShownRead]
    why: NotRequired[list[Verdict]]  # for each path and each command's name
    text: NotRequired[str]


def find_section(document: Document, name: str) -> Section:
    """By its title, its anchor, or a part of the title that no other has."""
    wanted = name.strip("# ").lower()
    exact = [one for one in document.sections if wanted in (one.heading.title.lower(), anchor_of(one.heading.title))]
    partial = [one for one in document.sections if wanted in one.heading.title.lower()]
    if exact or len(partial) == 1:
        return (exact or partial)[0]
    raise unknown(
        f"section of {document.path}:", name, (f"“{one.heading.title}”" for one in partial or document.sections)
    )


def section_span(document: Document, name: str | None) -> Span:
    """With no name, the whole body."""
    return find_section(document, name).span if name else Span(0, len(document.body))


def show(project: Project, request: SectionRequest) -> FileOutline:
    document = project.require(request.file)
    within = section_span(document, request.section)
    shown: FileOutline = {
        "path": document.path,
        "tokenizer": o200k.NAME,
        "tokens": document.tokens,
        "body_tokens": document.body_tokens,
        "body_words": document.body_words,
        "sections": [_section(project, document, one) for one in document.sections if within.covers(one.span)],
        "reads": [read for span, read in _reads(project, document) if within.covers(span)],
    }
    if request.why:
        shown["why"] = list(_verdicts(project, document, within))
    return {**shown, "text": document.slice(within)} if request.section else shown


def _section(project: Project, document: Document, section: Section) -> ShownSection:
    heading, span = section
    return {
        "title": heading.title,
        "line": document.line_of(span.start),
        "level": heading.level,
        "tokens": document.tokens_in(span),
        "words": document.words_in(span),
        "stays": _why_it_stays(project, document.path, whole_lines(document.body, span)),
    }


def _why_it_stays(project: Project, path: str, lines: Span) -> str | None:
    if kind_of(project, path) not in MOVABLE:
        return None
    return obstacle(project, path, lines) or must_stay(project, path, lines)


def _verdicts(project: Project, document: Document, within: Span) -> Iterator[Verdict]:
    agent, uses = sessions_with(project, document.path)[0].agent, named_commands(project, document.path)
    for span, step in sorted(dict([*on_paths(project, document.path), *uses]).items()):
        if within.covers(span):
            yield {
                "line": document.line_of(span.start),
                "written": step.written,
                "verb": step.verb,
                "certainty": step.certainty_for(agent),
                "rule": step.rule,
                "reason": REASONS[step.rule],
            }


def _reads(project: Project, document: Document) -> Iterator[tuple[Span, ShownRead]]:
    agent = sessions_with(project, document.path)[0].agent
    for span, step in sorted(on_paths(project, document.path), key=lambda one: one.span):
        if step.verb is not Verb.READ:
            continue
        certainty = step.certainty_for(agent)
        yield (
            span,
            {
                "line": document.line_of(span.start),
                "target": step.written,
                "guarded": step.guarded,
                "conditional": certainty is Certainty.POSSIBLE,
                "certainty": certainty,
                "path": step.target or None,
                "tokens": file_tokens(project, step.target) if step.target else None,
            },
        )
