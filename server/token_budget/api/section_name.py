"""How a section is named to us: `FILE#SECTION`."""

import os
from pathlib import Path


def split_section(name: str, folder: Path) -> tuple[str, str | None]:
    """The file, which counts from `folder`, and the section. Either may hold a `#` itself."""
    cuts = [at for at, character in enumerate(name) if character == "#"]
    if not cuts or os.path.lexists(folder / name):
        return name, None
    at = next((at for at in cuts if os.path.isfile(folder / name[:at])), cuts[0])
    return name[:at], name[at + 1 :] or None
