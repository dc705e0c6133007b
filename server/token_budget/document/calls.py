"""Command names in prose, and which of them are orders to run the command."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from token_budget.document.cues import cues_for
from token_budget.document.prose import ITEM, Prose, Sentence, without_parentheses
from token_budget.document.text import Span

CLEAR = "clear"

_NAME = r"[a-z](?:[\w.:-]{0,80}\w)?"
# One pattern for each, since a literal is far quicker to search for than a choice.
_SIGILS = [re.compile(rf"{sigil}(?<![\w/.:~<>}}\])$-].)({_NAME})(?![\w/]|[.:-]\w)") for sigil in ("/", r"\$")]
_SKILL_TOOL = re.compile(rf"kill(?<=[Ss]kill)(?:: ?|\((?:skill[=:] ?)?)[\"'`]?({_NAME})(?![\w/])")
_QUOTED = re.compile(
    rf"`(?=[\w.-]*+(?::|`\**(?: skill| command| slash command| workflow)\b))({_NAME})`"
)  # with a namespace, or called a command
_FILLER = re.compile(r"[Ss]kill(?:: ?|\()[\"'`]?$|[/$]$")
_PREVIOUS_CALL = re.compile(r"[/$:][a-z][\w.:-]*")
_WORD = re.compile(r"[^\W\d_]+")
_USAGE = re.compile(r" +\[-| {2,}# ")
_AFTER_WORD = re.compile(r"[a-z]{2} [*`]*[/$]?$")
_PARAGRAPH = 400
_LONGEST_GAP = 5


class Call(NamedTuple):
    span: Span
    name: str
    mode: str = ""  # step (runs, then the caller goes on), choice (may run), or "" for a mention
    handoff: bool = False  # named as what comes next
    delegation: int | None = None


def find_names(text: str, is_command: Callable[[str], object]) -> list[Span]:
    """What is spelled like a command's name, and is one."""
    found = [match for pattern in (*_SIGILS, _SKILL_TOOL, _QUOTED) for match in pattern.finditer(text)]
    return sorted({Span(*match.span(1)) for match in found if is_command(match[1])})


def plain_mention(text: str, span: Span) -> Call | None:
    """A quick verdict on most names: one that follows a word, with no order to run anything in its paragraph."""
    before = text[max(text.rfind("\n\n", 0, span.start), span.start - _PARAGRAPH, 0) : span.start]
    if not _AFTER_WORD.search(before[-8:]) or cues_for(text).invoke.search(before):
        return None
    return Call(span, text[span.start : span.end])


def classify(prose: Prose, span: Span) -> Call:
    name = prose.text[span.start : span.end]
    line = prose.line_at(span.start)
    if prose.in_comment(span.start) or prose.lines[line].lstrip().startswith("|"):
        return Call(span, name)
    fence = prose.fence_at(span.start)
    sentence = prose.sentence(span)
    if (fence and prose.is_sample(fence)) or not _is_ordered(prose, sentence, fenced=fence is not None):
        return Call(span, name)
    cues, leads = prose.cues, prose.lead_texts(sentence.first_line)
    handoff = any(cues.handoff.search(text) for text in (sentence.before, *leads))
    item = ITEM.match(prose.lines[sentence.first_line])
    optional = (
        prose.condition(sentence)
        or cues.suggestion.search(sentence.before)
        or cues.reported.search(sentence.before)
        or _is_aside(prose, sentence, is_numbered=bool(item and item["number"]))
        or any(_beside_an_alternative(prose, sentence))
        or (item and not item["number"] and not any(cues.sequence.search(lead) and not handoff for lead in leads[:1]))
    )
    return Call(span, name, "choice" if optional else "step", handoff, prose.delegation(span, sentence))


def _is_aside(prose: Prose, sentence: Sentence, *, is_numbered: bool) -> bool:
    """Quoted, in parentheses, part of an example or a usage list, or advice such as "use /x for y"."""
    before, cues = sentence.earlier + _FILLER.sub("", sentence.before), prose.cues
    quoted = before.count('"') % 2 and not cues.subagent.search(before)
    bracketed = before.count("(") > before.count(")") and cues.invoke.search(before.rpartition("(")[2])
    if quoted or bracketed or _USAGE.match(sentence.after):
        return True
    if any(cues.example.search(lead[:80]) for lead in prose.lead_texts(sentence.first_line) if lead.startswith("#")):
        return True
    return not is_numbered and bool(
        cues.advice.search(sentence.before) and cues.purpose.match(sentence.after.lstrip("`* "))
    )


def _beside_an_alternative(prose: Prose, sentence: Sentence) -> Iterator[bool]:
    if following := _PREVIOUS_CALL.search(sentence.after):
        yield bool(prose.cues.alternative.search(sentence.after, 0, following.start()))
    if previous := list(_PREVIOUS_CALL.finditer(sentence.before)):
        yield bool(prose.cues.alternative.search(sentence.before, previous[-1].end()))


def _is_ordered(prose: Prose, sentence: Sentence, *, fenced: bool) -> bool:
    cues = prose.cues
    before = without_parentheses(_FILLER.sub("", sentence.before))
    verbs, label = list(cues.invoke.finditer(before)), before.rpartition(":")[0]
    stands_alone = not sentence.earlier and not _WORD.search(before, len(label))
    if not verbs and not stands_alone:
        return False
    leads = prose.lead_texts(sentence.first_line)
    if cues.no_call_before.search(before) or cues.no_call_after.search(sentence.after[:60]):
        return False
    if any(cues.no_call_before.search(lead) for lead in leads[:1]) or cues.guard.search(before + sentence.after):
        return False
    for verb in reversed(verbs):
        if not prose.is_order(before, verb) and not cues.suggestion.search(before):
            continue
        if prose.is_withheld(before, verb) and not cues.reported.search(before):
            return False
        gap = before[verb.end() :]
        if earlier := list(_PREVIOUS_CALL.finditer(gap)):
            joint = gap[earlier[-1].end() :]
            if cues.then.search(joint) or cues.alternative.search(joint) or not _WORD.search(joint):
                return len(_WORD.findall(joint)) <= _LONGEST_GAP
            return False
        return len(_WORD.findall(gap)) <= _LONGEST_GAP and not cues.not_callee.search(gap)
    if not stands_alone:
        return False
    if cues.handoff.search(label):
        return True
    # A bare name is an order in a numbered list of steps, or in a fence that an order introduces.
    item = ITEM.match(prose.lines[sentence.first_line])
    if fenced and not item:
        return any(cues.invoke.search(lead) for lead in leads[:1])
    introduced = any(cues.sequence.search(lead) or cues.handoff.search(lead) for lead in leads[:1])
    return bool(item and (introduced or (item["number"] and not _WORD.search(sentence.after + label))))
