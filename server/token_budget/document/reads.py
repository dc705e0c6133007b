"""Telling a read of a file, or a write to it, from a mere mention."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from token_budget.document.prose import ITEM, PATH, PROSE_FENCES, SHELLS, Prose, Sentence, without_parentheses
from token_budget.document.text import Span, indent_of

_CAT = re.compile(
    rf"(?:^|[`;&]|\bthen|\bdo|!\{{|\$ )\s*(?:cat|head|Get-Content)(?: +-[\w-]+(?: \d+)?| +\"?{PATH}+\"?)* +[\"']?$"
)
_CAT_CAPTURED = re.compile(r"[\"']?\s*(?:2>\S+\s*)?(?:\|(?!\|)|>)")
_REDIRECT = re.compile(r"(?:[^-=<>\d](>>?)|\btee( -a)?) *[\"']?$")
_WORD = re.compile(r"[A-Za-zÀ-ÿА-я][\w'-]*|[^\W\0-\u052f]{1,3}")
_JOINED = re.compile(
    r"(?:[,，、+&]|\b(?:and|or|then|plus|y|и)\b|[和与及と])(?:\W|\b(?:the|also)\b)*(?:[\w-]+\W+){0,4}$"
)
_LABELLED = re.compile(r"\W*(?:[^:：|]{1,50}[:：|]\W*|(?:[\w-]+\W+){0,2})")
_LINK_TEXT = re.compile(r"\[[^\[\]]*\]\($")
_OWN_PARENTHESIS = re.compile(r"(?:#[\w-]+)?[`*\"')\]}]*\s*[(（]([^()（）]*)")
_LONGEST_GAP, _GLANCE_GAP, _GUARD_DISTANCE = 12, 4, 12


class Access(NamedTuple):
    """An instruction to read or write a file."""

    span: Span
    target: str  # as written
    verb: str  # read, write, append or overwrite
    form: str = "prose"  # prose; shell (`cat`); at (`@path`); name ("the constitution")
    guarded: bool = False
    deliberate: bool = False
    condition: str = ""
    partial: bool = False  # of a section only
    delegation: int | None = None  # where the subagent that does it is started


def access_at(prose: Prose, span: Span) -> Access | None:
    if prose.in_comment(span.start):
        return None
    sentence = prose.sentence(span)
    verb, form = _verb(prose, span, sentence)
    target = prose.text[span.start : span.end]
    if verb == "read":
        return _read(prose, span, sentence, target, form)
    if verb == "write":
        words = sentence.before + sentence.after
        if prose.cues.append.search(words):
            verb = "append"
        elif prose.cues.overwrite.search(words):
            verb = "overwrite"
    if not verb:
        return None
    return Access(span, target, verb, form, condition=prose.condition(sentence))


def _read(prose: Prose, span: Span, sentence: Sentence, target: str, form: str) -> Access:
    cues, words = prose.cues, sentence.before + sentence.after
    lead = "".join(prose.lead_texts(sentence.first_line)[:1])
    deliberate = bool(cues.reread.search(words) or cues.edit.search(words + sentence.later) or cues.edit.search(lead))
    guarded = _is_guarded(prose, sentence, target)
    partial = sentence.after.lstrip("` ").startswith(("#", "§")) or bool(cues.partial.search(words))
    condition, delegation = prose.condition(sentence), prose.delegation(span, sentence)
    if not condition and cues.edit.search(sentence.before):
        condition = sentence.before.strip()  # "To edit a rule: read ..." is one case among others
    return Access(span, target, "read", form, guarded, deliberate, condition, partial, delegation)


def _verb(prose: Prose, span: Span, sentence: Sentence) -> tuple[str, str]:
    """What is done to the path ("" for nothing), and the form of the instruction."""
    before, fence = sentence.before, prose.fence_at(span.start)
    shell = fence is not None and fence.language in SHELLS
    if (fence and not shell and fence.language not in PROSE_FENCES) or (fence and prose.is_sample(fence)):
        return "", ""
    if cat := _CAT.search(before):
        quiet = _CAT_CAPTURED.match(sentence.after) or (not fence and prose.is_withheld(before, cat))
        return "" if quiet else "read", "shell"
    if (shell or before.count("`") % 2) and (redirect := _REDIRECT.search(before)):
        return "append" if redirect[1] == ">>" or redirect[2] else "overwrite", "shell"
    if shell:
        return "", ""
    verb = _governing_verb(prose, before, fenced=fence is not None)
    if before.endswith("@{") or (before.endswith("@") and not fence and before[-2:-1] in ("", " ", "*", "[", "\t")):
        return ("read", "at") if verb in (None, "read", "") else (verb or "", "prose")
    if verb in ("read", "write"):
        return verb, "prose"
    if verb == "withheld":
        return "", ""
    if _is_read_afterwards(prose, sentence):
        return "read", "prose"
    if prose.cues.write_after.search(sentence.after):
        return "write", "prose"
    return "read" if verb is None and _is_listed_for_reading(prose, sentence) else "", "prose"


def _governing_verb(prose: Prose, before: str, *, fenced: bool) -> str | None:
    """The kind of the last order before a path: read, write, withheld, "" for any other, None if there is none."""
    before = without_parentheses(_LINK_TEXT.sub("", before))
    for verb in reversed(list(prose.cues.verb.finditer(before))):
        if not prose.is_order(before, verb):
            continue
        kind, gap = verb.lastgroup, before[verb.end() :]
        if kind == "other" or (before.count("`", 0, verb.start()) % 2 and "`" not in gap):
            return ""
        if prose.is_withheld(before, verb):
            return "withheld"
        if kind == "write":
            return "write"
        tail = gap.rpartition(PATH)[2]
        words = len(_WORD.findall(tail))
        if kind == "glance" and (fenced or words > _GLANCE_GAP):
            return ""
        if PATH in gap:
            is_object = (words == 0 or bool(_JOINED.search(tail))) and not prose.cues.negation.search(tail)
        else:
            is_object = words <= _LONGEST_GAP and not prose.cues.not_object.search(tail)
        return "read" if is_object else ""
    return None


def _is_read_afterwards(prose: Prose, sentence: Sentence) -> bool:
    """As in "If X exists, read it", "X (load if present)", or a language that puts the verb last."""
    text = sentence.after + ("" if PATH in sentence.after else sentence.later)
    verb = prose.cues.read_after.search(text)
    if not verb or verb.start() > 120 or prose.is_withheld(text, verb) or sentence.before.lstrip().startswith("#"):
        return False
    between = text[: verb.start()]
    return PATH not in between.rpartition(",")[2].rpartition(".")[2] and prose.is_order(text, verb)


def _is_listed_for_reading(prose: Prose, sentence: Sentence) -> bool:
    """Whether the path heads an item, a row or a line of a list of files to read."""
    line = prose.lines[sentence.first_line]
    head = _LINK_TEXT.sub("", sentence.before).partition(PATH)[0]
    if sentence.earlier or prose.is_heading(sentence.first_line):
        return False
    if line.lstrip().startswith("|"):
        top = sentence.first_line
        while top > 0 and prose.lines[top - 1].lstrip().startswith("|"):
            top -= 1
        column = prose.lines[top].split("|")[sentence.before.count("|") :][:1]
        return any(_orders_reading(prose, lead + ":") for lead in column) or any(
            _orders_reading(prose, lead) for lead in prose.lead_texts(sentence.first_line)[:1]
        )
    if not _LABELLED.fullmatch(head) or not (ITEM.match(line) or not _WORD.search(head)):
        return False
    for lead in prose.lead_texts(sentence.first_line)[:3]:
        if _orders_reading(prose, lead):
            return True
        if prose.cues.verb.search(lead) or PATH in lead or len(lead) > 60:
            break
    return False


def _orders_reading(prose: Prose, lead: str) -> bool:
    lead = lead.rstrip(" *_")
    if prose.cues.reading_list.search(lead):
        return True
    if not (lead.endswith((":", "：")) or lead.startswith("#") or len(lead) < 50):
        return False
    lead = without_parentheses(lead).rpartition(". ")[2]
    verbs = [verb for verb in prose.cues.verb.finditer(lead) if prose.is_order(lead, verb)]
    reads = [verb for verb in verbs if verb.lastgroup == "read"]
    if not reads or prose.is_withheld(lead, reads[-1]):
        return False
    rest = lead[reads[-1].end() :]
    return PATH not in rest and not any(verb.lastgroup == "write" for verb in verbs if verb.start() > reads[-1].start())


def _is_guarded(prose: Prose, sentence: Sentence, target: str) -> bool:
    if not prose.guard_lines:
        return False
    cues = prose.cues
    own = _OWN_PARENTHESIS.match(sentence.after)
    if own and cues.guard.search(own[1]):
        return True
    shared_after = re.sub(
        r"[(（][^()（）]*[)）]", lambda part: "" if cues.this_file.search(part[0]) else part[0], sentence.after
    )
    if cues.guard.search(without_parentheses(sentence.before)) or cues.guard.search(shared_after):
        return True
    if PATH not in sentence.before and not sentence.earlier and cues.guard.search(sentence.before):
        return True
    if any(PATH not in text and cues.guard.search(text) for text in (sentence.earlier, sentence.later)):
        return True
    name = re.split(r"[/\\ ]", target)[-1].rpartition(".")[0].lower() or "constitution"
    leads, indent = prose.leads(sentence.first_line), indent_of(prose.lines[sentence.first_line])
    if any(
        cues.guard.search(text) and not cues.this_file.search(text) for text in prose.lead_texts(sentence.first_line)
    ):
        return True
    otherwise = any(cues.otherwise.search(text) for text in (sentence.before, *prose.lead_texts(sentence.first_line)))
    start = bisect_left(prose.guard_lines, min([sentence.first_line, *leads[:-1]]) - _GUARD_DISTANCE)
    for line in prose.guard_lines[start : bisect_left(prose.guard_lines, sentence.last_line + 3)]:
        text = prose.lines[line][:1000]
        named = name in prose.unmasked(line)[:1000].lower()
        if cues.this_file.search(text) and PATH in text:
            continue
        if line > sentence.last_line:
            if PATH not in text and (indent_of(text) > indent or (named and not ITEM.match(text))):
                return True
        elif line < sentence.first_line:
            reads_itself = PATH in text and any(verb.lastgroup == "read" for verb in cues.verb.finditer(text))
            if otherwise or (not reads_itself and (named or (PATH not in text and cues.forward.search(text)))):
                return True
    return False


def reads_by_name(prose: Prose) -> Iterator[Access]:
    """Reads that name "the constitution" and no path."""
    for name in prose.cues.constitution.finditer(prose.masked):
        span = Span(*name.span())
        if prose.fence_at(span.start) or prose.in_comment(span.start) or prose.is_heading(prose.line_at(span.start)):
            continue
        sentence = prose.sentence(span)
        before = sentence.before.rstrip()
        is_label = sentence.after.startswith(("**", ":")) or sentence.before.count("**") % 2
        verbs = [verb for verb in prose.cues.read.finditer(before) if verb.end() == len(before)]
        if verbs and not is_label and _governing_verb(prose, before, fenced=False) == "read":
            yield _read(prose, span, sentence, name[0], "name")
