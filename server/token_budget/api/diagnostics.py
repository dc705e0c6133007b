"""What an editor shows as problems: the findings, and mistakes in the settings."""

from collections.abc import Iterator

from token_budget.document.text import Lines, Place
from token_budget.project import settings_layers
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.rules.engine import checked_files, findings_in
from token_budget.rules.finding import Finding

INVALID_SETTINGS = "invalid-settings"


@query
def _checked(project: Project) -> frozenset[str]:
    return frozenset(checked_files(project))


def diagnostics_of(project: Project, path: str) -> list[Finding]:
    found = findings_in(project, path) if path in _checked(project) else []
    return [*_mistakes_in(project, path), *found] if path in settings_layers.FILES else found


def _mistakes_in(project: Project, path: str) -> Iterator[Finding]:
    lines = Lines(project.text(path) or "")
    for source, line, message in project.layered_settings().problems:
        if source == path:
            place = Place(path, line, 0, line, len(lines.line(line - 1)))
            yield Finding(place, f"{message}. {_consequence(project)}", severity="error", rule=INVALID_SETTINGS)


def mistakes_without_place(project: Project) -> set[str]:
    """Those in the environment or the editor's settings."""
    return {
        f"{problem}. {_consequence(project)}" for problem in project.layered_settings().problems if not problem.line
    }


def _consequence(project: Project) -> str:
    if project.layered_settings().is_last_good:
        return "The last good settings stay in use."
    return "It is ignored, and whatever is valid holds."
