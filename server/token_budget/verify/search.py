"""Where a statement that has left its place is looked for.

The same words are looked for in all markdown. A rewording is looked for in what has changed, and in what lies closest
within the agents' reach.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

from token_budget.document.encoding import decode
from token_budget.document.statements import Form
from token_budget.document.text import Span
from token_budget.errors import Unreadable
from token_budget.model.instruction_files import instruction_files
from token_budget.model.reach import Reach, Way, named_files
from token_budget.project.project import Project
from token_budget.verify.comparison import Comparison, markdown_of
from token_budget.verify.counterparts import Pool
from token_budget.verify.sieve import Sieve
from token_budget.verify.texts import Said, Text
from token_budget.verify.within import stands_within

_WORD = re.compile(r"[^\W_]+")
_FEW_WORDS = 3  # so few stand in other files by chance
_FILES_TRIED = 2
_UNCHANGED_TEXT = 600_000  # characters in which a rewording is looked for


class Search:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._searched: set[str] = set()
        self._by_key: dict[str, list[Said]] = {}
        self._within: dict[Said, list[Said]] = {}
        self.pool = Pool(comparison.is_new, comparison.is_own)

    def gather(self, wanted: list[Said]) -> Iterator[None]:
        """Take apart the files in which these statements may be found, one at each step."""
        comparison = self._comparison
        for path in comparison.changed:
            yield from self.pool.add(self._take_apart(path))
            yield
        wanted = [said for said in wanted if not any(map(comparison.is_new, self.copies(said)))]
        ways = self._best_ways()
        for path in self._closest({said.path: None for said in wanted}, ways) if wanted else ():
            yield from self.pool.add(self._take_apart(path))
            yield
        yield from self._sift(Sieve(filter(is_telling, wanted)), ways)

    def _sift(self, sieve: Sieve, ways: dict[str, Way]) -> Iterator[None]:
        """Out of the agents' reach, one file that holds a statement is as good as a hundred."""
        after, tried = self._comparison.after, Counter[Said]()
        for path in sorted(markdown_of(after), key=lambda path: path not in ways) if sieve else ():
            held = [old for old in sieve.held_by(_peek(after, path)) if path in ways or tried[old] < _FILES_TRIED]
            tried.update(held)
            if held:
                self._look_within(self._holding(path, Sieve(held)), held, is_in_reach=path in ways)
            yield

    def _holding(self, path: str, sieve: Sieve) -> Iterable[Said]:
        """The statements of those sections of a file that pass the sieve."""
        after = self._comparison.after
        if path in self._searched or not after.is_own_file(path) or (document := after.document(path)) is None:
            return self._comparison.text_now(path) or ()
        sections = (Span(*edges) for edges in pairwise(document.starts))
        return self._index(Text(document, [span for span in sections if sieve.held_by(document.slice(span))]))

    def _look_within(self, statements: Iterable[Said], wanted: list[Said], *, is_in_reach: bool) -> None:
        """Out of reach, a sentence in the midst of another is a quotation, as in an old plan."""
        rough = {new.key.lower(): new for new in statements}
        for old in wanted:
            longest = max(_WORD.findall(old.key.lower()), key=len)
            start = "" if is_in_reach or old.statement.form is Form.CODE else old.key.lower()
            likely = (new for key, new in rough.items() if longest in key and key.startswith(start))
            found = (new for new in likely if new.key != old.key and stands_within(old, new))
            self._within.setdefault(old, []).extend(found)

    def copies(self, old: Said) -> list[Said]:
        whole = old.text.key_of(old.statement.paragraph)
        found = dict.fromkeys([*self._by_key.get(old.key, ()), *self._by_key.get(whole, ())])
        if is_telling(old):
            return list(found | dict.fromkeys(self._within.get(old, ())))
        return [new for new in found if new.path == old.path or self._comparison.is_new(new) or _has_company(old, new)]

    def _best_ways(self) -> dict[str, Way]:
        own = (ways for by_audience in self._comparison.now.ways.values() for ways in by_audience.values())
        return dict(sorted((pair for ways in own for pair in ways.items()), key=lambda pair: -pair[1].reach.rank))

    def _closest(self, origins: Iterable[str], ways: dict[str, Way]) -> Iterator[str]:
        """Memory, what it and the changed instructions name, and then whatever else an agent can get to."""
        after, changed = self._comparison.after, self._comparison.changed
        always = [path for path, way in ways.items() if way.reach is Reach.ALWAYS]
        naming = [*origins, *always, *(path for path in instruction_files(after) if path in changed)]
        named = [target for path in naming for _, target in named_files(after, path)]
        scoped = [path for path, way in ways.items() if way.reach is Reach.SCOPED]
        room = _UNCHANGED_TEXT
        for path in dict.fromkeys([*origins, *always, *scoped, *named, *sorted(ways, key=lambda one: ways[one].hops)]):
            if path not in self._searched and (size := len(after.text(path) or "")) < room:
                room -= size
                yield path

    def _take_apart(self, path: str) -> Iterable[Said]:
        self._searched.add(path)
        return self._index(text) if (text := self._comparison.text_now(path)) else ()

    def _index(self, text: Text) -> Text:
        for key, own in text.by_key.items():
            self._by_key.setdefault(key, []).extend(own)
        return text


def _peek(project: Project, path: str) -> str:
    with suppress(Unreadable):
        return decode(project.peek(path) or b"")[0]
    return ""


def is_telling(said: Said) -> bool:
    words = len(_WORD.findall(said.key))
    return words > _FEW_WORDS or (words == _FEW_WORDS and "`" in said.statement.text)


def _has_company(old: Said, new: Said) -> bool:
    """Whether the statement before or after it is the same too."""
    return any(one and other and one.key == other.key for one, other in zip(old.beside, new.beside, strict=True))
