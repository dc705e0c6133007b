"""`show`: the sections and reads of one file, or of one section. It is never capped."""

from token_budget.api import Answer
from token_budget.document.document import Document, Section
from token_budget.document.text import Span, whole_lines
from token_budget.edits.extract.move import MOVABLE
from token_budget.edits.extract.obstacles import anchor_of, obstacle
from token_budget.errors import unknown
from token_budget.model.costs import file_tokens
from token_budget.model.resolve import resolve_path
from token_budget.project.discovery import kind_of
from token_budget.project.project import Project
from token_budget.tokens import o200k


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


def show(project: Project, path: str, section: str | None = None) -> Answer:
    document = project.require(path)
    within = find_section(document, section).span if section else Span(0, len(document.body))
    movable = kind_of(project, path) in MOVABLE
    sections = [
        {
            "title": heading.title,
            "line": document.line_of(span.start),
            "level": heading.level,
            "tokens": document.tokens_in(span),
            "words": document.words_in(span),
            "stays": obstacle(project, path, whole_lines(document.body, span)) if movable else None,
        }
        for heading, span in document.sections
        if within.covers(span)
    ]
    reads = []
    for read in document.reads:
        if within.covers(read.span):
            target = resolve_path(project, path, read.target)
            reads.append(
                {
                    "line": document.line_of(read.span.start),
                    "target": read.target,
                    "guarded": read.guarded,
                    "conditional": bool(read.condition),
                    "path": target,
                    "tokens": file_tokens(project, target) if target else None,
                }
            )
    return {
        "path": path,
        "tokenizer": o200k.NAME,
        "tokens": document.tokens,
        "body_tokens": document.body_tokens,
        "body_words": document.body_words,
        "sections": sections,
        "reads": reads,
        **({"text": document.slice(within)} if section else {}),
    }
