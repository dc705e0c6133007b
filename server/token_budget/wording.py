"""What every front end shares: phrases, the one way to cap a list, and the one way to show users' text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")

# Escape, backspace and the like, the characters that reverse the direction of text, and bytes that were no text.
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Capped(Generic[T]):
    """The head of a list, its true length, and the footer that a cut list must carry."""

    items: Sequence[T]
    total: int
    hint: str | None


def cap(items: Sequence[T], limit: int | None, *, noun: str = "", rest: str | None = None) -> Capped[T]:
    """Cut `items` to `limit`. `rest` says how to get the others; by default, with a higher `--limit`."""
    total = len(items)
    if limit is None or total <= limit:
        return Capped(items, total, None)
    way = rest or f"Use --limit {total} for all."
    return Capped(items[:limit], total, f"Showing {limit} of {total}{' ' + noun if noun else ''}. {way}")


def sentence_list(items: Sequence[str], limit: int, rest: str) -> str:
    """A capped list that ends a sentence."""
    capped = cap(items, limit, rest=rest)
    return ", ".join(capped.items) + "." + (f" {capped.hint}" if capped.hint else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shorten(text: str, width: int) -> str:
    """One line of at most `width` characters."""
    text = " ".join(text[: width * 4].split())
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def one_line(text: str) -> str:
    """A file's name may hold a line break, and what follows it must not pass for a line of ours."""
    return text.replace("\r", "\\r").replace("\n", "\\n")


def visible(text: str) -> str:
    """With U+FFFD for each character that would act on a display. Line feeds and tabs stay."""
    return _NOT_TEXT.sub("\ufffd", text)


def visible_line(text: str) -> str:
    return visible(one_line(text))


def percent(share: float) -> str:
    """Only all and none are 100% and 0%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
