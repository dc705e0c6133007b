"""Keeping relative links true when text moves from one file to another."""

import posixpath
import re

from token_budget.document.encoding import normalise
from token_budget.document.outline import enclosing, scan
from token_budget.document.text import Lines
from token_budget.edits.extract.obstacles import anchor_of
from token_budget.project.project import Project, join

_LINK = re.compile(
    r"`[^`\r\n]*`|(?P<before>\]\(<?|(?:^|(?<=\r)) {0,3}\[[^\[\]\r\n]+\]:[ \t]+)(?P<target>[^\s()<>]+)", re.MULTILINE
)
_NOT_RELATIVE = re.compile(r"[A-Za-z][\w+.-]*:|[/~$]|.*[{}\[\]*]")


def relink(project: Project, text: str, old: str, new: str) -> str:
    """`text`, which stood in the file `old` and may have any line ends, as it must read in `new`."""
    if "](" not in text and "]:" not in text:
        return text
    normal = normalise(text)
    outline, lines, raw_lines = scan(normal), Lines(normal), Lines(text)
    own_anchors = {anchor_of(heading.title) for heading in outline.headings}
    old_folder, new_folder = posixpath.dirname(old), posixpath.dirname(new)

    def moved(link: re.Match[str]) -> str:
        offset = lines.offset(*raw_lines.position(link.start()))
        target = link["target"]
        if not target or _NOT_RELATIVE.match(target) or enclosing(outline.fences, offset):
            return link[0]
        path, hash_, anchor = target.partition("#")
        if not path and anchor in own_anchors:
            return link[0]
        file = join(old_folder, path) if path else old
        if path and not project.real(file) and (project.real(join(path)) or not re.search(r"[./]", path)):
            return link[0]  # written from the project's root, or no path at all
        if file == new and anchor and not path.startswith("./"):
            return f"{link['before']}#{anchor}"
        written = posixpath.relpath(join("/up" * 32, file), join("/up" * 32, new_folder))
        written = ("./" if path.startswith("./") else "") + written + ("/" if path.endswith("/") else "")
        return f"{link['before']}{written}{hash_}{anchor}"

    return _LINK.sub(moved, text)
