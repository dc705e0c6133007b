"""`count`: the size of any text."""

from typing import TypedDict

from token_budget.document.encoding import normalise
from token_budget.project.project import decode_within_bounds
from token_budget.tokens import o200k


class FileSize(TypedDict):
    path: str
    tokens: int
    words: int
    bytes: int


class Sizes(TypedDict):
    files: list[FileSize]
    tokenizer: str


def size_of_file(path: str, data: bytes) -> FileSize:
    """Raises `Unreadable`."""
    text = normalise(decode_within_bounds(data).raw)
    return {"path": path, "tokens": o200k.count(text), "words": len(text.split()), "bytes": len(data)}


def sizes(files: list[FileSize]) -> Sizes:
    return {"files": files, "tokenizer": o200k.NAME}
