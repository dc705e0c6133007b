"""The globs that say which files some text is for, in the one spelling that every agent matches."""

import re
from collections.abc import Iterable

from token_budget.errors import UserError
from token_budget.files.paths import is_outside, join
from token_budget.project.file_lists import all_files
from token_budget.project.globs import selects, split
from token_budget.project.project import Project
from token_budget.wording import shorten

_BACKSLASH = re.compile(r"\\(?![\[\]()])")  # as in "src\api", but not in "app/\[id\]"
_UNWRITABLE = re.compile(r"[\"`\x00-\x1f]")  # a quote or a line break
_EVERYTHING = re.compile(r"[*/]*")  # "**", "**/*", or the root


def normal_globs(project: Project, written: Iterable[str]) -> list[str]:
    """Raises `UserError` unless each of them matches a file."""
    globs = (_normal(project, glob) for one in written for glob in split(one) or [one])
    return list(dict.fromkeys(globs))


def _normal(project: Project, written: str) -> str:
    slashed = _BACKSLASH.sub("/", written)
    path = project.location.name_of(slashed) if is_outside(slashed) else join(slashed)
    glob = join(slashed.lstrip("/")) if is_outside(path) else path
    if _EVERYTHING.fullmatch(glob.strip()):
        cause = "names no part of the project"
    elif _UNWRITABLE.search(glob):
        cause = "holds a quote or a line break"
    else:
        is_folder = not is_outside(glob) and (slashed.endswith("/") or project.is_folder(glob))
        glob += "/**" if is_folder and not glob.endswith("**") else ""
        if any(selects([glob], file) for file in all_files(project)):
            return glob
        cause = "matches no file. Globs count from the project's root, and skip folders that git ignores"
    raise UserError(f"Bad value for paths: {shorten(written, 80)!r} {cause}.")
