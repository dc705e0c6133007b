"""The plain facts about one path or name in its sentence, which the rules ask for. Other paths there are masked."""

import re
from functools import cached_property

from token_budget.document.outline import SHELLS
from token_budget.document.text import ITEM, Span
from token_budget.reading import conditions
from token_budget.reading.grammar import is_negated, is_order, last_order, opens_sentence, words_in
from token_budget.reading.headings import Setting
from token_budget.reading.names import Spelling
from token_budget.reading.prose import PARENTHESES, PATH, Prose, without_parentheses
from token_budget.reading.subagents import subagent_at

_LINK_TEXT = re.compile(r"\[[^\[\]]*\]\((?=$|\ue000)")  # "[the rules](", before a path
_NAME_PREFIX = re.compile(r"[Ss]kill(?:: ?|\(| )[\"'`*]*$|[/$]$|@(?:agent-)?$|subagent_type\W+$")  # "skill: ", "/", "@"
_OTHER_PATH = re.compile(f"{PATH}+")
_OTHER_NAME = re.compile(r"[/$:][a-z][\w.:-]*|(?<=`)[a-z]\w*-[\w-]+(?=`)")  # "/tasks", ":tasks", "`make-tasks`"
_NEXT_WORD = re.compile(r"[`*]* ([a-z]+)")  # "layout" in "review `a.md` layout"
# What stands before the path in "cat ", "; head -n 5 " or "cat a.md "
_CAT = re.compile(
    rf"(?:^|[`;&]|\bthen|\bdo|!\{{|\$ )\s*(cat|head|Get-Content)(?: +-[\w-]+(?: \d+)?| +\"?{PATH}+\"?)* +[\"']?$"
)
_REDIRECT = re.compile(r"(?:(?P<appends>[^-=<>\d]>>|\btee -a)|[^-=<>\d]>|\btee) *[\"']?$")  # " > " or "tee -a "
_BUNDLED = re.compile(r"(?:reference|template).*\.md$")  # "references/form.md", "template.md"
_FAR, _NEAR = 12, 4  # words between a verb and its object


class Clause:
    def __init__(self, prose: Prose, span: Span, setting: Setting, spelling: Spelling | None) -> None:
        """A path has no `spelling`."""
        self.prose, self.cues, self.span, self.setting, self.spelling = prose, prose.cues, span, setting, spelling
        self.is_name = is_name = spelling is not None
        self.written = prose.text[span.start : span.end]
        self.first_line, self.last_line = lines = prose.paragraph(prose.line_at(span.start))
        self.earlier, self.before, self.after, self.later = prose.around(span, *lines)
        self.head = without_parentheses((_NAME_PREFIX if is_name else _LINK_TEXT).sub("", self.before))
        self.tail = self.after.lstrip("`*)] ")
        self.line, self.fence = prose.lines[self.first_line], prose.fence_on(self.first_line)
        self.in_shell = self.fence is not None and self.fence.language in SHELLS
        self.is_numbered = prose.is_numbered(self.first_line)
        self.is_bullet = not self.is_numbered and bool(ITEM.match(self.line))
        self.is_row = not self.is_numbered and prose.is_row(self.first_line)
        self._others = _OTHER_NAME if is_name else _OTHER_PATH
        self.verb = self._last_order()
        self.verb_kind = self.verb and self.verb.lastgroup  # before a path: "read", "glance", "write" or "other"
        self.is_negated = self.verb is not None and is_negated(self.cues, self.verb)

    @cached_property
    def leads(self) -> list[str]:
        """The text of each line that introduces it, nearest first. There is always one, which may be empty."""
        return self.prose.lead_texts(self.first_line) or [""]

    @cached_property
    def subagent(self) -> int | None:
        return subagent_at(self.prose, self.span, self.first_line, self.before, self.tail)

    def _last_order(self) -> re.Match[str] | None:
        """One in the same code span is part of a shell command."""
        verb = last_order(self.cues, self.cues.invoke if self.is_name else self.cues.verb, self.head)
        is_code = verb and self.head.count("`", 0, verb.start()) % 2 and "`" not in self.head[verb.end() :]
        return None if is_code and not self.is_name else verb

    @cached_property
    def is_object(self) -> bool:
        """Whether the verb is about it, or about a list of which it is a part."""
        if self.verb is None:
            return False
        cues, gaps = self.cues, self._others.split(self.head[self.verb.end() :])
        if gaps[1:] and words_in(gaps[-1]) and (cues.negation.search(gaps[-1]) or not _joins(self, gaps[-1])):
            return False
        if not self.is_name:
            most = _NEAR if self.verb_kind == "glance" else _FAR
            return words_in(gaps[-1]) <= most and bool(gaps[1:] or not cues.not_object.search(gaps[0]))
        most = 1 if cues.is_english and not gaps[0].rstrip("`*").endswith("(") else _NEAR  # "run the check (/audit)"
        rest = cues.filler.sub("", gaps[0].replace("-", ""))  # "built-in" is one word
        return words_in(rest) <= most and not cues.not_callee.search(rest)

    @cached_property
    def is_plain(self) -> bool:
        """Whether the verb is the order of its sentence, and is no part of an aside or a description."""
        if self.has_at_sign and self.verb_kind != "read":  # "Context: @a.md", and not "the same as in @a.md"
            label, _, rest = self.head.rpartition(":")
            return not words_in(rest) and words_in(label) <= _NEAR
        if self.verb is None or self.cat:
            return True
        is_aside = self.head.count("(", 0, self.verb.start()) > self.head.count(")", 0, self.verb.start())
        is_aside = is_aside or bool(self.cues.for_example.search(self.head, self.verb.end()))
        return not is_aside and self.verb[0].lower() != "running" and opens_sentence(self.cues, self.verb)

    @cached_property
    def is_to_follow(self) -> bool:
        """As in "follow the steps in X", or "using X" for a file that comes with the skill."""
        cues, head, is_bundled = self.cues, self.head.rstrip("`*@[ "), _BUNDLED.search(self.written)
        if self.fence or self.has_at_sign or (self.verb_kind in ("read", "glance") and self.is_object):
            return False
        order = cues.procedure.search(head) or (cues.rely_on.search(head) if is_bundled else None)
        if order is None or (is_bundled and "§" in self.tail[:8]):
            return False
        return bool(is_bundled or is_order(cues, order)) and not is_negated(cues, order)

    @property
    def is_adjective(self) -> bool:
        """As in "review `a.md` layout" and "use the make-plan logic"."""
        following = _NEXT_WORD.match(self.after)
        return following is not None and self.cues.is_english and not self.cues.after_object.fullmatch(following[1])

    @property
    def joints(self) -> list[str]:
        """What stands between it and the paths or names next to it."""
        before, after = (self._others.split(_LINK_TEXT.sub("", text)) for text in (self.before, self.after))
        return before[1:][-1:] + after[:-1][:1]

    @cached_property
    def cat(self) -> re.Match[str] | None:
        return _CAT.search(self.before) if any(map(self.before.__contains__, ("cat", "head", "Get-"))) else None

    @cached_property
    def redirect(self) -> re.Match[str] | None:
        return _REDIRECT.search(self.before[-12:]) if self.in_shell or self.before.count("`") % 2 else None

    @property
    def has_at_sign(self) -> bool:
        """In a fence, only the prompt for a subagent can attach a file."""
        is_loose = not self.is_name and self.before.endswith("@") and self.before[-2:-1] in ("", " ", "*", "[", "\t")
        return self.before.endswith("@{") or (is_loose and (not self.fence or self.subagent is not None))

    @property
    def is_partial(self) -> bool:
        is_cited = self.tail.startswith("#") or "§" in self.tail[:8] or (self.cat and self.cat[1] == "head")
        return bool(is_cited or self.cues.partial.search(self.before + self.after.partition(" for ")[0]))

    @cached_property
    def is_handoff(self) -> bool:
        return any(map(self.cues.handoff.search, (self.before, *self.leads)))

    @property
    def is_carried_out(self) -> bool:
        return any(map(self.cues.carry_out.search, (self.before + self.after + self.later[:80], self.leads[0])))

    @property
    def only_consults(self) -> bool:
        """Whether a skill is named with a verb such as "use", which asks for its know-how and for no result."""
        is_by_tool = self.cues.skill_tool.search(self.before)
        return bool(self.verb and self.cues.consult.fullmatch(self.verb[0])) and not is_by_tool

    @cached_property
    def condition(self) -> bool:
        """In its own sentence, in an aside before it, or in a lead-in. That a file exists is none."""
        cues = self.cues
        turns = (cue.search(self.after) for cue in (cues.new_clause, *([cues.argument] if self.is_name else [])))
        end = None if cues.only_if.search(self.after) else min((turn.start() for turn in turns if turn), default=None)
        proviso = self.later if cues.proviso.match(self.later.lstrip(" *")) else ""
        texts = (self.before + self.after[:end], proviso, *PARENTHESES.findall(self.earlier), *self.leads)
        return any(conditions.states_one(cues, text, files_settle=not self.is_name) for text in texts)


def _joins(clause: Clause, gap: str) -> bool:
    """Whether some words end like ", " or " and also the project "."""
    joints = [*clause.cues.then.finditer(gap), *clause.cues.alternative.finditer(gap), *re.finditer("[,，、+&]", gap)]
    return any(words_in(clause.cues.filler.sub("", gap[joint.end() :])) <= _NEAR for joint in joints)
