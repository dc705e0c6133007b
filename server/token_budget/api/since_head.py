"""How a file has grown, and what it has lost, since the commit that is checked out."""

from collections import Counter
from collections.abc import Collection, Generator
from contextlib import closing, suppress

from token_budget.agents.profile import INVOKED
from token_budget.api.verify import Item, item_of
from token_budget.document.document import Document
from token_budget.edits.bring_back import bring_back
from token_budget.errors import Refusal, Unreadable
from token_budget.files import git
from token_budget.files.change import Change
from token_budget.project.memo import query
from token_budget.project.project import Project, decode_within_bounds
from token_budget.project.roles import kind_of
from token_budget.verify.account import Account, Entry, accounting, finished
from token_budget.verify.texts import text_at
from token_budget.wording import counted


def change_since_head(project: Project, path: str) -> int:
    """In tokens, of a command's body or any other file as a whole. 0 for a file that the commit lacks."""
    of_body = kind_of(project, path) in INVOKED
    before, document = _tokens_at_head(project, path, of_body), project.require(path)
    return 0 if before is None else _tokens(document, of_body) - before


def _tokens(document: Document, of_body: bool) -> int:
    return document.body_tokens if of_body else document.tokens


@query
def _tokens_at_head(project: Project, path: str, of_body: bool) -> int | None:
    document = _document_at_head(project, path)
    return _tokens(document, of_body) if document else None


class Head:
    """What files have lost since the commit that is checked out, unsaved text counted."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._at: tuple[git.Revision, Project] | None = None
        self._commit = ""

    def text(self, path: str) -> str:
        """A file as the commit has it; empty if it has none."""
        document = _document_at_head(self._project, path)
        return document.raw if document else ""

    def working_out(self, path: str) -> Generator[None, None, Account]:
        """It yields between small steps. If the project changes meanwhile, drop it and start again."""
        if not _may_have_lost(self._project, path):
            return Account([], [], [])
        revision, before = self._earlier()
        with closing(revision):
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

    def _earlier(self) -> tuple[git.Revision, Project]:
        if self._at is None or self._commit != self._project.commit():
            self._commit = self._project.commit()
            revision = git.Revision(self._project.location, self._commit)
            self._at = revision, self._project.with_files(revision)
            self._at[1].twin = self._project
        return self._at


def lost_in(found: Account) -> list[Item]:
    """What is gone, weakened or out of an agent's reach, in the order of the old file. Restore can put it back."""
    return [item_of(entry) for entry in found.entries if _is_restorable(entry)]


def _is_restorable(entry: Entry) -> bool:
    return entry.fate.is_lost or (entry.is_unreachable and entry.to[0].path != entry.old.path)


@query
def _document_at_head(project: Project, path: str) -> Document | None:
    with suppress(Unreadable, KeyError):
        return Document(path, *decode_within_bounds(project.committed([path])[path]))
    return None


def _may_have_lost(project: Project, path: str) -> bool:
    """Whether more has happened to a file than that lines were added. It spares most edits a look at the commit."""
    before, now = _document_at_head(project, path), project.document(path)
    if before is None or now is None:
        return False
    return bool(Counter(before.body.split("\n")) - Counter(now.body.split("\n")))
