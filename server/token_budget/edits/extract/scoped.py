"""Moving memory to where an agent's program loads it by itself: a scoped rule, a nested memory file, or a skill.

An agent that has no such place gets a pointer.
"""

import json
import posixpath
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from token_budget.agents import profile
from token_budget.agents.profile import MEMORY_OR_RULE, Rules
from token_budget.document.cues import language_of
from token_budget.document.document import Document
from token_budget.edits.extract.move import extract, into_file, leave_pointer, moved_text, require_movable
from token_budget.edits.extract.parts import Unit
from token_budget.edits.extract.places import free_path
from token_budget.edits.memory_text import insertion, removal, safe_offset
from token_budget.errors import Refusal, UserError
from token_budget.files.change import Change, NewFile
from token_budget.files.paths import is_outside, join
from token_budget.model.agent_settings import Session
from token_budget.model.memory import always_on_files, always_on_paths
from token_budget.project.detection import agents_in_use
from token_budget.project.places import roles_at
from token_budget.project.project import Project
from token_budget.project.roles import kind_of

Scope = Literal["rule", "nested", "skill"]
SCOPES: tuple[Scope, ...] = get_args(Scope)


class _Move(NamedTuple):
    project: Project
    document: Document
    unit: Unit
    globs: Sequence[str]
    taken: Collection[str]

    @property
    def agents(self) -> list[str]:
        """Those that are sent the text now."""
        return [session.agent for session in always_on_files(self.project).get(self.document.path, ())]

    def new_file(self, pattern: str, header: str) -> NewFile:
        body = moved_text(self.project, self.document, self.unit.span, pattern)
        path = free_path(self.project, pattern, self.unit.title, self.document.native(header) + body, self.taken)
        name = posixpath.basename(posixpath.dirname(path))
        return NewFile(path, self.document.native(header.replace("name: {}", f"name: {name}")) + body)


def move_to_scope(
    project: Project,
    path: str,
    unit: Unit,
    scope: Scope,
    globs: Sequence[str],
    taken: Collection[str] = (),
    *,
    force: bool,
) -> Change:
    document = project.require(path)
    if kind_of(project, path) not in MEMORY_OR_RULE and path not in always_on_files(project):
        raise UserError(f"{path} is not always on. Only memory moves to a rule, a nested file or a skill.")
    if document.encoding.is_legacy:
        raise Refusal(f"{path} is not UTF-8. Convert it first. Nothing was changed.")
    if not (unit.when if scope == "skill" else globs):
        needed = "--when, which becomes its description" if scope == "skill" else "--paths, as in --paths 'src/api/**'"
        raise UserError(f"--to {scope} needs {needed}.")
    require_movable(project, path, unit, force=force)
    move = _Move(project, document, unit, globs, taken)
    unit = unit._replace(when=unit.when or _condition_for(document, unit, globs))
    change, target, served = {"rule": _as_rules, "nested": _as_nested, "skill": _as_skills}[scope](move)
    if not target:
        return extract(project, path, [unit], taken, force=force)
    if left_out := [profile(agent).name for agent in move.agents if agent not in served]:
        change.notes.append(f"{', '.join(left_out)} cannot load {target} unasked, so {path} keeps a pointer to it.")
        return change.edit(document, leave_pointer(document, unit, target))
    return change.edit(document, removal(document, unit.span))


def _condition_for(document: Document, unit: Unit, globs: Sequence[str]) -> str:
    form = language_of(document.slice(unit.span)).phrase("pointer_for_paths")
    return form.format(globs=", ".join(f"`{glob}`" for glob in globs))


def _by_use(move: _Move) -> list[str]:
    """A folder is made only for an agent that is in use, or that has it already."""
    return [agent for agent in move.agents if agent in agents_in_use(move.project)]


def _first_place(globs: Sequence[str]) -> str:
    """The pattern for a new file in the first of a profile's places that is in the project."""
    glob = next(glob for glob in globs if not glob.startswith("~"))
    if "{" in glob:
        start, _, rest = glob.partition("{")
        glob = start + rest.partition(",")[0] + rest.partition("}")[2]
    return glob.replace("**/SKILL", "*/SKILL").replace("**/", "").replace("*", "{}")


def _one_for_each(move: _Move, places: Iterator[tuple[str, str, str]]) -> tuple[Change, str, set[str]]:
    """A file for each agent, place and front matter, unless an earlier file serves that agent too."""
    change, first, served = Change(), "", set[str]()
    for agent, pattern, header in places:
        if agent not in served:
            file = move.new_file(pattern, header)
            change.merge(into_file(move.project, file))
            first = first or file.path
            served |= {role.agent for role in roles_at(file.path)}
    return change, first, served


def _as_rules(move: _Move) -> tuple[Change, str, set[str]]:
    scoped = ((agent, rules) for agent in _by_use(move) for rules in profile(agent).rules[:1] if rules.scope_header)
    return _one_for_each(
        move, ((agent, _first_place(rules.files), _header(rules, move.globs)) for agent, rules in scoped)
    )


def _header(rules: Rules, globs: Sequence[str]) -> str:
    values = {"list": json.dumps(list(globs), ensure_ascii=False), "commas": ",".join(globs)}
    return f"---\n{rules.scope_header.format(**values)}\n---\n\n"


def _as_skills(move: _Move) -> tuple[Change, str, set[str]]:
    description = json.dumps(
        f"{move.unit.title}. Use this {move.unit.when[0].lower()}{move.unit.when[1:]}.", ensure_ascii=False
    )
    header = f"---\nname: {{}}\ndescription: {description}\n---\n\n"
    return _one_for_each(move, ((agent, _first_place(profile(agent).skills.files), header) for agent in _by_use(move)))


def _as_nested(move: _Move) -> tuple[Change, str, set[str]]:
    project, source = move.project, move.document.path
    folder = join(move.globs[0].partition("*")[0])
    if len(move.globs) > 1 or not folder or is_outside(folder) or not project.is_folder(folder):
        raise UserError(
            f"--to nested needs one folder of this project as --paths, and {', '.join(move.globs)} is none."
        )
    name = (
        posixpath.basename(source)
        if "/" not in source
        else profile(move.agents[0]).own_file
        if move.agents
        else "AGENTS.md"
    )
    target = join(folder, name if "/" not in name else "AGENTS.md")
    change = _appended(project, target, moved_text(project, move.document, move.unit.span, target))
    change.destinations.add(target)
    on_demand = [agent for agent in move.agents if profile(agent).memory.nested_on_demand]
    with project.trying(change):
        served = {agent for agent in on_demand if target in always_on_paths(project, Session(agent, folder))}
    for agent in (one for one in on_demand if one not in served and profile(one).memory.imports):
        change.merge(_appended(project, join(folder, profile(agent).own_file), f"@{posixpath.basename(target)}\n"))
        served.add(agent)
    return change, target, served


def _appended(project: Project, path: str, text: str) -> Change:
    if not (real := project.real(path)):
        return Change(new_files=[NewFile(path, text)])
    document, text = project.require(real), text.replace("\r\n", "\n").rstrip("\n")
    return (
        Change() if text in document.text else Change().edit(document, insertion(document, safe_offset(document), text))
    )
