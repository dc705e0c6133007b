"""A change that was made partly on disk and partly in the editor, and when its part on disk may be taken back."""

from dataclasses import dataclass, field
from itertools import count

from token_budget.document.document import Document
from token_budget.edits.inline.restore import is_named
from token_budget.files.change import Checked
from token_budget.files.disk import Disk
from token_budget.files.transaction import Transaction
from token_budget.project.project import Project


@dataclass
class Made:
    label: str
    change: Checked
    transaction: Transaction
    in_editor: dict[str, str | None]  # the files that were left to the editor, each with its text on disk at the time
    id: int = field(default_factory=count(1).__next__)

    @property
    def paths(self) -> list[str]:
        return [*(document.path for document in self.change.edits), *(new.path for new in self.change.new_files)]

    def is_back(self, project: Project) -> bool:
        """Whether the text that left the editor's files is in them again, in the buffer and on disk."""
        for document in (document for document in self.change.edits if document.path in self.in_editor):
            saved = project.saved_text(document.path)
            is_safe_on_disk = saved == self.in_editor[document.path] or self._holds(saved, document)
            if not is_safe_on_disk or not self._holds(project.text(document.path), document):
                return False
        return True

    def _holds(self, text: str | None, document: Document) -> bool:
        words = "".join((text or "").split())  # an action on save may change white space
        return all("".join(document.raw[start:end].split()) in words for start, end, _ in self.change.edits[document])

    def take_back_on_disk(self, project: Project) -> list[str]:
        """Returns the files that stay, as one does that a saved or an unsaved text names."""
        states = (project, project.with_files(Disk(project.location.root)))

        def is_needed(path: str) -> bool:
            for state in states:
                state.refresh()
            return project.text(path) != states[1].text(path) or any(is_named(state, path) for state in states)

        return self.transaction.undo(is_needed)
