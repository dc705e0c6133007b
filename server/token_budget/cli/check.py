"""`check`: findings, their automatic fixes, and baselines."""

import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from token_budget.cli import check_formats
from token_budget.cli.locate import open_project, root_of
from token_budget.cli.terminal import print_document, warn, with_progress
from token_budget.document.encoding import decode
from token_budget.edits.guard.read import add_guard_line
from token_budget.errors import Refusal, Unreadable, UserError
from token_budget.files import disk
from token_budget.files.change import Change, apply
from token_budget.model.instruction_files import instruction_files
from token_budget.project.discovery import INVOKED, kind_of, roles_by_path
from token_budget.project.project import Project, join
from token_budget.project.speckit import is_generated
from token_budget.rules import baseline
from token_budget.rules.engine import findings_in, fixes_for, prepare
from token_budget.rules.finding import SEVERITIES, Finding

_FIX_ROUNDS = 5


class _Selection:
    """The part of one project that was asked for."""

    def __init__(self, arguments: Namespace, paths: list[str]) -> None:
        self.project = open_project(arguments, paths[0])
        self.named = {self.project.locate(path) for path in paths}

    def files(self) -> list[str]:
        folders, roles = tuple(name + "/" for name in self.named), roles_by_path(self.project)
        return [
            path
            for path in instruction_files(self.project)
            if "." in self.named
            or path in self.named
            or path.startswith(folders)
            or any(role.alias.startswith(folders) for role in roles.get(path, ()))
        ]

    def findings(self) -> list[Finding]:
        return [found for path in with_progress(self.files(), "Checking") for found in findings_in(self.project, path)]

    def fixes(self, guard_line: bool) -> Change:
        change = Change()
        for finding in self.findings():
            path = finding.place.path
            if path in self.named or not is_generated(self.project, path):
                if finding.rule in ("duplicate-constitution", "duplicate-load", "concise-malformed"):
                    for action in fixes_for(self.project, finding):
                        change.merge(action.make() if action.automatic else Change())
            elif guard_line and finding.rule == "duplicate-constitution":
                change.merge(add_guard_line(self.project, path))
        return change

    def fix(self, guard_line: bool) -> set[str]:
        changed: set[str] = set()
        for _ in range(_FIX_ROUNDS):
            if not (change := self.fixes(guard_line)):
                break
            apply(self.project.root, change)
            changed.update((document.path for document in change.edits), (new.path for new in change.new_files))
            self.project.refresh(thoroughly=True)
        return changed

    def body_words(self) -> Iterator[int]:
        for path in self.files():
            if kind_of(self.project, path) in INVOKED and (document := self.project.document(path)):
                yield document.body_words


def _under(folder: str, finding: Finding) -> Finding:
    related = tuple((place._replace(path=join(folder, place.path)), note) for place, note in finding.related)
    return finding._replace(place=finding.place._replace(path=join(folder, finding.place.path)), related=related)


def check(arguments: Namespace) -> int:
    by_root: dict[Path, list[str]] = {}
    for path in arguments.paths or ["."]:
        by_root.setdefault(root_of(path), []).append(path)
    selections = [_Selection(arguments, paths) for paths in by_root.values()]
    accepted = baseline.load(arguments.baseline, _read(arguments.baseline)) if arguments.baseline else None
    result = check_formats.Result(word_limit=selections[0].project.settings().limits_body_words)
    for selection in selections:
        prepare(selection.project, lambda paths: with_progress(paths, "Reading"))
        if arguments.diff:
            result.diff += selection.fixes(arguments.guard_line).diff()
        elif arguments.fix:
            result.fixed += sorted(selection.fix(arguments.guard_line))
        folder = _shown_root(selection.project) if len(selections) > 1 else ""
        result.body_words += selection.body_words()
        result.findings += [_under(folder, finding) if folder else finding for finding in selection.findings()]
    if arguments.write_baseline:
        _write(arguments.write_baseline, baseline.dump(result.findings))
        warn(f"Wrote {len(result.findings):,} findings to {arguments.write_baseline}.")
    if accepted is not None:
        new = baseline.beyond(accepted, result.findings)
        result.accepted, result.findings = len(result.findings) - len(new), new
    if arguments.diff and arguments.format == "text":
        print_document(result.diff)
    else:
        check_formats.FORMATS[arguments.format](result, arguments.limit)
    failing = SEVERITIES[SEVERITIES.index(arguments.fail_on) :]
    return int(not arguments.write_baseline and any(finding.severity in failing for finding in result.findings))


def _shown_root(project: Project) -> str:
    """With several projects in one call, paths count from the current folder."""
    inside = project.root.is_relative_to(os.path.realpath("."))
    return (project.root.relative_to(os.path.realpath(".")) if inside else project.root).as_posix()


def _read(name: str) -> str:
    try:
        data = disk.read(name)
        if data is None:
            raise Unreadable("no such file; make one with --write-baseline")
        return decode(data)[0]
    except Unreadable as error:
        raise UserError(f"{name}: {error}.") from None


def _write(name: str, text: str) -> None:
    """Only a baseline is ever replaced, so a slip of the hand costs no other file."""
    target = Path(os.path.realpath(name))
    try:
        if not target.exists():
            disk.create(target, text.encode())
            return
        if old := _read(name).strip():
            baseline.load(name, old)
        disk.replace(disk.writable(target.parent, target.name), target.read_bytes(), text.encode())
    except OSError as error:
        raise Refusal(f"Could not write {name}: {error.strerror or error}.") from None
