"""Nested memory that is plainly meant for an agent, and that it has no way to."""

import posixpath
import re

from token_budget.files.paths import join
from token_budget.model.agent_settings import Session, configured
from token_budget.model.instruction_files import read_targets
from token_budget.model.memory import always_on_paths
from token_budget.model.overlooked import is_only_shown
from token_budget.model.resolve import lies_among_instructions
from token_budget.model.scoped import LeftOut, left_out, nested_memory, scoped_parts
from token_budget.project.memo import stable_query
from token_budget.project.project import Project
from token_budget.reading.cues import cues_for


@stable_query
def stranded_memory(project: Project, agent: str) -> list[LeftOut]:
    """Only of an agent that is known to load nested memory, so that another file name would mend it."""
    session, profile = Session(agent), configured(project, agent)
    if profile.evidence != "recordings" or not profile.memory.nested_on_demand:
        return []
    paths = [
        path
        for folder, paths in nested_memory(project).items()
        if _is_worked_in(project, folder)
        and not any(project.real(join(folder, one)) for one in profile.memory.groups[0])
        for path in paths
        if _is_wanted(project, session, posixpath.basename(path))
    ]
    missed = left_out(project, session, [f"{posixpath.dirname(path)}/" for path in paths]) if paths else []
    return [one for one in missed if one.path in paths and not _has_a_stand_in(project, session, one.path)]


def _is_worked_in(project: Project, folder: str) -> bool:
    return not (is_only_shown(f"{folder}/") or "/." in f"/{folder}" or lies_among_instructions(project, folder))


@stable_query
def _is_wanted(project: Project, session: Session, name: str) -> bool:
    """The agent gets the root's file of this name, and none of its text points to the nested ones."""
    always, root = always_on_paths(project, session), project.real(name)
    read = [target for path in always for target in read_targets(project, path) if target == root]
    texts = [project.text(path) or "" for path in (*always, *read)]
    return root is not None and project.text(root) in texts and not any(_points_down(text, name) for text in texts)


def _points_down(text: str, name: str) -> bool:
    """As in `web/AGENTS.md`, "the nearest AGENTS.md" or "AGENTS.md files", unlike a title or an import."""
    for line in (line for line in text.split("\n") if name in line and not line.startswith("#")):
        cues, after = cues_for(line), line.partition(name)[2].lstrip("`* ")
        if (
            re.search(rf"[^.\s]/{re.escape(name)}", line)
            or cues.someone_elses.search(line)
            or cues.several.match(after)
        ):
            return True
    return False


def _has_a_stand_in(project: Project, session: Session, path: str) -> bool:
    """A rule for that very folder, or scoped text above it that points down."""
    folder, name = posixpath.split(path)
    return any(
        any(glob.startswith(f"{folder}/") for glob in part.scope.globs)
        or (part.scope.covers(path) and any(_points_down(sent.text, name) for sent in part.texts))
        for part in scoped_parts(project, session)
    )
