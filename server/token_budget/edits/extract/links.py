"""Keeping links true when text moves from one file to another, and finding those that a move would break."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from token_budget.document.encoding import normalise
from token_budget.document.imports import SYNTAXES
from token_budget.document.links import Anchor, Links, find_links
from token_budget.document.outline import scan
from token_budget.document.spans import SpanIndex
from token_budget.document.text import Edit, Lines, Span, apply_edits, indent_of, line_around
from token_budget.files.paths import join
from token_budget.model.context import is_prose
from token_budget.model.instruction_files import instruction_files
from token_budget.model.reach import named_files
from token_budget.model.resolve import resolve_import, resolve_read
from token_budget.model.steps import located_steps
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.reading.step import Located, Verb

# "https://a.org", "/docs", "~/docs", "$DIR/a.md", "docs/{name}.md", and a destination of "" or "#"
_NOT_RELATIVE = re.compile(r"[A-Za-z][\w+.-]*:|[/~$]|.*[{}\[\]*]|#?$")
_TO_AN_ANCHOR = re.compile(r"\.(?:mdc?|markdown|txt|toml)#")
_DEEPEST_INDENT = 64
_DEEP_ROOT = "/up" * 32  # stands for the project's root, so that a path may lead out of it


def relink(project: Project, text: str, old: str, new: str, *, imports_from_root: bool = False) -> str:
    """`text`, which stood in the file `old` and may have any line ends, as it must read in `new`."""
    normal = normalise(text)
    opener = _list_opener(normal)
    whole = opener + normal
    links = find_links(whole, scan(whole))
    move = _Move(project, _spelled(old), _spelled(new), frozenset(anchor.name for anchor in links.anchors))
    importing = move._replace(new="") if imports_from_root else move
    adjust: dict[Span, Callable[[str], str]] = dict.fromkeys(links.destinations, move.adjusted)
    adjust |= dict.fromkeys(_imported_paths(project, whole, old), importing.adjusted_import)
    lines, raw_lines = Lines(normal), Lines(text)
    edits: list[Edit] = []
    for span in sorted(adjust):
        start, end = (raw_lines.offset(*lines.position(at)) for at in span.shifted(-len(opener)))
        if not _NOT_RELATIVE.match(text[start:end]) and not (edits and start < edits[-1].end):
            edits.append(Edit(start, end, adjust[span](text[start:end])))
    return apply_edits(text, edits)


def _imported_paths(project: Project, text: str, path: str) -> Iterator[Span]:
    """What follows each `@` that leads to a file from the folder of `path`."""
    for span, written in (*SYNTAXES["claude-memory"](text), *SYNTAXES["gemini-memory"](text)):
        if resolve_import(project, path, written):
            yield Span(span.start + 1, span.end)


def _list_opener(text: str) -> str:
    """Lines to put before text from inside a list item, whose indent would otherwise make it code."""
    indent = min(indent_of(text.lstrip("\n")), _DEEPEST_INDENT)
    return "- " * (indent // 2) + " " * (indent % 2) + "item\n\n"


def _spelled(path: str) -> str:
    """A path as it can stand in any link."""
    return path.replace(" ", "%20")


def _relative(path: str, folder: str) -> str:
    return posixpath.relpath(join(_DEEP_ROOT, path), join(_DEEP_ROOT, folder))


class _Move(NamedTuple):
    project: Project
    old: str
    new: str
    anchors: frozenset[str]  # those that move with the text

    def adjusted(self, destination: str) -> str:
        """The destination from the new file, spelled so that the move back restores it to the letter.

        That is its shortest spelling where possible. Otherwise it is the way to the old folder, `/./`, and the
        destination as it was.
        """
        back = self._replace(old=self.new, new=self.old)
        if destination.startswith(back.detour()):
            return destination.removeprefix(back.detour())
        shortest = self.shortest(destination)
        return shortest if destination in (shortest, back.shortest(shortest)) else self.detour() + destination

    def adjusted_import(self, written: str) -> str:
        return self.adjusted(written.replace("\\ ", "%20")).replace("%20", "\\ ")

    def detour(self) -> str:
        return _relative(posixpath.dirname(self.old), posixpath.dirname(self.new)) + "/./"

    def shortest(self, destination: str) -> str:
        path, hash_, anchor = destination.partition("#")
        if not path and unquote(anchor).lower() in self.anchors:
            return destination
        file = join(posixpath.dirname(self.old), path) if path else self.old
        if path and not self._is_relative(path, file):
            return destination
        dot, slash = "./" * path.startswith("./"), "/" * path.endswith("/")
        if file == self.new and anchor and not dot:
            return f"#{anchor}"
        return f"{dot}{_relative(file, posixpath.dirname(self.new))}{slash}{hash_}{anchor}"

    def _is_relative(self, path: str, file: str) -> bool:
        """False for a path that is written from the project's root, and for a word that is no path at all."""
        return self._exists(file) or (("." in path or "/" in path) and not self._exists(join(path)))

    def _exists(self, path: str) -> bool:
        path = unquote(path.partition("?")[0])
        return bool(self.project.real(path) or self.project.is_folder(path))


def misled_read(project: Project, path: str, span: Span, new: str) -> str | None:
    """A file that `span` has read, and that the same words would not find from `new`. Prose is not adjusted."""
    for _, step in _reads_in_prose(project, path).overlapping(span):
        if resolve_read(project, new, step.written) != step.target:
            return step.written
    return None


def lost_names(project: Project, path: str, span: Span, new: str) -> set[str]:
    """The documents that `span` names only in prose, by a path that would lead nowhere from `new`."""
    document, lost, kept = project.require(path), set[str](), {path}
    for name, target in _names(project, path).overlapping(span):
        is_adjusted = document.body.endswith(("](", "@"), 0, name.start)
        (kept if is_adjusted or resolve_read(project, new, document.slice(name)) else lost).add(target)
    return lost - kept


@query
def _names(project: Project, path: str) -> SpanIndex[tuple[Span, str]]:
    return SpanIndex(named_files(project, path), lambda one: one[0])


@query
def _reads_in_prose(project: Project, path: str) -> SpanIndex[Located]:
    document = project.require(path)
    linked = {document.slice(link).partition("#")[0] for link in _links(project, path).destinations}
    reads = [
        Located(span, step)
        for span, step in located_steps(project, path)
        if step.verb is Verb.READ and step.target and not step.never_repeats and is_prose(step.written)
    ]
    return SpanIndex([one for one in reads if one.step.written not in linked], lambda one: one.span)


def broken_link(project: Project, path: str, span: Span) -> str | None:
    """How moving `span` to a reference would break a link; None if it would not."""
    for label, use, definition in _links(project, path).references:
        if span.holds(use.start) != span.holds(definition.start):
            return f"the link [{label}] would be parted from its definition"
    first_line = line_around(project.require(path).body, span.start)
    has_heading = any(one.title for one in project.require(path).headings_in(Span(span.start, span.start + 1)))
    return _lost_link(project, path, span, Span(first_line.end, span.end) if has_heading else span)


def is_linked_to(project: Project, path: str, span: Span) -> bool:
    """Whether a link would break if all of `span` went. With a pointer, a section's own heading stays."""
    return bool(_lost_link(project, path, span, span))


def _lost_link(project: Project, path: str, span: Span, moved: Span) -> str | None:
    for link in _links_to(project, path).overlapping(span):
        is_inside = link.source == path and span.holds(link.offset)
        if lost := _lost_anchor(link.namesakes, link.anchor, span if is_inside else moved, is_inside=is_inside):
            what = f"heading “{lost.title}”" if lost.title else f"anchor #{lost.name}"
            line = project.require(link.source).line_of(link.offset)
            return f"a link at {link.source}:{line} depends on its {what}"
    return None


def _lost_anchor(namesakes: list[Anchor], target: Anchor, moved: Span, *, is_inside: bool) -> Anchor | None:
    """An anchor in `moved` that a link to `target` depends on. Headings of one title are numbered, so all count."""
    moving = [anchor for anchor in namesakes if moved.holds(anchor.offset)]
    if not moving:
        return None
    if is_inside:  # the link moves too, and holds if the numbers stay as they are
        return None if moving[0] == namesakes[0] and target in moving else moving[0]
    return moving[0] if moving[0].offset <= target.offset else None


class _LinkToAnchor(NamedTuple):
    source: str
    offset: int
    anchor: Anchor
    namesakes: list[Anchor]


@query
def _links(project: Project, path: str) -> Links:
    document = project.require(path)
    return find_links(document.body, document.outline)


@query
def _links_to(project: Project, path: str) -> SpanIndex[_LinkToAnchor]:
    """The links to a file's anchors, from the file itself and from the other instruction files."""
    anchors = {anchor.name: anchor for anchor in _links(project, path).anchors}
    by_stem: dict[str, list[Anchor]] = {}
    for anchor in _links(project, path).anchors:
        by_stem.setdefault(anchor.stem, []).append(anchor)
    links = [
        _LinkToAnchor(source, offset, anchors[name], by_stem[anchors[name].stem])
        for source in dict.fromkeys([path, *_with_links_to_anchors(project)])
        for offset, name in _anchors_named(project, source, path)
        if name in anchors
    ]
    offsets = {stem: sorted(anchor.offset for anchor in namesakes) for stem, namesakes in by_stem.items()}
    return SpanIndex(links, lambda link: Span(offsets[link.anchor.stem][0], offsets[link.anchor.stem][-1] + 1))


@query
def _with_links_to_anchors(project: Project) -> list[str]:
    return [path for path in instruction_files(project) if _TO_AN_ANCHOR.search(project.text(path) or "")]


def _anchors_named(project: Project, source: str, target: str) -> Iterator[tuple[int, str]]:
    """The offset and the anchor of each link in `source` that leads to `target`."""
    document = project.document(source)
    if not document or (source != target and f"{posixpath.splitext(target)[1]}#" not in document.body):
        return
    for span in _links(project, source).destinations:
        written, _, anchor = map(unquote, document.slice(span).partition("#"))
        if anchor and _file_meant(project, source, written) == target:
            yield span.start, anchor.lower()


def _file_meant(project: Project, source: str, written: str) -> str | None:
    """By Markdown's rule, or failing that by an agent's."""
    if not written:
        return source
    return project.real(join(posixpath.dirname(source), written)) or resolve_read(project, source, written)
