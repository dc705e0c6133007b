"""`search`: the sections of instruction files that hold every word of a query, with their cost."""

from collections.abc import Callable, Iterator
from typing import TypedDict

from token_budget.api.page import Page, page
from token_budget.api.requests import SearchRequest
from token_budget.document.document import Document
from token_budget.document.text import Span, line_around
from token_budget.errors import UserError
from token_budget.files.paths import is_outside
from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on
from token_budget.model.instruction_files import instruction_files
from token_budget.model.steps import steps
from token_budget.project.detection import detected_agents
from token_budget.project.project import Project
from token_budget.tokens import o200k
from token_budget.wording import shorten


class Match(TypedDict):
    path: str
    title: str
    line: int
    tokens: int
    excerpt: str


class Matches(Page[Match]):
    query: str
    tokenizer: str


def search(project: Project, request: SearchRequest, may_show: Callable[[str], object] = bool) -> Matches:
    words = request.query.lower().split()
    if not words:
        raise UserError("The query is empty.")
    paths = [*instruction_files(project), *(_personal_files(project) if request.personal else ())]
    documents = filter(None, map(project.document, filter(may_show, paths)))
    found = [match for document in documents for match in _matches(document, words)]
    found.sort(key=lambda match: (not all(word in match["title"].lower() for word in words), -match["tokens"]))
    rest = f"Use --limit {len(found)} for all, or `token-budget show FILE#SECTION` for one."
    return {
        "query": request.query,
        "tokenizer": o200k.NAME,
        **page(found, request.limit, noun="total matches", rest=rest),
    }


def _personal_files(project: Project) -> list[str]:
    sessions = (Session(agent, personal=True) for agent in detected_agents(project))
    paths = [sent.path for session in sessions for sent in always_on(project, session)]
    paths += [step.target for path in instruction_files(project) for step in steps(project, path) if step.sent_by]
    return list(dict.fromkeys(filter(is_outside, paths)))


def _matches(document: Document, words: list[str]) -> Iterator[Match]:
    parts = [(section.heading.title, document.own_text(section)) for section in document.sections]
    opening = Span(0, parts[0][1].start if parts else len(document.body))
    for title, span in [("", opening), *parts]:
        lowered = document.slice(span).lower()
        if all(word in lowered for word in words):
            line = line_around(document.body, min(span.start + lowered.index(words[0]), span.end))
            yield {
                "path": document.path,
                "title": title,
                "line": document.line_of(span.start),
                "tokens": document.tokens_in(span),
                "excerpt": shorten(document.slice(line), 100),
            }
