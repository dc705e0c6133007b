"""The reads that some run makes of a file that is already in its context."""

from collections.abc import Iterator
from typing import NamedTuple

from token_budget.files.paths import folders_down_to
from token_budget.model.agent_settings import Session
from token_budget.model.context import Outcome
from token_budget.model.loads import Load
from token_budget.model.memory import always_on_files
from token_budget.model.runs import Run, every_run
from token_budget.model.steps import Site, place_of, steps
from token_budget.model.trace import loads_of, runs_to_trace, start
from token_budget.project.memo import query, stable_query
from token_budget.project.places import leaves_behind
from token_budget.project.project import Project


class RepeatedRead(NamedTuple):
    site: Site
    target: str
    earlier: Site
    always_on_for: str  # the agent, if the earlier load happens in every session
    chain: tuple[str, ...]  # otherwise the commands from there to here
    in_every_run: bool  # of some command, as opposed to under a condition
    restated_at: tuple[Site, ...] = ()  # later orders for the same read, which the same guard has to cover


def _every_load(project: Project) -> Iterator[tuple[str, Load]]:
    for session in dict.fromkeys(session for sessions in always_on_files(project).values() for session in sessions):
        yield from _of_its_folder(session, start(project, session).loads)
    for run, session in runs_to_trace(project, every_run(project)):
        yield from _named_again(project, run, session)


@stable_query
def _named_again(project: Project, run: Run, session: Session) -> list[tuple[str, Load]]:
    loads = loads_of(project, run, session)
    return list(_of_its_folder(session, [load for load in loads if load.outcome in (Outcome.REPEAT, Outcome.RESTATED)]))


def _of_its_folder(session: Session, loads: list[Load]) -> Iterator[tuple[str, Load]]:
    """Text above a folder also serves an agent that starts elsewhere, and has none of that folder's memory."""
    folders = [f"{folder}/" for folder in folders_down_to(session.cwd) if folder]
    for load in loads:
        site, earlier = load.site, load.earlier
        memory = earlier.site.path if earlier and earlier.invocation < 0 else ""
        if not (site and any(memory.startswith(one) and not site.path.startswith(one) for one in folders)):
            yield session.agent, load


def _is_ordered_again(project: Project, load: Load) -> bool:
    if load.outcome is not Outcome.RESTATED or load.site is None or load.is_possible:
        return False
    return not steps(project, load.site.path)[load.site.step].never_repeats


def _is_on_one_line(project: Project, site: Site, other: Site) -> bool:
    """As in "AGENTS.md or CLAUDE.md", where one is a link to the other."""
    return site.path == other.path and place_of(project, site).line == place_of(project, other).line


@query
def repeated_reads(project: Project) -> dict[str, list[RepeatedRead]]:
    found: dict[Site, RepeatedRead] = {}
    latest: dict[tuple[str, str], Site] = {}  # by command and file
    for agent, load in _every_load(project):
        first = latest.get((load.command, load.path))
        if (
            first
            and load.site
            and _is_ordered_again(project, load)
            and load.site not in (first, *found[first].restated_at)
        ):
            found[first] = found[first]._replace(restated_at=(*found[first].restated_at, load.site))
        if load.outcome is Outcome.REPEAT and load.site and load.earlier:
            if leaves_behind(load.site.path, load.earlier.site.path):
                continue
            if first and first != load.site and _is_on_one_line(project, first, load.site):
                continue
            always_on_for = agent if load.earlier.invocation < 0 else ""
            repeat = RepeatedRead(load.site, load.path, load.earlier.site, always_on_for, load.chain, False)
            repeat = found.setdefault(load.site, repeat)
            latest[load.command, load.path] = load.site
            found[load.site] = repeat._replace(in_every_run=repeat.in_every_run or not load.is_possible)
    by_path: dict[str, list[RepeatedRead]] = {}
    for site, repeat in sorted(found.items()):
        by_path.setdefault(site.path, []).append(repeat)
    return by_path


@query
def repeated_reads_in(project: Project, path: str) -> list[RepeatedRead]:
    return repeated_reads(project).get(path, [])
