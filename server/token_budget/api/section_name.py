"""How a section is named to us: `FILE#SECTION`."""

import os
from collections.abc import Callable
from pathlib import Path


def split_section(name: str, folder: Path, is_open: Callable[[str], object] = lambda _: False) -> dict[str, str]:
    """A request's `file`, which counts from `folder`, and its `section` if any. Either may hold a `#` itself.

    `is_open` knows the files that only an editor has so far.
    """
    cuts = [at for at, character in enumerate(name) if character == "#"]
    if not cuts or os.path.lexists(folder / name) or is_open(name):
        return {"file": name}
    at = next((at for at in cuts if os.path.isfile(folder / name[:at]) or is_open(name[:at])), cuts[0])
    file, section = name[:at], name[at + 1 :]
    return {"file": file, "section": section} if section else {"file": file}
