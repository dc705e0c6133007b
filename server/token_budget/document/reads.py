"""Telling a read of a file, or a write to it, from a mere mention."""

import re
from collections.abc import Iterator
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from token_budget.document.cues import constitution_words
from token_budget.document.guards import is_guarded
from token_budget.document.outline import Fence
from token_budget.document.prose import ITEM, PATH, PROSE_FENCES, SHELLS, Prose, Sentence, without_parentheses
from token_budget.document.text import Span, line_around

_CAT_COMMANDS = ("cat", "head", "Get-Content")
# What stands before the path in "cat ", "; head -n 5 " or "cat a.md "
_CAT = re.compile(
    rf"(?:^|[`;&]|\bthen|\bdo|!\{{|\$ )\s*(?:{'|'.join(_CAT_COMMANDS)})"
    rf"(?: +-[\w-]+(?: \d+)?| +\"?{PATH}+\"?)* +[\"']?$"
)
_CAT_CAPTURED = re.compile(r"[\"']?\s*(?:2>\S+\s*)?(?:\|(?!\|)|>)")  # " | wc" or " > out", after the path
_REDIRECT = re.compile(r"(?:[^-=<>\d](>>?)|\btee( -a)?) *[\"']?$")  # " > ", " >> " or "tee -a ", before the path
_WORD = re.compile(r"[A-Za-zÀ-ÿА-я][\w'-]*|[^\W\0-\u052f]{1,3}")  # a word, or up to three CJK characters
# What joins a path to the one before: ", ", " and also the project "
_JOINED = re.compile(
    r"(?:[,，、+&]|\b(?:and|or|then|plus|y|и)\b|[和与及と])(?:\W|\b(?:the|also)\b)*(?:[\w-]+\W+){0,4}$"
)
_LABELLED = re.compile(r"\W*(?:[^:：|]{1,50}[:：|]\W*|(?:[\w-]+\W+){0,2})")  # "**Rules:** ", "the main "
_LINK_TEXT = re.compile(r"\[[^\[\]]*\]\($")  # "[the rules](", before the path
_ANY_LINK_TEXT = re.compile(r"\[[^\[\]]*\]\(")
_BETWEEN_PATHS = re.compile(rf"(?<={PATH})[^{PATH}]{{1,12}}(?={PATH})")  # "` or `"
_BUNDLED = re.compile(r"(?:reference|template).*\.md$")  # "references/form.md", "template.md"
_NEXT_WORD = re.compile(r"[`*]* ([a-z]+)")  # "layout" in "review `a.md` layout"
_MASKED = re.compile(f"{PATH}+")
_LONGEST_GAP, _GLANCE_GAP = 12, 4  # words between a verb and its path


class Verb(StrEnum):
    READ = "read"
    WRITE = "write"
    APPEND = "append"
    OVERWRITE = "overwrite"


class Form(StrEnum):
    PROSE = "prose"
    SHELL = "shell"  # `cat path`, `> path`
    AT = "at"  # `@path`
    NAME = "name"  # "the constitution"


class _Order(Enum):
    """What the last order before a path says about it."""

    READ = auto()
    WRITE = auto()
    WITHHELD = auto()  # negated, or only something to tell the user
    OTHER = auto()  # another verb, or another object
    NONE = auto()


class Access(NamedTuple):
    """An instruction to read or write a file."""

    span: Span
    target: str  # as written
    verb: Verb
    form: Form = Form.PROSE
    guarded: bool = False
    deliberate: bool = False
    condition: str = ""
    partial: bool = False  # of a section only
    delegation: int | None = None  # where the subagent that does it is started
    unclear: bool = False  # it states no condition, but is no plain order either
    is_carried_out: bool = False  # "and follow it"
    cross_reference: bool = False  # "read X for details", outside any procedure
    is_routine: bool = False  # "always", "at the start of each session"
    is_numbered: bool = False
    is_bullet: bool = False
    is_otherwise: bool = False  # the other branch of the read before it
    in_section: bool = False
    needs_file: str = ""  # another file, as in "if X exists"
    implied: bool = False  # the words point to the file, and an agent that has it will not read it again


def access_at(prose: Prose, span: Span) -> Access | None:
    if prose.in_comment(span.start):
        return None
    sentence = prose.sentence(span)
    verb, form = _verb_and_form(prose, span, sentence)
    if verb is not Verb.READ and form is Form.PROSE and _is_procedure(prose, span, sentence):
        return _read(prose, span, sentence, form)._replace(implied=True)
    if verb is None or (verb is Verb.READ and form is Form.PROSE and _is_not_this_file(prose, sentence)):
        return None
    if verb is Verb.READ:
        return _read(prose, span, sentence, form)
    if verb is Verb.WRITE:
        verb = _kind_of_write(prose, sentence)
    return Access(span, prose.text[span.start : span.end], verb, form, condition=prose.condition(sentence))


def _is_procedure(prose: Prose, span: Span, sentence: Sentence) -> bool:
    """As in "follow the steps in X"."""
    before = _LINK_TEXT.sub("", sentence.before).rstrip("`*@[ ")
    is_bundled = bool(_BUNDLED.search(prose.text, *span))
    orders = (*prose.cues.procedure.finditer(before), *(prose.cues.rely_on.finditer(before) if is_bundled else ()))
    order = next((one for one in orders if one.end() == len(before)), None)
    is_citation = is_bundled and "§" in sentence.after[:8]
    if order is None or is_citation or prose.fence_at(span.start) or prose.is_shown(sentence):
        return False
    return (is_bundled or prose.is_order(before, order)) and not prose.is_withheld(before, order)


def _is_not_this_file(prose: Prose, sentence: Sentence) -> bool:
    """An example of a read, or a read of some other project's file."""
    words = sentence.before.rstrip("`* ")[-40:]
    is_anothers = any(one.end() == len(words) for one in prose.cues.someone_elses.finditer(words))
    return is_anothers or prose.is_shown(sentence) or bool(prose.cues.several.match(sentence.after.lstrip("`* ")))


def _kind_of_write(prose: Prose, sentence: Sentence) -> Verb:
    words = sentence.before + sentence.after
    if prose.cues.append.search(words):
        return Verb.APPEND
    return Verb.OVERWRITE if prose.cues.overwrite.search(words) else Verb.WRITE


def _read(prose: Prose, span: Span, sentence: Sentence, form: Form) -> Access:
    cues, words = prose.cues, sentence.before + sentence.after
    target, lead = prose.text[span.start : span.end], prose.nearest_lead(sentence)
    condition, delegation = prose.condition(sentence), prose.delegation(span, sentence)
    if not condition and cues.edit.search(sentence.before):
        condition = sentence.before.strip()  # "To edit a rule: read ..." is one case among others
    if not condition and cues.pointer_end.match(sentence.later) and not cues.if_it_exists.match(sentence.before):
        condition = sentence.before.rpartition(", ")[0]  # our own pointer, whatever words the user gave it
    is_for_editing = cues.edit.search(words + sentence.later) or cues.edit.search(lead)
    is_plain, is_numbered = _is_plain(prose, sentence, form), prose.is_numbered(sentence.first_line)
    in_a_template = form is Form.PROSE and delegation is None and prose.fence_at(span.start) is not None
    return Access(
        span,
        target,
        Verb.READ,
        form,
        guarded=is_guarded(prose, sentence, target),
        deliberate=bool(
            cues.reread.search(_own_words(prose, sentence)) or is_for_editing or _is_listed_anew(prose, sentence)
        ),
        condition=condition,
        partial=_is_partial(prose, sentence, form),
        delegation=delegation,
        needs_file=_needed_file(prose, span, sentence),
        unclear=not is_plain or in_a_template or _is_one_of_several(prose, sentence),
        is_carried_out=bool(cues.carry_out.search(words + sentence.later[:80]) or cues.carry_out.search(lead)),
        cross_reference=not is_numbered and _is_cross_reference(prose, sentence),
        is_routine=any(map(cues.every_time.search, (words, *prose.lead_texts(sentence.first_line)))),
        is_numbered=is_numbered,
        is_bullet=not is_numbered and bool(ITEM.match(prose.lines[sentence.first_line])),
        is_otherwise=bool(cues.other_branch.match(sentence.before.lstrip("*_ "))),
        implied=not is_plain or _is_for_looking_up(prose, sentence),
    )


def _is_listed_anew(prose: Prose, sentence: Sentence) -> bool:
    """Under a lead-in that says, in any of its sentences, to read again."""
    leads = () if prose.cues.read.search(sentence.before) else prose.leads(sentence.first_line)[:1]
    return any(prose.cues.reread.search(prose.lines[lead]) for lead in leads)


def _is_for_looking_up(prose: Prose, sentence: Sentence) -> bool:
    is_listed = prose.is_heading(sentence.first_line) or _is_row_of_cases(prose, sentence)
    verb, following = _last_verb(prose, sentence.before), _NEXT_WORD.match(sentence.after)
    is_an_adjective = (
        verb and verb.lastgroup == "glance" and following and not prose.cues.after_path.fullmatch(following[1])
    )
    return is_listed or bool(is_an_adjective or prose.cues.look_up.search(sentence.before))


def _is_partial(prose: Prose, sentence: Sentence, form: Form) -> bool:
    after = sentence.after.lstrip("`*)] ")
    is_head = form is Form.SHELL and "head " in sentence.before
    return (
        is_head or after.startswith("#") or "§" in after[:8] or bool(prose.cues.partial.search(sentence.before + after))
    )


def _own_words(prose: Prose, sentence: Sentence) -> str:
    """The sentence, up to where it orders another read."""
    other = prose.cues.read.search(sentence.after)
    is_of_another = other and not prose.cues.read_after.match(sentence.after, other.start())
    return sentence.before + sentence.after[: other.start() if other and is_of_another else None]


def _needed_file(prose: Prose, span: Span, sentence: Sentence) -> str:
    clause = prose.cues.if_it_exists.search(sentence.before)
    path = _MASKED.search(sentence.before, *clause.span()) if clause else None
    start = span.start - len(sentence.before)
    return prose.text[start + path.start() : start + path.end()] if path else ""


def _is_cross_reference(prose: Prose, sentence: Sentence) -> bool:
    after, cues = sentence.after.lstrip("`*)] ") + sentence.later[:40], prose.cues
    return bool(cues.cross_reference.search(after)) and not cues.every_time.search(sentence.before + after)


def _is_plain(prose: Prose, sentence: Sentence, form: Form) -> bool:
    """Whether the read is the order of its sentence, and not an aside, a description or "as in @style.md"."""
    before = without_parentheses(_LINK_TEXT.sub("", sentence.before))
    verb = _last_verb(prose, before)
    if form is Form.AT and not (verb and verb.lastgroup == "read"):
        label, _, rest = before.rpartition(":")
        return not _WORD.search(rest) and len(_WORD.findall(label)) <= _GLANCE_GAP
    if form is Form.SHELL or verb is None:
        return True
    head = before[: verb.start()]
    is_an_example = prose.cues.for_example.search(before, verb.end())
    return head.count("(") <= head.count(")") and not is_an_example and prose.opens_with_order(head)


def _is_one_of_several(prose: Prose, sentence: Sentence) -> bool:
    """A case that states no condition of its own: "a.md or b.md", a branch of a diagram, a row of a table."""
    joints = _BETWEEN_PATHS.findall(_ANY_LINK_TEXT.sub("", sentence.before + PATH + sentence.after))
    return (
        any(prose.cues.alternative.search(joint) or joint.strip("`* ") == "/" for joint in joints)
        or bool(prose.cues.some_of.search(sentence.before) or prose.cues.one_of.search(sentence.before))
        or prose.is_in_diagram(sentence)
        or bool(prose.cues.not_always.search(sentence.later))
        or _is_read_later_on_a_condition(prose, sentence)
        or prose.follows_condition(sentence)
        or prose.may_be_skipped(sentence)
        or _is_row_of_cases(prose, sentence)
    )


def _is_read_later_on_a_condition(prose: Prose, sentence: Sentence) -> bool:
    """As in "The rules are in X. Read them when in doubt."."""
    verb = None if prose.cues.read.search(sentence.before) else prose.cues.read_after.search(sentence.later)
    return verb is not None and prose.cues.states_condition(sentence.later[: verb.end() + 40])


def _is_row_of_cases(prose: Prose, sentence: Sentence) -> bool:
    """Every row is read only if the table's lead-in says so, and no column tells the rows apart by their case."""
    if not prose.lines[sentence.first_line].lstrip().startswith("|") or prose.is_numbered(sentence.first_line):
        return False
    lead = prose.nearest_lead(sentence)
    has_cases = prose.cues.case_header.search(_header(prose, sentence))
    return bool(has_cases) or not (_orders_reading(prose, lead) and not lead.startswith("#"))


def _header(prose: Prose, sentence: Sentence) -> str:
    top = sentence.first_line
    while top > 0 and prose.lines[top - 1].lstrip().startswith("|"):
        top -= 1
    return prose.lines[top]


def _last_verb(prose: Prose, before: str) -> re.Match[str] | None:
    verbs = reversed(list(prose.cues.verb.finditer(before)))
    return next((verb for verb in verbs if prose.is_order(before, verb)), None)


def _verb_and_form(prose: Prose, span: Span, sentence: Sentence) -> tuple[Verb | None, Form]:
    """What is done to the path, if anything, and the form of the instruction."""
    fence = prose.fence_at(span.start)
    if fence and _orders_nothing(prose, fence):
        return None, Form.PROSE
    if any(map(sentence.before.__contains__, _CAT_COMMANDS)) and (cat := _CAT.search(sentence.before)):
        is_unseen = _CAT_CAPTURED.match(sentence.after) or (not fence and prose.is_withheld(sentence.before, cat))
        return None if is_unseen else Verb.READ, Form.SHELL
    in_shell = fence is not None and fence.language in SHELLS
    if verb := _redirection(sentence.before, in_shell=in_shell):
        return verb, Form.SHELL
    return (None, Form.SHELL) if in_shell else _in_prose(prose, sentence, fenced=fence is not None)


def _orders_nothing(prose: Prose, fence: Fence) -> bool:
    return (fence.language not in SHELLS and fence.language not in PROSE_FENCES) or prose.is_sample(fence)


def _redirection(before: str, *, in_shell: bool) -> Verb | None:
    is_code = in_shell or before.count("`") % 2
    redirect = _REDIRECT.search(before) if is_code and (">" in before or "tee" in before) else None
    if not redirect:
        return None
    return Verb.APPEND if redirect[1] == ">>" or redirect[2] else Verb.OVERWRITE


def _in_prose(prose: Prose, sentence: Sentence, *, fenced: bool) -> tuple[Verb | None, Form]:
    order = _last_order(prose, sentence.before, fenced=fenced)
    if order is _Order.WITHHELD:
        return None, Form.PROSE
    if order is _Order.WRITE:
        return Verb.WRITE, Form.PROSE
    if _follows_at_sign(sentence.before, fenced=fenced):
        return Verb.READ, Form.AT
    if order is _Order.READ or _is_read_afterwards(prose, sentence):
        return Verb.READ, Form.PROSE
    if prose.cues.write_after.search(sentence.after):
        return Verb.WRITE, Form.PROSE
    return Verb.READ if order is _Order.NONE and _is_listed_for_reading(prose, sentence) else None, Form.PROSE


def _follows_at_sign(before: str, *, fenced: bool) -> bool:
    return before.endswith("@{") or (before.endswith("@") and not fenced and before[-2:-1] in ("", " ", "*", "[", "\t"))


def _last_order(prose: Prose, before: str, *, fenced: bool) -> _Order:
    before = without_parentheses(_LINK_TEXT.sub("", before))
    verb = _last_verb(prose, before)
    if not verb:
        return _Order.NONE
    gap = before[verb.end() :]
    in_same_code_span = before.count("`", 0, verb.start()) % 2 and "`" not in gap
    if verb.lastgroup == "other" or in_same_code_span:
        return _Order.OTHER
    if prose.is_withheld(before, verb):
        return _Order.WITHHELD
    if verb.lastgroup == "write":
        return _Order.WRITE
    return _Order.READ if _is_object(prose, gap, is_glance=verb.lastgroup == "glance", fenced=fenced) else _Order.OTHER


def _is_object(prose: Prose, gap: str, *, is_glance: bool, fenced: bool) -> bool:
    """Whether a path is what a verb says to read, given the text between them."""
    tail = gap.rpartition(PATH)[2]
    words = len(_WORD.findall(tail))
    if is_glance and (fenced or words > _GLANCE_GAP):
        return False
    if PATH in gap:  # "read a.md and b.md"
        return (words == 0 or bool(_JOINED.search(tail))) and not prose.cues.negation.search(tail)
    return words <= _LONGEST_GAP and not prose.cues.not_object.search(tail)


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
        return _is_in_reading_table(prose, sentence)
    if not _LABELLED.fullmatch(head) or not (ITEM.match(line) or not _WORD.search(head)):
        return False
    return _is_under_reading_order(prose, sentence)


def _is_in_reading_table(prose: Prose, sentence: Sentence) -> bool:
    """Whether the header of the path's column, or the table's lead-in, says to read."""
    header = _header(prose, sentence).split("|")[sentence.before.count("|") :][:1]
    if prose.is_numbered(sentence.first_line) and any("reference" in cell.lower() for cell in header):
        return not _WORD.search(_LINK_TEXT.sub("", sentence.before).rpartition("|")[2])  # the file that holds this step
    return any(_orders_reading(prose, cell + ":") for cell in header) or _orders_reading(
        prose, prose.nearest_lead(sentence)
    )


def _is_under_reading_order(prose: Prose, sentence: Sentence) -> bool:
    """Short labels may stand between the order and the list."""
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
    last = without_parentheses(lead).rpartition(". ")[2]
    is_lead_in = lead.endswith((":", "：")) or lead.startswith("#") or len(lead) < 50 or prose.cues.forward.search(last)
    return bool(is_lead_in) and _ends_in_reading(prose, last)


def _ends_in_reading(prose: Prose, text: str) -> bool:
    """Whether an order to read is still waiting for its object at the end of `text`."""
    verbs = prose.cues.verb.finditer(text)
    orders = [verb for verb in verbs if verb.lastgroup in ("read", "write") and prose.is_order(text, verb)]
    if not orders or orders[-1].lastgroup != "read":
        return False
    return not prose.is_withheld(text, orders[-1]) and PATH not in text[orders[-1].end() :]


def reads_by_name(prose: Prose) -> Iterator[Access]:
    """Reads that name "the constitution" and no path."""
    lines = sorted({line_around(prose.masked, at) for at in constitution_words(prose.masked)})
    for name in (name for line in lines for name in prose.cues.constitution.finditer(prose.masked, *line)):
        span = Span(*name.span())
        if prose.fence_at(span.start) or prose.in_comment(span.start) or prose.is_heading(prose.line_at(span.start)):
            continue
        sentence = prose.sentence(span)
        before = sentence.before.rstrip()
        is_label = sentence.after.startswith(("**", ":")) or sentence.before.count("**") % 2
        verbs = [verb for verb in prose.cues.read.finditer(before) if verb.end() == len(before)]
        if verbs and not is_label and _last_order(prose, before, fenced=False) is _Order.READ:
            yield _read(prose, span, sentence, Form.NAME)
