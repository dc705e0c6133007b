"""`usage`, `diff` and `verify`."""

from argparse import Namespace
from typing import TYPE_CHECKING

from token_budget.api.requests import WHOLE_USAGE, DiffRequest, UsageRequest, VerifyRequest, parse
from token_budget.cli.locate import project_around
from token_budget.cli.terminal import print_answer, print_document, print_json, say, warn, with_progress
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


def run_usage(arguments: Namespace) -> int:
    from token_budget.api.usage import usage

    answer = usage(project_around(arguments), parse(UsageRequest, vars(arguments)), with_progress)
    return print_answer(arguments.format, answer, render.usage(answer))


def run_diff(arguments: Namespace) -> int:
    from token_budget.api.diff import diff

    answer = diff(_frozen_project(arguments), parse(DiffRequest, vars(arguments)))
    as_lines = render.diff_as_markdown if arguments.format == "markdown" else render.diff
    print_answer(arguments.format, answer, as_lines(answer))
    return int(answer["over"] > 0)


def run_verify(arguments: Namespace) -> int:
    from token_budget.api.verify import capped, fails, verify
    from token_budget.report.verify import as_annotations, as_markdown, as_text

    fates = [fate.strip() for fate in (arguments.fail_on or "").split(",") if fate.strip()]
    request = parse(VerifyRequest, vars(arguments) | {"fail_on": fates})
    answer = verify(_frozen_project(arguments), request)
    if arguments.format == "json":
        print_json(capped(answer, request.limit))
    elif arguments.format == "text":
        say(*as_text(answer, request.limit, request.detail))
    elif arguments.format == "markdown":
        _print_lines(as_markdown(answer, request.limit, request.detail))
    else:
        _print_lines(as_annotations(answer, request.limit, request.fail_on))
    return int(fails(answer, request.fail_on))


def _frozen_project(arguments: Namespace) -> Project:
    project = project_around(arguments)
    project.freeze()
    return project


def _print_lines(lines: list[str]) -> None:
    print_document("".join(line + "\n" for line in lines))
