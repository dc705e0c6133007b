"""What is spelled like the name of a command or a subagent."""

import re
from collections.abc import Iterator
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
    ("either", rf"voke (?:\**`|(?=\w+-)){_NAME}"),  # "Invoke `plan`"
    *(("either", rf"{verb} \**`{_NAME}") for verb in ("aunch", "pawn", "ispatch")),
    ("subagent", rf"\*\*(?=[a-z]+-){_NAME}\*\*"),  # "**link-scout**"
    ("subagent", rf"gent(?:[_ ]type[\"*`]* ?[:=]|\**:)\** *[\"'`*]*{_NAME}"),  # 'subagent_type="scout"', "Agent: scout"
    ("subagent", rf"Task {_NAME}(?= ?[(:])"),  # "Task scout("
    ("subagent", rf"@(?<![\w.].)(?:agent-)?{_NAME}"),
    *(("subagent", rf" {kind}\b(?!(?:['’]s)? (?:def|file|prompt))") for kind in ("agent", "subagent", "sub-agent")),
    ("command", r"` (?:(?:slash )?command|workflow|sub-skill)\b"),
    ("command", r" skill\b"),  # "the plan skill"
    # "skill: plan", "the skill `plan`", "Skill tool: plan", 'Skill("plan")', '"skill": "plan"'
    ("command", rf"kill(?<=[Ss]kill)(?:(?: tool)?[\"*]*:\** ?|\((?:skill=)?| (?=[`*]))[\"'`*]*{_NAME}"),
    *(("command", rf"{sigil}(?<![\w/.:~<>}}\])$-].){_NAME}") for sigil in ("/", r"\$")),  # "/plan", but not "a/plan"
]
_PATTERNS = [(spelling, re.compile(form)) for spelling, form in _FORMS]


def find_names(text: str) -> dict[Span, Spelling]:
    """In order. Of two that end together, as do `kit:plan` and `plan`, the longer comes first."""
    return dict(sorted({span: spelling for spelling, form in _PATTERNS for span in _names_by(form, text)}.items()))


def _names_by(form: re.Pattern[str], text: str) -> Iterator[Span]:
    for found in form.finditer(text):
        end = found.end() if found[0].startswith(":") else found.start()
        if name := found if form.groups else _LAST_NAME.search(text, max(text.rfind(" ", 0, end), end - 90, 0), end):
            yield Span(*name.span(1))
