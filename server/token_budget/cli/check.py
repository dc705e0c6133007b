"""`check`: findings, their automatic fixes, and baselines."""

import os
from argparse import Namespace
from pathlib import Path

from token_budget.api.check import CheckResult, automatic_change, check, fix, include_named
from token_budget.api.projects import path_in
from token_budget.api.requests import CheckRequest, parse
from token_budget.cli import own_files
from token_budget.cli.check_formats import FORMATS
from token_budget.cli.locate import project_around, root_of
from token_budget.cli.terminal import print_document, warn, with_progress
from token_budget.files.git import repository_root
from token_budget.project.fact_cache import FactCache
from token_budget.rules import baseline

_FROM_REPOSITORY = ("sarif", "github")  # formats whose readers count paths from the repository's root


def run_check(arguments: Namespace) -> int:
    options = parse(CheckRequest, vars(arguments))
    accepted = (
        baseline.load(arguments.baseline, own_files.read(arguments.baseline, "--write-baseline"))
        if arguments.baseline
        else None
    )
    result, base = _check_projects(arguments, options)
    if arguments.write_baseline:
        own_files.write(arguments.write_baseline, baseline.dump(result.findings), baseline.load)
        warn(f"Wrote {len(result.findings):,} findings to {arguments.write_baseline}.")
    if accepted is not None:
        result.accept(accepted)
    if arguments.format in _FROM_REPOSITORY:
        result.move_under(base.relative_to(repository_root(base) or base).as_posix())
    if arguments.diff and arguments.format == "text":
        print_document(result.diff)
    else:
        FORMATS[arguments.format](result, options.limit)
    return int(not arguments.write_baseline and result.fails(options.fail_on))


def _check_projects(arguments: Namespace, options: CheckRequest) -> tuple[CheckResult, Path]:
    """The result, and the folder from which its paths count: the root, or with several projects the current one."""
    by_root: dict[Path, list[str]] = {}
    for path in arguments.paths or ["."]:
        by_root.setdefault(root_of(path), []).append(path)
    projects = [(project_around(arguments, paths[0]), paths) for paths in by_root.values()]
    base = Path(os.path.realpath(".")) if len(projects) > 1 else projects[0][0].location.root
    total = CheckResult(projects[0][0].settings().limits_body_words, root=str(base))
    for project, paths in projects:
        project.cache = None if arguments.no_cache else FactCache(project.location.root)
        request = options._replace(paths=tuple(path_in(project, path) for path in paths))
        include_named(project, request)
        total.fixed += fix(project, request) if arguments.fix and not arguments.diff else []
        if not arguments.diff:
            project.freeze()
        result, root = check(project, request, with_progress), project.location.root
        if project.cache:
            project.cache.save()
        result.move_under((root.relative_to(base) if root.is_relative_to(base) else root).as_posix())
        total.add(result)
        total.diff += automatic_change(project, request).diff() if arguments.diff else ""
    return total, base
