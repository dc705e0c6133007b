"""Switching concise mode on and off."""

import posixpath
import re
from collections.abc import Iterator

from token_budget.agents import profile
from token_budget.document.document import Document
from token_budget.document.markers import find_concise_blocks, marked_blocks
from token_budget.document.text import Edit, Span
from token_budget.edits.concise.block import CREATED, MARKED_IMPORT, block_text, command_roles, import_text
from token_budget.edits.concise.location import (
    Status,
    blocks_in,
    candidates,
    has_several_agents,
    markers,
    side_file,
    status,
)
from token_budget.edits.import_once import import_line
from token_budget.edits.memory_text import (
    after_last_line,
    append_to_memory,
    header_for,
    insertion,
    new_memory_file,
    removal,
    safe_offset,
)
from token_budget.errors import Refusal
from token_budget.files.change import Change, Removal
from token_budget.files.paths import folders_down_to, is_outside, join
from token_budget.model.agent_settings import Session
from token_budget.model.memory import always_on_paths, sent_memory
from token_budget.model.sent_twice import equal_copies, loads, pasting_agents
from token_budget.project.detection import detected_agents
from token_budget.project.generated import generator_of
from token_budget.project.project import Project

# "Conventions", "2. Git workflow:". The group has the words before the name.
_SOURCE = re.compile(r"<!-- Source: (\S+) -->")  # as Ruler marks each part
_HOME_SECTION = re.compile(r"[\W\d]*(.*?)\b(?:conventions|workflow)\W*", re.IGNORECASE)


def sound_status(project: Project, file: str | None) -> Status:
    current = status(project, file)
    if current.problem:
        raise Refusal(f"{current.problem}. Mend the markers by hand. Nothing was changed.")
    return current


def turn_on(project: Project, file: str | None = None) -> Change:
    current = sound_status(project, file)
    if current.on:
        return Change(notes=[f"✓ Concise mode is already enabled in {current.file}."])
    change = add_block_once(project, current.file)
    if not file and has_several_agents(project):
        change.notes.append(f"Multiple agents detected → directive written to {current.file} (read by all).")
    change.notes.append(f"✓ Concise mode enabled in {current.file}.")
    change.notes += if_generated(project, current.file)
    for copy in equal_copies(project, current.file):
        change.notes += [f"{copy} has it too, since Copilot sends equal files only once.", *if_generated(project, copy)]
    if not command_roles(project) and not project.settings().concise_directive:
        change.notes.append("This project has no slash commands, so concise mode will have no effect yet.")
    return change


def if_generated(project: Project, path: str) -> Iterator[str]:
    real = project.real(path) or path
    if tool := generator_of(project, real):
        source = _SOURCE.search(project.require(real).text)
        remedy = f" Use --file={source[1]}, its source." if source else ""
        yield f"Warning: {path} is generated. {tool} will overwrite the block.{remedy}"


def add_block_once(project: Project, host: str) -> Change:
    """If an agent has the block and would get it again with `host`, the others import it from a side file."""
    agents = [one for one in detected_agents(project) if pasting_agents(project) and loads(project, Session(one), host)]
    waiting = [one for one in agents if not _has_block(project, one)]
    served = [one for one in pasting_agents(project) if one in agents and one not in waiting]
    if not served or equal_copies(project, host) or project.real(side := side_file(host)):
        return add_block(project, host)
    lines = {profile(one).memory.imports and import_line(one, host, side, alone=True) for one in waiting}
    if len(lines) != 1 or "" in lines:
        return add_block(project, host)
    note = f"{host} imports the block from {side}, so that {profile(served[0]).name} does not get it twice."
    return add_block(project, side).merge(add_import(project, host, lines.pop())).merge(Change(notes=[note]))


def _has_block(project: Project, agent: str) -> bool:
    return any(blocks_in(project, path).blocks for path in always_on_paths(project, Session(agent)))


def add_block(project: Project, path: str) -> Change:
    if is_outside(path):
        raise Refusal(f"{path} lies outside the workspace. Nothing was changed.")
    if path.lower().endswith(".toml"):
        raise Refusal(f"{path} is not a markdown file. Nothing was changed.")
    if not project.real(path):
        return new_memory_file(path, block_text(project, _new_folders(project, path)))
    document = project.require(path)
    block = document.encodable(block_text(project, in_ascii=document.encoding.is_legacy))
    change, edit = Change(), insertion(document, _place_for_block(document), block)
    for one in (document, *map(project.require, equal_copies(project, document.path))):
        change.edit(one, edit)
    after = change.after(document)
    blocks, damage = find_concise_blocks(after, markers(project))
    if damage or len(blocks) != 1 or remove_blocks(after, blocks).result(after) != document.raw:
        raise Refusal(
            f"{path}: the block could not be removed again cleanly; check concise.directive. Nothing was changed."
        )
    return change


def add_import(project: Project, host: str, line: str) -> Change:
    """A line in `host` that lasts as long as the mode is on."""
    new_folders = None if project.real(host) else _new_folders(project, host)
    return append_to_memory(project, host, import_text(line, new_folders))


def _new_folders(project: Project, path: str) -> int:
    return sum(not project.is_folder(folder) for folder in folders_down_to(posixpath.dirname(path)))


def _place_for_block(document: Document) -> int:
    titles = [heading for heading in document.outline.headings if heading.level == 1]
    foreign = marked_blocks(document)
    homes = []
    for heading, span in document.sections:
        top_level = heading.level == 1 or (
            heading.level == 2 and all(span.start < other.start for other in titles[1:2])
        )
        named = _HOME_SECTION.fullmatch(heading.title[:80])
        if top_level and named and not any(block.holds(span.start) for block in foreign):
            homes.append((bool(named[1]), span))
    if not homes or min(homes)[1].end == len(document.body):
        return safe_offset(document)
    return safe_offset(document, after_last_line(document, min(homes)[1]))


def turn_off(project: Project, file: str | None = None) -> Change:
    current, change = sound_status(project, file), Change()
    files = [one for path in current.files for one in (path, *equal_copies(project, path))]
    for path in dict.fromkeys([*files, *candidates(project)]):
        blocks = blocks_in(project, path).blocks if path in files else []
        imports = (
            span
            for target in ([file, side_file(file)] if file else [None])
            for span in marked_imports(project, path, target)
        )
        if ours := sorted([*blocks, *imports]):
            change.merge(take_out(project.require(path), ours))
            change.notes.append(f"✓ Concise mode disabled. {path} restored.")
    change.notes += _imports_left(project, change)
    return change or Change(notes=["✓ Concise mode is already disabled."])


def marked_imports(project: Project, path: str, target: str | None) -> Iterator[Span]:
    """The lines that `add_import` put into a file: those that import `target`, or else all."""
    if document := project.document(path):
        for found in MARKED_IMPORT.finditer(document.body):
            imported = join(posixpath.dirname(path), found[1])
            if target in (None, project.real(imported) or imported) and not document.in_fence(found.start()):
                yield Span(*found.span())


def take_out(document: Document, ours: list[Span]) -> Change:
    """Remove our text, and the file too if it was made for that and nobody has added to it."""
    change = remove_blocks(document, ours)
    created = next(filter(None, (CREATED.search(document.slice(span)) for span in ours)), None)
    after = change.after(document)
    if created and after.text.strip() == header_for(document.path).strip():
        change.removals.append(Removal(after, int(created[1] or 0)))
    return change


def goes_with_block(project: Project, path: str) -> bool:
    """Whether `off` would remove a file."""
    blocks = blocks_in(project, path).blocks
    return bool(blocks and take_out(project.require(path), blocks).removals)


def _imports_left(project: Project, change: Change) -> list[str]:
    """An import without our mark is the user's own line, so it stays even when its file goes."""
    gone = {removed.document.path for removed in change.removals}
    agents = detected_agents(project) if gone else ()
    sent = (file for agent in agents for file in sent_memory(project, Session(agent)).files)
    return [
        f"Warning: {file.parent} still imports {file.path}, which is gone with the block. Remove that line."
        for file in sent
        if file.path in gone and file.parent and not any(marked_imports(project, file.parent, file.path))
    ]


def remove_blocks(document: Document, blocks: list[Span]) -> Change:
    spans: list[Span] = []
    for block in blocks:  # neighbours go as one, since they share the line end between them
        is_neighbour = spans and document.body[spans[-1].end : block.start] in ("\n", "\n\n")
        spans.append(Span(spans.pop().start, block.end) if is_neighbour else block)
    edits: list[Edit] = []
    for span in spans:
        edit = removal(document, span)
        edits.append(edit._replace(start=max(edit.start, edits[-1].end)) if edits else edit)
    return Change(gives_up=[(document.path, block) for block in blocks]).edit(document, *edits)
