"""`concise on|off|status`."""

from argparse import Namespace

from token_budget.api.concise import ConciseState, concise_state, files_that_lack_the_block, switch
from token_budget.api.projects import path_in, write
from token_budget.api.requests import ConciseRequest
from token_budget.cli.locate import project_around
from token_budget.cli.terminal import print_json, say, warn
from token_budget.edits.gate import checked
from token_budget.errors import Refusal, UserError


def run_concise(arguments: Namespace) -> int:
    project, notes = project_around(arguments), []
    request = ConciseRequest(arguments.state, path_in(project, arguments.file) if arguments.file else None)
    if request.state != "status":
        change = switch(project, request)
        write(project, checked(project, change))
        notes = change.notes
    state = concise_state(project, request.file)
    if request.state != "status" and state["concise"] != (request.state == "on"):
        problem = f"reading it back, concise mode is not {request.state}. Another program may have changed it."
        raise Refusal(f"{state['memoryFile']}: {problem}")
    if arguments.format == "json":
        print_json({**state, "messages": notes})
    else:
        say(*(_status_lines(state) if request.state == "status" else notes))
        for warning in state["unreachable"]:
            warn(f"warning: {warning}")
        for path in files_that_lack_the_block(project, request.file):
            warn(f"To put the block in {path} too, run `token-budget concise on --file={path}`.")
    if state["damage"]:
        raise UserError(f"{state['damage']}. Mend the markers by hand.")
    return 0


def _status_lines(state: ConciseState) -> list[str]:
    lines = [f"Concise mode: {'on' if state['concise'] else 'off'}", f"Memory file: {state['memoryFile']}"]
    return lines + ([f"Last toggled: {state['lastToggled']}"] if state["lastToggled"] else [])
