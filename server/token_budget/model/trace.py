"""Going through a run step by step. This is the only traversal: findings, timelines, totals and hovers all read it.

A step that only some runs take is followed in a branch of the context, so nothing in it counts as loaded afterwards.
A command that may be called is followed there too, but not the commands that it may call in turn.
"""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from token_budget import bounds
from token_budget.agents import profile
from token_budget.agents.profile import INVOKED, Kind
from token_budget.model.agent_settings import Session
from token_budget.model.context import AT_START, Context, Origin, Outcome, is_followed
from token_budget.model.costs import file_tokens, past_read_limit
from token_budget.model.declared_steps import forked_into
from token_budget.model.loads import Load, Via
from token_budget.model.memory import sent_memory
from token_budget.model.resolve import is_installed, lies_among_instructions
from token_budget.model.runs import Run, Source, sessions_running
from token_budget.model.start import Start, always_on_start
from token_budget.model.steps import Site, steps
from token_budget.project.memo import query, stable_query
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution, kind_of
from token_budget.reading.step import Certainty, Step, Verb

_BY_MEMORY = AT_START - 1  # the invocation to which the reads that memory orders belong


@dataclass
class _Invocation:
    command: str
    number: int
    leads_on: bool  # whether the run goes on with this command's hand-off
    is_possible: bool = False  # a choice that the text names, and not a step
    handoffs: list[tuple[Site, Step]] = field(default_factory=list)
    sent: set[str] = field(default_factory=set)  # the bodies that the program has sent with the command's own


class _Frame(NamedTuple):
    """Where the walk stands."""

    context: Context
    invocation: _Invocation
    depth: int = 0
    in_manual: bool = False  # a document that is read for what it says, so that the commands it names are not run
    conditions: int = 0  # that lie between the run's start and here

    @property
    def possible(self) -> bool:
        return self.conditions > 0

    def branch(self) -> "_Frame":
        return _Frame(self.context.branch(), self.invocation, self.depth, self.in_manual, self.conditions + 1)


# Like a recursive generator, but it hands its callee to `Trace._flatten`, so that no chain of calls is too deep.
_Walk: TypeAlias = Iterator["Load | _Walk"]


class Trace:
    """The loads of a run, in order."""

    def __init__(
        self,
        project: Project,
        session: Session,
        *,
        calls: bool = True,
        branches: bool = True,
        on_step: Callable[[Site, Step, bool], None] | None = None,
    ) -> None:
        """Without `calls` it stays in one command. `on_step` is told of each step, and whether it is only possible."""
        self._project = project
        self._session = session
        self._calls, self._branches, self._on_step = calls, branches, on_step
        self._contexts = 0
        self._phase = -1
        self._first = ""
        self._open_files: set[str] = set()
        self._tried: set[str] = set()  # the files that have been followed in a branch
        self._named_by_run: set[str] = set()
        self.is_cut = False

    def of_run(self, run: Run) -> Iterator[Load]:
        return self._flatten(self._run(run))

    def of_memory(self, context: Context, paths: list[str]) -> Iterator[Load]:
        frames = [_Frame(context, _Invocation(path, _BY_MEMORY, False), 1) for path in paths]
        return self._flatten(self._steps(frame.invocation.command, frame) for frame in frames)

    def _flatten(self, walk: _Walk) -> Iterator[Load]:
        stack, room = [walk], bounds.RUN_LOADS
        while stack and not self.is_cut:
            item = next(stack[-1], None)
            if isinstance(item, Load):
                room -= 1
                self.is_cut = room < 0
                yield item
            elif item is None:
                stack.pop()
            else:
                stack.append(item)

    def _run(self, run: Run) -> _Walk:
        self._first = run.first
        # A command that the run names itself appears at that place, not where another command calls it.
        own_calls = (step.target for step in steps(self._project, run.first) if step.certainty is Certainty.ORDERED)
        self._named_by_run = set(own_calls if run.source is Source.COMMAND else run.commands)
        frame = _Frame(Context(0, ChainMap()), _Invocation("", AT_START, False))
        yield self._restart(frame, subagent="" if kind_of(self._project, run.first) is Kind.SUBAGENT else None)
        for path in run.commands:
            yield (
                self._command(path, None, frame, leads_on=run.source is Source.COMMAND)
                if path
                else self._restart(frame)
            )

    def _restart(self, frame: _Frame, *, subagent: str | None = None) -> _Walk:
        """Make the frame's context a new one. `subagent` is the name of a built-in one, or "" for any other."""
        context, project, session = frame.context, self._project, self._session
        begun = start(project, session) if subagent is None else _subagent_start(project, session, subagent)
        context.restart(begun.files, guards_constitution=begun.guards_constitution)
        if not frame.possible:
            context.number = self._contexts = self._contexts + 1
            for load in begun.loads:
                if self._branches or not load.is_possible:
                    yield load._replace(context=context.number, depth=load.depth + frame.depth, phase=self._phase)

    def _command(
        self, path: str, site: Site | None, caller: _Frame, *, leads_on: bool, is_choice: bool = False
    ) -> _Walk:
        frame = caller
        if (subagent := forked_into(self._project, path)) is not None:
            frame = frame._replace(context=Context(frame.context.number, ChainMap()))
            yield self._restart(frame, subagent=subagent)
        helps = site.path if site and steps(self._project, site.path)[site.step].helps_caller else ""
        frame = frame._replace(invocation=_Invocation(path, frame.context.invoke(path, helps), leads_on, is_choice))
        yield self._load(path, Via.BODY, Certainty.ORDERED, site, frame)
        yield self._steps(path, frame._replace(depth=frame.depth + 1))
        handoffs = frame.invocation.handoffs
        taken = next((one for one in reversed(handoffs) if leads_on and not one[1].is_possible), None)
        for where, step in sorted(handoffs, key=lambda one: one is taken):
            certainty = Certainty.ORDERED if (where, step) == taken else Certainty.POSSIBLE
            if walk := self._call(
                where, step._replace(certainty=certainty), caller._replace(invocation=frame.invocation)
            ):
                yield walk

    def _steps(self, path: str, frame: _Frame, *, is_quoted: bool = False) -> _Walk:
        """A document or another command's body is often read only for what it says. Then none of its steps is sure."""
        self._open_files.add(path)
        subagents = {0: frame}
        is_brief = frame.possible and not self._on_step
        for index, step in (_in_a_branch if is_brief else _in_order)(
            self._project, path, self._session.agent, is_quoted
        ):
            if path == self._first:
                self._phase = index
            if self._on_step:
                self._on_step(Site(path, index), step, frame.possible or step.is_possible)
            if not _is_taken(step, path, frame.invocation):
                continue
            if step.subagent not in subagents and step.target:
                subagents[step.subagent] = self._subagent_frame(path, step.subagent, frame)
                yield self._start_subagent(subagents[step.subagent], frame.context, step.built_in)
            if walk := self._step(Site(path, index), step, subagents.get(step.subagent, frame)):
                yield walk
        self._open_files.discard(path)
        if not (frame.possible or is_quoted) and (smallest := _smallest_branch(self._project, path)):
            yield self._load(smallest, Via.BRANCH, Certainty.ORDERED, None, frame)

    def _start_subagent(self, frame: _Frame, parent: Context, built_in: str) -> _Walk:
        if not (self._session.agent and profile(self._session.agent).subagents.inherits_context):
            yield self._restart(frame, subagent=built_in)
            return
        context = frame.context
        context.files, context.commands = parent.files.new_child(), list(parent.commands)
        context.guards_constitution = parent.guards_constitution
        if not frame.possible:
            context.number = self._contexts = self._contexts + 1
            yield self._load("", Via.INHERITED, Certainty.CERTAIN, None, frame, parent=parent.number)

    def _subagent_frame(self, path: str, number: int, frame: _Frame) -> _Frame:
        own = (step for step in steps(self._project, path) if step.subagent == number and step.target)
        conditions = frame.conditions or int(all(step.is_possible for step in own))
        return frame._replace(context=Context(frame.context.number, ChainMap()), conditions=conditions)

    def _step(self, site: Site, step: Step, frame: _Frame) -> _Walk | None:
        match step.verb:
            case Verb.CALL | Verb.CLEAR if frame.in_manual:
                return None
            case Verb.READ:
                is_new = step.target and step.target not in self._open_files
                return self._read(site, step, frame) if is_new else None
            case Verb.CALL if step.certainty is Certainty.CERTAIN:
                return self._started(site, step, frame)
            case Verb.CALL if step.handoff and not step.subagent:
                later = step._replace(certainty=Certainty.POSSIBLE) if frame.possible else step
                frame.invocation.handoffs.append((site, later))
            case Verb.CALL:
                return self._call(site, step, frame)
            case Verb.CLEAR:
                return self._restart(frame) if self._calls and not step.is_possible else None
            case _:
                frame.context.write(step.target)
        return None

    def _read(self, site: Site, step: Step, frame: _Frame) -> _Walk:
        if step.is_possible:
            frame = frame.branch()
        if frame.possible and not self._branches:
            return
        # A case within a case is too far from any run to be called a repeat. So is most that a mere choice reads.
        in_choice = frame.invocation.is_possible and not is_constitution(self._project, step.target)
        if frame.conditions > 1 or (in_choice and self._is_from_another_command(step.target, frame)):
            step = step._replace(never_repeats=True)
        origin = Origin(site, frame.invocation.number)
        outcome, earlier = frame.context.read(self._project, step, step.certainty, origin)
        if earlier and outcome is Outcome.REPEAT and _was_cut(self._project, self._session, step.target, earlier):
            outcome = Outcome.REREAD
        via = Via.ATTACHMENT if step.certainty is Certainty.CERTAIN else Via.READ
        opens_branch = step.is_possible and frame.conditions == 1
        load = self._load(step.target, via, step.certainty, site, frame, outcome=outcome, opens_branch=opens_branch)
        if earlier and outcome is Outcome.REPEAT:
            chain = frame.context.commands[earlier.invocation :] if earlier.invocation >= 0 else ()
            load = load._replace(earlier=earlier, chain=tuple(chain))
        yield load
        # A procedure that an earlier command has read is carried out again all the same.
        is_due = outcome is Outcome.NEW or (earlier is not None and AT_START < earlier.invocation < origin.invocation)
        if is_due and is_followed(self._project, step.target) and self._may_enter(step.target, frame.possible):
            if earlier:
                frame.context.files[step.target] = origin
            is_instruction = is_installed(step.written) or lies_among_instructions(self._project, step.target)
            is_manual = not (step.is_carried_out or is_instruction)
            is_quoted = is_manual or (not step.is_carried_out and kind_of(self._project, step.target) in INVOKED)
            frame = frame._replace(depth=frame.depth + 1, in_manual=is_manual)
            yield self._steps(step.target, frame, is_quoted=is_quoted)

    def _is_from_another_command(self, path: str, frame: _Frame) -> bool:
        earlier = frame.context.files.get(path)
        return earlier is not None and earlier.invocation != AT_START

    def _started(self, site: Site, step: Step, frame: _Frame) -> _Walk:
        """A body that the program sends with the command's own, as one invocation."""
        if not frame.context.holds(step.target):
            frame.context.files[step.target] = Origin(site, frame.invocation.number)
            frame.invocation.sent.add(step.target)
            yield self._load(step.target, Via.BODY, Certainty.CERTAIN, site, frame)
            yield self._steps(step.target, frame._replace(depth=frame.depth + 1))

    def _call(self, site: Site, step: Step, frame: _Frame) -> _Walk | None:
        target = step.target
        is_elsewhere = target in self._named_by_run and (site.path != self._first or step.is_possible)
        if not self._calls or is_elsewhere or target in self._open_files or frame.context.holds(target):
            return None
        if (step.is_possible and frame.possible) or not self._may_enter(target, step.is_possible or frame.possible):
            return None
        frame = frame.branch() if step.is_possible else frame
        is_choice = frame.invocation.is_possible or (step.is_possible and not step.is_skippable)
        return self._command(target, site, frame, leads_on=step.handoff and not frame.possible, is_choice=is_choice)

    def _may_enter(self, path: str, in_a_branch: bool) -> bool:
        """Each file is followed in one branch at most, which keeps a trace as short as the call graph."""
        if not in_a_branch:
            return True
        is_first = self._branches and path not in self._tried
        self._tried.add(path)
        return is_first

    def _load(self, path: str, via: Via, certainty: Certainty, site: Site | None, frame: _Frame, **more: Any) -> Load:
        certainty, command = Certainty.POSSIBLE if frame.conditions else certainty, frame.invocation.command
        return Load(path, via, certainty, frame.context.number, frame.depth, command, site, self._phase, **more)


@query
def _smallest_branch(project: Project, path: str) -> str:
    """Of the files among which a router picks; empty if this is no router."""
    files = {step.target for step in steps(project, path) if step.rule == "labelled-case" and step.verb is Verb.READ}
    return min(sorted(files), key=partial(file_tokens, project)) if len(files) > 1 and all(files) else ""


@stable_query
def _cut_memory(project: Project, session: Session) -> set[str]:
    return {cut.path for cut in sent_memory(project, session).cuts}


def _was_cut(project: Project, session: Session, path: str, origin: Origin) -> bool:
    """Whether only a part of a file has arrived, so that the next read may bring the rest."""
    if not session.agent or origin.site.step < 0:
        return bool(session.agent) and path in _cut_memory(project, session)
    was_sent = session.agent in steps(project, origin.site.path)[origin.site.step].sent_by
    return not was_sent and past_read_limit(project, path, session.agent) is not None


def _is_taken(step: Step, path: str, invocation: _Invocation) -> bool:
    """The program expands nothing in a file that the model reads. Memory starts no subagent by itself."""
    if invocation.number == _BY_MEMORY:
        return step.certainty is not Certainty.CERTAIN and not step.subagent
    is_preload = step.verb is Verb.CALL and path in invocation.sent
    return step.certainty is not Certainty.CERTAIN or path == invocation.command or is_preload


def runs_to_trace(project: Project, runs: Iterable[Run]) -> Iterator[tuple[Run, Session]]:
    """Tracing each part of a very long run again would take quadratic time."""
    covered: set[tuple[str, Session]] = set()
    for run in runs:
        for session in sessions_running(project, run.first):
            if run.source is not Source.COMMAND or (run.first, session) not in covered:
                covered.update((path, session) for path in _commands_if_long(project, run, session))
                yield run, session


def traced_runs(project: Project, runs: Iterable[Run]) -> Iterator[tuple[Run, Session, list[Load]]]:
    """With the loads that each run always makes."""
    return ((run, session, _sure_loads(project, run, session)) for run, session in runs_to_trace(project, runs))


@stable_query
def _sure_loads(project: Project, run: Run, session: Session) -> list[Load]:
    return [load for load in loads_of(project, run, session) if not load.is_possible]


@stable_query
def _commands_if_long(project: Project, run: Run, session: Session) -> list[str]:
    commands = [load.path for load in loads_of(project, run, session) if load.via is Via.BODY and not load.is_possible]
    return commands if len(commands) > bounds.RUN_COMMANDS else []


@query
def loads_of(project: Project, run: Run, session: Session) -> list[Load]:
    """Kept, so that an edit has only the runs traced again that it changes."""
    return list(Trace(project, session).of_run(run))


@query
def start(project: Project, session: Session) -> Start:
    """A new context: the always-on text, and the files that it has the agent read in every session."""
    sent = always_on_start(project, session)
    context = sent.context(0)
    reads = Trace(project, session, calls=False).of_memory(context, list(sent.files))
    loads = [*sent.loads, *(load._replace(at_start=True) for load in reads)]
    files = {path: origin and origin._replace(invocation=AT_START) for path, origin in context.files.items()}
    return Start(files, loads, sent.guards_constitution)


def _subagent_start(project: Project, session: Session, built_in: str) -> Start:
    """Most subagents get the memory, but they seldom make the reads that it orders."""
    if session.agent and built_in in profile(session.agent).subagents.without_memory:
        return Start({}, [Load("", Via.ALWAYS_ON, Certainty.CERTAIN, 0, has_memory=False)])
    return always_on_start(project, session)


@query
def _in_order(project: Project, path: str, agent: str, is_quoted: bool) -> list[tuple[int, Step]]:
    """A file's steps as one agent takes them. What its program sends comes with the body, before any other."""
    written = (step._replace(certainty=Certainty.POSSIBLE) if is_quoted else step for step in steps(project, path))
    own = enumerate(step._replace(certainty=step.certainty_for(agent)) for step in written)
    return sorted(own, key=lambda one: one[1].certainty is not Certainty.CERTAIN)


@query
def _in_a_branch(project: Project, path: str, agent: str, is_quoted: bool) -> list[tuple[int, Step]]:
    """Without the steps that lead nowhere from there: those on missing files, and the commands that it may call."""
    own = (one for one in _in_order(project, path, agent, is_quoted) if one[1].target or one[1].verb is Verb.CLEAR)
    return [(index, step) for index, step in own if step.verb is not Verb.CALL or step.handoff or not step.is_possible]
