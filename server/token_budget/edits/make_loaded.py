"""Getting text to an agent that does not load it."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from token_budget.agents import profiles
from token_budget.document.document import Document
from token_budget.document.text import Edit, Span
from token_budget.edits.action import Action
from token_budget.edits.concise.toggle import add_import, goes_with_block
from token_budget.edits.import_once import import_for
from token_budget.edits.memory_text import append_to_memory
from token_budget.errors import Refusal
from token_budget.files.change import Change
from token_budget.files.paths import join
from token_budget.model.agent_settings import Session, configured
from token_budget.model.costs import file_tokens
from token_budget.model.memory_sources import Applies, sources, syntax_in
from token_budget.project.project import Project

_FIRST_KEY = re.compile(r"^( *)[\w\"']", re.MULTILINE)  # "  name", with its indent as the group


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
    for source in sources(project, session):
        if source.path == path and source.applies is Applies.NEVER:
            header = configured(project, session.agent).rules[source.rules].header
            title = f"Add front matter `{header}` ({_cost(project, session, path)})"
            yield Action(f"front-matter:{header}", title, partial(add_front_matter, project, path, header))
            return
    yield from import_action(project, session, path, for_block=goes_with_block(project, path))


def import_action(project: Project, session: Session, path: str, *, for_block: bool) -> Iterator[Action]:
    """An import that is made `for_block` goes again when concise mode is switched off."""
    host = memory_file_of(project, session.agent, session.cwd)
    can_import = syntax_in(configured(project, session.agent).memory, host) and host != path
    if can_import and " " not in (line := import_for(project, session, host, path)):
        title = f"Import {path} in {host}{' while concise mode is on' * for_block} ({_cost(project, session, path)})"
        yield Action(
            f"import:{host}", title, partial(add_import if for_block else append_to_memory, project, host, line)
        )


def _cost(project: Project, session: Session, path: str) -> str:
    return f"adds {file_tokens(project, path):,} tokens to every turn of {configured(project, session.agent).name}"


def add_front_matter(project: Project, path: str, line: str) -> Change:
    """Set one key. One that hides a skill gives up the skill's body."""
    document, key = project.require(path), line.partition(":")[0]
    change = Change().edit(document, _setting(document, key, document.encodable(line)))
    before, after = (one.front_matter.as_parsed_by("strict") for one in (document, change.after(document)))
    if key not in change.after(document).fields or (before and after.keys() != {*before, key}):
        raise Refusal(f"{path}: `{line}` would make its front matter invalid. Add it by hand. Nothing was changed.")
    if any(key == agent.skills.hidden_by for agent in profiles().values()):
        change.gives_up.append((path, Span(0, len(document.body))))
    return change


def _setting(document: Document, key: str, line: str) -> Edit:
    """In place of the key's line, or else as the last one, with the indent of the others."""
    if not document.body_start:
        return Edit(0, 0, document.native(f"---\n{line}\n---\n"))
    closing = document.raw_lines.offset(document.text.count("\n", 0, document.body_start - 1))
    first = _FIRST_KEY.search(document.front_matter.source)
    indent = first[1] if first else ""
    if known := re.search(rf"(?<=[\r\n]){indent}{re.escape(key)} *:[^\r\n]*", document.raw[:closing]):
        return Edit(*known.span(), indent + line)
    return Edit(closing, closing, document.native(f"{indent}{line}\n"))
