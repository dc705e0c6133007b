"""`concise on|off|status`."""

from argparse import Namespace

from token_budget.cli.locate import open_project
from token_budget.cli.terminal import print_json, say, warn
from token_budget.edits.concise.location import status
from token_budget.edits.concise.toggle import turn_off, turn_on
from token_budget.errors import Refusal, UserError
from token_budget.files.change import apply


def concise(arguments: Namespace) -> int:
    project, state = open_project(arguments), arguments.state
    file = project.locate(arguments.file) if arguments.file else None
    notes, warnings = [], []
    if state != "status":
        change = (turn_on if state == "on" else turn_off)(project, file)
        apply(project.root, change)
        project.refresh(thoroughly=True)
        notes = change.notes
    current = status(project, file)
    if state != "status" and current.on != (state == "on"):
        raise Refusal(
            f"{current.file}: reading it back, concise mode is not {state}. Another program may have changed it."
        )
    if current.on:
        from token_budget.rules.checks.concise_unreachable import unreached

        warnings = [finding.message for finding in unreached(project, file)]
    if arguments.format == "json":
        figures = {"concise": current.on, "memoryFile": current.file, "lastToggled": current.toggled}
        print_json({**figures, "damage": current.problem, "unreachable": warnings, "messages": notes})
    elif state == "status":
        say(f"Concise mode: {'on' if current.on else 'off'}", f"Memory file: {current.file}")
        say(current.toggled and f"Last toggled: {current.toggled}")
    else:
        say(*notes)
    for warning in warnings if arguments.format == "text" else ():
        warn(f"warning: {warning}")
    if current.problem:
        raise UserError(f"{current.problem}. Mend the markers by hand.")
    return 0
