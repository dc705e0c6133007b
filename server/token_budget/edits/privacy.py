"""Text that git commits stays in such files, and text that it ignores stays out of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product

from token_budget.document.document import Document
from token_budget.edits.extract.places import real_place, reference_pattern
from token_budget.errors import Refusal
from token_budget.files import git
from token_budget.files.change import Change
from token_budget.project.project import Project
from token_budget.verify.texts import Text


def why_git_objects(project: Project, moves: Sequence[Sequence[str]]) -> list[str]:
    """For each move from some files to a reference of the first: a reason, or nothing. It asks git once."""
    references = [reference_pattern(project, sources[0]).replace("{}", "NAME") for sources in moves]
    paths = {*references, *(path for sources in moves for path in sources)}
    ignored = git.ignored(project.location.root, paths) if paths else set()

    def reason(sources: Sequence[str], target: str) -> str:
        source = next((one for one in sources if (one in ignored) != (target in ignored)), None)
        return _crossing(source, target, is_private=source in ignored) if source else ""

    return list(map(reason, moves, references))


def refuse_crossing_git(project: Project, change: Change) -> None:
    """One change may move both kinds of text, each to its own kind of file."""
    targets = sorted({real_place(project, path) for path in change.destinations})
    paths = {*targets, *(document.path for document in change.edits)}
    ignored = git.ignored(project.location.root, paths) if targets and change.edits else set()
    if not ignored or ignored == paths:
        return
    after = {document.path: change.after(document) for document in change.edits}
    after |= {real_place(project, new.path): Document(new.path, new.text) for new in change.new_files}
    taken = {old.path: set(_statements(old) - _statements(after[old.path])) for old in change.edits}
    held = {path: set(_statements(after.get(path) or project.require(path))) for path in targets}

    def on_the_side_of(path: str, statements: dict[str, set[str]]) -> set[str]:
        return _union(own for other, own in statements.items() if (other in ignored) == (path in ignored))

    for source, target in product(taken, targets):
        moved = taken[source] & held[target] if (source in ignored) != (target in ignored) else set()
        if moved and not moved <= on_the_side_of(target, taken) & on_the_side_of(source, held):  # not just alike
            raise Refusal(f"{_crossing(source, target, is_private=source in ignored)} Nothing was changed.")


def _statements(document: Document) -> Counter[str]:
    return Counter(statement.key for statement in Text(document).statements)


def _union(sets: Iterable[set[str]]) -> set[str]:
    return set[str]().union(*sets)


def _crossing(source: str, target: str, *, is_private: bool) -> str:
    if is_private:
        return (
            f"Git ignores {source}, and its text would move to {target}, which git would commit. Ignore that file"
            " too, or choose another."
        )
    return (
        f"The text of {source} would move to {target}, which git ignores, so the next commit would hold it nowhere."
        " Allow that folder in .gitignore."
    )
