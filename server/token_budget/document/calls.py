"""Command names in prose, and which of them are orders to run the command."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from token_budget.document.cues import Cues
from token_budget.document.prose import ITEM, Prose, Sentence, without_parentheses
from token_budget.document.text import Span

CLEAR = "clear"

_NAME = r"[a-z](?:[\w.:-]{0,80}\w)?"  # "plan", "speckit.plan", "kit:plan"
# These three start with fixed characters and look back from there, which saves trying them at every position.
_SIGILS = [
    re.compile(rf"{sigil}(?<![\w/.:~<>}}\])$-].)({_NAME})(?![\w/]|[.:-]\w)")  # "/plan" and "$plan", but not "a/plan"
    for sigil in ("/", r"\$")
]
# "skill: plan", 'Skill("plan")', "Skill(skill=plan)"
_SKILL_TOOL = re.compile(rf"kill(?<=[Ss]kill)(?:: ?|\((?:skill[=:] ?)?)[\"'`]?({_NAME})(?![\w/])")
# "`kit:plan`", "`plan` skill"
_QUOTED = re.compile(rf"`(?=[\w.-]*+(?::|`\**(?: skill| command| slash command| workflow)\b))({_NAME})`")
_NAME_PREFIX = re.compile(r"[Ss]kill(?:: ?|\()[\"'`]?$|[/$]$")  # "skill: " or "/", right before a name
_OTHER_CALL = re.compile(r"[/$:][a-z][\w.:-]*")  # "/tasks", "$tasks", ":tasks"
_WORD = re.compile(r"[^\W\d_]+")  # "run", "运行"
_USAGE = re.compile(r" +\[-| {2,}# ")  # what follows the name in "/plan [--fast]" and "/plan   # makes a plan"
_LONGEST_GAP = 5


class Mode(StrEnum):
    STEP = "step"  # the command runs, then the caller goes on
    CHOICE = "choice"  # it may run
    MENTION = "mention"


class Call(NamedTuple):
    span: Span
    name: str
    mode: Mode = Mode.MENTION
    handoff: bool = False  # named as what comes next
    delegation: int | None = None


def find_names(text: str, is_command: Callable[[str], object]) -> list[Span]:
    """What is spelled like a command's name, and is one."""
    found = [match for pattern in (*_SIGILS, _SKILL_TOOL, _QUOTED) for match in pattern.finditer(text)]
    return sorted({Span(*match.span(1)) for match in found if is_command(match[1])})


def classify(prose: Prose, span: Span) -> Call:
    name = prose.text[span.start : span.end]
    line = prose.line_at(span.start)
    if prose.in_comment(span.start) or prose.lines[line].lstrip().startswith("|"):
        return Call(span, name)
    fence = prose.fence_at(span.start)
    sentence = prose.sentence(span)
    if (fence and prose.is_sample(fence)) or not _is_ordered(prose, sentence, fenced=fence is not None):
        return Call(span, name)
    handoff = any(prose.cues.handoff.search(text) for text in (sentence.before, *prose.lead_texts(sentence.first_line)))
    mode = Mode.CHOICE if _is_optional(prose, sentence, is_handoff=handoff) else Mode.STEP
    return Call(span, name, mode, handoff, prose.delegation(span, sentence))


def _is_optional(prose: Prose, sentence: Sentence, *, is_handoff: bool) -> bool:
    cues, item = prose.cues, ITEM.match(prose.lines[sentence.first_line])
    is_numbered = bool(item and item["number"])
    if prose.condition(sentence) or cues.suggestion.search(sentence.before) or cues.reported.search(sentence.before):
        return True
    if _is_aside(prose, sentence, is_numbered=is_numbered) or any(_beside_an_alternative(prose, sentence)):
        return True
    if not item or is_numbered:
        return False
    # Bullets are choices, unless they are introduced as a sequence.
    return is_handoff or not cues.sequence.search(prose.nearest_lead(sentence))


def _is_aside(prose: Prose, sentence: Sentence, *, is_numbered: bool) -> bool:
    """Quoted, in parentheses, part of an example or a usage list, or advice such as "use /x for y"."""
    before, cues = sentence.earlier + _NAME_PREFIX.sub("", sentence.before), prose.cues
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
    if following := _OTHER_CALL.search(sentence.after):
        yield bool(prose.cues.alternative.search(sentence.after, 0, following.start()))
    if previous := list(_OTHER_CALL.finditer(sentence.before)):
        yield bool(prose.cues.alternative.search(sentence.before, previous[-1].end()))


def _is_ordered(prose: Prose, sentence: Sentence, *, fenced: bool) -> bool:
    before = without_parentheses(_NAME_PREFIX.sub("", sentence.before))
    verbs, label = list(prose.cues.invoke.finditer(before)), before.rpartition(":")[0]
    stands_alone = not sentence.earlier and not _WORD.search(before, len(label))
    if not (verbs or stands_alone) or _is_cited(prose, sentence, before):
        return False
    for verb in reversed(verbs):
        if prose.is_order(before, verb) or prose.cues.suggestion.search(before):
            is_negated = prose.is_withheld(before, verb) and not prose.cues.reported.search(before)
            return not is_negated and _is_object(prose.cues, before[verb.end() :])
    return stands_alone and _is_bare_order(prose, sentence, label, fenced=fenced)


def _is_cited(prose: Prose, sentence: Sentence, before: str) -> bool:
    """As in "see /x", "run /x first" or "unless /x has already loaded it"."""
    cues = prose.cues
    return bool(
        cues.no_call_before.search(before)
        or cues.no_call_after.search(sentence.after[:60])
        or cues.no_call_before.search(prose.nearest_lead(sentence))
        or cues.guard.search(before + sentence.after)
    )


def _is_object(cues: Cues, gap: str) -> bool:
    """Whether a name is what a verb says to run, given the text between them."""
    if earlier := list(_OTHER_CALL.finditer(gap)):  # "run /a, then /b"
        joint = gap[earlier[-1].end() :]
        is_joined = cues.then.search(joint) or cues.alternative.search(joint) or not _WORD.search(joint)
        return bool(is_joined) and len(_WORD.findall(joint)) <= _LONGEST_GAP
    return len(_WORD.findall(gap)) <= _LONGEST_GAP and not cues.not_callee.search(gap)


def _is_bare_order(prose: Prose, sentence: Sentence, label: str, *, fenced: bool) -> bool:
    """A name with no verb is an order after "Next:", in a list of steps, or in a fence that an order introduces."""
    cues, lead = prose.cues, prose.nearest_lead(sentence)
    if cues.handoff.search(label):
        return True
    item = ITEM.match(prose.lines[sentence.first_line])
    if not item:
        return fenced and bool(cues.invoke.search(lead))
    if cues.sequence.search(lead) or cues.handoff.search(lead):
        return True
    return bool(item["number"]) and not _WORD.search(sentence.after + label)
