"""A change to several files, as every edit describes it."""

from dataclasses import dataclass, field
from typing import NamedTuple, NewType

from token_budget.document.document import Document
from token_budget.document.encoding import Encoding, normalise
from token_budget.document.text import Edit, Span, apply_edits
from token_budget.errors import Refusal, Unreadable
from token_budget.wording import one_line


class NewFile(NamedTuple):
    path: str
    text: str  # written in UTF-8; bytes that could not be decoded go back as they were

    @property
    def data(self) -> bytes:
        return Encoding().encode(self.text)

    @property
    def counted_text(self) -> str:
        return normalise(self.text)


class Removal(NamedTuple):
    """A file to delete, once the edits are on disk."""

    document: Document
    folders: int = 0  # how many folders above it go too, if empty


@dataclass
class Change:
    edits: dict[Document, list[Edit]] = field(default_factory=dict)
    new_files: list[NewFile] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    destinations: set[str] = field(default_factory=set)  # the files to which text moves, new or not
    # What the change is there to take away, such as a concise block or a pointer. The gate lets only that go.
    gives_up: list[tuple[str, Span]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # for the user, before it is made
    notes: list[str] = field(default_factory=list)  # for the user, once it is made

    def __bool__(self) -> bool:
        return bool(self.edits or self.new_files or self.removals)

    def edit(self, document: Document, *edits: Edit) -> "Change":
        known = self.edits.setdefault(document, [])
        known += [edit for edit in edits if edit not in known]
        return self

    def merge(self, other: "Change") -> "Change":
        for document, edits in other.edits.items():
            self.edit(document, *edits)
        for new in other.new_files:
            self._create(new)
        self.removals += other.removals
        self.destinations |= other.destinations
        self.gives_up += other.gives_up
        self.warnings += other.warnings
        self.notes += [note for note in other.notes if note not in self.notes]
        return self

    def _create(self, new: NewFile) -> None:
        """Two texts for one new file stand one after the other."""
        for index, known in enumerate(self.new_files):
            if known.path == new.path:
                gap = "\r\n" if known.text.endswith("\r\n") else "\n"
                self.new_files[index] = (
                    known if new.text in known.text else known._replace(text=known.text + gap + new.text)
                )
                return
        self.new_files.append(new)

    def result(self, document: Document) -> str:
        return apply_edits(document.raw, self.edits.get(document, ()))

    def after(self, document: Document) -> Document:
        """A document as this change leaves it."""
        try:
            return Document(document.path, self.result(document), document.encoding, previous=document)
        except Unreadable as error:
            raise Refusal(
                f"{document.path} would be unreadable after this edit: {error}. Nothing was changed."
            ) from None

    def contents(self) -> dict[str, bytes | None]:
        """The bytes of each file that it touches; None for one that it deletes."""
        return {
            **{new.path: new.data for new in self.new_files},
            **{document.path: document.encoding.encode(self.result(document)) for document in self.edits},
            **{removal.document.path: None for removal in self.removals},
        }

    def diff(self) -> str:
        from difflib import unified_diff

        def lines(text: str) -> list[str]:
            *whole, rest = normalise(text).split("\n")
            return [line + "\n" for line in whole] + ([rest + "\n\\ No newline at end of file\n"] if rest else [])

        pairs = [(f"a/{old.path}", old.raw, f"b/{old.path}", self.result(old)) for old in self.edits]
        pairs += [("/dev/null", "", f"b/{new.path}", new.text) for new in self.new_files]
        pairs += [(f"a/{gone.document.path}", gone.document.raw, "/dev/null", "") for gone in self.removals]
        diffs = (unified_diff(lines(old), lines(new), one_line(a), one_line(b)) for a, old, b, new in pairs)
        return "".join(line for diff in diffs for line in diff)


# A change that has passed `edits/gate.py`. Nothing else can be shown or written, and the type checker holds that.
Checked = NewType("Checked", Change)
