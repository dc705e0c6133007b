"""Restore: put statements of an earlier version back into a file, each after the nearest one that still stands."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from token_budget.document.document import Document
from token_budget.document.statements import Form, Paragraph
from token_budget.document.text import Edit, Span, line_around, whole_lines
from token_budget.files.change import Change
from token_budget.verify.account import Entry
from token_budget.verify.texts import Said, Text

_ONE_A_LINE = (Form.ITEM, Form.ROW, Form.CODE)


def bring_back(now: Text, entries: Sequence[Entry], chosen: Sequence[Entry]) -> Change:
    """`entries` say what became of the file's statements. One that was edited in its place takes that place again."""
    old, change = chosen[0].old.text, Change()
    edited = {entry.old: entry.to[0] for entry in entries if entry.is_edit and entry.to[0].path == now.path}
    standing = {said: new for said in old if (new := edited.get(said) or _copy_of(said, now))}
    missing = []
    for said in sorted((entry.old for entry in chosen), key=lambda said: said.number):
        if (new := edited.get(said)) and list(edited.values()).count(new) == 1:
            change.edit(now.document, now.document.replace(new.statement.span, _words(said)))
            change.gives_up.append((now.path, new.statement.span))
        else:
            standing.pop(said, None)
            missing.append(said)
    return change.edit(now.document, *_insertions(now.document, standing, missing))


def _copy_of(said: Said, now: Text) -> Said | None:
    """A statement serves as a landmark only under its own heading."""
    return next((new for new in now.by_key.get(said.key, ()) if new.title == said.title), None)


def _words(said: Said) -> str:
    return said.text.document.slice(said.statement.span)


def _insertions(document: Document, standing: dict[Said, Said], missing: list[Said]) -> Iterator[Edit]:
    texts: dict[int, str] = {}
    present = {said.statement.paragraph for said in standing}
    for said in (one for one in missing if one.statement.paragraph in present):
        at, text = _into_its_paragraph(said, standing)
        texts[at] = texts.get(at, "") + text
    absent = _with_frames([one for one in missing if one.statement.paragraph not in present], standing)
    for landmark, own in groupby(absent, lambda said: _landmark(said, standing)):
        group = list(own)
        at, text = _before_the_rest(group, standing) or _after_landmark(document, group, landmark, standing)
        texts[at] = texts.get(at, "") + text
    return (document.insert(at, text) for at, text in texts.items())


def _into_its_paragraph(said: Said, standing: dict[Said, Said]) -> tuple[int, str]:
    others = [one for one in standing if one.statement.paragraph == said.statement.paragraph]
    gap = "" if _words(said).endswith(("。", "！", "？")) else " "
    if earlier := [one for one in others if one.number < said.number]:
        return standing[earlier[-1]].statement.span.end, gap + _words(said)
    return standing[others[0]].statement.span.start, _words(said) + gap


def _with_frames(missing: list[Said], standing: dict[Said, Said]) -> list[Said]:
    """With the heading, the lead-in and the table's header that each needs in order to be understood."""
    needed = set(missing)
    for said in missing:
        first = said
        while said.statement.form is Form.ROW and (above := first.beside[0]) and above.form is Form.ROW:
            first = said.text.at(first.number - 1)
        needed.update(one for one in (first, *said.frame) if one not in standing)
    return sorted(needed, key=lambda said: said.number)


def _landmark(said: Said, standing: dict[Said, Said]) -> Said | None:
    return next((one for number in reversed(range(said.number)) if (one := said.text.at(number)) in standing), None)


def _before_the_rest(own: list[Said], standing: dict[Said, Said]) -> tuple[int, str] | None:
    """For lines whose own list, table or fence goes on right after them."""
    last = own[-1]
    following = last.text.at(last.number + 1)
    paragraphs = (one.statement.paragraph for one in own)
    if following not in standing or not all(_goes_with(following.statement.paragraph, one) for one in paragraphs):
        return None
    new = standing[following].statement
    is_alike = new.form is last.statement.form and new.span.start == new.paragraph.start
    return (new.paragraph.span.start, _as_lines(own, last.statement.paragraph)[1:] + "\n") if is_alike else None


def _after_landmark(
    document: Document, own: list[Said], landmark: Said | None, standing: dict[Said, Said]
) -> tuple[int, str]:
    """Those that belong to the landmark's own list, table or fence join it. A heading waits for its section's end."""
    if landmark is None:
        return 0, _as_lines(own, None).lstrip("\n") + "\n" + "\n" * bool(document.body.strip())
    new = standing[landmark]
    paragraph, was = new.statement.paragraph, landmark.statement.paragraph
    if own[0].statement.form is Form.HEADING:
        section = document.section_at(paragraph.span.start)
        following = Span(0, document.outline.headings[0].start if document.outline.headings else len(document.body))
        return whole_lines(document.body, document.own_text(section) if section else following).end, _as_lines(
            own, None
        )
    if all(_goes_with(was, said.statement.paragraph) for said in own) and bool(was.fence) == bool(paragraph.fence):
        return _end_of_header(document, paragraph), _as_lines(own, was)
    last = new
    while last.statement.form is Form.ROW and (below := last.beside[1]) and below.form is Form.ROW:
        last = last.text.at(last.number + 1)
    end = paragraph.fence.end if paragraph.fence else _end_of_header(document, last.statement.paragraph)
    return end, _as_lines(own, was if was.form is Form.ITEM else None)


def _goes_with(one: Paragraph, other: Paragraph) -> bool:
    return one.form is other.form and one.form in _ONE_A_LINE and one.fence == other.fence


def _end_of_header(document: Document, paragraph: Paragraph) -> int:
    """A paragraph's end, past the line under a table's header or an underlined heading."""
    below = line_around(document.body, min(paragraph.span.end + 1, len(document.body)))
    text = document.slice(below)
    is_underline = paragraph.form in (Form.ROW, Form.HEADING) and text.strip() and not text.strip("|:-= \t")
    return below.end if is_underline and below.start > paragraph.span.end else paragraph.span.end


def _as_lines(own: list[Said], previous: Paragraph | None) -> str:
    """Each paragraph with the line ends before it. Code that has lost its fence comes back with all of it."""
    document, text, whole = own[0].text.document, "", None
    for paragraph, statements in groupby(own, lambda said: said.statement.paragraph):
        joins = previous is not None and _goes_with(previous, paragraph)
        if paragraph.fence and paragraph.fence == whole:
            continue
        if (fence := paragraph.fence) and not joins:
            lines, whole = document.body[fence.start : fence.end], fence
        else:
            lines = document.body[paragraph.span.start : paragraph.start] + " ".join(map(_words, statements))
            lines += document.body[paragraph.span.end : _end_of_header(document, paragraph)]
        text, previous = text + ("\n" if joins else "\n\n") + lines, paragraph
    return text
