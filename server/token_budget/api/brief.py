"""`brief`: the facts that an agent needs for a trim, and cannot see by itself."""

import posixpath
import re
from collections.abc import Iterator
from typing import TypedDict

from token_budget.agents import profile
from token_budget.agents.profile import INVOKED, Kind
from token_budget.api.requests import BriefRequest
from token_budget.api.timeline import timeline_of
from token_budget.document.document import Document, Section
from token_budget.edits.extract.evidence import folder_of, most_named_folder, with_its_occasion
from token_budget.edits.extract.obstacles import EXPANDED
from token_budget.edits.extract.parts import is_inventory, section_unit
from token_budget.edits.extract.places import MOVABLE, Destination, destination, has_no_place
from token_budget.edits.extract.scoped import rule_forms
from token_budget.errors import UserError
from token_budget.files import git
from token_budget.model.agent_settings import Session, configured
from token_budget.model.costs import always_on, always_on_tokens, listing_tokens
from token_budget.model.folder_pointers import pointed_parts
from token_budget.model.history import History, typical
from token_budget.model.memory import always_on_files
from token_budget.model.runs import Run, Source
from token_budget.model.scoped import Scope
from token_budget.model.totals import read_at_start
from token_budget.model.work import loaded, scoped_texts
from token_budget.project.detection import agents_in_use, detected_agents
from token_budget.project.generated import generator_of
from token_budget.project.places import is_for_people, roles_at
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.rules.engine import checked_files, findings_in

_SMALLEST = 100  # tokens in a section that is worth a line
_ASIDE = ".agents/references"
_SOME_FILES = ["src/api/**"]
_LOSSES = (
    "truncated",
    "duplicate-load",
    "never-loaded",
    "broken-import",
    "scope-ignored",
    "listing-over-budget",
    "missing-reference",
)
_RUN_FAULTS = ("duplicate-load", "duplicate-constitution", "repeated-text", "oversized-read", "missing-reference")
_TEST_OR_SCRIPT = re.compile(r"(?:^|[/._-])(?:tests?|specs?|scripts?|workflows|hooks|bin)[/._-]|Makefile")
_NO_CHECK = re.compile(r"(?:^|/)(?:examples?|fixtures?|templates?|samples?)[/.]|\.(?:md[cx]?|jsonl?|txt|snap)$")


class Bill(TypedDict):
    name: str  # of an agent
    tokens: int  # on every turn
    listing: int
    read_at_start: int
    typical: int | None  # on each turn of a task, by the commits
    limit_bytes: int  # past which it cuts its memory; 0 if it has none


class BilledFile(TypedDict):
    path: str
    tokens: int
    work: str  # for which it is loaded; empty if it always is
    share: float | None  # of the commits, those that did this work
    agents: list[str]  # empty if all get it
    generator: str
    is_for_people: bool  # such as a CONTRIBUTING.md that is loaded through a link or an import


class BilledSection(TypedDict):
    path: str
    line: int
    title: str
    tokens: int
    is_inventory: bool
    is_occasional: bool  # it states an occasion or a condition
    has_placeholder: bool
    folder: str
    share: float | None  # of the commits, those that touched that folder


class Problem(TypedDict):
    path: str
    line: int
    rule: str
    message: str


class Places(TypedDict):
    reference: str  # a folder, as a pointer spells it; empty if none would be found
    reference_lies_in: str
    rules: list[dict[str, str]]  # each with `agent`, `path` and `header`
    nested: list[str]  # the agents that load a folder's memory file by themselves
    unserved: list[str]  # the agents that get moved text only by a pointer


class Brief(TypedDict):
    command: str | None  # the file, if the brief is about a command's run
    tokens: int  # of the costliest agent's turn, or of the run
    bills: list[Bill]
    files: list[BilledFile]
    sections: list[BilledSection]
    problems: list[Problem]
    places: Places
    named_by: list[str]


def brief(project: Project, request: BriefRequest) -> Brief:
    path, history = request.file and project.require(request.file).path, History(project)
    if path and kind_of(project, path) not in MOVABLE:
        raise UserError(f"{path} is not a skill, command, subagent, rule or memory file.")
    is_a_run = bool(path) and kind_of(project, path or "") in INVOKED
    bills = [] if is_a_run else sorted(_bills(project, history), key=lambda bill: -bill["tokens"])
    files = _of_a_run(project, path) if path and is_a_run else _of_memory(project, history, path)
    has_memory = any(kind_of(project, one) in MOVABLE and project.document(one) for one in always_on_files(project))
    if not files or not (path or has_memory):
        raise UserError(f"No detected agent is sent {path or 'any memory here'}. For a command, name its file.")
    paths = [file["path"] for file in files]
    sections = (one for file in files for one in _sections(project, file, history))
    return {
        "command": path if is_a_run else None,
        "tokens": sum(file["tokens"] for file in files) if path else bills[0]["tokens"],
        "bills": bills,
        "files": files,
        "sections": sorted(sections, key=lambda one: -one["tokens"]),
        "problems": list(_problems(project, paths, _RUN_FAULTS if is_a_run else _LOSSES, only_there=bool(path))),
        "places": _places(project, path or _main_file(project), is_a_run=is_a_run),
        "named_by": _named_by(project, [path for path in paths if not is_for_people(path)][:3]),
    }


def _bills(project: Project, history: History) -> Iterator[Bill]:
    for session in map(Session, detected_agents(project)):
        pointed = pointed_parts(project, session)
        yield {
            "name": profile(session.agent).name,
            "tokens": always_on_tokens(project, session),
            "listing": listing_tokens(project, session),
            "read_at_start": read_at_start(project, session).every_run,
            "typical": typical(project, session, history, pointed).mean if history.is_telling else None,
            "limit_bytes": configured(project, session.agent).limits.memory_bytes,
        }


def _file(project: Project, path: str, tokens: int) -> BilledFile:
    return {
        "path": path,
        "tokens": tokens,
        "work": "",
        "share": None,
        "agents": [],
        "generator": generator_of(project, path),
        "is_for_people": is_for_people(path),
    }


def _of_memory(project: Project, history: History, only: str | None) -> list[BilledFile]:
    """What is always on, and then what is scoped, each by what it adds to a typical turn."""
    found, agents = dict[str, BilledFile](), detected_agents(project)
    for agent in agents:
        session = Session(agent)
        texts = (one for one in always_on(project, session) if one.kind != "listing")
        sent = [(one.path, one.tokens) for one in texts if one.path in always_on_files(project)]
        sent += [(read.load.path, read.tokens) for read in read_at_start(project, session).reads if read.tokens]
        for path, tokens in sent:
            found.setdefault(path, _file(project, path, tokens))["agents"].append(profile(agent).name)
    for file in found.values():
        file["agents"] = list(dict.fromkeys(file["agents"])) if len(set(file["agents"])) < len(agents) else []
    scoped = (loaded(pointed_parts(project, Session(agent))) | scoped_texts(project, agent) for agent in agents)
    for path, text in (one for texts in scoped for one in texts.items()):
        if path not in found and kind_of(project, path) is not Kind.SKILL:
            share = history.share(*text.scopes) if history.is_telling else None
            found[path] = {**_file(project, path, text.sent.tokens), "work": text.work, "share": share}
    wanted = (file for path, file in found.items() if only in (None, path) and project.document(path))
    return sorted(wanted, key=lambda one: -one["tokens"] * ((one["share"] or 0.001) if one["work"] else 1))


def _of_a_run(project: Project, path: str) -> list[BilledFile]:
    """The files that every run of one command loads. The command's own comes first."""
    tokens: dict[str, int] = {}
    for item in timeline_of(project, Run(path, Source.COMMAND, (path,)), None, None)["items"]:
        if item["kind"] != "always-on" and item["path"] and item["tokens"]:
            tokens[item["path"]] = tokens.get(item["path"], 0) + item["tokens"]
    ordered = sorted(filter(project.document, tokens), key=lambda one: (one != path, -tokens[one]))
    return [_file(project, one, tokens[one]) for one in ordered]


def _sections(project: Project, file: BilledFile, history: History) -> Iterator[BilledSection]:
    """Only of the files that most turns pay for."""
    document = project.require(file["path"])
    for section in _parts(document) if not file["work"] or (file["share"] or 0) > 0.5 else ():
        unit = with_its_occasion(document, section_unit(document, section))
        folder = folder_of(project, document, unit) or most_named_folder(project, document.slice(unit.span))
        yield {
            "path": document.path,
            "line": document.line_of(unit.span.start),
            "title": unit.title,
            "tokens": document.tokens_in(section.span),
            "is_inventory": is_inventory(document, unit.content),
            "is_occasional": bool(unit.when),
            "has_placeholder": kind_of(project, document.path) in INVOKED
            and bool(EXPANDED.search(document.slice(unit.span))),
            "folder": folder,
            "share": history.share(Scope(folder)) if folder and history.is_telling else None,
        }


def _parts(document: Document) -> Iterator[Section]:
    """Sections that do not overlap. One that is over a fifth of the text gives way to its subsections."""
    covered = 0
    for section in document.sections:
        if section.span.start >= covered:
            is_large = 5 * document.tokens_in(section.span) > document.body_tokens
            span = document.own_text(section) if is_large else section.span
            covered = span.end
            yield from [section._replace(span=span)] if document.tokens_in(span) >= _SMALLEST else []


def _problems(project: Project, paths: list[str], rules: tuple[str, ...], *, only_there: bool) -> Iterator[Problem]:
    """A dead or repeated read in a command is no business of a trim of memory."""
    for path in paths if only_there else checked_files(project):
        for finding in findings_in(project, path):
            if finding.rule in rules and (path in paths or finding.rule not in ("missing-reference", "duplicate-load")):
                yield {"path": path, "line": finding.place.line, "rule": finding.rule, "message": finding.message}


def _places(project: Project, path: str, *, is_a_run: bool) -> Places:
    with_rules = [] if is_a_run else _with_a_place_for_rules(project, path)
    place, forms = _out_of_the_way(project, destination(project, path)), rule_forms(project, with_rules, _SOME_FILES)
    detected = [] if is_a_run else detected_agents(project)
    nested = [agent for agent in detected if _keeps_nested_memory(agent)]
    finders = (role.agent for pattern in forms for role in roles_at(pattern.format("NAME")))
    served = {*nested, *with_rules, *finders}
    return {
        "reference": "" if has_no_place(project, path) else place.written,
        "reference_lies_in": place.folder,
        "rules": [
            {"agent": profile(agent).name, "path": pattern.format("NAME"), "header": header}
            for pattern, (agent, header) in forms.items()
        ],
        "nested": [f"{profile(agent).name} ({_nested_name(project, agent)})" for agent in nested],
        "unserved": [profile(agent).name for agent in detected if agent not in served],
    }


def _with_a_place_for_rules(project: Project, path: str) -> list[str]:
    """The agents to whose scoped rules the text of `path` may move. Committed text stays where git commits it."""
    forms = ((agent, rule_forms(project, [agent], _SOME_FILES)) for agent in agents_in_use(project))
    places = {agent: pattern.format("NAME") for agent, own in forms for pattern in own}
    ignored = git.ignored(project.location.root, [path, *places.values()])
    return [agent for agent, place in places.items() if path in ignored or place not in ignored]


def _keeps_nested_memory(agent: str) -> bool:
    memory = profile(agent).memory
    return memory.nested_on_demand and memory.nested_survives_compaction


def _out_of_the_way(project: Project, place: Destination) -> Destination:
    """A trim makes several files, and few maintainers want a new folder for them at the top of their project."""
    is_new = place.folder == "references" and not project.is_folder(place.folder)
    is_free = is_new and not git.ignored(project.location.root, [f"{_ASIDE}/a.md"])
    return Destination(_ASIDE, _ASIDE) if is_free else place


def _main_file(project: Project) -> str:
    """A memory file at the root, if there is one."""
    movable = (path for path in always_on_files(project) if kind_of(project, path) in MOVABLE)
    return min(movable, key=lambda path: (kind_of(project, path) is not Kind.MEMORY, path.count("/")))


def _nested_name(project: Project, agent: str) -> str:
    """That of the memory file which the agent finds at the root, or else its first."""
    names = [name for group in profile(agent).memory.groups for name in group if "/" not in name]
    return next(filter(project.real, names), names[0])


def _named_by(project: Project, paths: list[str]) -> list[str]:
    """The tests and scripts that name a file, and so may assert its phrases. Every skill is called SKILL.md."""
    names = {
        "/".join(path.split("/")[-2:]) if path.endswith("/SKILL.md") else posixpath.basename(path) for path in paths
    }
    found = git.files_holding(project.location.root, sorted(names))
    return [path for path in found if _TEST_OR_SCRIPT.search(path) and not _NO_CHECK.search(path)]
