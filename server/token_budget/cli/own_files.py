"""Files that the user names for our own data: a baseline, a plan."""

import os
from collections.abc import Callable
from pathlib import Path

from token_budget.document.encoding import decode
from token_budget.errors import Refusal, Unreadable, UserError
from token_budget.files.disk import read_file
from token_budget.files.paths import Location
from token_budget.files.safe_write import create, replace, writable


def read(name: str, made_with: str) -> str:
    try:
        data = read_file(name)
        if data is None:
            raise Unreadable(f"no such file; make one with {made_with}")
        return decode(data)[0]
    except Unreadable as error:
        raise UserError(f"{name}: {error}.") from None


def write(name: str, text: str, check: Callable[[str, str], object]) -> None:
    """Only a file that `check` accepts is ever replaced, so a slip of the hand costs no other."""
    target = Path(os.path.realpath(name))
    try:
        if not target.exists():
            create(target, text.encode())
            return
        if old := read(name, "").strip():
            check(name, old)
        replace(writable(Location(target.parent, target.parent), target.name), target.read_bytes(), text.encode())
    except OSError as error:
        raise Refusal(f"Could not write {name}: {error.strerror or error}.") from None
