"""`usage` and `diff`."""

from argparse import Namespace
from typing import TYPE_CHECKING

from token_budget.api.requests import WHOLE_USAGE, DiffRequest, UsageRequest, parse
from token_budget.cli.locate import project_around
from token_budget.cli.terminal import print_json, say, warn, with_progress
from token_budget.project.project import Project
from token_budget.report import history as render

if TYPE_CHECKING:
    from token_budget.api.usage import Usage


def usage_if_asked(arguments: Namespace, project: Project) -> "Usage | None":
    """For `--usage`."""
    if not vars(arguments).get("usage"):
        return None
    from token_budget.api.usage import usage

    answer = usage(project, WHOLE_USAGE, with_progress)
    if not answer["requests"]:
        warn(render.usage(answer)[0])
    return answer


def _usage(arguments: Namespace) -> int:
    from token_budget.api.usage import usage

    answer = usage(project_around(arguments), parse(UsageRequest, vars(arguments)), with_progress)
    if arguments.format == "json":
        return print_json(answer)
    say(*render.usage(answer))
    return 0


def _diff(arguments: Namespace) -> int:
    from token_budget.api.diff import diff

    answer = diff(project_around(arguments), parse(DiffRequest, vars(arguments)))
    if arguments.format == "json":
        print_json(answer)
    else:
        say(*(render.diff_as_markdown if arguments.format == "markdown" else render.diff)(answer))
    return int(answer["over"] > 0)


COMMANDS = {"usage": _usage, "diff": _diff}
