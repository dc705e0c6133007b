"""`diff`: the costs that differ between two revisions, and the files that cause that."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TypedDict, get_args

from token_budget.api.page import Page, page
from token_budget.api.requests import DiffRequest
from token_budget.api.revisions import two_states
from token_budget.api.verify import Counts, counts_of
from token_budget.errors import UserError
from token_budget.model.figures import Figure, FigureKind, Subject, figures, of_a_short_run
from token_budget.project.project import Project
from token_budget.tokens import o200k
from token_budget.verify.account import account

_THRESHOLD = re.compile(r"(\d{1,12}(?:\.\d+)?)(%?)")  # "500", "2.5%"
_ALIKE = 0.5  # of their lines, for a file that is gone and a new one to be the same


class Cause(TypedDict):
    path: str
    change: int


class Changed(TypedDict):
    kind: FigureKind
    name: str
    path: str | None  # of the command
    before: int
    after: int
    change: int
    causes: list[Cause]  # largest first


class Diff(Page[Changed]):
    tokenizer: str
    over: int  # how many of all the items grow by more than `fail_over`
    statements: Counts  # as `verify` gives them


def diff(project: Project, request: DiffRequest) -> Diff:
    is_over = _threshold(request.fail_over)
    with two_states(project, request.revisions) as (before, after):
        items, counts = list(_changes(before, after)), counts_of(account(before, after))
    items.sort(key=lambda item: (get_args(FigureKind).index(item["kind"]), -item["change"], item["name"]))
    over = sum(map(is_over, items))
    return {"tokenizer": o200k.NAME, "over": over, "statements": counts, **page(items, request.limit)}


def _threshold(written: str) -> Callable[[Changed], bool]:
    found = _THRESHOLD.fullmatch(written)
    if written and not found:
        raise UserError(f"Bad value for fail_over: {written}. Expected tokens such as 500, or a share such as 5%.")
    if found is None:
        return lambda _: False
    return lambda item: item["change"] > float(found[1]) * (item["before"] / 100 if found[2] else 1)


def _changes(before: Project, after: Project) -> Iterator[Changed]:
    new, old = figures(after), figures(before)
    moved = _renames(before, after, _paths(old) - _paths(new), _paths(new) - _paths(old))
    _add_short_runs(before, old, _under({to: path for path, to in moved.items()}, new))
    old = _under(moved, old)
    _add_short_runs(after, new, old)
    for subject in {**new, **old}:
        was, now = (side.get(subject, Figure("", Counter())) for side in (old, new))
        invocation = subject._replace(kind="invocation")
        reads_nothing = subject.kind == "every_run" and all(
            side.get(invocation) == side.get(subject) for side in (old, new)
        )
        if was.by_file.total() != now.by_file.total() and not reads_nothing:
            yield _changed(subject, was, now)


def _paths(found: dict[Subject, Figure]) -> set[str]:
    return {path for figure in found.values() for path in figure.by_file if path}


def _add_short_runs(project: Project, own: dict[Subject, Figure], others: dict[Subject, Figure]) -> None:
    for subject in others.keys() - own.keys():
        if subject.kind == "run" and subject._replace(kind="invocation") in own:
            own[subject] = of_a_short_run(project, subject.path)


def _renames(before: Project, after: Project, gone: set[str], new: set[str]) -> dict[str, str]:
    """Git would not see a rename to a file that it does not track yet."""
    arrivals = {path: _lines(after, path) for path in sorted(new) if not before.real(path)}
    moved = {}
    for path in sorted(path for path in gone if not after.real(path)):
        own = _lines(before, path)
        shares = {other: len(own & lines) / max(len(own), len(lines), 1) for other, lines in arrivals.items()}
        if shares and shares[best := max(shares, key=shares.__getitem__)] >= _ALIKE:
            moved[path] = best
            del arrivals[best]
    return moved


def _lines(project: Project, path: str) -> set[str]:
    document = project.document(path)
    return set(document.body.split("\n")) - {""} if document else set()


def _under(names: dict[str, str], found: dict[Subject, Figure]) -> dict[Subject, Figure]:
    """Figures, with files under their other names."""
    return {one._replace(path=names.get(one.path, one.path)): _renamed(figure, names) for one, figure in found.items()}


def _renamed(figure: Figure, moved: dict[str, str]) -> Figure:
    return figure._replace(by_file=Counter({moved.get(path, path): tokens for path, tokens in figure.by_file.items()}))


def _changed(subject: Subject, was: Figure, now: Figure) -> Changed:
    changes = {path: now.by_file[path] - was.by_file[path] for path in sorted({*was.by_file, *now.by_file}) if path}
    causes: list[Cause] = [{"path": path, "change": change} for path, change in changes.items() if change]
    return {
        "kind": subject.kind,
        "name": now.name or was.name,
        "path": subject.path or None,
        "before": was.by_file.total(),
        "after": now.by_file.total(),
        "change": now.by_file.total() - was.by_file.total(),
        "causes": sorted(causes, key=lambda cause: -abs(cause["change"])),
    }
