"""What surrounds a word in an instruction: its sentence, its lead-ins, its fence, and the conditions that these set."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, takewhile
from typing import NamedTuple

from token_budget.document.cues import Cues
from token_budget.document.outline import Fence, enclosing
from token_budget.document.text import Span, indent_of

PATH = "\ue000"  # every character of a path is masked with this, so that no cue matches inside a file name
# A list marker: "- ", "  2.1) ", "> * [x] "
ITEM = re.compile(r"[ \t>]*+(?:[-*+•]|(?P<number>\d{1,9}(?:\.\d+)*[a-z]?[.)]))[ \t]+(?:\[[ xX]\] )?")
SHELLS = frozenset({"bash", "sh", "shell", "zsh", "console", "powershell", "pwsh", "ps1", "!"})
PROSE_FENCES = frozenset({"", "text", "txt", "plaintext", "markdown", "md", "xml", "yaml", "prompt"})

_OWN_LINE = re.compile(r"[ \t>]*+(?:#{1,6} |\||```|~~~|<|@|---|$)")  # "## Title", "| row", "<tag>", a blank line
# "**Inputs:**", "1. **Setup**"
_LABEL = re.compile(r"[ \t>]*+(?:[-*+] |\d+[.)] )?(?:\*\*|__).*(?:\*\*|__)[:：]?[ \t]*$")
# ". ", "; " and "。", but not the dot of "e.g. " or "2. "
_SENTENCE_END = re.compile(
    r"[.!?;。！？；](?:(?<=[。！？；])|(?<=;)\s"
    r"|(?<!;)(?<!\be\.g.)(?<!\bi\.e.)(?<!\betc.)(?<!\bvs.)(?<!\d.)[*_\"')]*\s)"
)
_CLAUSE_END = re.compile(r"[,:;，：、]|\.\s| -+ |[—→]")  # ", ", ": ", ". ", " - "
PARENTHESES = re.compile(r"[(（][^()（）]*[)）]")  # "(an aside)"
_LAST_WORD = re.compile(r"([A-Za-zÀ-ÿ'’]+)[ *_]*$")  # "then" in "and then **"
_LABEL_END = re.compile(r":[*_]*\s|[—–→|]|\s-+\s|[.!?]\*\*")  # ": ", " — ", ".**"
_BY_A_TOOL = re.compile(r"\b[Uu]s(?:e|ing) (?:the )?\S+\s+$")  # "use `cat` ", before "to read"
_DIAGRAM = re.compile(r"[│├└→]|[-=]+>")  # a branch of a tree, or an arrow
_NUMBERED_ROW = re.compile(r"\s*\|\W*(?:[Ss]tep |[Pp]hase )?\d+[a-z]?\W*\|")  # "| 2 | ..."
_BOLD_START = re.compile(r"\*\*([^*]{2,160})\*\*")  # "**Route A**", at the margin
_COMPOUND = re.compile(r"[a-z]-")  # before "query" in "saved-query"
_CASE_LABEL = re.compile(rf"[*_ ]*(?:[A-Z]+_[A-Z_]+|`[^`{PATH}]+`)[*_ ]*[:—–→]")  # "**NO_LOCK:** ", "`new` — "
_LETTER = re.compile(r"[^\W\d_]")
_WINDOW = 400
_WRAPPED_LINES = 8
_LEAD_DISTANCE = 60
_SKIP_DISTANCE = 6  # lines


class Sentence(NamedTuple):
    """The text around a span, within its paragraph or list item, with paths masked."""

    earlier: str  # sentences before
    before: str
    after: str
    later: str  # sentences after
    first_line: int
    last_line: int


class Prose:
    """One segment's text. Line numbers count from 0 within it."""

    def __init__(
        self, text: str, cues: Cues, masks: Sequence[Span], fences: Sequence[Fence], comments: Sequence[Span]
    ) -> None:
        self.text = text
        self.cues = cues
        self.masked = mask_paths(text, masks)
        self.lines = self.masked.split("\n")
        self.starts = [0, *accumulate([len(line) + 1 for line in self.lines])]
        self._fences, self._comments = fences, comments
        self._paragraphs: dict[int, tuple[int, int]] = {}
        self._leads: dict[int, list[int]] = {}
        self._lead_texts: dict[int, list[str]] = {}
        self._samples: dict[Fence, bool] = {}
        self._guards: dict[int, bool] = {}

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def unmasked(self, line: int) -> str:
        return self.text[self.starts[line] : self.starts[line + 1] - 1]

    def fence_at(self, offset: int) -> Fence | None:
        return enclosing(self._fences, offset)

    def in_comment(self, offset: int) -> bool:
        return enclosing(self._comments, offset) is not None

    def is_heading(self, line: int) -> bool:
        return self.lines[line].startswith("#") and not self.fence_at(self.starts[line])

    def _continues(self, line: int) -> bool:
        """Whether `line` is the wrapped rest of the line above."""
        text, above = self.lines[line], self.lines[line - 1]
        if ITEM.match(text) or _OWN_LINE.match(text) or _OWN_LINE.match(above) or text.lstrip().startswith("**"):
            return False
        return not _ends_in_colon(above) and not self.fence_at(self.starts[line])

    def _wrapped(self, line: int) -> tuple[int, int]:
        """The first and the last line of the paragraph or item around a line."""
        if line not in self._paragraphs:
            first = last = line
            while first > max(line - _WRAPPED_LINES, 0) and self._continues(first):
                first -= 1
            while last < min(line + _WRAPPED_LINES, len(self.lines) - 1) and self._continues(last + 1):
                last += 1
            self._paragraphs[line] = first, last
        return self._paragraphs[line]

    def shape(self, text: str) -> Hashable:
        """All that a masked line means to lines outside its `neighbourhood`. None if its very words do."""
        item, label = ITEM.match(text), _BOLD_START.match(text)
        leads_in = not item and (_is_label(text) or self._points_forward(text))
        if _OWN_LINE.match(text) or leads_in or self.cues.guard.search(text) or self.cues.subagent.search(text):
            return None
        return indent_of(text), item and item[0], label and label[0], text.lstrip()[:2] == "**", _ends_in_colon(text)

    def neighbourhood(self, line: int) -> Span:
        """The sentences that hold a line, that it may say to skip, or that are nested under it."""
        last, indent = line, indent_of(self.lines[line])
        for below, text in enumerate(self.lines[line + 1 :], line + 1):
            if text.strip() and indent_of(text) <= indent and not self.fence_at(self.starts[below]):
                break
            last = below
        first, last = self._wrapped(max(line - _SKIP_DISTANCE, 0))[0], self._wrapped(last)[1]
        return Span(self.starts[first], self.starts[last + 1])

    def sentence(self, span: Span) -> Sentence:
        first, last = self._wrapped(self.line_at(span.start))
        head = self.masked[max(self.starts[first], span.start - _WINDOW) : span.start].replace("\n", " ")
        tail = self.masked[span.end : min(self.starts[last + 1] - 1, span.end + _WINDOW)].replace("\n", " ")
        if item := ITEM.match(head):
            head = head[item.end() :]
        start = max((end.end() for end in _SENTENCE_END.finditer(head)), default=0)
        stop = _SENTENCE_END.search(tail)
        end = stop.end() if stop else len(tail)
        return Sentence(head[:start], head[start:], tail[:end], tail[end:], first, last)

    def leads(self, line: int) -> list[int]:
        """The lines that introduce `line`, nearest first: parent items, a lead-in or label, and the heading."""
        if line not in self._leads:
            lead = self._lead(line)
            self._leads[line] = [] if lead is None else [lead, *self.leads(lead)]
        return self._leads[line]

    def _lead(self, line: int) -> int | None:
        if line == 0 or self.is_heading(line):
            return None
        if fence := self.fence_at(self.starts[line]):
            opener = self.line_at(fence.start)
            if opener < line:
                inside = self._lead_in_fence(line, opener)
                return self._lead(opener) if inside is None else inside
        lead = self._lead_outside_fences(line)
        return 0 if lead is None and self.is_heading(0) else lead

    def _lines_above(self, line: int, first: int = 0) -> Iterator[int]:
        """Those that are not blank and near enough to be a lead, nearest first."""
        return (at for at in range(line - 1, max(line - _LEAD_DISTANCE, first - 1), -1) if self.lines[at].strip())

    def _lead_in_fence(self, line: int, opener: int) -> int | None:
        indent = indent_of(self.lines[line])
        for at in self._lines_above(line, opener + 1):
            if indent_of(self.lines[at]) < indent:
                return at
            if self._is_text_at(at, indent) and self._introduces(at, line, is_adjacent=True):
                return at
        return None

    def _lead_outside_fences(self, line: int) -> int | None:
        indent = indent_of(self.lines[line])
        for passed, at in enumerate(self._lines_above(line)):
            if self.fence_at(self.starts[at]):
                continue
            if self.lines[at].startswith("#") or indent_of(self.lines[at]) < indent:
                return at
            if self._is_text_at(at, indent):
                return at if self._introduces(at, line, is_adjacent=not passed) else None
        return None

    def _is_text_at(self, line: int, indent: int) -> bool:
        """Whether a line has this indent, and is neither a list item nor a table row."""
        text = self.lines[line]
        return indent_of(text) == indent and not ITEM.match(text) and not text.lstrip().startswith("|")

    def _introduces(self, lead: int, line: int, *, is_adjacent: bool) -> bool:
        above, text = self.lines[lead], self.lines[line]
        if not ITEM.match(text) and not text.lstrip().startswith(("|", "```", "~~~")):
            return is_adjacent and _is_label(above)
        return _is_label(above) or self._points_forward(above)

    def _points_forward(self, text: str) -> bool:
        last = _SENTENCE_END.split(text[-_WINDOW:].rstrip())[-1]
        return bool(self.cues.forward.search(last) or self.cues.subagent.search(text[:_WINDOW]))

    def end_of_what_follows(self, sentence: Sentence) -> int:
        """Where the lines end that a sentence introduces with a colon; 0 if it has none."""
        if not self.lines[sentence.last_line].rstrip(" *").endswith(":"):
            return 0
        below = (at for at in range(sentence.last_line + 1, len(self.lines)) if self.lines[at].strip())
        own = takewhile(lambda at: not {sentence.first_line, sentence.last_line}.isdisjoint(self.leads(at)), below)
        return max((self.starts[at + 1] for at in own), default=0)

    def nearest_lead(self, sentence: Sentence) -> str:
        """The text of the line that introduces a sentence; empty if none does."""
        return next(iter(self.lead_texts(sentence.first_line)), "")

    def lead_texts(self, line: int) -> list[str]:
        """The text of each lead; of one that ends in a colon, its last sentence."""
        if line not in self._lead_texts:
            texts = (self.lines[lead][-_WINDOW:] for lead in self.leads(line))
            self._lead_texts[line] = [
                _SENTENCE_END.split(text)[-1] if text.rstrip(" *").endswith(":") else text for text in texts
            ]
        return self._lead_texts[line]

    def is_order(self, before: str, verb: re.Match[str]) -> bool:
        """Whether a verb gives an order, as opposed to describing something or being a noun."""
        if not verb[0].isascii() or verb[0][0].isupper():
            return True
        if _COMPOUND.fullmatch(before, max(verb.start() - 2, 0), verb.start()):
            return False
        word = _LAST_WORD.search(before, max(verb.start() - 24, 0), verb.start())
        if word and word[1].lower() == "to" and (governor := _LAST_WORD.search(before, 0, word.start())):
            is_governed = self.cues.before_infinitive.fullmatch(governor[1])
            return bool(is_governed) or self._names_a_means(before[: word.start()])
        return not word or bool(self.cues.before_order.fullmatch(word[1]))

    def _names_a_means(self, head: str) -> bool:
        """As in "use `cat` to read" and "start a subagent to run"."""
        return bool(_BY_A_TOOL.search(head) or self.cues.subagent.search(head))

    def opens_with_order(self, head: str) -> bool:
        """Whether a verb that follows `head` is the plain order of its sentence. Only English is held to this."""
        cues, clause = self.cues, _LABEL_END.split(without_parentheses(head))[-1].replace("*", "")
        if not cues.is_english or not _LETTER.search(cues.opener.sub("", clause.lstrip())):
            return True
        joint, first = _LAST_WORD.search(clause), clause.lstrip()
        if joint and cues.in_turn.fullmatch(joint[1]):  # "..., then"
            return not cues.subject.match(first)
        if opener := cues.opener.match(first):
            first = first[opener.end() :].lstrip(", ")
        is_joined = clause.rstrip().endswith(",") or bool(joint and cues.then.fullmatch(joint[1]))
        return bool(cues.subagent.match(first) or (is_joined and (cues.verb.match(first) or cues.invoke.match(first))))

    def is_in_diagram(self, sentence: Sentence) -> bool:
        return bool(_DIAGRAM.search(sentence.earlier + sentence.before))

    def is_numbered(self, line: int) -> bool:
        """Whether a line is a numbered item, or a numbered row of a table."""
        item = ITEM.match(self.lines[line])
        return bool(item and item["number"]) or bool(_NUMBERED_ROW.match(self.lines[line]))

    def follows_condition(self, sentence: Sentence) -> bool:
        """Whether an earlier sentence of the paragraph, or a label, opens a case."""
        cues = self.cues
        earlier = (text.strip("*_ ") for text in _SENTENCE_END.split(sentence.earlier))
        if any(cues.condition.match(text) and cues.states_condition(text) for text in earlier):
            return True
        if _CASE_LABEL.match(sentence.earlier + sentence.before):
            return True
        is_a_step = self.is_numbered(sentence.first_line) or _BOLD_START.match(self.lines[sentence.first_line])
        above = () if is_a_step else self._lines_above(sentence.first_line)
        labels = (found[1] for at in (sentence.first_line, *above) if (found := _BOLD_START.match(self.lines[at])))
        label = next(labels, "")
        return bool(cues.branch_title.match(label) or (cues.condition.match(label) and cues.states_condition(label)))

    def may_be_skipped(self, sentence: Sentence) -> bool:
        """Whether a sentence soon after a step, and before the next, says when to pass over it."""
        below = range(sentence.last_line + 1, min(sentence.last_line + _SKIP_DISTANCE, len(self.lines)))
        texts = (sentence.later, *(self.lines[at] for at in takewhile(lambda at: not self.is_numbered(at), below)))
        return any(self.cues.skips_step.search(text[:_WINDOW]) and not self.cues.guard.search(text) for text in texts)

    def is_shown(self, sentence: Sentence) -> bool:
        """Whether a sentence's span stands in quotation marks, or in a line such as "Bad: ..."."""
        before = sentence.earlier + sentence.before
        is_quoted = before.count('"') % 2 or before.count("“") > before.count("”")
        opening = before[: max(before.rfind('"'), before.rfind("“"))]
        if is_quoted and _LETTER.search(before, len(opening)) and not self.cues.subagent.search(before):
            return True
        return bool(self.cues.specimen.match(before.lstrip("*_ ")))

    def is_withheld(self, before: str, verb: re.Match[str]) -> bool:
        """Whether an order is negated, or is only something to tell the user."""
        head = before[: verb.start()]
        clause = _CLAUSE_END.split(head)[-1]
        negation = self.cues.negation.search(clause[-24:])
        if negation and not self.cues.condition.search(clause) and not self.cues.guard.search(clause):
            return True
        return bool(self.cues.reported.search(head))

    def condition(self, sentence: Sentence, *, of_a_call: bool = False) -> str:
        """The words that make a step conditional; empty if every run takes it."""
        row = self.lines[sentence.first_line].strip()
        if row.startswith("|") and self.cues.read.search(row) and not self.is_numbered(sentence.first_line):
            return row[:_WINDOW]  # a table of cases
        skip = sentence.later if sentence.later.lstrip(" *").lower().startswith(("skip", "only")) else ""
        if sentence.earlier.rstrip(" *").endswith("?"):  # "Need a plan? Read ..."
            return sentence.earlier.strip()
        aside = " ".join(PARENTHESES.findall(sentence.earlier[:100]))  # "Validate (when asked). Read ..."
        own = sentence.before + self._about_the_step(sentence.after, of_a_call=of_a_call)
        for text in (own, skip, aside, *self.lead_texts(sentence.first_line)):
            if self.cues.states_condition(text, looks=not of_a_call):
                return " ".join(text.split())
        leads = takewhile(lambda lead: not self.cues.in_every_case.search(lead), self.lead_texts(sentence.first_line))
        choice = next((lead.strip() for lead in leads if self._offers_choice(lead)), "")
        return choice and f"{choice} {row[:40]}"  # each case under it has a condition of its own

    def _offers_choice(self, lead: str) -> bool:
        """A heading does only if it starts or ends with such a word."""
        words = lead.rpartition(":")[2].strip("#*0123456789. ") if lead.startswith("#") else lead
        found = self.cues.choice.finditer(words)
        at_an_edge = any(words is lead or one.start() == 0 or one.end() == len(words) for one in found)
        return at_an_edge or bool(self.cues.choice_by.search(words))

    def _about_the_step(self, after: str, *, of_a_call: bool) -> str:
        """The rest of a sentence, up to where it turns to an argument or a reason."""
        turns = (self.cues.new_clause, *([self.cues.argument] if of_a_call else []))
        ends = [turn.start() for pattern in turns if (turn := pattern.search(after))]
        return after if self.cues.only_if.search(after) else after[: min(ends, default=None)]

    def delegation(self, span: Span, sentence: Sentence) -> int | None:
        """The offset of the line that hands this step to a subagent, if one does."""
        if self.cues.subagent.search(sentence.before) or self.cues.subagent.match(sentence.after.lstrip("`* ")):
            return self.starts[sentence.first_line]
        fence = self.fence_at(span.start)
        if fence and self.cues.subagent.search(self.masked[fence.start : min(span.start, fence.start + _WINDOW)]):
            return fence.start
        leads = self.leads(sentence.first_line)
        return next((self.starts[at] for at in leads if self.cues.subagent.search(self.lines[at][-_WINDOW:])), None)

    def is_sample(self, fence: Fence) -> bool:
        """Whether a fence shows something, such as output or a template, and orders nothing."""
        if fence not in self._samples:
            self._samples[fence] = self._is_sample(fence)
        return self._samples[fence]

    def _is_sample(self, fence: Fence) -> bool:
        if self.cues.subagent.search(self.masked[fence.start : fence.start + _WINDOW]):
            return False
        leads = self.lead_texts(self.line_at(fence.start))[:1]
        if any(self.cues.subagent.search(lead) for lead in leads):
            return False
        return fence.language in ("markdown", "md") or any(self.cues.sample.search(lead[-80:]) for lead in leads)

    def has_guard(self, line: int) -> bool:
        if line not in self._guards:
            self._guards[line] = bool(self.cues.guard.search(self.lines[line]))
        return self._guards[line]


def _ends_in_colon(line: str) -> bool:
    return line.rstrip(" *").endswith((":", "："))


def _is_label(line: str) -> bool:
    return _ends_in_colon(line) or bool(_LABEL.match(line))


def mask_paths(text: str, paths: Iterable[Span]) -> str:
    parts, done = [], 0
    for start, end in paths:
        start = max(start, done)
        parts += [text[done:start], PATH * (end - start)]
        done = end
    return "".join([*parts, text[done:]])


def without_parentheses(text: str) -> str:
    return PARENTHESES.sub(" ", text)
