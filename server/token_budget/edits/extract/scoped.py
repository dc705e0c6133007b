"""Moving memory to where an agent's program loads it by itself: a scoped rule, a nested memory file, or a skill.

The text leaves without a trace only if every agent that had it is served there. Otherwise a pointer stays.
"""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Literal, NamedTuple, get_args

from token_budget.agents import profile
from token_budget.agents.profile import MEMORY_OR_RULE, Rules
from token_budget.document.document import Document
from token_budget.edits.extract.links import is_linked_to
from token_budget.edits.extract.move import extract, into_file, leave_pointer, moved_text, require_movable
from token_budget.edits.extract.names import holds, is_free, numbered, skill_names, stem_for
from token_budget.edits.extract.nested import to_nested_memory
from token_budget.edits.extract.obstacles import EXPANDED
from token_budget.edits.extract.parts import Unit
from token_budget.edits.extract.places import real_place
from token_budget.edits.memory_text import cutting
from token_budget.errors import Refusal, UserError
from token_budget.files.change import Change, NewFile
from token_budget.model.agent_settings import Session
from token_budget.model.commands import commands_by_name
from token_budget.model.listing import listing
from token_budget.model.memory import always_on_files
from token_budget.model.memory_sources import Applies, sources
from token_budget.model.reach import AT_ROOT, ways
from token_budget.project.detection import agents_in_use, detected_agents
from token_budget.project.globs import translate, without_braces
from token_budget.project.places import roles_at
from token_budget.project.project import Project
from token_budget.project.roles import kind_of

Scope = Literal["rule", "nested", "skill"]
SCOPES: tuple[Scope, ...] = get_args(Scope)

_LONGEST_DESCRIPTION = 1024  # by the Agent Skills specification


class _Move(NamedTuple):
    project: Project
    document: Document
    unit: Unit
    globs: Sequence[str]
    taken: Collection[str]
    sessions: Sequence[Session]  # those that have the text now

    @property
    def agents(self) -> list[str]:
        """A folder is made only for an agent that is in use."""
        return [agent for agent in agents_in_use(self.project) if any(one.agent == agent for one in self.sessions)]


_Outcome = tuple[Change, str, Collection[Session]]  # with the file to point to, and those that need no pointer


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
    move = _Move(project, document, unit, globs, taken, _sessions_with(project, path))
    change, target, served = {"rule": _as_rules, "nested": _as_nested, "skill": _as_skills}[scope](move)
    if not target:
        return extract(project, path, [unit], taken, force=force)
    require_movable(project, path, unit, force=force, to=target)
    if left_out := dict.fromkeys(profile(one.agent).name for one in move.sessions if one not in served):
        change.notes.append(f"{', '.join(left_out)} cannot load {target} unasked, so {path} keeps a pointer to it.")
    elif is_linked_to(project, path, unit.span):
        change.notes.append(f"A link leads to “{unit.title}”, so {path} keeps the heading, with a pointer.")
    else:
        return change.edit(document, *cutting(document, unit.span))
    return change.edit(document, leave_pointer(document, unit, target))


def _sessions_with(project: Project, path: str) -> list[Session]:
    """Where each agent loads the file at its start, and at the root for one that has a way to it from there."""
    at_root = (Session(agent) for agent in detected_agents(project) if path in ways(project, agent)[AT_ROOT])
    return list(dict.fromkeys([*always_on_files(project).get(path, ()), *at_root]))


def _as_nested(move: _Move) -> _Outcome:
    return to_nested_memory(move.project, move.document, move.unit.span, move.globs, move.sessions)


def _as_rules(move: _Move) -> _Outcome:
    project = move.project
    texts = {
        pattern: _header(move.document, lines) + moved_text(project, move.document, move.unit.span, pattern)
        for pattern, (_, lines) in rule_forms(project, move.agents, move.globs).items()
    }
    candidates = (
        [NewFile(pattern.replace("{}", name), text) for pattern, text in texts.items()]
        for name in numbered(stem_for(move.unit.title))
    )
    files = next(files for files in candidates if _can_be_written(move, files, lambda path: path))

    def is_served(session: Session, path: str) -> bool:
        return any(one.path == path and one.applies is Applies.SCOPED for one in sources(project, session))

    return _outcome(move, files, is_served)


def rule_forms(project: Project, agents: Iterable[str], globs: Sequence[str]) -> dict[str, tuple[str, str]]:
    """For the path of each scoped rule that these agents need, with `{}` for its name: its agent and front matter."""
    forms = {agent: rules for agent in agents for rules in profile(agent).rules[:1] if rules.scope_header}
    places = _places(project, {agent: rules.files for agent, rules in forms.items()})
    return {pattern: (agent, _scope_lines(forms[agent], globs)) for pattern, agent in places.items()}


def _scope_lines(rules: Rules, globs: Sequence[str]) -> str:
    spelled = list(globs) if rules.takes_braces else [one for glob in globs for one in without_braces(glob)]
    commas = ",".join(spelled)
    listed, quoted = (json.dumps(value, ensure_ascii=False) for value in (spelled, commas))
    return rules.scope_header.format(list=listed, commas=commas, quoted=quoted)


def _as_skills(move: _Move) -> _Outcome:
    project, unit = move.project, move.unit
    description = f"{unit.title}. Use this {unit.when[0].lower()}{unit.when[1:]}."
    if len(description) > _LONGEST_DESCRIPTION:
        raise UserError(
            f"A skill's description has at most {_LONGEST_DESCRIPTION:,} characters. Shorten the condition."
        )
    if live := EXPANDED.search(move.document.slice(unit.span)):
        raise Refusal(f"In a skill, agents would expand {live[0]!r} in “{unit.title}”. Nothing was changed.")
    bodies = {
        pattern: moved_text(project, move.document, unit.span, pattern, imports_from_root=True)
        for pattern in _places(project, {agent: profile(agent).skills.files for agent in move.agents})
    }

    def files_named(name: str) -> list[NewFile]:
        header = _header(move.document, f'name: "{name}"\ndescription: {json.dumps(description, ensure_ascii=False)}')
        return [NewFile(pattern.replace("{}", name), header + body) for pattern, body in bodies.items()]

    def fits(name: str) -> bool:
        files = files_named(name)
        others = {role.path for role in commands_by_name(project).get(name, ())} - {file.path for file in files}
        return not others and _can_be_written(move, files, posixpath.dirname)

    def is_served(session: Session, path: str) -> bool:
        return any(sent.path == path and description in sent.text for sent in listing(project, session).sent)

    return _outcome(move, files_named(next(filter(fits, skill_names(unit.title, unit.when)))), is_served)


def _header(document: Document, lines: str) -> str:
    return document.native(f"---\n{lines}\n---\n\n")


def _places(project: Project, globs: dict[str, Sequence[str]]) -> dict[str, str]:
    """A pattern for a new file, with its agent. An agent that finds an earlier one needs none of its own."""
    places, found_by = dict[str, str](), set[str]()
    for agent in globs:
        if agent not in found_by:
            pattern = _best_place(project, agent, globs[agent])
            places.setdefault(real := real_place(project, pattern), agent)
            found_by |= {role.agent for path in (pattern, real) for role in roles_at(path)}
    return places


def _best_place(project: Project, agent: str, globs: Sequence[str]) -> str:
    """A folder that exists, or else one of the agent's own, so that no other agent seems to be in use."""
    own = re.compile("|".join(map(translate, profile(agent).signs)))

    def rank(number: int, glob: str) -> tuple[bool, bool, int, bool]:
        folder, top = glob.partition("/*")[0], glob.partition("/")[0]
        return not project.is_folder(folder), not own.match(glob), number, not project.is_folder(top)

    places = ((number, one) for number, glob in enumerate(globs) for one in without_braces(glob) if one[0] != "~")
    _, glob = min(places, key=lambda place: rank(*place))
    return glob.replace("**/SKILL", "*/SKILL").replace("**/", "").replace("*", "{}")


def _can_be_written(move: _Move, files: Iterable[NewFile], named_part: Callable[[str], str]) -> bool:
    """Whether each has a free name, or is there already from an edit that was undone."""
    return all(
        path not in move.taken and (holds(move.project, path, text) or is_free(move.project, named_part(path)))
        for path, text in files
    )


def _outcome(move: _Move, files: Sequence[NewFile], is_served: Callable[[Session, str], bool]) -> _Outcome:
    change = Change()
    for file in files:
        change.merge(into_file(move.project, file))
    with move.project.trying(change):
        served = [session for session in move.sessions if any(is_served(session, file.path) for file in files)]
    return change, files[0].path if files else "", served
