"""A project at the two points in time that `diff` compares."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from token_budget.errors import UserError
from token_budget.files import git
from token_budget.files.checkout import Checkout
from token_budget.model.instruction_files import instruction_files, read_targets
from token_budget.project.file_lists import telling_files
from token_budget.project.project import Project
from token_budget.project.walk import tree
from token_budget.verify.comparison import markdown_of

_DEEPEN = " This clone is shallow: fetch its history with `git fetch --unshallow`, or `fetch-depth: 0` on GitHub."


@contextmanager
def two_states(project: Project, revisions: Sequence[str]) -> Iterator[tuple[Project, Project]]:
    """The earlier and the later one. Without a second revision, that is the project as it is now."""
    with ExitStack() as stack:
        commits = _commits(project.location.root, revisions)
        files = Checkout if len(commits) == 1 else git.Revision
        stored = [stack.enter_context(closing(files(project.location, commit))) for commit in commits]
        before, after = [*map(project.with_files, stored), project][:2]
        before.twin = after
        if isinstance(stored[0], Checkout):
            for path in filter(stored[0].is_ignored, project.open_files()):
                before.set_unsaved(path, project.text(path))
        for one in (before, after) if project.is_frozen else ():
            one.freeze()
        yield before, after
        if missing := [path for revision in stored for path in revision.missing]:
            raise UserError(f"{missing[0]}: this partial clone lacks its earlier content. Clone without `--filter`.")


def are_alike(before: Project, after: Project) -> bool:
    """Whether both have the same folders, and the same text wherever it may matter."""
    if any(before.entries(folder) != after.entries(folder) for folder in tree(after).real.values()):
        return False
    read = (target for path in instruction_files(after) for target in read_targets(after, path))
    paths = dict.fromkeys([*markdown_of(after), *telling_files(after), *read])
    return all(before.has_the_same(path, after) for path in paths)


def require_readable(before: Project, after: Project) -> None:
    """All the text of a file that has become unreadable would seem to be gone."""
    for path in instruction_files(before):
        if before.document(path) and after.is_own_file(path) and (problem := after.problem(path)):
            raise UserError(f"{path} cannot be compared: {problem}.")


def _commits(root: Path, revisions: Sequence[str]) -> list[str]:
    if git.repository_root(root) is None:
        raise UserError(f"{root.name} is in no git repository, so there is nothing to compare it with.")
    if len(revisions) > 2:
        raise UserError("Name at most two revisions.")
    if len(revisions) != 1 or ".." not in revisions[0]:
        return [_commit(root, name) for name in revisions or ["HEAD"]]
    dots = "..." if "..." in revisions[0] else ".."
    first, last = (_commit(root, name or "HEAD") for name in revisions[0].split(dots, 1))
    if dots == "..." and not (first := git.merge_base(root, first, last)):
        raise UserError(f"{revisions[0]}: these have no commit in common.{_DEEPEN * git.is_shallow(root)}")
    return [first, last]


def _commit(root: Path, name: str) -> str:
    if commit := git.commit_of(root, name):
        return commit
    if reason := git.objection(root):
        raise UserError(f"Git cannot read this repository: {reason}")
    raise UserError(f"{name}: git knows no such revision.{_DEEPEN * git.is_shallow(root)}")
