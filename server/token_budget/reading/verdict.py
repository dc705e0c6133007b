"""From the facts about a path or a name to the step that it is."""

from token_budget.reading.clause import Clause
from token_budget.reading.guards import is_guarded
from token_budget.reading.lists import is_one_case_of_a_table
from token_budget.reading.prose import PATH
from token_budget.reading.rules import A_NAME, A_PATH, RULES
from token_budget.reading.step import Certainty, Form, Step, Verb


def judge(it: Clause) -> Step:
    """Go down the table. A rule that finds a verb hands on to the rules about that verb, and any other ends it."""
    subject: str = A_NAME if it.is_name else A_PATH
    step = mention = Step(None, it.written, "", Certainty.MENTION, spelling=it.spelling)
    for rule in RULES:
        if subject in rule.about and rule.holds(it):
            if rule.gives is Certainty.MENTION:
                return mention._replace(rule=rule.name)
            if isinstance(rule.gives, Certainty):
                return step._replace(rule=rule.name, certainty=rule.gives)
            subject = rule.gives
            step = _DESCRIBE[rule.gives](it, Step(rule.gives, it.written, rule.name, spelling=it.spelling))
            step = step if it.subagent is None else step._replace(subagent=it.subagent + 1)
    return step


def _read(it: Clause, step: Step) -> Step:
    form = Form.SHELL if it.cat else Form.AT if it.has_at_sign else Form.PROSE if "." in it.written else Form.NAME
    is_listed = it.prose.is_heading(it.first_line) or "shown" in it.setting or is_one_case_of_a_table(it)
    is_looked_up = it.cues.look_up.search(it.before) or (it.verb_kind == "glance" and it.is_adjective)
    only_points = it.is_to_follow or not it.is_plain or (form is Form.AT and "memory" in it.setting)
    only_points = only_points or (form is Form.NAME and it.fence is not None)
    return step._replace(
        form=form,
        guarded=is_guarded(it),
        deliberate=_is_deliberate(it),
        partial=it.is_partial,
        never_repeats=bool(is_listed or is_looked_up or only_points),
        is_carried_out=it.is_carried_out,
        needs_file=_needed_file(it),
    )


def _needed_file(it: Clause) -> str:
    check = it.cues.if_it_exists.search(it.before)
    start = it.span.start - len(it.before)
    return it.prose.text[start + check.start() + check[0].find(PATH) :][: check[0].count(PATH)] if check else ""


def _is_deliberate(it: Clause) -> bool:
    """Its sentence, up to the next read, says to read again, or else its lead-in does. Or the file is to be edited."""
    cues, other = it.cues, it.cues.read.search(it.after)
    end = other.start() if other and not cues.read_after.match(it.after, other.start()) else None
    leads = [] if cues.read.search(it.before) else [it.prose.lines[at] for at in it.prose.leads(it.first_line)[:1]]
    is_for_editing = cues.edit.search(it.before + it.after + it.later) or cues.edit.search(it.leads[0])
    return any(map(cues.reread.search, (it.before + it.after[:end], *leads))) or bool(is_for_editing)


def _write(it: Clause, step: Step) -> Step:
    if it.redirect:
        return step._replace(verb=Verb.APPEND if it.redirect["appends"] else Verb.OVERWRITE, form=Form.SHELL)
    kinds = ((Verb.APPEND, it.cues.append), (Verb.OVERWRITE, it.cues.overwrite))
    return step._replace(verb=next((verb for verb, cue in kinds if cue.search(it.before + it.after)), Verb.WRITE))


def _call(it: Clause, step: Step) -> Step:
    helps = it.only_consults and not it.before.endswith(("/", "$"))
    return step._replace(helps_caller=helps, handoff=it.is_handoff)


_DESCRIBE = {Verb.READ: _read, Verb.WRITE: _write, Verb.CALL: _call}
