"""A read of a file under `references/` has no target, so the agent goes on without that text.

The path is tried from the file's folder, its skill's folder, its plugin's root, the project's root and the
folder of its sibling skills. Paths with placeholders are left alone.
"""

import posixpath
from collections.abc import Iterator

from token_budget.document.reads import Form
from token_budget.files.paths import folders_down_to, is_outside, join
from token_budget.model.instruction_files import gives_orders
from token_budget.model.resolve import plain_path
from token_budget.model.steps import Does, Site, place_of, steps
from token_budget.project.file_lists import names_in
from token_budget.project.project import Project
from token_budget.project.walk import tree
from token_budget.rules.finding import Finding, Rule


def check(project: Project, path: str) -> Iterator[Finding]:
    for index, step in enumerate(steps(project, path) if gives_orders(project, path) else ()):
        if step.does is not Does.READ or step.target or step.form is Form.AT or (step.implied and step.is_possible):
            continue
        written = plain_path(step.written)
        if written and "/references/" in f"/{written}" and (written.startswith("../") or not is_outside(written)):
            place = place_of(project, Site(path, index))
            if not _may_be_anothers(project, path, written, project.require(path).lines.line(place.line - 1)):
                yield Finding(
                    place, f"{step.written} does not exist. Correct the path, or restore the file.", subject=written
                )


def _may_be_anothers(project: Project, path: str, written: str, line: str) -> bool:
    """As in "read `references/x.md` of the deploy skill". A file with no references of its own may mean any."""
    below, name = posixpath.split("/" + written)
    folders = (folder for folder in tree(project).folders if folder.endswith(below))
    owners = [folder.removesuffix(below) for folder in folders if name in names_in(project, folder)]
    skills = (one for one in folders_down_to(posixpath.dirname(path)) if project.real(join(one, "SKILL.md")))
    has_its_own = any(project.is_folder(join(skill, "references")) for skill in skills)
    return any(not has_its_own or owner.rpartition("/")[2] in line.replace(written, "") for owner in owners)


RULE = Rule(__doc__, "warning", check_file=check)
