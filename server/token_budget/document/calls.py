"""Which uses of a command's name are orders to run it. One is a step only if its words and its place both say so."""

import re
from enum import StrEnum
from typing import NamedTuple

from token_budget.document.cues import Cues
from token_budget.document.outline import Fence
from token_budget.document.prose import ITEM, Prose, Sentence, without_parentheses
from token_budget.document.text import Span, indent_of

CLEAR = "clear"

_NAME_PREFIX = re.compile(r"[Ss]kill(?:: ?|\(| )[\"'`*]*$|[/$]$|@(?:agent-)?$|subagent_type\W+$")  # "skill: ", "/", "@"
_SKILL_TOOL = re.compile(r"[Ss]kill(?: tool|[:(])|subagent_type")  # "Skill tool", "skill:"
_BY_A_TOOL = re.compile(r"[Ss]kill(?: tool|\()|subagent_type")  # the same, but not the label in "Load skill: x"
# A call that needs no verb, right before the name: 'Skill("', 'Skill(skill="', '{"skill": "', "**Skill:** "
# and for a subagent, 'Task(subagent_type="' and "Task "
_AS_A_TOOL = re.compile(
    r"(?:Skill\((?:\{? ?skill ?[=:] ?)?|\"skill\": ?|^\W*Skill:\W*"
    r"|(?:(?:Task|Agent)\(\W*)?subagent_type\W+|^Task )[\"'`]?$"
)
_OTHER_CALL = re.compile(r"[/$:][a-z][\w.:-]*|(?<=`)[a-z]\w*-[\w-]+(?=`)")  # "/tasks", ":tasks", "`make-tasks`"
_NEXT_WORD = re.compile(r"[`*]* ([a-z]+)")
_GERUND = re.compile(r"\W*\w{3,}ing\b")  # "Generating", in a list of what the command is going to do
_WORD = re.compile(r"[^\W\d_]+")  # "run", "运行"
# What follows the name in "/plan [--fast]", "/plan   # makes a plan" and "the `plan` skill's template"
_NOT_THE_COMMAND = re.compile(r" +\[-| {2,}# |[`*]*(?: skill)?['’]s\b")
_LONGEST_GAP, _LONGEST_LABEL = 5, 4  # words


class Mode(StrEnum):
    STEP = "step"  # the command runs, then the caller goes on
    SKIPPABLE = "skippable"  # a numbered step, with an exception
    CHOICE = "choice"  # it may run
    MENTION = "mention"


class Call(NamedTuple):
    span: Span
    name: str
    mode: Mode = Mode.MENTION
    handoff: bool = False  # named as what comes next
    delegation: int | None = None
    for_know_how: bool = False  # it is loaded for the caller's own use, and yields no result
    needs_sequence: bool = False  # "use x" is a step only where the headings lay out a procedure
    introduces: int = 0  # characters from the name to the end of the list or fence that its line leads in


class _Use(NamedTuple):
    """A name in its sentence."""

    prose: Prose
    sentence: Sentence
    before: str  # the sentence up to the name, without asides
    verb: re.Match[str] | None

    @property
    def item(self) -> re.Match[str] | None:
        return ITEM.match(self.prose.lines[self.sentence.first_line])

    @property
    def is_numbered(self) -> bool:
        return self.prose.is_numbered(self.sentence.first_line)


def classify(prose: Prose, span: Span) -> Call:
    name, line = prose.text[span.start : span.end], prose.line_at(span.start)
    fence = prose.fence_at(span.start)
    in_table = prose.lines[line].lstrip().startswith("|") and not prose.is_numbered(line)
    if prose.in_comment(span.start) or in_table or (fence and prose.is_sample(fence)):
        return Call(span, name)
    sentence, cues = prose.sentence(span), prose.cues
    before = without_parentheses(_NAME_PREFIX.sub("", sentence.before))
    verbs = reversed(list(cues.invoke.finditer(before)))
    verb = next((one for one in verbs if prose.is_order(before, one) or cues.suggestion.search(before)), None)
    describes = cues.subject.match(before.lstrip("*")) or _GERUND.match(before)
    if verb is None and prose.is_numbered(sentence.first_line) and not describes:
        verb = next((one for one in cues.by_means_of.finditer(before) if not _WORD.search(before, one.end())), None)
    use = _Use(prose, sentence, before, verb)
    if not _is_ordered(use, fenced=fence is not None):
        return Call(span, name)
    handoff = any(cues.handoff.search(text) for text in (sentence.before, *prose.lead_texts(sentence.first_line)))
    is_weak = bool(verb and cues.consult.fullmatch(verb[0])) and not _BY_A_TOOL.search(sentence.before)
    in_sequence = use.is_numbered or handoff or bool(cues.in_turn.search(before) or cues.required.search(before))
    know_how = (is_weak or bool(verb and cues.by_means_of.fullmatch(verb[0]))) and not sentence.before.endswith(
        ("/", "$")
    )
    delegation = prose.delegation(span, sentence)
    is_shown = fence is not None and delegation is None and _is_only_shown(use, fence)
    mode = Mode.CHOICE if is_shown else _mode(use, is_handoff=handoff)
    introduces = max(prose.end_of_what_follows(sentence) - span.start, 0)
    return Call(span, name, mode, handoff, delegation, know_how, is_weak and not in_sequence, introduces)


def _is_only_shown(use: _Use, fence: Fence) -> bool:
    """In a fence: a message, a comment, a branch of some code, or one of a list of calls that nothing puts in order."""
    prose, line = use.prose, use.prose.lines[use.sentence.first_line]
    is_message = use.verb and not _SKILL_TOOL.search(use.sentence.before)
    is_nested = indent_of(line) > indent_of(prose.lines[prose.line_at(fence.start)])
    is_list = prose.text.count("Skill(", fence.start, fence.end) > 1
    in_order = prose.cues.sequence.search(" ".join(prose.lead_texts(prose.line_at(fence.start))[:1]))
    has_comment = line.lstrip().startswith(("//", "#")) or "  # " in line
    return bool(is_message) or is_nested or has_comment or (is_list and not in_order)


def _mode(use: _Use, *, is_handoff: bool) -> Mode:
    prose, sentence, cues = use.prose, use.sentence, use.prose.cues
    if not _is_plain(use) or _is_aside(use) or _beside_an_alternative(use):
        return Mode.CHOICE
    in_a_loop = any(
        map(cues.for_each.match, (lead.lstrip("-*#0123456789. ") for lead in prose.lead_texts(sentence.first_line)))
    )
    if prose.condition(sentence, of_a_call=True) or prose.follows_condition(sentence) or in_a_loop:
        is_exception = use.is_numbered and cues.exception.search(sentence.after + sentence.later[:40])
        return Mode.SKIPPABLE if is_exception else Mode.CHOICE
    if prose.may_be_skipped(sentence):
        return Mode.SKIPPABLE
    if not use.item or use.is_numbered or cues.required.search(use.before):
        return Mode.STEP
    # Bullets are choices, unless they are introduced as a sequence.
    lead = prose.nearest_lead(sentence)
    is_a_description = use.verb is None and lead.startswith("#")
    return Mode.STEP if cues.sequence.search(lead) and not (is_handoff or is_a_description) else Mode.CHOICE


def _is_plain(use: _Use) -> bool:
    """An order to the agent, for now."""
    cues, before = use.prose.cues, use.sentence.before
    if cues.suggestion.search(before) or cues.reported.search(before) or cues.some_day.search(use.sentence.after[:120]):
        return False
    if use.verb is None or cues.by_means_of.fullmatch(use.verb[0]):
        return True
    label = use.before[: use.verb.start()].rpartition(":")[0]
    names_a_case = _WORD.search(label) and not (
        use.is_numbered or cues.step_label.search(label)
    )  # "Stale cache: run /x"
    return (
        not names_a_case
        and not _GERUND.match(use.verb[0])
        and use.prose.opens_with_order(use.before[: use.verb.start()])
    )


def _is_aside(use: _Use) -> bool:
    """Quoted, in a title or in parentheses, part of a usage list, or advice such as "use /x for y"."""
    prose, sentence, cues = use.prose, use.sentence, use.prose.cues
    before = sentence.earlier + _NAME_PREFIX.sub("", sentence.before)
    bracketed = before.count("(") > before.count(")") and cues.invoke.search(before.rpartition("(")[2])
    is_set_off = prose.lines[sentence.first_line].lstrip().startswith((">", "#")) and not cues.step_title.match(before)
    is_shown = prose.is_shown(sentence) or prose.is_in_diagram(sentence)
    if is_shown or is_set_off or bracketed or _NOT_THE_COMMAND.match(sentence.after):
        return True
    following = (
        _NEXT_WORD.match(sentence.after) if cues.is_english and not sentence.before.endswith(("/", "$")) else None
    )
    if following and use.verb and cues.consult.fullmatch(use.verb[0]) and not cues.after_name.fullmatch(following[1]):
        return True  # "use the make-plan logic"
    is_advice = cues.advice.search(sentence.before) and cues.purpose.match(sentence.after.lstrip("`* "))
    return bool(is_advice) and not use.is_numbered


def _beside_an_alternative(use: _Use) -> bool:
    """Names in one sentence are a sequence only if "then" or "and" joins them."""
    before, after, cues = use.sentence.before, use.sentence.after, use.prose.cues
    joints = [after[: following.start()] for following in list(_OTHER_CALL.finditer(after))[:1]]
    joints += [before[previous.end() :] for previous in list(_OTHER_CALL.finditer(before))[-1:]]
    is_list = any("," in joint and not _WORD.search(joint) for joint in joints) and not cues.then.search(before + after)
    has_slash = any(joint.strip("`* ") == "/" for joint in joints) or after.lstrip("`* ").startswith("or `")
    return (
        has_slash or any(map(cues.alternative.search, joints)) or (is_list and not cues.in_turn.search(before + after))
    )


def _is_ordered(use: _Use, *, fenced: bool) -> bool:
    prose, before, label = use.prose, use.before, use.before.rpartition(":")[0]
    if use.verb is None and (tool := _AS_A_TOOL.search(use.sentence.before)):
        return not _is_cited(use) and not _WORD.search(
            use.sentence.before[: tool.start()].rpartition("|")[2].rpartition("=")[2].removeprefix("await")
        )
    stands_alone = (bool(label) or not use.sentence.earlier) and not _WORD.search(before, len(label))
    if not (use.verb or stands_alone) or _is_cited(use):
        return False
    if use.verb is None:
        return _is_bare_order(use, label, fenced=fenced)
    is_negated = prose.is_withheld(before, use.verb) and not prose.cues.reported.search(before)
    return not is_negated and _is_object(prose.cues, before[use.verb.end() :])


def _is_first_step(use: _Use) -> bool:
    """As in "1. Run /x first.", where "first" is its place in this procedure and no prerequisite."""
    is_bare = use.sentence.after.strip("`*. ") == "first" and not use.sentence.earlier
    return is_bare and use.is_numbered and use.verb is not None and use.verb.start() == 0


def _is_cited(use: _Use) -> bool:
    """As in "see /x", "run /x first" or "unless /x has already loaded it"."""
    cues, sentence, lead = use.prose.cues, use.sentence, use.prose.nearest_lead(use.sentence)
    return bool(
        cues.no_call_before.search(use.before)
        or cues.prohibition.match(use.before)
        or (cues.no_call_after.search(sentence.after[:60]) and not _is_first_step(use))
        or (not lead.startswith("#") and cues.no_call_before.search(lead))
        or cues.guard.search(use.before + sentence.after)
    )


def _is_object(cues: Cues, gap: str) -> bool:
    """Whether a name is what a verb says to run, given the text between them."""
    if earlier := list(_OTHER_CALL.finditer(gap)):  # "run /a, then /b"
        joint = gap[earlier[-1].end() :]
        is_joined = cues.then.search(joint) or cues.alternative.search(joint) or not _WORD.search(joint)
        is_near = len(_WORD.findall(joint)) <= _LONGEST_GAP
        return bool(is_joined) and is_near and _is_object(cues, gap[: earlier[0].start()])
    names_the_object = gap.rstrip("`*").endswith("(")  # "run the security pass (/audit)"
    rest = cues.filler.sub("", gap).replace("-", "")  # "built-in" is one word
    is_near = len(_WORD.findall(rest)) <= (1 if cues.is_english and not names_the_object else 4)
    return is_near and not cues.not_callee.search(rest)


def _is_bare_order(use: _Use, label: str, *, fenced: bool) -> bool:
    """A name with no verb is an order after "Next:", in a list of steps, or in a fence that an order introduces."""
    prose, cues, lead = use.prose, use.prose.cues, use.prose.nearest_lead(use.sentence)
    if _WORD.search(label := label.rpartition("|")[2]) and (not use.item or cues.handoff.search(label)):
        return bool(cues.handoff.search(label)) and len(_WORD.findall(label)) <= _LONGEST_LABEL
    if not use.item:
        verb = cues.invoke.search(lead) if fenced else None
        return (
            verb is not None
            and not cues.suggestion.search(lead)
            and prose.opens_with_order(lead[: verb.start()].lstrip("-*#0123456789. "))
        )
    if cues.sequence.search(lead) or cues.handoff.search(lead):
        return not cues.negation.search(lead)
    in_code = use.sentence.before.count("`") % 2
    after = use.sentence.after.partition("`")[2] if in_code else use.sentence.after  # without its arguments
    return use.is_numbered and not _WORD.search(after + label)
