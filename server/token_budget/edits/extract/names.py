"""Names for new files, which must be free and mean the same on every system."""

import posixpath
import re
from collections.abc import Collection, Iterator
from itertools import count
from unicodedata import normalize

from token_budget.agents import profiles
from token_budget.files.paths import folded, folders_down_to, is_outside, join
from token_budget.project.file_lists import STATE_FILE
from token_budget.project.places import roles_at
from token_budget.project.project import Project

_NUMBERING = re.compile(r"^\W*(?:(?:step|phase|stage)\s+)?[\d.]*\d[a-z]?\b", re.IGNORECASE)  # "Step 2.1b"
# "(if it fails)", "(optional)", "(a, b)"
_ASIDE = re.compile(r"\([^()]*(?:\b(?:if|when|optional|conditional|always)\b|[,/*])[^()]*\)", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_FILLER = re.compile(r"an?|the|of|to|for|and|or|in|on|with|is|are|has|was|this|that|which|using|if|when|e|g")
_DEVICES = ("con", "aux", "nul", "prn", *(f"{port}{number}" for port in ("com", "lpt") for number in "0123456789¹²³"))
_NOT_PORTABLE = re.compile(r'[<>:"|?*\\`\x00-\x1f\ud800-\udfff]|[. ]$')  # "a:b", "a."; a backtick would end a pointer
LONGEST_NAME = 255  # bytes, of a file or a folder


def stem_for(title: str) -> str:
    bare = _ASIDE.sub(" ", title).replace("'", "")
    words = _WORD.findall(_NUMBERING.sub("", bare).lower()) or _WORD.findall(title.lower())
    words = [word for word in words if not _FILLER.fullmatch(word)] if len(words) > 4 else words
    stem = "-".join(words[:5])[:48].strip("-") or "section"
    return stem + "-notes" if _is_reserved(stem) else stem


def _is_reserved(stem: str) -> bool:
    """A name that would turn the file into something else, on Windows or where letter case is ignored too."""
    memory = (name for one in profiles().values() for group in one.memory.groups for name in group)
    telling = {name.lower() for name in (*memory, "SKILL.md", "constitution.md", STATE_FILE)}
    return stem in _DEVICES or f"{stem}.md" in telling


def numbered(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}-{number}" for number in count(2))


def skill_names(title: str, when: str) -> Iterator[str]:
    """As the Agent Skills specification allows them, and none of an agent's own commands."""
    in_ascii = (normalize("NFKD", text).encode("ascii", "ignore").decode() for text in (title, when))
    stem = stem_for(next(filter(_WORD.search, in_ascii), "notes"))
    is_built_in = any(stem in agent.built_in_commands for agent in profiles().values())
    return numbered(f"{stem}-notes" if is_built_in or stem.isdecimal() else stem)


def free_path(project: Project, pattern: str, title: str, text: str, taken: Collection[str] = ()) -> str:
    """A path for `text`, with `{}` in `pattern` for its name. A file that holds this text already is used again."""
    paths = (pattern.replace("{}", name) for name in numbered(stem_for(title)))
    return next(path for path in paths if path not in taken and (holds(project, path, text) or is_free(project, path)))


def holds(project: Project, path: str, text: str) -> bool:
    return project.real(path) == path and project.saved_text(path) == text


def is_free(project: Project, path: str) -> bool:
    """In any letter case."""
    return not _namesakes(project, path)


def _namesakes(project: Project, path: str) -> list[str]:
    folder, name = posixpath.split(path)
    real = project.real_folder(folder)
    entries = None if real is None else project.entries(real)
    names = (*entries.files, *entries.folders, *entries.links) if entries else ()
    return [join(folder, other) for other in names if folded(other) == folded(name)]


def why_unfit(project: Project, path: str) -> str | None:
    """What speaks against a path that the user chose for a reference."""
    if is_outside(path) or not path.endswith(".md"):
        return "it is not a markdown file in this project. Name one, or rule, nested or skill"
    for part in folders_down_to(path)[1:]:
        name = posixpath.basename(part)
        if name.lower() == ".git":
            return "git keeps its own files there, and commits none of them"
        if _NOT_PORTABLE.search(name) or name.partition(".")[0].lower() in _DEVICES:
            return f"not every system allows the name {name!r}"
        if len(name.encode()) > LONGEST_NAME:
            return f"a name has at most {LONGEST_NAME} bytes"
        if other := next((other for other in _namesakes(project, part) if other != part), None):
            return f"Windows and macOS take {part} for {other}"
        if part != path and project.real(part):
            return f"{part} is a file"
    folder, name = posixpath.split(path)
    if any(any(roles_at(one)) for one in (path, join(folder, name.removesuffix(".md").upper() + ".md"))):
        return "agents load a file of that name and place by themselves. For that, choose rule, nested or skill"
    return None
