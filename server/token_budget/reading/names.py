"""What is spelled like the name of a command or a subagent."""

import re
from typing import Literal, TypeAlias

from token_budget.document.text import Span

Spelling: TypeAlias = Literal["command", "subagent", "either"]  # what a name can stand for, the way it is written

_NAME = r"([a-z](?:[\w.:-]{0,80}\w)?)(?![\w/]|[.:-]\w)"  # "plan", "speckit.plan", "kit:plan"
_HYPHENED = rf"(?=[a-z]\w*[-:]){_NAME}"
_LAST_NAME = re.compile(rf"(?<![\w./$:-]){_NAME}[`*]*$")
# The forms in which a name is written, where a later one wins. Each starts with fixed characters, which is far quicker
# to search for, and looks back from there. A form without a group follows its name.
_FORMS: list[tuple[Spelling, str]] = [
    ("either", rf"`(?<!\b[Tt]he `)(?<!\b[Uu]se `){_HYPHENED}`"),  # "`make-plan`"
    ("either", r":(?<=\w:)[a-z][\w-]{0,80}+(?![/:])"),  # "kit:plan"
    ("either", rf"se (?<=\b[Uu]se ){_HYPHENED}"),  # "Use make-plan"
    ("either", rf"voke {_HYPHENED}"),
    ("either", rf"`(?:(?<=voke `)|(?<=aunch `)|(?<=pawn `)|(?<=ispatch `)){_NAME}"),  # "Invoke `plan`"
    ("subagent", rf"\*\*(?=[a-z]+-){_NAME}\*\*"),  # "**link-scout**"
    ("subagent", rf"gent(?:[_ ]type[\"*`]* ?[:=]|\**:)\** *[\"'`*]*{_NAME}"),  # 'subagent_type="scout"', "Agent: scout"
    ("subagent", rf"Task {_NAME}(?= ?[(:])"),  # "Task scout("
    ("subagent", rf"@(?<![\w.].)(?:agent-)?{_NAME}"),
    ("subagent", r"gent(?:(?<= agent)|(?<= subagent)|(?<= sub-agent))s?\b(?!(?:['’]s)? (?:def|file|prompt))"),
    ("command", r"` (?:slash(?= command)|command|workflow|sub-skill)\b"),
    ("command", r"kill(?<= skill)\b"),  # "the plan skill"
    # "skill: plan", "the skill `plan`", "Skill tool: plan", 'Skill("plan")', '"skill": "plan"'
    ("command", rf"kill(?<=[Ss]kill)(?:(?: tool)?[\"*]*:\** ?|\((?:skill=)?| (?=[`*]))[\"'`*]*{_NAME}"),
    *(("command", rf"{sigil}(?<![\w/.:~<>}}\])$-].){_NAME}") for sigil in ("/", r"\$")),  # "/plan", but not "a/plan"
]
_PATTERNS = [(spelling, re.compile(form)) for spelling, form in _FORMS]


def find_names(text: str) -> list[tuple[Span, Spelling]]:
    """In order. Of two that end together, as do `kit:plan` and `plan`, the longer comes first."""
    found = ((_name_in(match), spelling) for spelling, form in _PATTERNS for match in form.finditer(text))
    return sorted({span: spelling for span, spelling in found if span}.items())


def _name_in(match: re.Match[str]) -> Span | None:
    if match.lastindex:
        return Span(*match.span(1))
    text = match.string
    end = match.end() if match[0].startswith(":") else text.rfind(" ", 0, match.end())
    name = _LAST_NAME.search(text, max(text.rfind(" ", 0, end), end - 90, 0), max(end, 0))
    return Span(*name.span(1)) if name else None
