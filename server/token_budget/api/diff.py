"""`diff`: the costs that differ between two revisions, and the files that cause that."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NotRequired, TypedDict, get_args

from token_budget.api.page import Page, page
from token_budget.api.requests import DiffRequest
from token_budget.api.revisions import are_alike, require_readable, two_states
from token_budget.api.verify import Counts, Verified, counts_of, verified
from token_budget.errors import UserError
from token_budget.model.figures import Figure, FigureKind, Subject, figures, of_a_short_run
from token_budget.model.scoped_change import ScopedChange, renamed, scoped_changes, scoped_figures
from token_budget.project.project import Project
from token_budget.tokens import o200k
from token_budget.verify.account import account

_THRESHOLD = re.compile(r"(\d{1,12}(?:\.\d+)?)(%?)")  # "500", "2.5%"
_ALIKE = 0.5  # of their lines, for a file that is gone and a new one to be the same
_NONE = Figure("", Counter())


class Cause(TypedDict):
    path: str
    change: int


class Work(TypedDict):
    agent: str
    scope: str  # a folder with its `/`, or a glob
    started_there: bool  # the agent gets the text only then


class Changed(TypedDict):
    kind: FigureKind
    name: str
    path: str | None  # of the command or the scoped file
    before: int
    after: int
    change: int
    causes: list[Cause]  # largest first
    work: NotRequired[list[Work]]  # that gets a scoped file
    net: NotRequired[int]  # the most that such work pays more


class Diff(Page[Changed]):
    tokenizer: str
    over: int  # how many of all the items grow by more than `fail_over`
    statements: Counts  # as `verify` gives them


def diff(project: Project, request: DiffRequest) -> Diff:
    is_over = _threshold(request.fail_over)
    with two_states(project, request.revisions) as (before, after):
        require_readable(before, after)
        items, counts = cost_changes(before, after), counts_of(account(before, after))
    over = sum(map(is_over, items))
    return {"tokenizer": o200k.NAME, "over": over, "statements": counts, **page(items, request.limit)}


def uncommitted(project: Project) -> tuple[list[Changed], Verified] | None:
    """The costs and the statements that differ from `HEAD`. None if git has nothing to compare, or nothing differs."""
    with suppress(UserError), two_states(project, ()) as (before, after):
        if not are_alike(before, after):
            require_readable(before, after)
            return cost_changes(before, after), verified(account(before, after))
    return None


def _threshold(written: str) -> Callable[[Changed], bool]:
    found = _THRESHOLD.fullmatch(written)
    if written and not found:
        raise UserError(f"Bad value for fail_over: {written}. Expected tokens such as 500, or a share such as 5%.")
    if found is None:
        return lambda _: False
    return lambda item: _is_over(item, float(found[1]), is_share=bool(found[2]))


def _is_over(item: Changed, limit: float, *, is_share: bool) -> bool:
    """Text that the same work paid for in another place counts as having been here."""
    net = item.get("net", item["change"])
    growth = min(net, item["change"])
    return growth > 0 and (growth > limit * (item["after"] - growth) / 100 if is_share else net > limit)


def cost_changes(before: Project, after: Project) -> list[Changed]:
    """By kind, and the largest growth first."""
    new, old = figures(after), figures(before)
    new_scoped, old_scoped = scoped_figures(after), scoped_figures(before)
    was, now = _paths(old) | {path for path, _ in old_scoped}, _paths(new) | {path for path, _ in new_scoped}
    moved = _renames(before, after, was - now, now - was)
    _add_short_runs(before, old, _under({to: path for path, to in moved.items()}, new))
    old = _under(moved, old)
    _add_short_runs(after, new, old)
    scoped = scoped_changes(before, after, renamed(old_scoped, moved, after), new_scoped)
    items = [*_changes(old, new), *map(_scoped, scoped)]
    return sorted(items, key=lambda item: (get_args(FigureKind).index(item["kind"]), -item["change"], item["name"]))


def _changes(old: dict[Subject, Figure], new: dict[Subject, Figure]) -> Iterator[Changed]:
    for subject in {**new, **old}:
        was, now = (side.get(subject, _NONE) for side in (old, new))
        if was.by_file.total() != now.by_file.total() and not _has_a_row_already(subject, old, new):
            yield _changed(subject, was, now)


def _has_a_row_already(subject: Subject, old: dict[Subject, Figure], new: dict[Subject, Figure]) -> bool:
    """Whether a figure has changed only by another one that it includes."""
    if subject.kind == "every_run":
        return _in_reads(subject, old) == _in_reads(subject, new)
    return subject.kind == "run" and old.get(subject, _NONE).own == new.get(subject, _NONE).own


def _in_reads(subject: Subject, side: dict[Subject, Figure]) -> int:
    sent = subject._replace(kind="invocation" if subject.path else "always_on")
    return side.get(subject, _NONE).by_file.total() - side.get(sent, _NONE).by_file.total()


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


def _scoped(found: ScopedChange) -> Changed:
    path, before, after, works, net = found
    return {
        "kind": "scoped",
        "name": path,
        "path": path,
        "before": before,
        "after": after,
        "change": after - before,
        "causes": [{"path": path, "change": after - before}],
        "work": [{"agent": one.agent, "scope": str(one.scope), "started_there": not one.arrives} for one in works],
        "net": net,
    }
