"""The table that decides what a path or a command's name is. The first rule that holds wins, so order is precedence.

The first part says whether it is read, written, called or only mentioned. The second says how sure that step is, and a
step that no rule there doubts is ordered. A rule's docstring is what `show --why` prints. Its examples run as tests:
it decides `yes`, and does not decide `no`. They are a command's text, unless the rule's name says memory.
"""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from token_budget.document.outline import PROSE_FENCES, enclosing
from token_budget.document.text import indent_of
from token_budget.reading import conditions, lists
from token_budget.reading.clause import Clause
from token_budget.reading.grammar import is_negated, is_order, words_in
from token_budget.reading.prose import PATH, SENTENCE_END, WINDOW
from token_budget.reading.step import Certainty, Verb
from token_budget.reading.subagents import AGENT_LABEL

A_PATH, A_NAME, READ, WRITE, CALL = "path", "name", Verb.READ, Verb.WRITE, Verb.CALL
ORDERED, POSSIBLE, MENTION = Certainty.ORDERED, Certainty.POSSIBLE, Certainty.MENTION

_CAPTURED = re.compile(r"[\"']?\s*(?:2>\S+\s*)?(?:\|(?!\|)|>)")  # " | wc" or " > out", after a path
_OCCASION = re.compile(r"^\W*(Before [^,]+),")  # "Before you add a rule, always read"
# Right before a name: 'Skill("', 'Skill(skill="', '{"skill": "', "**Skill:** ", 'subagent_type="' and "Task "
_TOOL_CALL = re.compile(
    r"(?:Skill\((?:\{? ?skill ?[=:] ?)?|\"skill\": ?|^\W*Skill:\W*|subagent_type\W+|^Task )[\"'`]?$"
)
_USAGE = re.compile(r" +\[-| {2,}# |[`*]*(?: skill)?['’]s\b")  # after "/plan": " [--fast]", "  # a plan", " skill's"
_DIAGRAM = re.compile(r"[│├└→]|[-=]+>")  # a branch of a tree, or an arrow
_BOLD_START = re.compile(r"\*\*([^*]{2,160})\*\*")  # "**Route A**", at the margin
_STATE = re.compile(rf"[*_ ]*(?:[A-Z]+_[A-Z_]+|`[^`{PATH}]+`)[*_ ]*[:—–→]")  # "**NO_LOCK:** ", "`new` — "
_LINES_BELOW = 6


class Rule(NamedTuple):
    name: str
    reason: str
    gives: Verb | Certainty
    about: tuple[str, ...]
    holds: Callable[[Clause], object]
    yes: str
    no: str


RULES: list[Rule] = []


def _rule(gives: Verb | Certainty, *about: str, yes: str, no: str) -> Callable[[Callable[[Clause], object]], None]:
    def add(holds: Callable[[Clause], object]) -> None:
        RULES.append(Rule(holds.__name__.replace("_", "-"), str(holds.__doc__), gives, about, holds, yes, no))

    return add


# What is done with it


@_rule(MENTION, A_PATH, A_NAME, yes="<!-- Read `a.md`. -->", no="<!-- Old --> Read `a.md`.")
def in_comment(it: Clause) -> object:
    """It stands in a comment."""
    return enclosing(it.prose.outline.comments, it.span.start)


@_rule(MENTION, A_PATH, A_NAME, yes="Example:\n```\nRead a.md\n```", no="Tell a subagent:\n```md\nRead a.md\n```")
def in_sample(it: Clause) -> object:
    """Its fence shows code, a template or some output, and is no prompt for a subagent."""
    if not it.fence or not (it.is_name or it.in_shell or it.fence.language in PROSE_FENCES):
        return it.fence
    lead = "".join(it.prose.lead_texts(it.prose.line_at(it.fence.start))[:1])
    return (it.fence.language in ("markdown", "md") or it.cues.sample.search(lead[-80:])) and it.subagent is None


@_rule(READ, A_PATH, yes="Run `cat a.md`.", no="Run `cat a.md | wc -l`.")
def printed_by_shell(it: Clause) -> object:
    """A shell command prints the file."""
    return it.cat and not _CAPTURED.match(it.after) and (it.fence or not is_negated(it.cues, it.cat))


@_rule(WRITE, A_PATH, yes="Run `date > a.md`.", no="The order is b > a.md.")
def redirected_to(it: Clause) -> object:
    """A shell command sends its output to the file."""
    return it.redirect


@_rule(MENTION, A_PATH, yes="```sh\ngrep -c read a.md\n```", no="```sh\ncat a.md\n```")
def in_shell_command(it: Clause) -> object:
    """The shell command does not show the file to the agent."""
    return it.cat or it.in_shell


@_rule(MENTION, A_PATH, A_NAME, yes="Do not read `a.md`.", no="If it is not loaded read `a.md`.")
def negated(it: Clause) -> object:
    """The order is negated."""
    return (it.is_negated and it.verb_kind != "other") or (it.is_name and it.cues.prohibition.match(it.head))


@_rule(MENTION, A_PATH, yes="Tell the user to first read `a.md`.", no="Read `a.md` and tell the user.")
def told_to_user(it: Clause) -> object:
    """The agent only passes the order on."""
    return it.verb and it.verb_kind != "other" and it.cues.reported.search(it.head, 0, it.verb.start())


@_rule(READ, A_PATH, yes="1. Follow the steps in `a.md`.", no="1. The bot will not follow the steps in `a.md`.")
def followed_procedure(it: Clause) -> object:
    """The agent is told to follow the file, or to rely on a bundled one, so it reads it unless it has it."""
    return it.is_to_follow


@_rule(WRITE, A_PATH, yes="Save the result to `a.md`.", no="The bot saves it to `a.md`.")
def verb_of_writing(it: Clause) -> object:
    """The last order before the path is to write."""
    return it.verb_kind == "write"


@_rule(READ, A_PATH, yes="Context: @a.md", no="Mail it to me@a.md")
def at_sign(it: Clause) -> object:
    """The path follows an `@`."""
    return it.has_at_sign


@_rule(READ, A_PATH, yes="Look at `a.md`.", no="Read the diff and compare it against `a.md`.")
def verb_of_reading(it: Clause) -> object:
    """The path is the object of an order to read."""
    return (it.verb_kind == "read" or (it.verb_kind == "glance" and not it.fence)) and it.is_object


@_rule(READ, A_PATH, yes="If `a.md` exists, read it.", no="If `a.md` exists, do not read it.")
def read_afterwards(it: Clause) -> object:
    """An order after the path refers back to it."""
    text = it.after + ("" if PATH in it.after else it.later)
    verb = None if it.line.startswith("#") else it.cues.read_after.search(text[:150])
    is_of_another = verb and PATH in text[: verb.start()].rpartition(",")[2].rpartition(".")[2]
    return verb and not is_of_another and is_order(it.cues, verb) and not is_negated(it.cues, verb)


@_rule(WRITE, A_PATH, yes="`a.md` must be updated.", no="`a.md` must be short.")
def written_afterwards(it: Clause) -> object:
    """An order after the path says to write it."""
    return it.cues.write_after.search(it.after)


@_rule(READ, A_PATH, yes="Read these files:\n- `a.md`", no="Update these files:\n- `a.md`")
def listed_for_reading(it: Clause) -> object:
    """Its list or its table is introduced as files to read."""
    if it.verb or it.earlier or it.prose.is_heading(it.first_line):
        return False
    return lists.is_in_reading_table(it) if it.prose.is_row(it.first_line) else lists.is_listed_for_reading(it)


@_rule(MENTION, A_NAME, yes="## Related\n1. Run /pack", no="| 1 | Run /pack |")
def catalogued(it: Clause) -> object:
    """It stands in a table, or under a heading such as "Examples" or "Related"."""
    return it.is_row or "shown" in it.setting


@_rule(CALL, A_NAME, yes="Invoke the pack skill.", no="Run the tests before /pack.")
def verb_of_running(it: Clause) -> object:
    """The name is the object of an order to run."""
    return it.is_object


@_rule(CALL, A_NAME, yes='```\nTask(prompt="Go.", subagent_type="pack")\n```', no='The old form was Skill("pack").')
def tool_call(it: Clause) -> object:
    """The name is given to the tool that starts a skill or a subagent, or follows a label for one."""
    tool = None if it.verb or it.in_shell else _TOOL_CALL.search(it.before)
    is_code = tool and (it.fence or not words_in(it.before[: tool.start()].rpartition("|")[2]))
    launches = AGENT_LABEL.fullmatch(it.before) and it.cues.launch.search(it.prose.masked, it.span.end)
    return is_code or launches


@_rule(CALL, A_NAME, yes="**Next:** /pack", no="**Owner:** /pack")
def listed_for_running(it: Clause) -> object:
    """The name stands alone, after "Next:" or in a list of steps."""
    label, colon, rest = it.head.rpartition(":")
    if it.verb or words_in(rest) or (it.earlier and not colon):
        return False
    label = label.rpartition("|")[2]
    return words_in(label) <= 4 if it.cues.handoff.search(label) else lists.is_listed_for_running(it)


@_rule(MENTION, A_PATH, A_NAME, yes="See `a.md`.", no="Read `a.md`.")
def no_order(it: Clause) -> object:
    """No order to read, write or run has it as its object. "Read `x`" and "Run /x" are such orders."""
    return True


# How sure the step is


@_rule(MENTION, CALL, yes="Run /pack first.", no="1. Run /pack first.")
def cited(it: Clause) -> object:
    """The command is named as a prerequisite, as an example or for reference."""
    cues, is_first_step = it.cues, it.is_numbered and it.tail.strip(". ") == "first" and not it.earlier
    texts = (it.head, "" if it.leads[0].startswith("#") else it.leads[0])
    is_earlier = cues.no_call_after.search(it.after[:60]) and not is_first_step
    return any(map(cues.no_call_before.search, texts)) or is_earlier or cues.guard.search(it.head + it.after)


@_rule(MENTION, READ, yes="Bad: read `a.md` at the end.", no='Tell the subagent "Read `a.md`".')
def quoted(it: Clause) -> object:
    """The order is quoted, or shown as a good or a bad example."""
    return not (it.cat or it.has_at_sign) and _is_quoted(it)


@_rule(MENTION, READ, yes="Read each repo's `a.md`.", no="Read the local `a.md`.")
def someone_elses(it: Clause) -> object:
    """The words point to another project's file of that name, or to several."""
    head = it.before.rstrip("`* ")
    is_anothers = any(one.end() == len(head) for one in it.cues.someone_elses.finditer(head))
    return not (it.cat or it.has_at_sign) and (is_anothers or it.cues.several.match(it.tail))


@_rule(POSSIBLE, READ, WRITE, CALL, yes="## Sow\nOnly if it is bare.\n\nRead `a.md`.", no="## Sow\nRead `a.md`.")
def conditional_section(it: Clause) -> object:
    """A heading above it, or the first line under one, says which runs enter that section."""
    return "conditional" in it.setting


@_rule(POSSIBLE, READ, WRITE, CALL, yes="## Sow\n**When**: bare\n**Read**: `a.md`", no="## Sow\n**Read**: `a.md`")
def labelled_case(it: Clause) -> object:
    """Its section is one branch of a router, and has a label that says when it is taken."""
    return "labelled" in it.setting


@_rule(ORDERED, READ, yes="## Tips\nRead `a.md` now. That file alone has it.", no="## Tips\nRead `a.md` now.")
def our_pointer(it: Clause) -> object:
    """This is the pointer that Extract leaves, and it has no condition."""
    return it.cues.pointer_end.match(it.later) and not re.search("[,，、]", it.before) and not it.condition


@_rule(POSSIBLE, READ, WRITE, CALL, yes="## Troubleshooting\nRead `a.md`.", no="## Load guidelines\nRead `a.md`.")
def side_section(it: Clause) -> object:
    """Its section holds remedies, examples, or one of several cases."""
    return "side" in it.setting or "shown" in it.setting


@_rule(POSSIBLE, CALL, yes="1. Run /pack unless nothing changed.", no="1. If it changed, run /pack.")
def step_with_exception(it: Clause) -> object:
    """It is a step of the procedure that some runs skip."""
    has_exception = it.is_numbered and it.cues.exception.search(it.after + it.later[:40])
    return it.is_plain and (has_exception if it.condition else _is_skipped_below(it))


@_rule(POSSIBLE, READ, WRITE, CALL, yes="If the build fails, read `a.md`.", no="Read `a.md` if it exists.")
def stated_condition(it: Clause) -> object:
    """Its sentence or its lead-in states a condition."""
    is_pointer = it.cues.pointer_end.match(it.later) and not it.cues.if_it_exists.match(it.before)
    return it.condition or is_pointer or it.earlier.rstrip(" *").endswith("?")


@_rule(POSSIBLE, READ, CALL, yes="If it is stale, stop. Run /pack.", no="Tag it. Run /pack.")
def within_a_case(it: Clause) -> object:
    """An earlier sentence or a label opens a case."""
    is_a_step = it.is_numbered or _BOLD_START.match(it.line)
    lines = (it.first_line, *(() if is_a_step else it.prose.lines_above(it.first_line)))
    label = next((found[1] for at in lines if (found := _BOLD_START.match(it.prose.lines[at]))), "")
    openings = (text.strip("*_ ") for text in (label, *SENTENCE_END.split(it.earlier)))
    is_opened = any(it.cues.condition.match(text) and conditions.states_one(it.cues, text) for text in openings)
    return is_opened or it.cues.branch_title.match(label) or _STATE.match(it.earlier + it.before)


@_rule(POSSIBLE, READ, yes="Read `a.md`.\n\nSkip this step for a fix.", no="1. Read `a.md`.\n2. Skip this step.")
def taken_back(it: Clause) -> object:
    """A later sentence lets some runs do without it."""
    verb = None if it.cues.read.search(it.before) else it.cues.read_after.search(it.later)
    is_later = verb and conditions.states_one(it.cues, it.later[: verb.end() + 40])
    return is_later or it.cues.not_always.search(it.later) or _is_skipped_below(it)


@_rule(POSSIBLE, READ, WRITE, CALL, yes="Read the relevant guide:\n- `a.md`", no="## Pick one\nAlways read:\n- `a.md`")
def offered_choice(it: Clause) -> object:
    """Its lead-in offers a choice. A heading does so only if it starts or ends with such a word."""
    for lead in takewhile(lambda lead: not it.cues.in_every_case.search(lead), it.leads):
        words = lead.rpartition(":")[2].strip(lists.MARKERS) if lead.startswith("#") else lead
        at_an_edge = (one.start() == 0 or one.end() == len(words) for one in it.cues.choice.finditer(words))
        if any(words is lead or found for found in at_an_edge) or it.cues.choice_by.search(words):
            return True
    return False


@_rule(POSSIBLE, READ, CALL, yes="Read `a.md` or `b.md`.", no="Read `a.md` and `b.md`.")
def one_of_several(it: Clause) -> object:
    """It is one of several alternatives, a row among cases, or a branch of a diagram."""
    cues, joints = it.cues, [joint for joint in it.joints if it.is_name or words_in(joint) <= 2]
    is_listed = it.is_name and any("," in joint and not words_in(joint) for joint in joints)
    if is_listed and not (cues.then.search(it.before + it.after) or cues.in_turn.search(it.before + it.after)):
        return True
    is_either = any(cues.alternative.search(joint) or joint.strip("`* ") == "/" for joint in joints)
    is_a_branch = _DIAGRAM.search(it.earlier + it.before) or lists.is_one_case_of_a_table(it)
    return is_either or is_a_branch or cues.one_of.search(it.before)


@_rule(POSSIBLE, READ, CALL, yes="As a rule, people also read `a.md`.", no="Before you start, you must read `a.md`.")
def not_the_main_order(it: Clause) -> object:
    """The verb does not open its sentence, so that this may be an aside or a description."""
    return not it.is_plain


@_rule(POSSIBLE, READ, yes="Read the first section of `a.md`.", no="Read all of `a.md`.")
def read_in_part(it: Clause) -> object:
    """Only a part of the file is read, or it is read in order to edit it."""
    return it.is_partial or it.cues.edit.search(it.before)


@_rule(POSSIBLE, READ, yes="## Style\n- Read `a.md` for details.", no="## Style\n- Always read `a.md` for details.")
def pointed_to(it: Clause) -> object:
    """Outside any procedure, it only says where more can be found."""
    if it.is_numbered or ("procedure" in it.setting and "section" in it.setting):
        return False
    if "procedure" not in it.setting and (it.is_to_follow or it.cues.look_up.search(it.before)):
        return True
    is_listed = "section" in it.setting and (it.is_bullet or "reference" in it.written) and not it.is_carried_out
    is_loose = ("command" not in it.setting or is_listed) and "constitution" not in it.written.lower()
    is_routine = it.cues.every_time.search(it.before + it.after + it.later[:40])
    return is_loose and not is_routine and it.cues.cross_reference.search(it.tail + it.later[:40])


@_rule(POSSIBLE, READ, yes="## Decisions\nRead `a.md`.", no="## In every session\nRead `a.md`.")
def topic_of_memory(it: Clause) -> object:
    """Memory has it read for one topic, and does not say "always" or the like."""
    occasion = _OCCASION.findall(it.before) or _OCCASION.findall(it.leads[0])
    is_routine = any(map(it.cues.every_time.search, occasion or (it.before + it.after, *it.leads)))
    has_topic = "section" in it.setting or any(one.startswith("Before you") for one in occasion)
    return "memory" in it.setting and has_topic and not (is_routine or "constitution" in it.written.lower())


@_rule(POSSIBLE, READ, CALL, yes="```\nDone. Run /pack to finish.\n```", no='```js\nawait Skill("pack")\n```')
def in_fence(it: Clause) -> object:
    """Words in a fence may be a message or a template, and code there may be a branch or a list of calls."""
    if not it.fence or it.subagent is not None or not it.is_name:
        return it.fence and it.subagent is None and not (it.cat or it.has_at_sign)
    opener = it.prose.line_at(it.fence.start)
    is_code = indent_of(it.line) > indent_of(it.prose.lines[opener]) or re.search(r"^\s*(?://|#)|  # ", it.line)
    in_order = any(map(it.cues.sequence.search, it.prose.lead_texts(opener)[:1]))
    is_list = it.prose.text.count("Skill(", it.fence.start, it.fence.end) > 1 and not in_order
    return is_code or is_list or (it.verb and "kill" not in it.before)


@_rule(POSSIBLE, CALL, yes="Use /pack for large parcels.", no="1. Use /pack for the parcel.")
def suggested(it: Clause) -> object:
    """It is advice, or a way to use the command, and no order for now."""
    cues, is_set_off = it.cues, it.line.lstrip().startswith((">", "#")) and not it.cues.step_title.match(it.before)
    is_advice = it.verb and it.verb[0].lower() == "use" and not it.is_numbered and cues.purpose.match(it.tail)
    is_adjective = it.only_consults and it.is_adjective and not it.before.endswith(("/", "$"))
    is_offered = cues.suggestion.search(it.before) or cues.reported.search(it.before) or "menu" in it.setting
    return is_offered or is_advice or is_adjective or is_set_off or _is_quoted(it) or _USAGE.match(it.after)


@_rule(POSSIBLE, CALL, yes="**After all:** run /pack.\n## Steps", no="## Steps\n**After all:** run /pack.")
def for_another_time(it: Clause) -> object:
    """It is for some later day, for each of some items, or for a case that a label names."""
    cues, label = it.cues, it.head[: it.verb.start()].rpartition(":")[0] if it.verb else ""
    is_ahead = "preamble" in it.setting and cues.later_label.search(label)
    is_a_step = it.is_numbered or (cues.step_label.search(label) and not is_ahead)
    in_a_loop = any(cues.for_each.match(lead.lstrip(lists.MARKERS)) for lead in it.leads)
    return (words_in(label) and not is_a_step) or in_a_loop or cues.some_day.search(it.after[:120])


@_rule(POSSIBLE, CALL, yes="- Run /pack", no="Run these in order:\n- /pack")
def outside_a_sequence(it: Clause) -> object:
    """A bullet, or "use x" under a topic, is a step only where the text lays out a sequence."""
    cues = it.cues
    in_a_step = any(map(it.prose.is_numbered, it.prose.leads(it.first_line)))
    if it.is_numbered or cues.required.search(it.head) or (in_a_step and it.verb and it.spelling == "subagent"):
        return False
    if it.only_consults and not ("procedure" in it.setting or it.is_handoff or cues.in_turn.search(it.head)):
        return True
    is_described = it.is_handoff or (it.verb is None and it.leads[0].startswith("#"))
    return it.is_bullet and (is_described or not cues.sequence.search(it.leads[0]))


def _is_quoted(it: Clause) -> bool:
    before = it.earlier + it.before
    is_open = before.count('"') % 2 or before.count("“") > before.count("”")
    in_quotes = is_open and words_in(before[max(before.rfind('"'), before.rfind("“")) :]) and it.subagent is None
    return bool(in_quotes or it.cues.specimen.match(before.lstrip("*_ ")))


def _is_skipped_below(it: Clause) -> bool:
    """Whether a sentence soon after a step, and before the next, says when to pass over it."""
    below = range(it.last_line + 1, min(it.last_line + _LINES_BELOW, len(it.prose.lines)))
    texts = (it.later, *(it.prose.lines[at] for at in takewhile(lambda at: not it.prose.is_numbered(at), below)))
    return any(it.cues.skips_step.search(text[:WINDOW]) and not it.cues.guard.search(text) for text in texts)
