"""A read or a link has no target, so the agent goes on without that text.

This covers any read under `references/`, and reads of and links to the project's markdown files. A path that memory
only mentions counts if it is plain where the file is now. The path is tried from the file's folder, its skill's folder,
its plugin's root, the project's root and the folder of its sibling skills.

Left alone are paths with placeholders, examples, files that git ignores, files that some step writes or that the text
says may be absent, and what a template or a generated file names. In a package, only reads under `references/` count.
"""

import posixpath
from collections.abc import Iterator

from token_budget.document.text import Place
from token_budget.files.paths import folders_down_to, is_outside, join
from token_budget.model.dead_ends import dead_ends
from token_budget.model.instruction_files import gives_orders
from token_budget.model.namesakes import likely_target
from token_budget.model.resolve import plain_path
from token_budget.model.steps import Site, place_of, steps
from token_budget.project.file_lists import names_in
from token_budget.project.project import Project
from token_budget.project.walk import tree
from token_budget.reading.step import Form, Verb
from token_budget.rules.finding import Finding, Rule

_MOST_IN_A_FILE = 3  # more become one finding


def check(project: Project, path: str) -> Iterator[Finding]:
    if not gives_orders(project, path):
        return
    yield from _under_references(project, path)
    judged = {step.written for step in steps(project, path) if step.verb is Verb.READ and _is_a_reference(step.written)}
    ends = (end for end in dead_ends(project, path) if end.written not in judged)
    found = [_finding(project.require(path).place(end.span), end.written, end.meant) for end in ends]
    if len(found) <= _MOST_IN_A_FILE:
        yield from found
    else:
        first, *others = found
        related = tuple((one.place, one.message) for one in others)
        yield first._replace(message=f"{first.message} {len(others)} more paths here lead nowhere.", related=related)


def _finding(place: Place, written: str, meant: str) -> Finding:
    advice = f"Did you mean {meant}?" if meant else "Correct the path, or restore the file."
    return Finding(place, f"{written} does not exist. {advice}", subject=plain_path(written) or written)


def _is_a_reference(written: str) -> bool:
    return "/references/" in f"/{written}"


def _under_references(project: Project, path: str) -> Iterator[Finding]:
    for index, step in enumerate(steps(project, path)):
        if (
            step.verb is not Verb.READ
            or step.target
            or step.form is Form.AT
            or (step.never_repeats and step.is_possible)
        ):
            continue
        written = plain_path(step.written)
        if written and _is_a_reference(written) and (written.startswith("../") or not is_outside(written)):
            place = place_of(project, Site(path, index))
            if not _may_be_anothers(project, path, written, project.require(path).lines.line(place.line - 1)):
                yield _finding(place, step.written, likely_target(project, path, written))


def _may_be_anothers(project: Project, path: str, written: str, line: str) -> bool:
    """As in "read `references/x.md` of the deploy skill". A file with no references of its own may mean any."""
    below, name = posixpath.split("/" + written)
    folders = (folder for folder in tree(project).folders if folder.endswith(below))
    owners = [folder.removesuffix(below) for folder in folders if name in names_in(project, folder)]
    skills = (one for one in folders_down_to(posixpath.dirname(path)) if project.real(join(one, "SKILL.md")))
    has_its_own = any(project.is_folder(join(skill, "references")) for skill in skills)
    return any(not has_its_own or owner.rpartition("/")[2] in line.replace(written, "") for owner in owners)


RULE = Rule(__doc__, "warning", check_file=check)
