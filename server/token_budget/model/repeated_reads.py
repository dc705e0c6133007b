"""Reads of a file that is already in context, along every path that a run can take.

Runs are not enumerated, since commands that all call each other have too many. Instead, what is loaded flows along
the calls until nothing new reaches any command.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from token_budget import bounds
from token_budget.document.markers import CONSTITUTION_GUARD
from token_budget.model.agent_settings import Setup
from token_budget.model.instruction_files import instruction_files, memory_files
from token_budget.model.memory import loaded_paths, sent_memory
from token_budget.model.runs import pipelines
from token_budget.model.steps import Step, is_followed, is_standing, located_steps, starts_new_context, steps
from token_budget.project.discovery import INVOKED, agents_of, detected_agents, is_constitution, kind_of
from token_budget.project.memo import firewall, query
from token_budget.project.project import Project


class Origin(NamedTuple):
    """How a file came into context."""

    path: str
    step: int  # the step in `path`; -1 if the agent loads `path` by itself
    agent: str = ""  # set if it is always on
    chain: tuple[str, ...] = ()  # the commands from there to here
    condition: str = ""


class Reload(NamedTuple):
    step: int
    target: str
    origin: Origin


_Loaded = dict[str, Origin]


@firewall
def has_guard_line(project: Project, agent: str) -> bool:
    """Whether the agent's memory guards the constitution for all commands."""
    documents = map(project.document, loaded_paths(project, Setup(agent)))
    return any(
        not document.in_fence(at)
        for document in documents
        if document and (at := document.body.find(CONSTITUTION_GUARD)) >= 0
    )


@firewall
def _imports(project: Project, setup: Setup) -> list[tuple[str, Origin]]:
    """Each load of an always-on file, repeats included."""
    found = []
    for load in sent_memory(project, setup).loads:
        located = located_steps(project, load.parent) if load.parent else ()
        index = next((index for index, (span, _) in enumerate(located) if 0 <= span.start - load.at <= 1), -1)
        found.append((load.path, Origin(load.parent or load.path, index, setup.agent)))
    return found


@query
def reloads(project: Project) -> dict[str, list[Reload]]:
    flow = _Flow(project)
    flow.settle()
    found: dict[str, list[Reload]] = {}
    for (path, _), reload in sorted(flow.found.items()):
        found.setdefault(path, []).append(reload)
    return found


@query
def reloads_in(project: Project, path: str) -> list[Reload]:
    return reloads(project).get(path, [])


@query
def _flow_steps(project: Project, path: str) -> list[tuple[int, Step]]:
    """The steps that can bring a standing file into context or take one out."""
    return [
        (index, step)
        for index, step in enumerate(steps(project, path))
        if step.verb in ("call", "clear")
        or (step.target and (is_standing(step.target) or is_constitution(project, step.target)))
    ]


class _Flow:
    def __init__(self, project: Project) -> None:
        self._project = project
        files = [path for path in instruction_files(project) if kind_of(project, path) not in ("state", "constitution")]
        self._steps = {path: _flow_steps(project, path) for path in files}
        self._memory = memory_files(project)
        self._pipelines = pipelines(project)
        reads = Counter(step.target for own in self._steps.values() for _, step in own if step.verb == "read")
        self._followed = {target for target in reads if target in self._steps and is_followed(project, target)}
        self._tracked = {target for target, times in reads.items() if times > 1 or target in self._memory}
        self._constitutions = {target for target in reads if is_constitution(project, target)}
        self._effects: dict[str, dict[str, Origin | None]] = {}
        self._entries: dict[str, _Loaded] = {}
        self._pending: dict[str, None] = {}
        self._always_on: dict[str, _Loaded] = {}
        self.found: dict[tuple[str, int], Reload] = {}

    def settle(self) -> None:
        for setup in dict.fromkeys(setup for setups in self._memory.values() for setup in setups):
            loaded = self._through_memory(setup)
            if not setup.cwd:
                self._always_on[setup.agent] = loaded
        for path, own in self._steps.items():
            if own and kind_of(self._project, path) in INVOKED:
                self._enter(path, self._fresh(path))
        for run in self._pipelines:
            calls = [(-1, Step("call" if path else "clear", path)) for path in run.commands]
            self._walk("", calls, {}, spread=True)
        while self._pending:
            path = next(iter(self._pending))
            del self._pending[path]
            self._walk(path, self._steps[path], dict(self._entries[path]), spread=True)

    def _fresh(self, path: str) -> _Loaded:
        """What a new context holds for the agents that run a file."""
        agents = agents_of(self._project, path) if path else ()
        return {
            target: origin for agent in reversed(agents) for target, origin in self._always_on.get(agent, {}).items()
        }

    def _through_memory(self, setup: Setup) -> _Loaded:
        loaded: _Loaded = {}
        for path, origin in _imports(self._project, setup):
            if path in loaded and origin.step >= 0 and path in self._tracked | self._memory.keys():
                self.found.setdefault((origin.path, origin.step), Reload(origin.step, path, loaded[path]))
            if not self._project.is_excluded(origin.path):
                loaded.setdefault(path, origin)
        for path in list(loaded):
            for index, step in self._steps.get(path, ()):
                if step.verb != "read" or step.inlined or step.subagent or step.target == path:
                    continue
                if step.target in loaded:
                    if step.form != "at" or not loaded[step.target].agent:
                        self._note(path, index, step, loaded[step.target])
                elif not step.condition and not step.partial:
                    loaded[step.target] = Origin(path, index, setup.agent)
        return {target: origin for target, origin in loaded.items() if target in self._tracked}

    def _enter(self, path: str, loaded: _Loaded) -> None:
        if not self._steps.get(path):
            return
        if path not in self._entries:
            self._entries[path] = {}
            self._pending[path] = None
        entry = self._entries[path]
        for target in loaded.keys() - entry.keys():
            origin = loaded[target]
            if path not in origin.chain:
                entry[target] = origin if origin.agent else origin._replace(chain=(*origin.chain, path))
                self._pending[path] = None

    def _effect(self, path: str, depth: int) -> dict[str, Origin | None]:
        """What running a file leaves loaded, or (None) no longer loaded as it is on disk."""
        if path not in self._effects and depth <= bounds.RUN_DEPTH:
            self._effects[path] = {}
            before = dict.fromkeys(self._tracked, Origin("", -1))
            cleared = self._walk(path, self._steps.get(path, ()), before, spread=False, depth=depth)
            loaded = self._walk(path, self._steps.get(path, ()), {}, spread=False, depth=depth)
            self._effects[path] = {**dict.fromkeys(self._tracked - cleared.keys()), **loaded}
        return self._effects.get(path, {})

    def _walk(
        self, path: str, own: Sequence[tuple[int, Step]], loaded: _Loaded, *, spread: bool, depth: int = 0
    ) -> _Loaded:
        """Go through a file's steps. With `spread`, note reloads and pass on what is loaded."""
        contexts = {0: loaded}
        for index, step in own:
            if step.subagent not in contexts:
                contexts[step.subagent] = self._fresh(path) if spread else {}
            here, target = contexts[step.subagent], step.target
            if step.verb == "clear":
                here.clear()
                here.update(self._fresh(path) if spread else {})
            elif step.verb == "call":
                if not starts_new_context(self._project, target):
                    self._descend(path, step, here, spread, depth)
            elif step.verb != "read":
                here.pop(target, None)
            elif target != path:
                origin = here.get(target)
                if origin and spread:
                    self._note(path, index, step, origin)
                counts = not step.partial and (not step.condition or target in self._constitutions)
                if (
                    target in self._tracked
                    and counts
                    and not (origin and (origin.agent or (origin.path == path and not origin.condition)))
                ):
                    here[target] = Origin(path, index, "", (path,), step.condition)
                if target in self._followed:
                    self._descend(path, step, here, spread, depth)
        return loaded

    def _descend(self, caller: str, step: Step, loaded: _Loaded, spread: bool, depth: int) -> None:
        if spread:
            self._enter(step.target, {target: origin for target, origin in loaded.items() if target != step.target})
        if step.condition or step.handoff:
            return
        for target, earlier in loaded.items() if step.verb == "call" and spread else ():
            if earlier.chain and step.target not in earlier.chain:
                loaded[target] = earlier._replace(chain=(*earlier.chain, step.target))
        for target, origin in self._effect(step.target, depth + 1).items():
            if origin is None:
                loaded.pop(target, None)
            elif target not in loaded and origin.path != caller:
                loaded[target] = origin

    def _note(self, path: str, index: int, step: Step, origin: Origin) -> None:
        # Two reads under different conditions in one file may well be alternatives.
        # For a file other than the constitution, the first is often just an overview that the second spells out.
        alternatives = origin.path == path and step.condition not in ("", origin.condition)
        alternatives = alternatives and (bool(origin.condition) or step.target not in self._constitutions)
        if step.guarded or step.deliberate or alternatives or (origin.path, origin.step) == (path, index):
            return
        if step.inlined or step.target not in self._constitutions or not self._has_guard_line(path):
            self.found[path, index] = Reload(index, step.target, origin)

    def _has_guard_line(self, path: str) -> bool:
        agents = agents_of(self._project, path) or detected_agents(self._project)
        return bool(agents) and all(has_guard_line(self._project, agent) for agent in agents)
