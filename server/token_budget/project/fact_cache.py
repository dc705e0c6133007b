"""What has been worked out about a large project's files, kept on disk for the next `check`.

Only facts that follow from a file's text are kept, under a digest of that text, so none can be stale. A cache that is
damaged, or that other code wrote, fails its checksum and counts as empty. One that cannot be written is done without.
"""

import os
import pickle
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeAlias

from token_budget.document.document import Document

_Facts: TypeAlias = dict[str, Any]

_OF_A_DOCUMENT = ("outline", "starts", "tokens", "body_tokens", "body_words", "written_paths", "notes")
_OF_A_SEGMENT = ("tokens", "words", "paths", "notes")
_WORTH_KEEPING = 200_000  # characters in all files
_UNUSED_FOR = 30 * 86_400  # seconds, after which a project's cache is deleted


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(base, "token-budget")


class FactCache:
    def __init__(self, root: Path) -> None:
        self._file = cache_folder() / sha256(os.fsencode(root)).hexdigest()[:32]
        self._documents: list[Document] = []
        self._kept: dict[bytes, tuple[_Facts, list[_Facts]]] = {}
        with suppress(OSError):
            data = self._file.read_bytes()
            self._kept = pickle.loads(data[32:]) if data[:32] == _checksum(data[32:]) else {}

    def restore(self, document: Document) -> None:
        self._documents.append(document)
        own, of_segments = self._kept.get(document.digest, ({}, []))
        vars(document).update(own)
        for segment, facts in zip(document.segments if of_segments else (), of_segments, strict=True):
            vars(segment).update(facts)

    def save(self) -> None:
        """The facts of the documents that have been opened, if one of them is new."""
        is_new = any(document.digest not in self._kept for document in self._documents)
        if is_new and sum(len(document.text) for document in self._documents) > _WORTH_KEEPING:
            data = pickle.dumps({document.digest: _facts_of(document) for document in self._documents})
            with suppress(OSError):
                self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
                self._file.write_bytes(_checksum(data) + data)
                _delete_unused(self._file.parent)


def _facts_of(document: Document) -> tuple[_Facts, list[_Facts]]:
    segments = vars(document).get("segments", ())
    return _known(document, _OF_A_DOCUMENT), [_known(segment, _OF_A_SEGMENT) for segment in segments]


def _known(holder: object, names: tuple[str, ...]) -> _Facts:
    return {name: vars(holder)[name] for name in names if name in vars(holder)}


def _checksum(data: bytes) -> bytes:
    """It also covers the date and the size of each file of this program."""
    package = Path(__file__).parents[1]
    files = (os.path.join(at, name) for at, _, names in os.walk(package) if "__pycache__" not in at for name in names)
    stamps = sorted((status.st_mtime_ns, status.st_size) for status in map(os.stat, files))
    return sha256(repr(stamps).encode() + data).digest()


def _delete_unused(folder: Path) -> None:
    for file in folder.iterdir():
        if file.stat().st_mtime < time.time() - _UNUSED_FOR:
            file.unlink()
