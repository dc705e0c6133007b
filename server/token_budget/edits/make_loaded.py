"""Getting text to an agent that does not load it."""

import posixpath
from collections.abc import Iterator
from functools import partial

from token_budget.document.text import Edit
from token_budget.edits.action import Action
from token_budget.edits.memory_text import append_to_memory
from token_budget.files.change import Change
from token_budget.files.paths import join
from token_budget.model.agent_settings import Session, configured
from token_budget.model.costs import file_tokens
from token_budget.model.memory_sources import Applies, sources
from token_budget.project.project import Project


def memory_file_of(project: Project, agent: str, folder: str = "") -> str:
    """The memory file in a folder that an agent loads, or the one that it would."""
    for source in sources(project, Session(agent, folder)):
        shared = "local" not in posixpath.basename(source.alias)
        if source.kind == "memory" and shared and posixpath.dirname(source.path) in (folder, join(folder, ".github")):
            return source.path
    names = configured(project, agent).memory.groups[0]
    return join(folder, next(name for name in names if "override" not in name))


def load_actions(project: Project, session: Session, path: str) -> Iterator[Action]:
    """Ways to have an agent load a whole file on every turn."""
    profile = configured(project, session.agent)
    cost = f"adds {file_tokens(project, path):,} tokens to every turn of {profile.name}"
    for source in sources(project, session):
        if source.path == path and source.applies is Applies.NEVER:
            header = profile.rules[source.rules].header
            title = f"Add front matter `{header}` ({cost})"
            yield Action(f"front-matter:{header}", title, partial(add_front_matter, project, path, header))
            return
    host = memory_file_of(project, session.agent, session.cwd)
    written = posixpath.relpath(path, posixpath.dirname(host) or ".")
    if profile.memory.imports and host != path and " " not in written:
        title = f"Import {path} in {host} ({cost})"
        yield Action(f"import:{host}", title, partial(append_to_memory, project, host, f"@{written}"))


def add_front_matter(project: Project, path: str, header: str) -> Change:
    document = project.require(path)
    if not document.body_start:
        return Change().edit(document, Edit(0, 0, document.native(f"---\n{header}\n---\n")))
    at = document.raw_lines.offset(document.text.count("\n", 0, document.body_start - 1))
    return Change().edit(document, Edit(at, at, document.native(header + "\n")))
