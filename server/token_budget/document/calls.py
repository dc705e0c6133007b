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
# "`plan`", which is a command's name only if more speaks for that
_QUOTED = re.compile(rf"`({_NAME})`")
_NAMED_KIND = re.compile(r"[`*]*(?: sub-skill| skill| command| slash command| workflow)\b")  # " skill", after a name
_BEFORE_KIND = re.compile(r" skill\b")
_NAME_BACKWARDS = re.compile(r"\**(\w[\w.:-]{0,80}(?<=[a-z]))(?=\**(?: |$))")  # "nalp" in "the plan skill", reversed
_AFTER_KIND = re.compile(rf"kill(?<=[Ss]kill) [`*]+({_NAME})[`*]")  # "the skill `plan`"
_COLON = re.compile(r":(?<=[\w]:)[a-z](?:[\w-]{0,80}\w)?(?![\w/:])")  # ":plan" in "kit:plan"
_NAMESPACE_BACKWARDS = re.compile(r"[\w-]{1,40}+(?![/.$])")  # "tik" in "kit:plan", reversed
_ORDERED_BY_NAME = re.compile(r"(?:[Ii]nvoke|[Cc]all|INVOKE) \**$")  # before "`plan`"
_NAME_PREFIX = re.compile(r"[Ss]kill(?:: ?|\(| )[\"'`*]*$|[/$]$")  # "skill: " or "/", right before a name
_SKILL_OR_SIGIL = re.compile(r"[/$]$|[Ss]kill(?: tool|[:(])")  # "/", "Skill tool", "skill:"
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
    for_know_how: bool = False  # it is loaded for the caller's own use, and yields no result


def find_names(text: str, is_command: Callable[[str], object]) -> list[Span]:
    """What is spelled like a command's name, and is one."""
    matches = (match for pattern in (*_SIGILS, _SKILL_TOOL, _AFTER_KIND) for match in pattern.finditer(text))
    found = {Span(*match.span(1)) for match in matches} | {*_before_the_word_skill(text), *_with_namespace(text)}
    named = {span for span in found if is_command(text[span.start : span.end])}
    named.update(Span(*one.span(1)) for one in _QUOTED.finditer(text) if is_command(one[1]) and _names_command(one))
    return sorted({span.end: span for span in sorted(named, reverse=True)}.values())


def _names_command(quoted: re.Match[str]) -> bool:
    """A plain word in backticks is more often a script, a folder or a mode."""
    text, name = quoted.string, quoted[1]
    is_ordered = _ORDERED_BY_NAME.search(text, max(quoted.start() - 12, 0), quoted.start())
    return bool("-" in name or ":" in name or is_ordered or _NAMED_KIND.match(text, quoted.end()))


def _before_the_word_skill(text: str) -> Iterator[Span]:
    for word in _BEFORE_KIND.finditer(text):
        end = word.start()
        if name := _NAME_BACKWARDS.match(text[max(end - 90, 0) : end][::-1]):
            yield Span(end - name.end(1), end - name.start(1))


def _with_namespace(text: str) -> Iterator[Span]:
    for name in _COLON.finditer(text):
        if namespace := _NAMESPACE_BACKWARDS.match(text[max(name.start() - 42, 0) : name.start()][::-1]):
            yield Span(name.start() - namespace.end(), name.end())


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
    before = without_parentheses(_NAME_PREFIX.sub("", sentence.before))
    verb = next(reversed(list(prose.cues.invoke.finditer(before))), None)
    is_plain = verb is None or prose.opens_with_order(before[: verb.start()])
    mode = Mode.STEP if is_plain and not _is_optional(prose, sentence, is_handoff=handoff) else Mode.CHOICE
    is_consulted = bool(verb and prose.cues.consult.fullmatch(verb[0])) and not _SKILL_OR_SIGIL.search(sentence.before)
    return Call(span, name, mode, handoff, prose.delegation(span, sentence), is_consulted)


def _is_optional(prose: Prose, sentence: Sentence, *, is_handoff: bool) -> bool:
    cues, item = prose.cues, ITEM.match(prose.lines[sentence.first_line])
    is_numbered = bool(item and item["number"])
    if prose.condition(sentence, takes_arguments=True):
        return True
    if cues.suggestion.search(sentence.before) or cues.reported.search(sentence.before):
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
    bracketed = before.count("(") > before.count(")") and cues.invoke.search(before.rpartition("(")[2])
    if prose.is_shown(sentence) or bracketed or _USAGE.match(sentence.after):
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
    stands_alone = (bool(label) or not sentence.earlier) and not _WORD.search(before, len(label))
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
