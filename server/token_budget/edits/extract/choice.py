"""An extraction as a person decides it: under what condition, to where, and whether against what ought to stay."""

from collections.abc import Collection
from typing import NamedTuple

from token_budget.edits.extract.evidence import with_its_occasion
from token_budget.edits.extract.move import extract, extract_to_file
from token_budget.edits.extract.parts import Unit
from token_budget.edits.extract.paths import normal_globs
from token_budget.edits.extract.pointer import as_condition
from token_budget.edits.extract.scoped import SCOPES, move_to_scope
from token_budget.errors import UserError
from token_budget.files.change import Change
from token_budget.files.paths import join
from token_budget.project.project import Project
from token_budget.reading.cues import language_of
from token_budget.wording import visible


class Choice(NamedTuple):
    when: str = ""
    to: str = ""  # a scope, or a path; empty for the usual reference, or with `paths` for a rule
    paths: tuple[str, ...] = ()
    force: bool = False


def extract_as_chosen(project: Project, path: str, unit: Unit, choice: Choice, taken: Collection[str] = ()) -> Change:
    globs, to = normal_globs(project, choice.paths), choice.to or ("rule" if choice.paths else "")
    if visible(choice.when) != choice.when:
        raise UserError("Bad value for when: it has a control character.")
    unit = unit if globs else with_its_occasion(project.require(path), unit)
    unit = unit._replace(when=as_condition(choice.when) or unit.when or _condition_for(project, path, unit, globs))
    for scope in SCOPES:
        if to == scope:
            return move_to_scope(project, path, unit, scope, globs, taken, force=choice.force)
    if to:
        return extract_to_file(project, path, unit, join(to), taken, force=choice.force)
    return extract(project, path, [unit], taken, force=choice.force)


def _condition_for(project: Project, path: str, unit: Unit, globs: Collection[str]) -> str:
    form = language_of(project.require(path).slice(unit.span)).phrase("pointer_for_paths")
    return form.format(globs=", ".join(f"`{glob}`" for glob in globs)) if globs else ""
