"""A read of a file under `references/` has no target, so the agent goes on without that text.

The path is tried from the file's folder, its skill's folder, its plugin's root and the project's root. Paths with
placeholders are left alone.
"""

from collections.abc import Iterator

from token_budget.model.resolve import plain_path
from token_budget.model.steps import step_place, steps
from token_budget.project.discovery import kind_of
from token_budget.project.project import Project, is_outside
from token_budget.rules.finding import Finding, Rule


def check(project: Project, path: str) -> Iterator[Finding]:
    for index, step in enumerate(
        steps(project, path) if kind_of(project, path) not in ("state", "constitution") else ()
    ):
        if step.verb != "read" or step.target or "references/" not in step.written or step.form == "at":
            continue
        written = plain_path(step.written)
        if written and "/references/" in f"/{written}" and (written.startswith("../") or not is_outside(written)):
            place = step_place(project, path, index)
            if not _names_its_owner(project, written, project.require(path).lines.line(place.line - 1)):
                yield Finding(
                    place, f"{step.written} does not exist. Correct the path, or restore the file.", subject=written
                )


def _names_its_owner(project: Project, written: str, line: str) -> bool:
    """As in "read `references/x.md` of the deploy skill"."""
    owners = (file.removesuffix("/" + written) for file in project.listing().files if file.endswith("/" + written))
    return any(owner.rpartition("/")[2] in line.replace(written, "") for owner in owners)


RULE = Rule("missing-reference", "warning", __doc__, check_file=check)
