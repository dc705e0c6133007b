"""`verify`: what became of each statement between two revisions, and how each agent gets to it."""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from token_budget.api.page import Page, page
from token_budget.api.requests import FailFate, VerifyRequest
from token_budget.api.revisions import are_alike, require_readable, two_states
from token_budget.model.reach import OTHER_AGENT, Reach
from token_budget.project.project import Project
from token_budget.verify.account import Account, Entry, Fate, account
from token_budget.verify.facts import is_negative
from token_budget.verify.sight import left_out
from token_budget.verify.sorts import Sort, is_firm, sort_of


class Counterpart(TypedDict):
    path: str
    line: int
    text: str


class Reaches(TypedDict):
    before: Reach
    after: Reach


class Item(TypedDict):
    path: str  # this and the lines are as they were before
    line: int
    column: int
    end_line: int
    section: str
    section_line: int
    text: str
    sort: Sort
    fate: Fate
    to: Counterpart | None
    missing: list[str]
    reach: dict[str, Reaches]
    unreachable: bool
    leaves_git: bool


class Dead(TypedDict):
    path: str
    line: int
    target: str


class Counts(TypedDict):
    """The four fates add up to the listed statements. An unreachable one has a fate too."""

    kept: int
    reworded: int
    weakened: int
    gone: int
    unreachable: int
    dead_pointers: int


class Verified(Page[Item]):
    counts: Counts
    dead_pointers: list[Dead]
    whole_files: list[str]  # of which every statement is listed


def verify(project: Project, request: VerifyRequest) -> Verified:
    """With every item, the worst first, which text needs in order to fold them. `capped` is for JSON."""
    with two_states(project, request.revisions) as (before, after):
        if are_alike(before, after):
            return verified(Account([], [], []))
        require_readable(before, after)
        return verified(account(before, after, request.file))


def verified(found: Account) -> Verified:
    items = [item_of(entry) for entry in sorted(found.entries, key=_concern)]
    dead: list[Dead] = [{"path": path, "line": line, "target": target} for path, line, target in found.dead_pointers]
    return {"counts": counts_of(found), "dead_pointers": dead, "whole_files": found.whole_files, **page(items, None)}


def capped(answer: Verified, limit: int | None) -> Verified:
    """The worst items, in the order of their files."""
    shown = page(answer["items"], limit)
    shown["items"].sort(key=lambda item: (item["path"], item["line"], item["column"]))
    return {**answer, **shown}


def counts_of(found: Account) -> Counts:
    fates = Counter(entry.fate for entry in found.entries)
    return {
        "kept": fates[Fate.KEPT],
        "reworded": fates[Fate.REWORDED],
        "weakened": fates[Fate.WEAKENED],
        "gone": fates[Fate.GONE],
        "unreachable": sum(entry.is_unreachable for entry in found.entries),
        "dead_pointers": len(found.dead_pointers),
    }


def fate_of(item: Item) -> str:
    return "unreachable" if item["unreachable"] else item["fate"]


def fails(answer: Verified, on: Sequence[FailFate]) -> bool:
    return any(answer["counts"][fate] for fate in on)


def _concern(entry: Entry) -> tuple[object, ...]:
    """The worst first. Among equals, the order of the files stays."""
    agents = left_out(entry.before, entry.after) if entry.is_unreachable else entry.before
    nearest, sort = min((entry.before[agent].rank for agent in agents), default=0), sort_of(entry.old)
    if entry.is_unreachable or entry.fate.is_lost:
        is_condensed = entry.fate is Fate.WEAKENED and not entry.is_edit and not is_negative(" ".join(entry.missing))
        return not entry.is_unreachable, sort.is_minor, nearest, is_condensed, not is_firm(entry.old)
    return (2, sort is not Sort.RULE, nearest, entry.share) if entry.fate is Fate.REWORDED else (3, nearest)


def item_of(entry: Entry) -> Item:
    old, new = entry.old, entry.to
    text = " … ".join(said.statement.text for said in new)
    return {
        "path": old.path,
        "line": old.line,
        "column": old.text.document.place(old.statement.span).column + 1,
        "end_line": old.end_line,
        "section": old.title,
        "section_line": old.text.document.line_of(old.heading.span.start) if old.heading else 1,
        "text": old.statement.text,
        "sort": sort_of(old),
        "fate": entry.fate,
        "to": {"path": new[0].path, "line": new[0].line, "text": text} if new else None,
        "missing": list(entry.missing),
        "reach": {
            agent: {"before": reach, "after": entry.after[agent]}
            for agent, reach in entry.before.items()
            if agent != OTHER_AGENT or reach is not Reach.NONE
        },
        "unreachable": entry.is_unreachable,
        "leaves_git": entry.leaves_git,
    }
