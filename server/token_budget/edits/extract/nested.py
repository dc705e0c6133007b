"""Moving memory to a memory file in a folder, which some agents load when they work there."""

import posixpath
from collections.abc import Sequence

from token_budget.agents import profile
from token_budget.agents.profile import Kind
from token_budget.document.document import Document
from token_budget.document.text import Span
from token_budget.edits.extract.move import appended, moved_text
from token_budget.edits.extract.places import real_place
from token_budget.edits.import_once import import_for
from token_budget.edits.make_loaded import memory_file_of
from token_budget.errors import Refusal, UserError
from token_budget.files.change import Change
from token_budget.files.paths import join
from token_budget.model.agent_settings import Session
from token_budget.model.memory import always_on_files, always_on_paths
from token_budget.project.detection import SHARED_MEMORY
from token_budget.project.places import roles_at
from token_budget.project.project import Project
from token_budget.project.roles import roles_of


def to_nested_memory(
    project: Project, document: Document, span: Span, globs: Sequence[str], sessions: Sequence[Session]
) -> tuple[Change, str, list[Session]]:
    """The change without the edit of `document`, the file that gets the text, and the sessions that it serves."""
    folder = real_place(project, join(globs[0].partition("*")[0]))
    if len(globs) > 1 or not folder or not project.is_folder(folder):
        raise UserError(f"--to nested needs one folder of this project as --paths, and {', '.join(globs)} is none.")
    if not sessions:
        raise Refusal(f"No detected agent loads {document.path}, or would load one like it. Nothing was changed.")
    target = real_place(project, _memory_file(project, document.path, folder, sessions))
    change = appended(project, target, moved_text(project, document, span, target))
    change.destinations.add(target)
    starts = always_on_files(project).get(document.path, ())
    on_demand = [one.agent for one in sessions if profile(one.agent).memory.nested_on_demand]
    with project.trying(Change(new_files=change.new_files)):
        if target == document.path or any(target in always_on_paths(project, start) for start in starts):
            raise Refusal(f"{target} is loaded whenever {document.path} is. Name a folder below. Nothing was changed.")
        reached = {agent for agent in on_demand if target in always_on_paths(project, Session(agent, folder))}
        for agent in dict.fromkeys(one for one in on_demand if one not in reached and profile(one).memory.imports):
            host = memory_file_of(project, agent, folder)
            if host == target:  # it has no text yet
                reached.add(agent)
            elif real_place(project, host) == host and posixpath.dirname(target) == folder:
                change.merge(appended(project, host, import_for(project, Session(agent, folder), host, target) + "\n"))
                reached.add(agent)
    served = [one for one in sessions if one.agent in reached and profile(one.agent).memory.nested_survives_compaction]
    return change, target, served


def _memory_file(project: Project, source: str, folder: str, sessions: Sequence[Session]) -> str:
    """Named as the source is, or else as the memory that brings it in."""
    own = [role.alias for role in roles_of(project, source) if role.kind is Kind.MEMORY]
    theirs = [memory_file_of(project, session.agent, session.cwd) for session in sessions]
    names = map(posixpath.basename, [*sorted(own, key=lambda alias: alias != source), *theirs, SHARED_MEMORY])
    for path in (join(folder, name) for name in names):
        if {role.kind for role in roles_at(path)} == {Kind.MEMORY}:
            return path
    raise Refusal(f"No agent loads a memory file in {folder}. Nothing was changed.")
