"""Who writes and who reads the state file that carries a subagent's summary to later steps."""

from collections.abc import Iterable

from token_budget.model.instruction_files import instruction_files
from token_budget.model.runs import pipelines
from token_budget.model.steps import Step, is_followed, is_state_file, steps
from token_budget.project.discovery import kind_of
from token_budget.project.memo import query
from token_budget.project.project import Project


@query
def state_steps(project: Project, path: str) -> list[tuple[int, str]]:
    """The index and verb of each of a file's steps on the state file."""
    if kind_of(project, path) in ("state", "constitution"):
        return []
    found = enumerate(steps(project, path))
    return [(index, step.verb) for index, step in found if step.verb != "call" and is_state_file(project, step.written)]


def reads_state(project: Project, path: str) -> bool:
    return any(verb == "read" for _, verb in state_steps(project, path))


def writes_state(project: Project, path: str) -> bool:
    return any(verb != "read" for _, verb in state_steps(project, path))


def _leads_on(project: Project, step: Step) -> bool:
    return bool(step.target) and (step.verb == "call" or (step.verb == "read" and is_followed(project, step.target)))


def _reached(project: Project, starts: Iterable[str]) -> list[str]:
    found = dict.fromkeys(starts)
    pending = list(found)
    while pending:
        for step in steps(project, pending.pop()):
            if _leads_on(project, step) and step.target not in found:
                found[step.target] = None
                pending.append(step.target)
    return list(found)


class Neighbours:
    """What may run before and after a step, in any run that holds it."""

    def __init__(self, project: Project, path: str, index: int) -> None:
        self.reads_after = False  # in the file itself, or in one that calls it
        self.writes_before = False  # in a file that calls it
        earlier: list[str] = []
        later: list[str] = []
        pending, seen = [(path, index)], {path}
        while pending:
            file, at = pending.pop()
            self.reads_after |= any(verb == "read" and n > at for n, verb in state_steps(project, file))
            self.writes_before |= file != path and any(
                verb != "read" and n < at for n, verb in state_steps(project, file)
            )
            for n, step in enumerate(steps(project, file)):
                if _leads_on(project, step) and n != at and (n > at or not step.condition):
                    (later if n > at else earlier).append(step.target)
            for run in pipelines(project):
                if file in run.commands:
                    earlier += filter(None, run.commands[: run.commands.index(file)])
                    later += filter(None, run.commands[run.commands.index(file) + 1 :])
            for caller in instruction_files(project):
                calls = [
                    n
                    for n, step in enumerate(steps(project, caller))
                    if step.target == file and _leads_on(project, step)
                ]
                if calls and caller not in seen:
                    seen.add(caller)
                    pending.append((caller, calls[0]))
        self.earlier = [file for file in earlier if file != path]
        self.later = [file for file in _reached(project, later) if file != path]
