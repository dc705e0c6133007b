"""How a file has grown, and what it has lost, since the commit that is checked out."""

from collections import Counter
from collections.abc import Collection, Generator
from contextlib import closing
from typing import NamedTuple

from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE, Kind
from token_budget.api.verify import Item, item_of
from token_budget.document.document import Document
from token_budget.edits.bring_back import bring_back
from token_budget.errors import Refusal
from token_budget.files.change import Change
from token_budget.files.checkout import Checkout
from token_budget.model.figures import as_body, as_memory, in_listing
from token_budget.model.instruction_files import sessions_with
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.verify.account import Account, Entry, accounting, finished
from token_budget.verify.texts import text_at
from token_budget.wording import counted


class _Earlier(NamedTuple):
    files: Checkout  # close it after each use
    project: Project


@query
def _at_head(project: Project) -> _Earlier:
    project.text(".gitignore")  # so that a change to it brings a new answer
    files = Checkout(project.location, project.commit())
    before = project.with_files(files)
    before.twin = project
    return _Earlier(files, before)


def _document_at_head(project: Project, path: str) -> Document | None:
    files, before = _at_head(project)
    with closing(files):
        return before.document(path) if project.commit() and files.has(path) else None


def change_since_head(project: Project, path: str) -> int:
    """The largest change that a file makes to one of the figures of `diff`. 0 for a file that the commit lacks."""
    was, now = _document_at_head(project, path), project.require(path)
    if was is None:
        return 0
    kind, (files, before) = kind_of(project, path), _at_head(project)
    sessions = [session for session in sessions_with(project, path) if session.agent]
    with closing(files):
        if kind in MEMORY_OR_RULE and sessions:
            changes = [as_memory(project, one.agent, path) - as_memory(before, one.agent, path) for one in sessions]
        else:
            changes = [now.body_tokens - was.body_tokens if kind in INVOKED else now.tokens - was.tokens]
        if kind is not Kind.MEMORY and _opening(was) != _opening(now):
            figures = (in_listing, as_body) if kind in INVOKED else (in_listing,)
            changes += [of(project, one, path) - of(before, one, path) for of in figures for one in sessions]
    return max(changes, key=abs)


def _opening(document: Document) -> tuple[object, str]:
    """All that a listing takes from a file. While it is the same, the commit need not be searched for its listings."""
    return {**document.fields, "prompt": ""}, document.body.lstrip().partition("\n")[0]


class Head:
    """What files have lost since the commit that is checked out, unsaved text counted."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def text(self, path: str) -> str:
        """A file as the commit has it; empty if it has none."""
        document = _document_at_head(self._project, path)
        return document.raw if document else ""

    def working_out(self, path: str) -> Generator[None, None, Account]:
        """It yields between small steps. If the project changes meanwhile, drop it and start again."""
        if not _may_have_lost(self._project, path):
            return Account([], [], [])
        files, before = _at_head(self._project)
        with closing(files):
            return (yield from accounting(before, self._project, path))

    def restore(self, path: str, chosen: Collection[tuple[int, str]] | None = None) -> Change:
        """Put back the lost statements with these lines and texts, or else all."""
        entries, now = finished(self.working_out(path)).entries, text_at(self._project, path)
        lost = [entry for entry in entries if _is_restorable(entry)]
        wanted = [entry for entry in lost if chosen is None or (entry.old.line, entry.old.statement.text) in chosen]
        if not wanted or now is None:
            raise Refusal(f"{path} has nothing of that to restore any more. Nothing was changed.")
        return bring_back(now, entries, wanted).merge(
            Change(notes=[f"✓ Restored {counted(len(wanted), 'statement')}."])
        )


def lost_in(found: Account) -> list[Item]:
    """What is gone, weakened or out of an agent's reach, in the order of the old file. Restore can put it back."""
    return [item_of(entry) for entry in found.entries if _is_restorable(entry)]


def _is_restorable(entry: Entry) -> bool:
    return entry.fate.is_lost or (entry.is_unreachable and entry.to[0].path != entry.old.path)


def _may_have_lost(project: Project, path: str) -> bool:
    """Whether more has happened to a file than that lines were added. It spares most edits a look at the commit."""
    before, now = _document_at_head(project, path), project.document(path)
    if before is None or now is None:
        return False
    return bool(Counter(before.body.split("\n")) - Counter(now.body.split("\n")))
