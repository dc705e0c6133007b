"""Getting the concise block to an agent that does not see it."""

from collections.abc import Iterator
from functools import partial

from token_budget.agents import profile
from token_budget.edits.action import Action
from token_budget.edits.concise.location import blocks_in
from token_budget.edits.concise.toggle import add_block
from token_budget.edits.make_loaded import load_actions, memory_file_of
from token_budget.edits.memory_text import insertion, removal, safe_offset
from token_budget.errors import Refusal
from token_budget.files.change import Change
from token_budget.model.agent_settings import Session
from token_budget.model.memory import sent_memory
from token_budget.project.project import Project


def sees_block(project: Project, agent: str) -> bool:
    """Whether a whole block is in the agent's always-on text."""
    sent = sent_memory(project, Session(agent))
    cuts = {cut.path: cut.line for cut in sent.cuts}
    for path in {file.path for file in sent.files}:
        for block in blocks_in(project, path).blocks[:1]:
            if path not in cuts or project.require(path).line_of(block.end) <= cuts[path]:
                return True
    return False


def reach_actions(project: Project, agent: str, path: str) -> Iterator[Action]:
    """Ways to get the block in `path` to an agent."""
    name = profile(agent).name
    if any(cut.path == path and cut.line > 1 for cut in sent_memory(project, Session(agent)).cuts):
        title = f"Move the block to the top, where it reaches {name}"
        yield Action("concise-to-top", title, partial(_move_to_top, project, path))
        return
    yield from load_actions(project, Session(agent), path)
    host = memory_file_of(project, agent)
    if not blocks_in(project, host).blocks:
        title = f"Add the block to {host} too, so that it reaches {name}"
        yield Action(f"concise-copy:{host}", title, partial(add_block, project, host))


def _move_to_top(project: Project, path: str) -> Change:
    """To just under the title, ahead of any cut."""
    document, block = project.require(path), blocks_in(project, path).blocks[0]
    title = next((one for one in document.outline.headings[:1] if one.level == 1), None)
    offset = safe_offset(document, title.end + 1 if title and not document.body[: title.start].strip() else 0)
    if block.start <= offset + 1:
        raise Refusal(f"The block is at the top of {path} already.")
    text = document.verbatim(block).replace("\r\n", "\n").replace("\r", "\n")
    return Change().edit(document, insertion(document, offset, text), removal(document, block))
