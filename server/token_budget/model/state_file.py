"""Who writes and who reads the state file that carries a subagent's summary to later steps."""

import posixpath
from dataclasses import dataclass, field

from token_budget.agents.profile import Kind
from token_budget.document.encoding import decode, normalise
from token_budget.errors import Unreadable
from token_budget.files.git import is_blob
from token_budget.model.instruction_files import gives_orders, instruction_files
from token_budget.model.loads import Via
from token_budget.model.runs import Run, every_run, sessions_running
from token_budget.model.steps import Site, steps
from token_budget.model.trace import Trace, loads_of
from token_budget.project.file_lists import state_names
from token_budget.project.memo import query, stable_query
from token_budget.project.project import Project
from token_budget.project.roles import roles_by_path
from token_budget.reading.step import Step, Verb


@dataclass
class Around:
    """What the runs that hold a write of the state file do before and after it."""

    readers_before: set[Site] = field(default_factory=set)
    is_read_later: bool = False
    is_written_before: bool = False  # by another file, on every run
    later_commands: dict[str, None] = field(default_factory=dict)


def is_state_file(project: Project, written: str) -> bool:
    return posixpath.basename(written) in state_names(project)


@query
def state_steps(project: Project, path: str) -> dict[Site, Verb]:
    own = enumerate(steps(project, path) if gives_orders(project, path) else ())
    return {Site(path, index): step.verb for index, step in own if step.verb and is_state_file(project, step.written)}


def reads_state(project: Project, path: str) -> bool:
    return Verb.READ in state_steps(project, path).values()


@query
def state_readers(project: Project) -> set[Site]:
    found = (state_steps(project, path) for path in instruction_files(project))
    return {site for own in found for site, does in own.items() if does is Verb.READ}


@query
def around_writes(project: Project) -> dict[Site, Around]:
    found: dict[Site, Around] = {}
    for run in every_run(project):
        if _touches_state(project, run):
            _note_run(project, run, found)
    return found


@stable_query
def _touches_state(project: Project, run: Run) -> bool:
    loads = loads_of(project, run, sessions_running(project, run.first)[0])
    return any(
        verb is not Verb.READ for load in loads if load.path for verb in state_steps(project, load.path).values()
    )


def _note_run(project: Project, run: Run, found: dict[Site, Around]) -> None:
    reads: set[Site] = set()
    writes: dict[Site, bool] = {}  # whether each is only possible

    def on_step(site: Site, step: Step, possible: bool) -> None:
        if step.verb is Verb.READ and site in state_steps(project, site.path):
            reads.add(site)
            for write in writes:
                found[write].is_read_later = True
        elif site in state_steps(project, site.path):
            around = found.setdefault(site, Around())
            around.readers_before |= reads
            around.is_written_before |= any(one.path != site.path and not maybe for one, maybe in writes.items())
            writes[site] = possible

    for load in Trace(project, sessions_running(project, run.first)[0], on_step=on_step).of_run(run):
        for write in writes if load.via is Via.BODY else ():
            found[write].later_commands[load.path] = None


@query
def _state_files(project: Project) -> list[str]:
    return [path for path, roles in roles_by_path(project).items() if roles[0].kind is Kind.STATE]


@query
def _committed_ids(project: Project) -> dict[str, bytes]:
    return project.committed_ids(_state_files(project))


def differs_from_commit(project: Project, path: str) -> bool:
    """False for a state file that the last commit lacks."""
    committed, document = _committed_ids(project).get(path), project.require(path)
    return committed is not None and not is_blob(committed, document.encoding.encode(document.raw))


@query
def _committed(project: Project) -> dict[str, bytes]:
    return project.committed(_state_files(project))


@query
def committed_state(project: Project, path: str) -> str:
    """A state file's text in the last commit."""
    try:
        return normalise(decode(_committed(project).get(path, b""))[0])
    except Unreadable:
        return ""
