"""Runs: the commands that share one context, and what enters that context, step by step."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from token_budget import bounds
from token_budget.document.calls import CLEAR
from token_budget.errors import unknown
from token_budget.model.agent_settings import Setup
from token_budget.model.memory import loaded_paths
from token_budget.model.resolve import commands_by_name, display_name, home_of, name_key, resolve_command
from token_budget.model.steps import Step, is_followed, speckit_rank, starts_new_context, steps
from token_budget.project.discovery import INVOKED, agents_of, roles_by_path
from token_budget.project.memo import query
from token_budget.project.project import Project


class Run(NamedTuple):
    name: str
    source: str  # command, speckit or settings
    commands: tuple[str, ...]  # paths, and "" for /clear


class Event(NamedTuple):
    kind: str  # always-on, body or read
    path: str
    context: int
    depth: int = 0
    status: str = ""  # of a read: repeat; re-read (on purpose); skipped (by its guard); conditional
    source: str = ""  # the file whose step this is
    step: int = -1  # that step
    phase: int = -1  # the step of the run's first command that led here


@dataclass
class Trace:
    agent: str
    events: list[Event] = field(default_factory=list)
    alternatives: list[tuple[str, str]] = field(default_factory=list)  # a command, and one that it may go on to
    cut_short: bool = False


@query
def pipelines(project: Project) -> list[Run]:
    """The runs that no file spells out: Spec Kit's order, and those of the settings."""
    families: dict[str, dict[int, str]] = {}
    for path, roles in roles_by_path(project).items():
        if roles[0].kind in INVOKED and (rank := speckit_rank(project, path)) is not None:
            family = families.setdefault(home_of(roles[0]), {})
            if rank not in family or roles[0].kind != "subagent":
                family[rank] = path
    found = [
        Run(
            "speckit" + (f" ({home})" if len(families) > 1 else ""),
            "speckit",
            tuple(path for _, path in sorted(family.items())),
        )
        for home, family in families.items()
        if len(family) > 1
    ]
    for name, names in project.settings().pipelines.items():
        paths: list[str] = []
        for step in names:
            named = "" if name_key(step) == CLEAR else _named(project, step, paths[0] if paths else "")
            if named is not None:
                paths.append(named)
        if any(paths):
            found.append(Run(name, "settings", tuple(paths)))
    return found


def _named(project: Project, name: str, sibling: str = "") -> str | None:
    return resolve_command(project, sibling, name, kinds=INVOKED) or resolve_command(
        project, sibling, "speckit-" + name
    )


def run_of(project: Project, path: str) -> Run:
    """The run that starts with one command."""
    for pipeline in pipelines(project):
        if pipeline.source == "speckit" and path in pipeline.commands:
            return Run(display_name(project, path), "speckit", pipeline.commands[pipeline.commands.index(path) :])
    return Run(display_name(project, path), "command", (path,))


@query
def runs(project: Project) -> list[Run]:
    """Every run of more than one command."""
    found = list(pipelines(project))
    in_speckit = {path for run in found if run.source == "speckit" for path in run.commands}
    for path, roles in roles_by_path(project).items():
        if roles[0].kind in INVOKED and path not in in_speckit and _calls_commands(project, path):
            found.append(run_of(project, path))
    return found


@query
def _calls_commands(project: Project, path: str) -> bool:
    calls = [step for step in steps(project, path) if step.verb == "call" and not step.condition]
    return any(
        speckit_rank(project, step.target) is None or roles_by_path(project)[path][0].kind != "subagent"
        for step in calls
    ) and not path.endswith(".prompt.md")


def find_run(project: Project, name: str) -> Run:
    for run in pipelines(project):
        if name in (run.name, run.name.partition(" ")[0]):
            return run
    path = _named(project, name) or (name if name in roles_by_path(project) else None)
    if path is None:
        commands = {
            role.name for roles in commands_by_name(project).values() for role in roles if role.kind != "subagent"
        }
        raise unknown("command or run", name, [*(run.name for run in pipelines(project)), *sorted(commands)])
    return run_of(project, path)


@query
def trace(project: Project, run: Run, agent: str = "") -> Trace:
    """The one path through a run that takes no choice."""
    first = next(path for path in run.commands if path)
    tracer = _Tracer(project, run, agent or next(iter(agents_of(project, first)), ""))
    tracer.follow(run.commands)
    return tracer.trace


class _Tracer:
    def __init__(self, project: Project, run: Run, agent: str) -> None:
        self._project = project
        self._run = run
        self._contexts: list[set[str]] = []
        self._phase = -1
        # A command that the run names itself appears at that place, not where another command mentions it.
        self._reserved = set(run.commands)
        if len(run.commands) == 1:
            own = steps(project, run.commands[0])
            self._reserved = {step.target for step in own if step.verb == "call" and not step.condition}
        self.trace = Trace(agent)

    def follow(self, commands: Sequence[str]) -> None:
        context, pending = self._open(0), list(commands)
        while pending:
            path = pending.pop(0)
            if not path:
                context = self._open(0)
                continue
            context = self._command(Event("body", path, context), ())
            if self._run.source == "command":
                onward = [step.target for step in self._handoffs(path) if not step.condition]
                pending += [target for target in onward[-1:] if target not in self._contexts[context - 1]]

    def _handoffs(self, path: str) -> list[Step]:
        """A Copilot prompt hands off through its agent."""
        own = steps(self._project, path)
        if path.endswith(".prompt.md"):
            own += tuple(step for call in own if call.verb == "call" for step in steps(self._project, call.target))
        return [step for step in own if step.verb == "call" and step.handoff]

    def _open(self, depth: int) -> int:
        always_on = loaded_paths(self._project, Setup(self.trace.agent)) if self.trace.agent else ()
        self._contexts.append(set(always_on))
        context = len(self._contexts)
        self.trace.events.append(
            Event("always-on", always_on[0] if always_on else "", context, depth, phase=self._phase)
        )
        for path in always_on:
            for index, step in enumerate(steps(self._project, path)):
                if (
                    step.verb == "read"
                    and step.target
                    and not (step.inlined or step.condition or step.target in always_on)
                ):
                    self._read(
                        Event("read", step.target, context, depth + 1, "", path, index, self._phase), step, (path,)
                    )
        return context

    def _command(self, event: Event, stack: tuple[str, ...]) -> int:
        """Returns the context in which the caller goes on."""
        forked = starts_new_context(self._project, event.path)
        context = self._open(event.depth) if forked else event.context
        self.trace.events.append(event._replace(context=context))
        self._contexts[context - 1].add(event.path)
        after = self._steps(event.path, context, event.depth + 1, (*stack, event.path))
        return event.context if forked else after

    def _steps(self, path: str, context: int, depth: int, stack: tuple[str, ...]) -> int:
        subagents: dict[int, int] = {}
        own = steps(self._project, path)
        # A called command's errand for a subagent is no part of the run, unless it runs commands there.
        errands = {step.subagent for step in own if len(stack) > 1} - {
            0,
            *(s.subagent for s in own if s.verb == "call"),
        }
        for index, step in enumerate(own):
            if step.subagent in errands:
                continue
            if len(self.trace.events) >= bounds.RUN_STEPS or depth > bounds.RUN_DEPTH:
                self.trace.cut_short = True
                break
            if len(stack) == 1:
                self._phase = index
            if step.verb == "clear":
                context = context if step.condition else self._open(depth)
            elif step.verb not in ("read", "call"):
                self._contexts[context - 1].discard(step.target)
            elif step.verb == "call" and (step.condition or step.handoff):
                if step.condition and (path, step.target) not in self.trace.alternatives:
                    self.trace.alternatives.append((path, step.target))
            elif (
                step.target
                and step.target not in stack
                and not (step.verb == "call" and self._is_elsewhere(step, context, stack))
            ):
                if step.subagent and step.subagent not in subagents and not step.condition:
                    subagents[step.subagent] = self._open(depth)
                here = subagents.get(step.subagent, context)
                event = Event("read", step.target, here, depth, "", path, index, self._phase)
                if step.verb == "read":
                    self._read(event, step, stack)
                elif step.subagent:
                    self._command(event._replace(kind="body"), stack)
                else:
                    context = self._command(event._replace(kind="body"), stack)
        return context

    def _is_elsewhere(self, step: Step, context: int, stack: tuple[str, ...]) -> bool:
        nested = len(stack) > 1 or len(self._run.commands) > 1
        return nested and (step.target in self._reserved or step.target in self._contexts[context - 1])

    def _read(self, event: Event, step: Step, stack: tuple[str, ...]) -> None:
        loaded = self._contexts[event.context - 1]
        if step.target in loaded and step.guarded:
            status = "skipped"
        elif step.condition:
            status = "conditional"
        else:
            status = "" if step.target not in loaded else "re-read" if step.deliberate else "repeat"
        self.trace.events.append(event._replace(status=status))
        if not status:
            loaded.add(step.target)
            if is_followed(self._project, step.target):
                self._steps(step.target, event.context, event.depth + 1, (*stack, step.target))
