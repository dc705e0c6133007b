"""Slim: choose the extractions that bring bodies under their limit, or down by a target."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from token_budget.agents.profile import INVOKED
from token_budget.document.cues import cues_for
from token_budget.document.text import Span
from token_budget.edits.extract.move import destination, extract, pointer, why_not
from token_budget.edits.extract.parts import Need, Unit, find_units
from token_budget.edits.inline.pointers import pointers
from token_budget.files.change import Change
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.tokens import o200k
from token_budget.wording import counted, sentence_list, shorten

_WORTH_A_FILE = 40  # words that a move must take out of the body
_SIZEABLE = 100
_LAST_RESORT = 15


class Size(NamedTuple):
    words: int
    tokens: int


class Move(NamedTuple):
    path: str
    unit: Unit
    gain: Size


@dataclass
class Plan:
    moves: list[Move] = field(default_factory=list)
    change: Change = field(default_factory=Change)
    goal_words: int | None = None  # with a target


def size_limit(project: Project, path: str) -> Size:
    settings = project.settings().for_path(path)
    if kind_of(project, path) in INVOKED:
        return Size(settings.limits_body_words, settings.limits_body_tokens)
    return Size(10**9, settings.limits_memory_tokens)


def size_of(project: Project, path: str) -> Size:
    document = project.require(path)
    return Size(document.body_words, document.body_tokens)


def is_over(size: Size, limit: Size) -> bool:
    return size.words > limit.words or size.tokens > limit.tokens


@query
def _options(project: Project, path: str) -> tuple[list[Move], list[tuple[Unit, str]]]:
    """What can move, and what cannot with the reason."""
    document, folder = project.require(path), destination(project, path).written
    existing = [found.span for found in pointers(project, path)]
    moves, blocked = [], []
    for unit in find_units(document):
        if any(span.overlaps(unit.span) for span in existing):
            continue  # references stay one level deep
        if reason := why_not(project, path, unit):
            blocked.append((unit, reason))
            continue
        line = pointer(
            unit,
            f"{folder}/{'-'.join(unit.title.lower().split()[:5])}.md",
            in_memory=kind_of(project, path) not in INVOKED,
        )
        moved = Span(unit.span.start + unit.head, unit.span.end)
        gain = Size(document.words_in(moved) - len(line.split()) - 1, document.tokens_in(moved) - o200k.count(line) - 4)
        moves.append(Move(path, unit, gain))
    return moves, blocked


def _choose(
    options: Sequence[Move], chosen: list[Move], is_enough: Callable[[Sequence[Move]], bool], *, absorb: bool = False
) -> list[Move]:
    """Add the largest moves until there are enough; the last is the smallest that will do.

    With `absorb`, a move may take in smaller ones that were chosen before.
    """

    def joined(move: Move) -> list[Move] | None:
        touched = [other for other in chosen if other.path == move.path and other.unit.span.overlaps(move.unit.span)]
        inside = all(move.unit.span.covers(other.unit.span) for other in touched)
        if touched and not (absorb and inside and move.gain.words > sum(other.gain.words for other in touched)):
            return None
        return [*(other for other in chosen if other not in touched), move]

    ordered = sorted(options, key=lambda move: -move.gain.words)
    for position, move in enumerate(ordered):
        if is_enough(chosen):
            break
        if attempt := joined(move):
            if is_enough(attempt):
                # Whole sections read better than the items in them, so these are tried first.
                smaller = sorted(ordered[position:], key=lambda other: (not other.unit.head, other.gain.words))
                return next(found for other in smaller if (found := joined(other)) and is_enough(found))
            chosen = attempt
    return chosen


def _to_limit(project: Project, path: str) -> list[Move]:
    size, limit = size_of(project, path), size_limit(project, path)

    def is_enough(moves: Sequence[Move]) -> bool:
        words, tokens = sum(move.gain.words for move in moves), sum(move.gain.tokens for move in moves)
        return not is_over(Size(size.words - words, size.tokens - tokens), limit)

    chosen: list[Move] = []
    options = _options(project, path)[0] if not is_enough(()) else []
    for need in (Need.CONDITIONAL, Need.MATERIAL):
        worthwhile = [move for move in options if move.unit.need == need and move.gain.words >= _WORTH_A_FILE]
        chosen = _choose(worthwhile, chosen, is_enough)
    return chosen if is_enough(chosen) else [move for move in chosen if not _is_marginal(move)]


def _is_marginal(move: Move) -> bool:
    """A small part that nearly every run reads is worth a file only if that reaches the goal."""
    when = move.unit.when
    return move.gain.words < _SIZEABLE and (not when or bool(cues_for(when).always_true.match(when)))


def _words_before_any_move(project: Project, path: str) -> int:
    """A target counts from the body with its references inlined, so that a second run finds it met."""
    document = project.require(path)
    deferred = (len(found.reference.text.split()) - document.words_in(found.span) for found in pointers(project, path))
    return document.body_words + sum(deferred)


def _to_target(project: Project, paths: Sequence[str], goal_words: int) -> list[Move]:
    excess = sum(size_of(project, path).words for path in paths) - goal_words

    def is_enough(moves: Sequence[Move]) -> bool:
        return sum(move.gain.words for move in moves) >= excess

    options = [move for path in paths for move in _options(project, path)[0]]
    chosen: list[Move] = []
    for tier in _tiers(options):
        chosen = _choose(tier, chosen, is_enough)
    chosen = _choose([move for move in options if move.gain.words >= _LAST_RESORT], chosen, is_enough, absorb=True)
    return _without_needless(chosen, is_enough)


def _tiers(options: Sequence[Move]) -> Iterator[list[Move]]:
    """The moves that are worth a file, from those that fewest runs need to all of them."""
    worthwhile = [move for move in options if move.gain.words >= _WORTH_A_FILE]
    for need in Need:
        yield [move for move in worthwhile if move.unit.need == need and not _is_marginal(move)]
    yield worthwhile


def _without_needless(moves: list[Move], is_enough: Callable[[Sequence[Move]], bool]) -> list[Move]:
    for move in sorted(moves, key=lambda move: (-move.unit.need, move.gain.words)):
        if is_enough(fewer := [other for other in moves if other is not move]):
            moves = fewer
    return moves


def slim(project: Project, paths: Sequence[str], target: int | None = None) -> Plan:
    """`target` is the percentage by which the files' total of words is to fall."""
    plan = Plan()
    if target is None:
        plan.moves = [move for path in paths for move in _to_limit(project, path)]
    else:
        plan.goal_words = sum(_words_before_any_move(project, path) for path in paths) * (100 - target) // 100
        plan.moves = _to_target(project, paths, plan.goal_words)
    plan.moves.sort(key=lambda move: (paths.index(move.path), move.unit))
    for path in paths:
        if units := [move.unit for move in plan.moves if move.path == path]:
            plan.change.merge(extract(project, path, units, [new.path for new in plan.change.new_files]))
    return plan


def why_still_large(project: Project, path: str, moves: Sequence[Move], *, with_target: bool) -> str:
    """What keeps a body large after these moves."""
    document = project.require(path)
    moved = [move.unit.span for move in moves if move.path == path]
    options, blocked = _options(project, path)
    reasons = []
    if not with_target and any(move.unit.need == Need.PROCEDURE for move in options):
        reasons.append("The rest is text that every run needs, which only --target moves.")
    if innermost := _innermost(blocked, moved):
        innermost.sort(key=lambda pair: -document.words_in(pair[0].span))
        named = [
            f"“{shorten(unit.title, 50)}” ({counted(document.words_in(unit.span), 'word')}: {reason})"
            for unit, reason in innermost
        ]
        reasons.append("Cannot move: " + sentence_list(named, 3, f"`token-budget show {path}` marks each section."))
    return " ".join(reasons) or "It has no section, list item, template or table that is worth a file of its own."


def _innermost(blocked: Sequence[tuple[Unit, str]], moved: Sequence[Span]) -> list[tuple[Unit, str]]:
    """The blocked units that hold no other blocked unit, and of which nothing moved."""
    return [
        (unit, reason)
        for unit, reason in blocked
        if not any(span.overlaps(unit.span) for span in moved)
        and not any(other != unit and unit.span.covers(other.span) for other, _ in blocked)
    ]
