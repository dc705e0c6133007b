"""What happened in a conversation, in terms that all agents share."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

WHOLE = (1, 10**9)  # the lines of a read without a range


class Request(NamedTuple):
    """The tokens of one request to the model. The four figures do not overlap."""

    input: int
    cache_read: int
    cache_write: int
    output: int


class Read(NamedTuple):
    path: str  # absolute
    result: str | None  # what the model got; None if that is not known apart from other output
    lines: tuple[int, int] = WHOLE


class Invocation(NamedTuple):
    """Of a command or a skill."""

    name: str = ""
    path: str = ""  # absolute, where the record has it


class Prompt(NamedTuple):
    """What the user sent, for an agent that records a command only as its expanded text."""

    text: str


class Attached(NamedTuple):
    """A file that is in the context without a read: nested memory, a preloaded skill, what outlasts a compaction."""

    path: str = ""
    name: str = ""


class Compaction(NamedTuple):
    pass


Happening: TypeAlias = Request | Read | Invocation | Prompt | Attached | Compaction


class Event(NamedTuple):
    key: str  # the same in each copy of the record, as in a fork
    time: str  # ISO 8601, in UTC
    what: Happening


def sound(events: Iterable[Event]) -> list[Event]:
    """All the events of one record. Raises `ValueError` if the record gave any of them a value of the wrong kind."""
    events = list(events)
    for key, time, what in events:
        if not (type(key) is str and type(time) is str and time[:4].isdigit() and _has_text_fields(what)):
            raise ValueError("a damaged record")
    return events


def _has_text_fields(what: Happening) -> bool:
    if type(what) is Request:
        return True
    return all(type(one) is str for one in ((what.path, what.result or "") if type(what) is Read else what))


class Thread(NamedTuple):
    """One conversation: a session, or a subagent's part of one."""

    agent: str
    cwd: str
    is_subagent: bool
    events: Callable[[], Iterator[Event]]


def line_range(first: object, count: object = None, *, last: object = None) -> tuple[int, int]:
    start = max(first, 1) if isinstance(first, int) else 1
    return start, last if isinstance(last, int) else start + count - 1 if isinstance(count, int) else WHOLE[1]
