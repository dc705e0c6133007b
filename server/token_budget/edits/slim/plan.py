"""Slim: choose the extractions that bring bodies under their limit, or down by a target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from token_budget.agents.profile import INVOKED
from token_budget.document.text import Span
from token_budget.edits.extract.move import extract, why_not
from token_budget.edits.extract.names import stem_for
from token_budget.edits.extract.parts import Unit, find_units
from token_budget.edits.extract.places import destination
from token_budget.edits.extract.pointer import pointer
from token_budget.edits.inline.pointers import pointers
from token_budget.files.change import Change
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.reading.cues import cues_for
from token_budget.tokens import o200k
from token_budget.wording import counted, sentence_list, shorten

_WORTH_A_FILE = 40  # words that a move must take out of the body
_SIZEABLE = 100
_PIECES = (
    150,
    100,
    60,
    40,
    15,
)  # the fewest words in a piece that every run reads; the first that meets a target holds
_MOST_PIECES = 12  # such pieces for each file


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
    references: list[str] = field(default_factory=list)  # one for each move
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
def options_in(project: Project, path: str) -> tuple[list[Move], list[tuple[Unit, str]]]:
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
        line, moved = pointer(document, unit, f"{folder}/{stem_for(unit.title)}.md"), unit.content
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

    options = options_in(project, path)[0] if not is_enough(()) else []
    chosen = _choose([move for move in options if saves(move)], [], is_enough)
    return chosen if is_enough(chosen) else [move for move in chosen if move.gain.words >= _SIZEABLE]


def saves(move: Move) -> bool:
    """Whether a move is worth a file, and some runs will not read that file."""
    when = move.unit.when
    return move.gain.words >= _WORTH_A_FILE and bool(when) and not cues_for(when).always_true.match(when)


@query
def words_before_any_move(project: Project, path: str) -> int:
    """A target counts from the body with its references inlined, so that a second run finds it met."""
    document = project.require(path)
    deferred = (len(found.reference.text.split()) - document.words_in(found.span) for found in pointers(project, path))
    return document.body_words + sum(deferred)


def _to_target(project: Project, paths: Sequence[str], goal_words: int) -> list[Move]:
    excess = sum(size_of(project, path).words for path in paths) - goal_words

    def is_enough(moves: Sequence[Move]) -> bool:
        return sum(move.gain.words for move in moves) >= excess

    options = [move for path in paths for move in options_in(project, path)[0]]
    conditional = _choose([move for move in options if saves(move)], [], is_enough)
    attempts = []
    for smallest in _PIECES:
        pieces = [move for move in options if move.gain.words >= smallest]
        attempts.append(_without_needless(_choose(pieces, conditional, is_enough, absorb=True), is_enough))
    few = (moves for moves in attempts if is_enough(moves) and _is_few(moves, paths))
    return next(few, [move for move in attempts[0] if move.unit.when or _is_a_large_share(project, move)])


def _is_few(moves: Sequence[Move], paths: Sequence[str]) -> bool:
    return sum(not move.unit.when for move in moves) <= _MOST_PIECES * len(paths)


def _is_a_large_share(project: Project, move: Move) -> bool:
    """Where the target is out of reach, a body is not shredded for it."""
    return move.gain.words * _MOST_PIECES * 2 >= words_before_any_move(project, move.path)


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
        plan.goal_words = sum(words_before_any_move(project, path) for path in paths) * (100 - target) // 100
        plan.moves = _to_target(project, paths, plan.goal_words)
    plan.moves.sort(key=lambda move: (paths.index(move.path), move.unit.span))
    for move in plan.moves:
        change = extract(project, move.path, [move.unit], plan.change.destinations)
        plan.references += change.destinations
        plan.change.merge(change)
    return plan


def why_still_large(project: Project, path: str, moves: Sequence[Move], *, with_target: bool) -> str:
    """What keeps a body large after these moves."""
    document = project.require(path)
    moved = [move.unit.span for move in moves if move.path == path]
    options, blocked = options_in(project, path)
    reasons = []
    if not with_target and any(not move.unit.when for move in options):
        reasons.append("The rest states no condition, so moving it saves nothing: only --target does that.")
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
