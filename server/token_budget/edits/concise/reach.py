"""Getting the concise block to an agent that does not see it."""

from collections.abc import Iterator
from functools import partial, reduce

from token_budget.agents import profile
from token_budget.edits.action import Action
from token_budget.edits.concise.location import blocks_in, status
from token_budget.edits.concise.toggle import add_block, add_block_once, if_generated, sound_status, take_out
from token_budget.edits.gate import checked
from token_budget.edits.make_loaded import import_action, memory_file_of
from token_budget.edits.memory_text import insertion, removal, safe_offset
from token_budget.errors import Refusal
from token_budget.files.change import Change
from token_budget.model.agent_settings import Session
from token_budget.model.memory import always_on_files, sent_memory
from token_budget.model.sent_twice import equal_copies
from token_budget.project.detection import detected_agents
from token_budget.project.memo import query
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


def _is_known(agent: str) -> bool:
    return profile(agent).evidence != "unverified"


@query
def unreached_agents(project: Project, file: str | None) -> list[str]:
    """The detected agents that will not see the block, although the mode is on."""
    agents = detected_agents(project) if status(project, file).on else ()
    return [agent for agent in agents if _is_known(agent) and not sees_block(project, agent)]


def reach_actions(project: Project, agent: str, path: str) -> Iterator[Action]:
    """Ways to get the block in `path` to an agent, the cheapest first. `off` takes back each of them."""
    name = profile(agent).name
    if any(cut.path == path and cut.line > 1 for cut in sent_memory(project, Session(agent)).cuts):
        title = f"Move the block to the top, where it reaches {name}"
        yield Action("concise-to-top", title, partial(_move_to_top, project, path))
        return
    host = memory_file_of(project, agent)
    if not blocks_in(project, host).blocks:
        if _serves_nobody(project, path):
            title = f"Move the block to {host}, where it reaches {name}"
            yield Action(f"concise-move:{host}", title, partial(_move, project, path, host))
        else:
            title = f"Add the block to {host} too, so that it reaches {name}"
            yield Action(f"concise-copy:{host}", title, partial(add_block_once, project, host))
    if not equal_copies(project, host):  # a line in one of them would have both sent
        yield from import_action(project, Session(agent), path, for_block=True)


def reach_all(project: Project, file: str | None) -> Change:
    """For each agent that will not see the block, the first way that works."""
    current, agents = sound_status(project, file), unreached_agents(project, file)
    if not current.on:
        raise Refusal("Concise mode is off. Nothing was changed.")
    chosen: list[Action] = []
    for agent in agents:
        if not _reaches(project, _together(chosen), agent):
            chosen.append(_first_that_works(project, agent, current.file))
    change, names = _together(chosen), " and ".join(profile(agent).name for agent in agents)
    change.notes.append(f"✓ Concise mode reaches {names or 'every detected agent already'}.")
    change.notes += [warning for document in change.edits for warning in if_generated(project, document.path)]
    return change


def _together(actions: list[Action]) -> Change:
    """Made afresh, since trying a change replaces the documents that it edits."""
    return reduce(Change.merge, (action.make() for action in actions), Change())


def _first_that_works(project: Project, agent: str, path: str) -> Action:
    problem = f"No edit here would get the block to {profile(agent).name}. Nothing was changed."
    for action in reach_actions(project, agent, path):
        try:
            if _reaches(project, checked(project, action.make()), agent):
                return action
        except Refusal as refusal:
            problem = str(refusal)
    raise Refusal(problem)


def _reaches(project: Project, change: Change, agent: str) -> bool:
    with project.trying(change):
        return sees_block(project, agent)


def _serves_nobody(project: Project, path: str) -> bool:
    """Whether no detected agent loads the file, so that a copy of the block would only be left there unread."""
    return all(map(_is_known, detected_agents(project))) and path not in always_on_files(project)


def _move(project: Project, path: str, host: str) -> Change:
    return add_block(project, host).merge(take_out(project.require(path), blocks_in(project, path).blocks))


def _move_to_top(project: Project, path: str) -> Change:
    """To just under the title, ahead of any cut."""
    document, block = project.require(path), blocks_in(project, path).blocks[0]
    title = next((one for one in document.outline.headings[:1] if one.level == 1), None)
    offset = safe_offset(document, title.end + 1 if title and not document.body[: title.start].strip() else 0)
    if block.start <= offset + 1:
        raise Refusal(f"The block is at the top of {path} already.")
    text = document.verbatim(block).replace("\r\n", "\n").replace("\r", "\n")
    return Change().edit(document, insertion(document, offset, text), removal(document, block))
