"""Switching concise mode on and off."""

import posixpath
import re

from token_budget.document.document import Document
from token_budget.document.markers import find_concise_blocks, marked_blocks
from token_budget.document.text import Edit, Span
from token_budget.edits.concise.block import CREATED, block_text, command_roles
from token_budget.edits.concise.location import Status, blocks_in, has_several_agents, markers, status
from token_budget.edits.memory_text import after_last_line, header_for, insertion, new_memory_file, removal, safe_offset
from token_budget.errors import Refusal
from token_budget.files.change import Change, Removal
from token_budget.files.paths import folders_down_to, is_outside
from token_budget.project.generated import generator_of
from token_budget.project.project import Project

# "Conventions", "2. Git workflow:". The group has the words before the name.
_SOURCE = re.compile(r"<!-- Source: (\S+) -->")  # as Ruler marks each part
_HOME_SECTION = re.compile(r"[\W\d]*(.*?)\b(?:conventions|workflow)\W*", re.IGNORECASE)


def _sound_status(project: Project, file: str | None) -> Status:
    current = status(project, file)
    if current.problem:
        raise Refusal(f"{current.problem}. Mend the markers by hand. Nothing was changed.")
    return current


def turn_on(project: Project, file: str | None = None) -> Change:
    current = _sound_status(project, file)
    if current.on:
        return Change(notes=[f"✓ Concise mode is already enabled in {current.file}."])
    change = add_block(project, current.file)
    if not file and has_several_agents(project):
        change.notes.append(f"Multiple agents detected → directive written to {current.file} (read by all).")
    change.notes.append(f"✓ Concise mode enabled in {current.file}.")
    if tool := generator_of(project, project.real(current.file) or current.file):
        source = _SOURCE.search(project.require(project.real(current.file) or current.file).text)
        remedy = f" Use --file={source[1]}, its source." if source else ""
        change.notes.append(f"Warning: {current.file} is generated. {tool} will overwrite the block.{remedy}")
    if not command_roles(project) and not project.settings().concise_directive:
        change.notes.append("This project has no slash commands, so concise mode will have no effect yet.")
    return change


def add_block(project: Project, path: str) -> Change:
    if is_outside(path):
        raise Refusal(f"{path} lies outside the workspace. Nothing was changed.")
    if path.lower().endswith(".toml"):
        raise Refusal(f"{path} is not a markdown file. Nothing was changed.")
    if not project.real(path):
        new_folders = sum(not project.is_folder(folder) for folder in folders_down_to(posixpath.dirname(path)))
        return new_memory_file(project, path, block_text(project, new_folders))
    document = project.require(path)
    block = document.own_words(block_text(project, in_ascii=document.encoding.is_legacy))
    change = Change().edit(document, insertion(document, _place_for_block(document), block))
    after = change.after(document)
    blocks, damage = find_concise_blocks(after, markers(project))
    if damage or len(blocks) != 1 or remove_blocks(after, blocks).result(after) != document.raw:
        raise Refusal(
            f"{path}: the block could not be removed again cleanly; check concise.directive. Nothing was changed."
        )
    return change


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
    current = _sound_status(project, file)
    change = Change(notes=[] if current.on else ["✓ Concise mode is already disabled."])
    for path in current.files:
        document, blocks = project.require(path), blocks_in(project, path).blocks
        change.merge(remove_blocks(document, blocks))
        created = CREATED.search(document.slice(blocks[0]))
        after = change.after(document)
        if created and after.text.strip() == header_for(path).strip():
            change.removals.append(Removal(after, int(created[1] or 0)))
        change.notes.append(f"✓ Concise mode disabled. {path} restored.")
    return change


def remove_blocks(document: Document, blocks: list[Span]) -> Change:
    edits: list[Edit] = []
    for block in blocks:
        edit = removal(document, block)
        edits.append(edit._replace(start=max(edit.start, edits[-1].end)) if edits else edit)
    return Change().edit(document, *edits)
