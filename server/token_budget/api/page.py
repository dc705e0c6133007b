"""A list that may be cut, and then says so."""

from collections.abc import Sequence
from typing import Generic, TypedDict, TypeVar

from token_budget.wording import cap

T = TypeVar("T")


class Page(TypedDict, Generic[T]):
    items: list[T]
    shown: int
    total: int
    hint: str | None  # "Showing X of Y" and the way to the rest; None if the list is whole


def page(items: Sequence[T], limit: int | None, *, noun: str = "", rest: str | None = None) -> Page[T]:
    capped = cap(items, limit, noun=noun, rest=rest)
    return {"items": list(capped.items), "shown": len(capped.items), "total": capped.total, "hint": capped.hint}
