"""What the words around a path say about whether its file has to exist."""

from token_budget.reading.clause import Clause


def is_an_example(it: Clause, *, is_read: bool) -> bool:
    """A read has been told from a sample and from a prohibition already."""
    cues, before = it.cues, it.earlier + it.before
    is_quoted_link = before.endswith("](") and before.count("`") % 2
    is_shown = not is_read and (cues.sample.search(before) or cues.negation.search(before))
    is_titled = it.prose.is_heading(0) and cues.example_title.search(it.prose.lines[0])
    return bool(is_quoted_link or is_shown or is_titled or cues.for_example.search(before))


def may_be_absent(it: Clause) -> bool:
    """As in "if it exists", "If there is X, read it" or "X (optional)"."""
    cues, below = it.cues, it.prose.lines[it.last_line + 1 :][:1]
    passage = "\n".join([*it.leads, it.earlier + it.before + it.after + it.later, *below])
    is_the_condition = cues.condition.search(it.before) and not it.verb and cues.read.search(it.after)
    is_checked = any(cue.search(passage) for cue in (cues.if_it_exists, cues.is_absent, cues.checks_for))
    return bool(is_checked or is_the_condition or cues.condition.match(it.after.partition("(")[2]))


def follows_a_command(it: Clause) -> bool:
    """Whether its section runs something first, which may leave the file behind."""
    earlier = it.prose.text[: it.prose.starts[it.first_line]]
    return "```" in earlier or bool(it.cues.invoke.search(earlier))
