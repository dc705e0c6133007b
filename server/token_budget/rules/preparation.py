"""The work before a project's first check, in an order that keeps the tokenizer busy beside it."""

from collections.abc import Iterator
from contextlib import suppress

from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on
from token_budget.model.instruction_files import gives_orders
from token_budget.model.repeated_reads import repeated_reads
from token_budget.model.repeated_text import compare_files
from token_budget.model.steps import steps
from token_budget.project.detection import detected_agents
from token_budget.project.project import Project
from token_budget.project.roles import roles_by_path
from token_budget.tokens import o200k


def files_with_steps(project: Project) -> list[str]:
    return [path for path in roles_by_path(project) if gives_orders(project, path)]


def prepare(project: Project) -> Iterator[str]:
    """Yields each of `files_with_steps` when it is done, so that the caller can show progress or do other work."""
    with suppress(Exception):  # the rule that meets it again will report a crash
        paths = files_with_steps(project)
        _count_ahead(project, paths)
        for path in paths:
            steps(project, path)
            yield path


def compare(project: Project) -> None:
    """The work across files that needs no count."""
    with suppress(Exception):
        repeated_reads(project)
        compare_files(project)


def _count_ahead(project: Project, paths: list[str]) -> None:
    most, documents = project.settings().limits_body_tokens, filter(None, map(project.document, paths))
    bodies = [
        text
        for one in documents
        if len(one.body) > most and "body_tokens" not in vars(one)
        for text in one.counted_texts()
    ]
    always = [sent.text for agent in detected_agents(project) for sent in always_on(project, Session(agent))]
    o200k.count_ahead([*always, *bodies])
