"""Finding what a statement has been reworded into.

Words are weighed by how rare they are. A counterpart either holds most of a statement's weight, or has a clause that is
made of its words, as when a rule is condensed into part of another sentence.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from math import log
from typing import NamedTuple

from rapidfuzz.distance import Indel

from token_budget.document.statements import UNSPACED, Form
from token_budget.verify import facts
from token_budget.verify.texts import Said
from token_budget.wording import shorten

# A word, or two characters where words have no spaces
_TERM = re.compile(rf"(?=([{UNSPACED}]{{2}}))|([^\W_{UNSPACED}]+)")
_ADDRESS = re.compile(r"(?<=\]\()(?:#|https?:)[^()\s]*")  # of a link; its words are not the author's
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ies|ied|ed|es|ly|[sey])$")
_STEM = 6  # letters
_CLAUSE_END = re.compile(r"[;:,()|·•→—–、，；：]| -+ | and ")
_EMPTY_WORD = re.compile(
    r"an?|and|any|are|a[st]|b[ey]|can|do|for|from|has|have|i[fnst]|into|its|md|o[fnr]|[st]|should|so"
    r"|that|the(?:ir|n|re|se)?|this|to|use|was|we|when|which|will|with|your?"
)
_COMMON = 150  # statements; a word that more of them have finds no candidate
_CANDIDATES = 10
_AT_A_TIME = 100  # statements
_FEWEST = 3  # terms, for a likeness to mean something
_PARTS = 3
_NEARBY = 4  # statements on each side, among which one may be split

_EDITED = 0.6  # of the words in their order, from which on one statement is the other, edited
_MOST = 0.5  # of the weight, in new text
_MUCH = 0.55  # in text that was there before, and may well say something else
_NEARLY_ALL = 0.7  # in such text of the same file
_SOME = 0.25  # with a clause that is made of the old words
_A_TRACE = 0.15  # the same, in its own file
_LONG = 4  # times the old statement's terms
_OWN_CLAUSE = 0.65


class Counterpart(NamedTuple):
    parts: tuple[Said, ...]  # the closest first
    missing: list[str]
    share: float  # of the old statement's weight
    likeness: float  # of the words in their order; 0 for text that was there before

    @property
    def is_edit(self) -> bool:
        return self.likeness >= _EDITED


Weights = dict[str, int]  # by term. Whole numbers add up alike in any order.


@lru_cache(maxsize=16384)
def _terms(text: str) -> frozenset[str]:
    return frozenset(
        filter(None, [_stem(pair or word) for pair, word in _TERM.findall(_ADDRESS.sub("", text).lower())])
    )


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    return "" if _EMPTY_WORD.fullmatch(word) else _ENDING.sub("", word)[:_STEM]


class _Candidate(NamedTuple):
    said: Said
    terms: frozenset[str]
    is_new: bool


class Pool:
    """The statements among which counterparts are looked for."""

    def __init__(self, is_new: Callable[[Said], bool], is_own: Callable[[Said, Said], bool]) -> None:
        self._is_new, self._is_own = is_new, is_own
        self._all: list[_Candidate] = []
        self._with_term: dict[str, list[int]] = {}
        self._new_with_term: dict[str, list[int]] = {}
        self._new_beside: dict[tuple[str, int, str], int] = {}

    def add(self, statements: Iterable[Said]) -> Iterator[None]:
        """It yields now and then, so that a caller can pause."""
        for said in statements:
            yield from () if len(self._all) % _AT_A_TIME else [None]
            one = _Candidate(said, _terms(said.statement.text), self._is_new(said))
            for index in (self._with_term, self._new_with_term)[: 1 + one.is_new]:
                for term in one.terms:
                    index.setdefault(term, []).append(len(self._all))
            self._new_beside |= dict.fromkeys(_places(said) if one.is_new else (), len(self._all))
            self._all.append(one)

    def counterparts(self, old: Said) -> Iterator[Counterpart]:
        weights = {term: self._weight(term) for term in _terms(old.statement.text)}
        in_its_place = (self._new_beside[place] for place in _places(old) if place in self._new_beside)
        closest = (number for index in (self._new_with_term, self._with_term) for number in _closest(weights, index))
        for number in dict.fromkeys([*in_its_place, *closest]):
            judge = self._in_new_text if self._all[number].is_new else self._in_old_text
            if found := judge(old, number, weights):
                yield found

    def _weight(self, term: str) -> int:
        """A word that no candidate has weighs as a rare one does, so that a synonym is not held against them all."""
        return round(100 * log(2 + len(self._all) / max(len(self._with_term.get(term, ())), 2)))

    def _in_old_text(self, old: Said, number: int, weights: Weights) -> Counterpart | None:
        """A statement that stood beside the old one is no weaker form of it. It says it all, or something else."""
        one = self._all[number]
        if _share(weights, [one]) < _SOME or self._is_by_chance(old, one, weights):
            return None
        paragraph = one.said.statement.paragraph
        around = [near for near in self._around(number) if near.said.statement.paragraph is paragraph]
        parts = _joined(old, one, around, weights)
        share, own = _share(weights, parts), tuple(part.said for part in parts)
        if share < _MOST or (_likeness(old, one.said) >= _EDITED and facts.changed(old, own)):
            return None
        missing = facts.lacking(old, own) or self._dropped_words(old, own, share)
        is_enough = (share >= _NEARLY_ALL and not missing) or (not self._is_own(old, one.said) and share >= _MUCH)
        return Counterpart(own, missing, share, 0) if is_enough else None

    def _in_new_text(self, old: Said, number: int, weights: Weights) -> Counterpart | None:
        one = self._all[number]
        likeness, alone = _likeness(old, one.said), _share(weights, [one])
        if one.said.statement.form is Form.HEADING and old.statement.form is not Form.HEADING and alone < _NEARLY_ALL:
            return None
        if likeness < _EDITED and (alone < _A_TRACE or self._is_by_chance(old, one, weights)):
            return None
        around = [near for near in self._around(number) if near.is_new]
        around = [near for near in around if likeness < _EDITED or self._is_made_of(near.terms, weights)]
        parts = _joined(old, one, around, weights)
        share, own = _share(weights, parts), tuple(part.said for part in parts)
        if likeness >= _EDITED:
            return Counterpart(own, facts.changed(old, own), share, likeness)
        missing = facts.lacking(old, own) or self._dropped_words(old, own, share)
        has_most = alone >= _SOME and share >= (_MOST if len(weights) > _FEWEST else _NEARLY_ALL)
        is_a_remnant = missing and self._is_own(old, one.said) and _shares_code(old, one.said)
        is_condensed = (alone >= _SOME or self._is_own(old, one.said)) and self._is_condensed(old, one.said, weights)
        return Counterpart(own, missing, share, likeness) if has_most or is_a_remnant or is_condensed else None

    def _dropped_words(self, old: Said, new: tuple[Said, ...], share: float) -> list[str]:
        """In another file, text with only a part of the words is as often about something else."""
        if share >= _NEARLY_ALL or self._is_own(old, new[0]):
            return []
        left = _terms(" ".join(said.statement.text for said in new))
        words = (word.strip(",") for word in old.key.split() if not _terms(word) <= left)
        return [f"(the words: {shorten(', '.join(dict.fromkeys(words)), 60)})"]

    def _is_by_chance(self, old: Said, one: _Candidate, weights: Weights) -> bool:
        """A long statement has a few of any other's words. New text of the same file is less likely to."""
        shared = len(one.terms & weights.keys())
        if one.is_new and self._is_own(old, one.said):
            return shared < 2 and not _shares_code(old, one.said)
        is_scattered = len(one.terms) > _LONG * len(weights) and not self._is_condensed(old, one.said, weights)
        return shared < max(_FEWEST - one.is_new, min(len(one.terms) * _SOME, 2 * _FEWEST)) or is_scattered

    def _is_condensed(self, old: Said, new: Said, weights: Weights) -> bool:
        """Whether a clause is made of the old words, and not of its code alone."""
        code = _terms(" ".join(facts.facts_of(old.statement).literal))
        clauses = map(_terms, _CLAUSE_END.split(new.statement.text))
        least = 1 if self._is_own(old, new) else 2
        return any(len((one - code) & weights.keys()) >= least and self._is_made_of(one, weights) for one in clauses)

    def _is_made_of(self, terms: frozenset[str], weights: Weights) -> bool:
        shared = [weights[term] for term in terms if term in weights]
        return len(shared) >= min(2, len(weights)) and sum(shared) >= _OWN_CLAUSE * sum(map(self._weight, terms)) > 0

    def _around(self, number: int) -> list[_Candidate]:
        """In its own section, the nearest first."""
        own = self._all[number].said
        numbers = (number + side * step for step in range(1, _NEARBY + 1) for side in (1, -1))
        near = (self._all[other] for other in numbers if 0 <= other < len(self._all))
        return [one for one in near if one.said.text is own.text and one.said.heading is own.heading]


def _shares_code(old: Said, new: Said) -> bool:
    """A name that is long enough to be no coincidence."""
    names = (fact for fact in facts.facts_of(old.statement).literal if len(fact) > 7)
    return any(facts.stands_in(name, new.statement.text) for name in names)


def _places(said: Said) -> list[tuple[str, int, str]]:
    """Its file, with what stands on either side. They find an edited statement that has no rare word."""
    return [(said.path, side, one.key if one else "") for side, one in enumerate(said.beside)]


def _closest(weights: Weights, index: dict[str, list[int]]) -> list[int]:
    scores: dict[int, int] = {}
    for term, weight in weights.items():
        if len(holders := index.get(term, ())) <= _COMMON:
            for number in holders:
                scores[number] = scores.get(number, 0) + weight
    return sorted(sorted(scores), key=scores.__getitem__, reverse=True)[:_CANDIDATES]


def _joined(old: Said, first: _Candidate, others: list[_Candidate], weights: Weights) -> list[_Candidate]:
    """A statement, with those that bring a fact or a good part of the words that it lacks."""
    parts, literal = [first], facts.facts_of(old.statement).literal
    lacking = [fact for fact in literal if not facts.stands_in(fact, first.said.statement.text)]
    for other in (one for one in others if not one.terms.isdisjoint(weights)):
        still = [fact for fact in lacking if not facts.stands_in(fact, other.said.statement.text)]
        gain = _share(weights, [*parts, other]) - _share(weights, parts)
        if len(parts) < _PARTS and (still != lacking or gain >= _SOME):
            parts, lacking = [*parts, other], still
    return parts


def _share(weights: Weights, parts: list[_Candidate]) -> float:
    terms = frozenset().union(*[one.terms for one in parts])
    return sum([weight for term, weight in weights.items() if term in terms]) / (sum(weights.values()) or 1)


def _likeness(old: Said, new: Said) -> float:
    """By letters for a few words, of which one changed would otherwise be too much."""
    ours, theirs = old.key.split(), new.key.split()
    by_letters = Indel.normalized_similarity(old.key, new.key, score_cutoff=0.75) if len(ours) < 5 else 0
    return max(Indel.normalized_similarity(ours, theirs), by_letters)
