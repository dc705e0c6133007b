"""Every cost of a project, each with the files that make it up. `diff` compares two of these."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from token_budget.agents.profile import INVOKED
from token_budget.model.agent_settings import Session
from token_budget.model.commands import display_name
from token_budget.model.costs import always_on, body_tokens, on_invocation
from token_budget.model.listing import listing
from token_budget.model.loads import Via
from token_budget.model.memory import SentText, with_imports
from token_budget.model.runs import Run, Source, long_runs, run_of, sessions_running
from token_budget.model.shipping import shipped_packages
from token_budget.model.totals import OnDemand, charges, on_demand, read_at_start
from token_budget.model.trace import Trace
from token_budget.project.detection import detected_agents
from token_budget.project.project import Project
from token_budget.project.roles import role_of, roles_by_path

FigureKind = Literal["always_on", "scoped", "invocation", "every_run", "run"]


class Subject(NamedTuple):
    kind: FigureKind
    name: str = ""  # of an agent, a package or a pipeline
    path: str = ""  # or else of a command
    agent: str = ""  # for a package


class Figure(NamedTuple):
    name: str
    by_file: Counter[str]
    own: tuple[int, ...] = ()  # of a run: its tokens without those that each context starts with, and its contexts


def figures(project: Project) -> dict[Subject, Figure]:
    found = {}
    for session in (*map(Session, detected_agents(project)), *shipped_packages(project)):
        name = session.packages[0] if session.packages else session.agent
        sent = _by_file(always_on(project, session))
        found[Subject("always_on", name, agent=session.agent)] = Figure(name, sent)
        with_reads = _with_reads(sent, read_at_start(project, session))
        found[Subject("every_run", name, agent=session.agent)] = Figure(name, with_reads)
    for path, roles in roles_by_path(project).items():
        if roles[0].kind in INVOKED and project.document(path) and not project.is_excluded(path):
            found |= _of_command(project, path)
    for run in long_runs(project):
        is_named = run.source is not Source.COMMAND
        found[Subject("run", run.name) if is_named else Subject("run", path=run.first)] = _of_run(project, run)
    return found


def of_a_short_run(project: Project, path: str) -> Figure:
    """A command that leads to no other is no run, but has a figure to compare with once it does."""
    return _of_run(project, run_of(project, path))


def as_memory(project: Project, agent: str, path: str) -> int:
    """What a memory file or a rule adds with its imports, whether it is always on or scoped."""
    return _by_file(with_imports(project, agent, path).files).total()


def as_body(project: Project, session: Session, path: str) -> int:
    return body_tokens(project, path, session.agent)


def in_listing(project: Project, session: Session, path: str) -> int:
    return sum(sent.tokens for sent in listing(project, session).sent if sent.path == path)


def _by_file(texts: Iterable[SentText]) -> Counter[str]:
    tokens = Counter[str]()
    for sent in texts:
        tokens[sent.path] += sent.tokens
    return tokens


def _of_command(project: Project, path: str) -> dict[Subject, Figure]:
    session, name = sessions_running(project, path)[0], display_name(project, path)
    role = role_of(project, path, session.agent) or roles_by_path(project)[path][0]
    own = _by_file(on_invocation(project, role._replace(agent=session.agent)))
    return {
        Subject("invocation", path=path): Figure(name, own),
        Subject("every_run", path=path): Figure(name, _with_reads(own, on_demand(project, session, path))),
    }


def _with_reads(sent: Counter[str], demanded: OnDemand) -> Counter[str]:
    tokens = sent.copy()
    for read in demanded.reads:
        tokens[read.load.path] += read.tokens
    return +tokens


def _of_run(project: Project, run: Run) -> Figure:
    session, tokens = sessions_running(project, run.first)[0], Counter[str]()
    loads = list(Trace(project, session, branches=False).of_run(run))
    for charge in charges(project, session, loads):
        if charge.load.via is Via.ALWAYS_ON and session.agent:
            tokens.update(_by_file(always_on(project, session)))
        else:
            tokens[charge.load.path] += charge.tokens
    own = charges(project, session, (load for load in loads if load.via is not Via.ALWAYS_ON and not load.at_start))
    return Figure(run.name, +tokens, (sum(one.tokens for one in own), max(load.context for load in loads)))
