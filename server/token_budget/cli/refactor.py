"""`slim`, `extract`, `inline` and `isolate`. Each prints a diff unless `--write` is given."""

import os
from argparse import Namespace

from token_budget.api import Answer
from token_budget.api.show import find_section
from token_budget.cli.locate import open_project, split_section
from token_budget.cli.terminal import print_document, print_json, say, with_progress
from token_budget.edits.extract import move as extract_edit
from token_budget.edits.extract.parts import section_unit
from token_budget.edits.inline import restore as inline_edit
from token_budget.edits.isolate import wrap as isolate_edit
from token_budget.edits.slim import plan as slim_edit
from token_budget.edits.slim.figures import figures, summary
from token_budget.errors import UserError
from token_budget.files.change import Change, apply
from token_budget.model.instruction_files import instruction_files
from token_budget.project.discovery import INVOKED, kind_of
from token_budget.project.project import Project
from token_budget.project.speckit import is_generated
from token_budget.rules.engine import findings_in
from token_budget.wording import counted, shorten


def _finish(
    arguments: Namespace, project: Project, change: Change, lines: list[str], answer: Answer | None = None
) -> int:
    if arguments.write:
        apply(project.root, change)
    paths = {
        "changed": [document.path for document in change.edits],
        "created": [new.path for new in change.new_files],
        "removed": [removal.document.path for removal in change.removals],
    }
    if arguments.format == "json":
        return print_json(
            {**(answer or {}), **paths, "written": arguments.write, "notes": change.notes, "diff": change.diff()}
        )
    if not arguments.write:
        print_document(change.diff())
    outcome = ", ".join(f"{what} {counted(len(files), 'file')}" for what, files in paths.items() if files)
    closing = (
        "Nothing to change."
        if not change
        else f"✓ {outcome.capitalize()}."
        if arguments.write
        else "Nothing was written. Add --write to apply this."
    )
    say("" if change and not arguments.write else None, *lines, *change.notes, closing)
    return 0


def _bodies(project: Project, folder: str, *, only_oversized: bool) -> list[str]:
    files = [path for path in instruction_files(project) if folder == "." or path.startswith(folder + "/")]
    return [
        path
        for path in with_progress(files, "Measuring")
        if kind_of(project, path) in INVOKED and project.document(path)
        if not only_oversized or any(finding.rule == "oversized-body" for finding in findings_in(project, path))
    ]


def slim(arguments: Namespace) -> int:
    names = arguments.files or ["."]
    project = open_project(arguments, names[0])
    chosen: list[str] = []
    generated: list[str] = []
    for name in names:
        if not os.path.isdir(name):
            chosen.append(project.require(project.locate(name)).path)
            extract_edit.destination(project, chosen[-1])
            continue
        for path in _bodies(project, project.locate(name), only_oversized=not (arguments.target and arguments.files)):
            (generated if is_generated(project, path) else chosen).append(path)
    paths = list(dict.fromkeys(chosen))
    plan = slim_edit.slim(project, paths, arguments.target)
    answer = figures(project, paths, plan)
    reason = "Spec Kit generated it, and editing it gets in the way of upgrades. Name it to slim it all the same."
    answer["skipped"] = [{"path": path, "reason": reason} for path in generated if path not in paths]
    lines = []
    for file in answer["files"]:
        lines.append(
            f"{file['path']}: "
            + (summary(file) if file["moves"] else f"{counted(file['before']['words'], 'word')}, unchanged")
        )
        for move in file["moves"]:
            when = "every run" if move["every_run"] else "when needed"
            lines.append(f"  {move['words']:>5,} words, {when:<11}  {shorten(move['title'], 50)} → {move['reference']}")
        lines += [f"  Still large. {file['reason']}"] if file["reason"] else []
    lines += [f"{skipped['path']}: left alone. {reason}" for skipped in answer["skipped"]]
    lines += [f"Total: {summary(answer['total'])}."] if len(paths) > 1 else []
    lines += [f"The target of {arguments.target}% is out of reach."] if answer["target_met"] is False else []
    return _finish(arguments, project, plan.change, lines, answer)


def extract(arguments: Namespace) -> int:
    file, section = split_section(arguments.file)
    if section is None:
        raise UserError(f"Name a section, as in {file}#Examples. `token-budget show {file}` lists them.")
    project = open_project(arguments, file)
    document = project.require(project.locate(file))
    change = extract_edit.extract(project, document.path, [section_unit(document, find_section(document, section))])
    return _finish(arguments, project, change, [])


def inline(arguments: Namespace) -> int:
    file, section = split_section(arguments.file)
    project = open_project(arguments, file)
    document, change = project.require(project.locate(file)), Change()
    for found in inline_edit.pointers(project, document.path):
        if section is None or find_section(document, section).span.covers(found.span):
            change.merge(inline_edit.inline(project, document.path, found))
    return _finish(arguments, project, change, [])


def isolate(arguments: Namespace) -> int:
    project = open_project(arguments, arguments.file)
    names = [name.strip() for name in arguments.steps.split(",")]
    return _finish(arguments, project, isolate_edit.isolate(project, project.locate(arguments.file), names), [])
