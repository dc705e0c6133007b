"""How each agent gets each file: by its program, with a command, or because text that it has names the file.

An agent that starts at the root has one set of ways. Some files are for another *audience*: an agent that is started in
their folder, a user who types their command, or a project that installs their package.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE, Kind
from token_budget.document.frontmatter import text_of
from token_budget.document.imports import block_comments, comments_in
from token_budget.document.text import Span
from token_budget.model.agent_settings import Session, configured
from token_budget.model.attachments import attachments
from token_budget.model.context import PROSE_ENDINGS
from token_budget.model.instruction_files import gives_orders, instruction_files
from token_budget.model.listing import available, listing
from token_budget.model.memory import SentMemory, sent_memory, start_folders, with_imports
from token_budget.model.memory_sources import Applies, Source, rule_globs, sources
from token_budget.model.resolve import paths_that_may_exist, resolve_import, resolve_read
from token_budget.model.shipping import shipped_packages
from token_budget.model.steps import located_steps, named_commands, steps
from token_budget.project.detection import detected_agents
from token_budget.project.file_lists import all_files, files_at
from token_budget.project.globs import selects
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.roles import kind_of, roles_by_path
from token_budget.reading.step import Verb

OTHER_AGENT = "other"  # whichever agent without a profile uses a command
AT_ROOT, _STARTED_THERE, _TYPED, _INSTALLED = "", "started there", "typed", "installed"
_HOPS = 2  # past the instruction files: a document that they name, and one that it names, as an index does


class Reach(StrEnum):
    """From the best to the worst."""

    ALWAYS = "always"
    SCOPED = "scoped"
    INVOKED = "invoked"
    POINTER = "pointer"
    NONE = "none"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {reach: rank for rank, reach in enumerate(Reach)}


class Home(NamedTuple):
    """A file that the agent's program offers, and from which all its other ways start."""

    path: str
    reach: Reach
    audience: str = AT_ROOT
    globs: tuple[str, ...] = ()  # the files that a scoped one comes with
    stripped: tuple[Span, ...] = ()
    cut_at: int | None = None


class Way(NamedTuple):
    home: Home
    is_direct: bool = True  # the file is the home itself
    hops: int = 0

    @property
    def reach(self) -> Reach:
        return self.home.reach if self.is_direct else Reach.POINTER

    @property
    def cut_at(self) -> int | None:
        return self.home.cut_at if self.is_direct else None

    def to(self, span: Span) -> Reach:
        """For a part of the file."""
        is_cut = self.cut_at is not None and span.end > self.cut_at
        is_stripped = self.is_direct and any(comment.covers(span) for comment in self.home.stripped)
        return Reach.NONE if is_cut or is_stripped else self.reach


Ways = Mapping[str, Way]  # by path


def prepare(project: Project) -> Iterator[None]:
    """Do the bulk of the work that `ways` needs, a file at each step."""
    for path in filter(partial(gives_orders, project), roles_by_path(project)):
        steps(project, path)
        yield
    for path in instruction_files(project):
        named_files(project, path)
        yield
    for target in {target for path in instruction_files(project) for _, target in named_files(project, path)}:
        named_files(project, target)
        yield


def agents_in_play(project: Project) -> list[str]:
    shipped = (session.agent for session in shipped_packages(project))
    others = [OTHER_AGENT] if ways(project, OTHER_AGENT)[AT_ROOT] else []
    return list(dict.fromkeys([*detected_agents(project), *shipped, *others]))


@query
def ways(project: Project, agent: str) -> dict[str, Ways]:
    """For each audience. That of an agent at the root comes first."""
    homes: dict[str, list[Home]] = {AT_ROOT: []}
    for home in _without_profile(project) if agent == OTHER_AGENT else _homes(project, agent):
        homes.setdefault(home.audience, []).append(home)
    homes[AT_ROOT] += _named_in_memory(project, homes)
    return {audience: _spread(project, own) for audience, own in homes.items()}


def _named_in_memory(project: Project, homes: dict[str, list[Home]]) -> list[Home]:
    """An agent cannot start a hidden skill. But if its memory names one, it can ask for it or read it."""
    memory = (home.path for home in homes[AT_ROOT] if home.reach is Reach.ALWAYS and _TYPED in homes)
    named = {step.target for path in memory for _, step in named_commands(project, path)}
    return [Home(home.path, Reach.POINTER) for home in homes.get(_TYPED, ()) if home.path in named]


@query
def led_to_from(project: Project, path: str) -> set[str]:
    """A file, what it names or calls, and what the references among those do in turn."""
    found, pending = {path}, [path]
    while pending:
        own = pending.pop()
        called = (step.target for step in steps(project, own) if step.verb is Verb.CALL and step.target)
        targets = {*called, *(target for _, target in named_files(project, own))} - found
        found |= targets
        pending += (one for one in targets if one in _instructions(project) and kind_of(project, one) is Kind.REFERENCE)
    return found


@query
def come_together(project: Project, globs: tuple[str, ...], others: tuple[str, ...]) -> bool:
    """Whether some file brings the scoped text of both."""
    return any(selects(others, path) and selects(globs, path) for path in all_files(project))


def _spread(project: Project, homes: Iterable[Home]) -> Ways:
    found: dict[str, Way] = {}
    for home in sorted(homes, key=lambda home: home.reach.rank):
        found.setdefault(home.path, Way(home))
    pending, instructions = deque(found), _instructions(project)
    while pending:
        way = found[path := pending.popleft()]
        for span, target in (named_files if way.hops < _HOPS else _read_files)(project, path):
            hops = way.hops + (target not in instructions)
            if (target not in found or hops < found[target].hops) and way.to(span) is not Reach.NONE:
                found[target] = Way(way.home, False, hops)
                pending.append(target)
    return found


@query
def _instructions(project: Project) -> frozenset[str]:
    return frozenset(instruction_files(project))


@query
def named_files(project: Project, path: str) -> list[tuple[Span, str]]:
    """The documents that a text names or has read, each with the place where it does."""
    document = project.document(path)
    if document is None:
        return []
    names = {
        written: resolve_read(project, path, unquote(written))
        for written in paths_that_may_exist(project, path) | {one for one in document.written_paths if "%" in one}
        if written.lower().endswith(PROSE_ENDINGS)
    }
    found = [(span, target) for span in document.paths if (target := names.get(document.slice(span)))]
    imports = document.imports("claude-memory") if "\\ " in document.body else ()  # a path with a space
    found += [(span, target) for span, written in imports if (target := resolve_import(project, path, written))]
    return found + _read_files(project, path)


def _read_files(project: Project, path: str) -> list[tuple[Span, str]]:
    located = located_steps(project, path) if path in _instructions(project) else ()
    return [(span, step.target) for span, step in located if step.verb is Verb.READ and step.target]


def _without_profile(project: Project) -> Iterator[Home]:
    for path, roles in roles_by_path(project).items():
        if roles[0].kind in INVOKED and roles[0].agent not in detected_agents(project) and not roles[0].package:
            yield Home(path, Reach.INVOKED)


def _homes(project: Project, agent: str) -> Iterator[Home]:
    yield from _of_session(project, Session(agent), AT_ROOT)
    for folder in start_folders(project)[1:]:
        yield from _nested(project, Session(agent, folder))
    for folder in _command_folders(project):
        yield from _commands(project, Session(agent, folder), _STARTED_THERE)
    for session in shipped_packages(project):
        yield from _of_session(project, session, _INSTALLED) if session.agent == agent else ()


@query
def _command_folders(project: Project) -> list[str]:
    roles = (role for found in roles_by_path(project).values() for role in found)
    return sorted({role.start for role in roles if role.kind in INVOKED and role.start})


def _of_session(project: Project, session: Session, audience: str) -> Iterator[Home]:
    yield from _sent(project, session.agent, sent_memory(project, session), Home("", Reach.ALWAYS, audience))
    for source in sources(project, session):
        yield from _scoped_rule(project, session.agent, source, audience)
    yield from _commands(project, session, audience)
    listed = (sent.path for sent in listing(project, session).sent)
    yield from (Home(path, Reach.POINTER, audience) for path in listed if kind_of(project, path) is Kind.RULE)


def _nested(project: Project, session: Session) -> Iterator[Home]:
    """The memory of one folder, if there is other work in it."""
    agent, folder = session.agent, session.cwd
    if all(kind_of(project, path) in MEMORY_OR_RULE for path in files_at(project, folder)):
        return
    on_demand = configured(project, agent).memory.nested_on_demand
    home = Home("", Reach.SCOPED, AT_ROOT if on_demand else _STARTED_THERE, (f"/{folder}",))
    own = [source for source in sources(project, session) if source.alias.startswith(folder + "/")]
    for source in own:
        yield from _scoped_rule(project, agent, source, home.audience)
        if source.applies is Applies.ALWAYS:
            memory = with_imports(project, agent, source.path) if on_demand else sent_memory(project, session)
            yield from _sent(project, agent, memory, home, top=source.path)


def _scoped_rule(project: Project, agent: str, source: Source, audience: str) -> Iterator[Home]:
    if source.applies is Applies.SCOPED:
        globs = rule_globs(project, agent, source)
        if come_together(project, globs, globs):
            yield _as_sent(project, agent, Home(source.path, Reach.SCOPED, audience, globs))


def _sent(project: Project, agent: str, memory: SentMemory, like: Home, top: str = "") -> Iterator[Home]:
    cuts = {cut.path: cut.line for cut in memory.cuts}
    for path in dict.fromkeys([*(sent.path for sent in memory.files if top in ("", sent.top)), *([] if top else cuts)]):
        cut_at = project.require(path).offset_at(cuts[path]) if path in cuts else None
        yield _as_sent(project, agent, like._replace(path=path, cut_at=cut_at))


def _as_sent(project: Project, agent: str, home: Home) -> Home:
    strips = configured(project, agent).memory.strip_comments
    return home._replace(stripped=_comments(project, home.path)) if strips else home


@query
def _comments(project: Project, path: str) -> tuple[Span, ...]:
    body = project.require(path).body
    return tuple(comments_in(body, block_comments(body)))


def _commands(project: Project, session: Session, audience: str) -> Iterator[Home]:
    """One that the agent would list, and does not, is left to the user."""
    for entry in available(project, session):
        role = entry.role
        listed = configured(project, session.agent).listed(role.kind)
        is_hidden = listed.entry and not entry.text and not text_of(project.require(role.path).fields, listed.scoped_by)
        for path in (role.path, *(one.path for one in attachments(project, role, session.cwd))):
            yield Home(path, Reach.INVOKED, audience or (_TYPED if is_hidden else AT_ROOT))
