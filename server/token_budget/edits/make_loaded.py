"""Getting text to an agent that does not load it."""

import posixpath
from collections.abc import Iterator
from functools import partial

from token_budget.document.text import Edit
from token_budget.edits import Action
from token_budget.edits.concise.location import blocks_in
from token_budget.edits.concise.toggle import add_block, move_to_top
from token_budget.edits.memory_text import append_to_memory
from token_budget.files.change import Change
from token_budget.model.agent_settings import Setup, configured
from token_budget.model.costs import file_tokens
from token_budget.model.memory import sent_memory
from token_budget.model.memory_files import sources
from token_budget.project.project import Project, join


def memory_file_of(project: Project, agent: str, folder: str = "") -> str:
    """The memory file in a folder that an agent loads, or the one that it would."""
    for source in sources(project, Setup(agent, folder)):
        shared = "local" not in posixpath.basename(source.alias)
        if source.kind == "memory" and shared and posixpath.dirname(source.path) in (folder, join(folder, ".github")):
            return source.path
    names = configured(project, agent).memory.groups[0]
    return join(folder, next(name for name in names if "override" not in name))


def load_actions(project: Project, agent: str, path: str, folder: str = "") -> Iterator[Action]:
    """Ways to have an agent load a whole file on every turn."""
    profile = configured(project, agent)
    cost = f"adds {file_tokens(project, path):,} tokens to every turn of {profile.name}"
    for source in sources(project, Setup(agent, folder)):
        if source.path == path and source.status == "inert":
            header = profile.rules[source.rules].header
            yield Action(f"Add front matter `{header}` ({cost})", partial(_add_front_matter, project, path, header))
            return
    host = memory_file_of(project, agent, folder)
    written = posixpath.relpath(path, posixpath.dirname(host) or ".")
    if profile.memory.imports and host != path and " " not in written:
        yield Action(f"Import {path} in {host} ({cost})", partial(append_to_memory, project, host, f"@{written}"))


def _add_front_matter(project: Project, path: str, header: str) -> Change:
    document = project.require(path)
    if not document.body_start:
        return Change().edit(document, Edit(0, 0, document.native(f"---\n{header}\n---\n")))
    at = document.raw_lines.offset(document.text.count("\n", 0, document.body_start - 1))
    return Change().edit(document, Edit(at, at, document.native(header + "\n")))


def block_actions(project: Project, agent: str, path: str) -> Iterator[Action]:
    """Ways to get the concise block in `path` to an agent."""
    name = configured(project, agent).name
    if any(cut.path == path and cut.line > 1 for cut in sent_memory(project, Setup(agent)).cuts):
        yield Action(f"Move the block to the top, where it reaches {name}", partial(move_to_top, project, path))
        return
    yield from load_actions(project, agent, path)
    host = memory_file_of(project, agent)
    if not blocks_in(project, host).blocks:
        yield Action(f"Add the block to {host} too, so that it reaches {name}", partial(add_block, project, host))
