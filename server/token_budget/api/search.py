"""`search`: the sections of instruction files that hold every word of a query, with their cost."""

from token_budget.api import Answer
from token_budget.document.text import Span, line_around
from token_budget.errors import UserError
from token_budget.model.instruction_files import instruction_files
from token_budget.project.project import Project
from token_budget.tokens import o200k
from token_budget.wording import cap, shorten


def search(project: Project, text: str, limit: int | None) -> Answer:
    words = text.lower().split()
    if not words:
        raise UserError("The query is empty.")
    found = []
    for document in filter(None, map(project.document, instruction_files(project))):
        parts = [(section.heading.title, document.own_text(section)) for section in document.sections]
        opening = Span(0, parts[0][1].start if parts else len(document.body))
        for title, span in [("", opening), *parts]:
            lowered = document.slice(span).lower()
            if all(word in lowered for word in words):
                line = line_around(document.body, min(span.start + lowered.index(words[0]), span.end))
                item = {"path": document.path, "title": title, "line": document.line_of(span.start)}
                item |= {"tokens": document.tokens_in(span), "excerpt": shorten(document.slice(line), 100)}
                found.append((not all(word in title.lower() for word in words), -document.tokens_in(span), item))
    items = [item for *_, item in sorted(found, key=lambda match: match[:2])]
    rest = f"Use --limit {len(items)} for all, or `token-budget show FILE#SECTION` for one."
    return {"query": text, "tokenizer": o200k.NAME, **cap(items, limit, noun="total matches", rest=rest).as_json()}
