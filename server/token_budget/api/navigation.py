"""Going to what a read or a command's name means, and finding who loads a file."""

from token_budget.document.text import Place
from token_budget.model.instruction_files import instruction_files
from token_budget.model.steps import located_steps, named_commands
from token_budget.project.project import Project
from token_budget.reading.step import Verb


def target_at(project: Project, path: str, line: int, column: int) -> str | None:
    document = project.document(path)
    if document is None:
        return None
    offset = document.offset_at(line, column)
    spans = [(span, step.target) for span, step in located_steps(project, path)]
    spans += [(span, step.target) for span, step in named_commands(project, path)]
    return next(
        (target for (start, end), target in spans if target and start < end and start - 1 <= offset <= end), None
    )


def loaders_of(project: Project, target: str) -> list[Place]:
    """Every read, import, call and handoff that brings a file into context."""
    places = []
    for path in instruction_files(project):
        for span, step in located_steps(project, path):
            if step.target == target and step.verb in (Verb.READ, Verb.CALL):
                document = project.require(path)
                places.append(document.place(span) if span.start < span.end else document.line_place())
    return list(dict.fromkeys(places))
