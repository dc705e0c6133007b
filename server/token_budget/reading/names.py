"""What is spelled like a command's name."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto

from token_budget.document.text import Span

_NAME = r"[a-z](?:[\w.:-]{0,80}\w)?"  # "plan", "speckit.plan", "kit:plan"
# These three start with fixed characters and look back from there, which saves trying them at every position.
_SIGILS = [
    re.compile(rf"{sigil}(?<![\w/.:~<>}}\])$-].)({_NAME})(?![\w/]|[.:-]\w)")  # "/plan" and "$plan", but not "a/plan"
    for sigil in ("/", r"\$")
]
# "skill: plan", "**Skill:** plan", "Skill tool: plan", 'Skill("plan")', 'Skill({skill: "plan"})', '"skill": "plan"'
_SKILL_TOOL = re.compile(rf"kill(?<=[Ss]kill)(?:(?: tool)?[\"*]*:\** ?|\((?:skill=)?)[\"'`]?({_NAME})(?![\w/])")
_AFTER_VERB = [  # "Use make-plan"
    re.compile(rf"{verb}([a-z]+(?:-[a-z0-9]+)+)(?![\w/]|\.\w)")
    for verb in (r"se (?<=\b[Uu]se )", r"voke (?<=\b[Ii]nvoke )")
]
# "`plan`", which is a command's name only if more speaks for that
_QUOTED = re.compile(rf"`({_NAME})`")
# " skill", after a name
_NAMED_KIND = re.compile(r"[`*]*(?: sub-skill| skill| command| slash command| workflow| (?:sub-?)?agent)\b")
# The ends of " skill", " agent", " subagent" and " sub-agent". A search that starts at a rare letter is quicker.
_KINDS = [re.compile(r"kill(?<= skill)\b"), re.compile(r"gent(?:(?<= agent)|(?<= subagent)|(?<= sub-agent))\b")]
# 'subagent_type: "scout"', "**Agent:** scout", "Task scout(", "@scout" and "**link-scout**"
_AS_A_SUBAGENT = [
    re.compile(rf"_type(?<=agent_type)[\"*`]* ?[:=]\** ?[\"'`]?({_NAME})(?![\w/])"),
    re.compile(rf"gent(?: type)?\**:\** *[`*]*({_NAME})(?![\w/])"),
    re.compile(rf"Task ({_NAME})(?= ?[(:])"),
    re.compile(rf"@(?<![\w.].)(?:agent-)?({_NAME})(?![\w/]|\.\w)"),
    re.compile(r"\*\*([a-z]+(?:-[a-z0-9]+)+)\*\*"),
]
_SUBAGENT_BEFORE = re.compile(r"(?:agent_type\W+|gent\**:\W+|Task |@|@agent-|\*\*)$")
_SUBAGENT_AFTER = re.compile(r"[`*]* (?:sub-?)?agent\b")
_ITS_TEXT = re.compile(
    r"[`*]* (?:sub-?)?agent(?:['’]s)? (?:def|file|prompt|instr|config|spec|persona)"
)  # " agent file"
_NAME_BACKWARDS = re.compile(r"\**(\w[\w.:-]{0,80}(?<=[a-z]))(?=\**(?: |\Z))")  # "nalp" in "the plan skill", reversed
_AFTER_KIND = re.compile(rf"kill(?<=[Ss]kill) [`*]+({_NAME})[`*]")  # "the skill `plan`"
_COLON = re.compile(r":(?<=[\w]:)[a-z](?:[\w-]{0,80}\w)?(?![\w/:])")  # ":plan" in "kit:plan"
_NAMESPACE_BACKWARDS = re.compile(r"[\w-]{1,40}+(?![/.$])")  # "tik" in "kit:plan", reversed
_VERB_BEFORE = re.compile(r"\b(\w+) \**$")  # "Invoke ", before "`plan`"


def find_names(text: str) -> list[Span]:
    """What is spelled like a command's name, in order."""
    patterns = (*_SIGILS, _SKILL_TOOL, _AFTER_KIND, *_AFTER_VERB, *_AS_A_SUBAGENT)
    found = {match.span(1) for pattern in patterns for match in pattern.finditer(text)}
    found.update(_before_its_kind(text), _with_namespace(text))
    found.update(quoted.span(1) for quoted in _QUOTED.finditer(text) if _names_command(quoted))
    return list(map(Span._make, sorted(found)))


def commands_among(text: str, names: list[Span], is_command: Callable[[str], object]) -> list[Span]:
    """Of two that end together, as do `kit:plan` and `plan`, the longer."""
    named = [span for span in names if is_command(text[span.start : span.end])]
    return sorted({span.end: span for span in reversed(named)}.values())


class Spelling(Enum):
    """What a name can stand for, the way it is written."""

    COMMAND = auto()  # "/scout", "the scout skill"
    SUBAGENT = auto()  # "the scout agent"
    EITHER = auto()  # "`link-scout`"


def spelling(text: str, name: Span) -> Spelling:
    before = text[max(name.start - 20, 0) : name.start]
    if before.endswith(("/", "$")) or _ITS_TEXT.match(text, name.end):
        return Spelling.COMMAND
    if _SUBAGENT_AFTER.match(text, name.end):
        return Spelling.SUBAGENT
    if _NAMED_KIND.match(text, name.end) or "skill" in before.lower():
        return Spelling.COMMAND
    return Spelling.SUBAGENT if _SUBAGENT_BEFORE.search(before) else Spelling.EITHER


def _names_command(quoted: re.Match[str]) -> bool:
    """A plain word in backticks is more often a script, a folder or a mode."""
    text, name = quoted.string, quoted[1]
    if _NAMED_KIND.match(text, quoted.end()):
        return True
    verb = _VERB_BEFORE.search(text, max(quoted.start() - 12, 0), quoted.start())
    word = verb[1].lower() if verb else ""
    return (
        word in ("invoke", "call", "launch", "spawn", "dispatch")
        or ("-" in name and word not in ("the", "use"))
        or ":" in name
    )


def _before_its_kind(text: str) -> Iterator[Span]:
    for word in (word for kind in _KINDS for word in kind.finditer(text)):
        end = text.rfind(" ", 0, word.start())
        if name := _NAME_BACKWARDS.match(text[max(end - 90, 0) : end][::-1]):
            yield Span(end - name.end(1), end - name.start(1))


def _with_namespace(text: str) -> Iterator[Span]:
    for name in _COLON.finditer(text):
        if namespace := _NAMESPACE_BACKWARDS.match(text[max(name.start() - 42, 0) : name.start()][::-1]):
            yield Span(name.start() - namespace.end(), name.end())
