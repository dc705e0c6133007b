"""What a place in a file costs, as markdown."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from token_budget.agents import profile
from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE
from token_budget.api.context import NOT_COUNTED
from token_budget.api.usage_of_file import phrases
from token_budget.document.blocks import Block
from token_budget.document.document import Document
from token_budget.document.markers import toggled_at
from token_budget.document.text import Place, Span, line_around
from token_budget.edits.concise.location import blocks_in
from token_budget.edits.concise.reach import sees_block
from token_budget.model.agent_settings import Session
from token_budget.model.commands import display_name
from token_budget.model.context import PROSE_ENDINGS
from token_budget.model.costs import always_on, always_on_tokens, file_tokens, on_invocation
from token_budget.model.history import History
from token_budget.model.instruction_files import sessions_with
from token_budget.model.memory import SentText, always_on_files, always_on_paths, with_imports
from token_budget.model.resolve import resolve_read
from token_budget.model.scoped import Part, left_out, scoped_parts
from token_budget.model.shipping import has_start_hook
from token_budget.model.steps import REASONS, located_steps, named_commands, on_paths
from token_budget.model.totals import OnDemand, on_demand
from token_budget.model.work import Loaded, scoped_to, scopes_of, work_on
from token_budget.project.detection import detected_agents
from token_budget.project.places import Role
from token_budget.project.project import Project
from token_budget.project.roles import agents_of, kind_of, role_of
from token_budget.reading.step import Step, Verb
from token_budget.tokens.native import native_count
from token_budget.wording import cap, counted, percent, shorten, visible_line

if TYPE_CHECKING:
    from token_budget.api.usage import Usage

# What markdown would take for more than text: `*`, `[`, `<`, and the colon or dot that makes an address a link.
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~!#$@]|:(?=//)|(?<=www)\.")
_LISTED = 5
_BLOCK_NAMES = {"Item": "list item", "CodeBlock": "code block", "HtmlBlock": "block", "BlockQuote": "quote"}


class Hover(NamedTuple):
    markdown: str
    place: Place
    about: str = ""  # the file that it describes as a whole


def escape(text: str, width: int = 120) -> str:
    return _MARKUP.sub(r"\\\g<0>", visible_line(shorten(text, width)))


def as_plain_text(markdown: str) -> str:
    return re.sub(r"\\(.)|\*\*", lambda match: match[1] or "", markdown)


def hover(
    project: Project, path: str, line: int, column: int, usage: "Usage | None" = None, history: History | None = None
) -> Hover | None:
    found = _costs_at(project, path, line, column, history)
    if found and usage and (facts := phrases(usage, found.about)):
        return found._replace(markdown=f"{found.markdown}\n\n**Really used**: {' · '.join(facts)}")
    return found


def _costs_at(project: Project, path: str, line: int, column: int, history: History | None) -> Hover | None:
    document = project.document(path)
    if document is None:
        return None
    offset = document.offset_at(line, column)
    in_body = 0 <= offset < len(document.body)
    found = _in_body(project, document, offset, whole_file=line == 1) if in_body else None
    if line > 1 and (in_body or not (document.toml or offset < 0)):
        return found
    parts = [*([found.markdown] if found else []), _file(project, document, history)]
    return Hover("\n\n---\n\n".join(parts), document.line_place(line), path)


def _in_body(project: Project, document: Document, offset: int, *, whole_file: bool) -> Hover | None:
    """The first of these that has something to say."""
    kinds = (_on_concise_block, _on_command, _on_mention, _on_read, _on_heading, *(() if whole_file else (_on_block,)))
    return next(filter(None, (kind(project, document, offset) for kind in kinds)), None)


def _on_concise_block(project: Project, document: Document, offset: int) -> Hover | None:
    block = next((span for span in blocks_in(project, document.path).blocks if span.start <= offset <= span.end), None)
    if block is None:
        return None
    toggled = toggled_at(document.slice(block))
    lines = [f"**Concise mode: on**{f' since {escape(toggled)}' if toggled else ''}", ""]
    lines.append(f"The block costs **{counted(document.tokens_in(block), 'token')}** on every turn.")
    if unseen := [profile(agent).name for agent in detected_agents(project) if not sees_block(project, agent)]:
        lines += ["", f"It does not reach {', '.join(unseen)}."]
    return Hover("\n".join(lines), document.place(block))


def _on_command(project: Project, document: Document, offset: int) -> Hover | None:
    for span, step in named_commands(project, document.path):
        if (target := step.target) and span.start - 1 <= offset <= span.end:
            title = f"**{escape(display_name(project, target))}** · {escape(target)}"
            verdict = "Not run here" if not step.verb else "Run by some runs" if step.is_possible else "Run here"
            lines = [title, "", *_costs(project, target), "", f"{verdict}. {_why(step)}"]
            return Hover("\n".join(lines), document.place(span), target)
    return None


def _why(step: Step) -> str:
    return f"{escape(REASONS[step.rule], 200)} (Rule: {step.rule})"


def _on_mention(project: Project, document: Document, offset: int) -> Hover | None:
    """The path of one of the project's documents, which the text does not have the agent read."""
    span = next((span for span in document.paths if span.holds(offset)), None)
    target = resolve_read(project, document.path, document.slice(span)) if span else None
    if span is None or target is None or not target.lower().endswith(PROSE_ENDINGS):
        return None
    step = dict(on_paths(project, document.path, document.slice(span).__eq__)).get(span)
    if step is None or step.verb is Verb.READ:
        return None
    size = f"**{counted(file_tokens(project, target), 'token')}** · {escape(target)}"
    return Hover(f"{size}\n\nNot counted as a read. {_why(step)}", document.place(span), target)


def _on_read(project: Project, document: Document, offset: int) -> Hover | None:
    """The nearest read on the line. In a heading, only the one under the cursor."""
    line = line_around(document.body, offset)
    reach = Span(offset, offset + 1) if document.slice(line).startswith("#") else line
    reads = [
        one for one in located_steps(project, document.path) if one.step.verb is Verb.READ and reach.overlaps(one.span)
    ]
    nearest = min(reads, key=lambda one: max(one.span.start - offset, offset - one.span.end), default=None)
    if nearest is None or not nearest.step.target:
        return None
    return Hover(_read(project, document.path, nearest.step), document.place(nearest.span), nearest.step.target)


def _on_heading(project: Project, document: Document, offset: int) -> Hover | None:
    section = document.section_at(offset)
    if section is None or offset > section.heading.end:
        return None
    title = f"Section **{escape(section.heading.title)}**"
    return Hover(_part(project, document, title, section.span), document.place(Span(*section.heading[:2])))


def _on_block(project: Project, document: Document, offset: int) -> Hover | None:
    """The innermost list item, code block or table; otherwise the outermost block."""

    def holds(block: Block) -> bool:
        return block.span.start <= offset <= block.span.end

    blocks = [inner for block in filter(holds, document.blocks) for inner in filter(holds, block.walk())]
    if not blocks:
        return None
    block = next((block for block in reversed(blocks) if block.kind in ("Item", "CodeBlock", "Table")), blocks[0])
    title = f"This {_BLOCK_NAMES.get(block.kind, block.kind.lower())}"
    return Hover(_part(project, document, title, block.span), document.place(block.span))


def _beside(agents: tuple[str, ...], *texts: str) -> str:
    """The same text in these agents' own tokenizers."""
    tokenizers = dict.fromkeys(profile(agent).tokenizer for agent in agents)
    counts = [str(count) for tokenizer in tokenizers if (count := native_count(tokenizer, texts, at_once=True))]
    return f" ({', '.join(counts)})" if counts else ""


def _part(project: Project, document: Document, title: str, span: Span) -> str:
    tokens = document.tokens_in(span)
    beside = _beside(agents_of(project, document.path), document.slice(span))
    share = f"{tokens / max(document.body_tokens, 1):.0%} of the body"
    return f"{title}\n\n**{counted(tokens, 'token')}**{beside} · {counted(document.words_in(span), 'word')} · {share}"


def _read(project: Project, path: str, step: Step) -> str:
    sessions, target = sessions_with(project, path), step.target
    beside = _beside(agents_of(project, path), project.text(target) or "")
    if project.real(target) is None:
        return "The constitution of the project in which this is installed."
    lines = [f"**{counted(file_tokens(project, target), 'token')}**{beside} · {escape(target)}", ""]
    sender = next((session for session in sessions if session.agent in step.sent_by), None)
    if sender is None:
        guard = ", unless it is in context already" if step.guarded else ""
        lines.append(f"Read on demand{' by some runs' if step.is_possible else ''}{guard}. {_why(step)}")
    elif kind_of(project, path) in INVOKED:
        lines.append("Attached on every invocation.")
    elif target not in always_on_paths(project, sender):
        lines.append("Imported, but not loaded.")
    else:
        work = work_on(scopes_of(project, target))
        lines.append(f"Imported: sent on every turn{f' of work on {escape(work)}' * bool(work)}.")
        if len(files := with_imports(project, sender.agent, target).files) > 1:
            lines.append(f"With its own imports it brings in {counted(_tokens(files), 'token')}.")
    return "\n".join(lines)


def _tokens(texts: Iterable[SentText]) -> int:
    return sum(sent.tokens for sent in texts)


def _file(project: Project, document: Document, history: History | None) -> str:
    path, settings = document.path, project.settings().for_path(document.path)
    kind = kind_of(project, path)
    if kind in INVOKED:
        size = (
            f"Body: **{counted(document.body_tokens, 'token')}** (limit {settings.limits_body_tokens:,}) · "
            f"{counted(document.body_words, 'word')} (limit {settings.limits_body_words:,})"
        )
    else:
        limit = f" (limit {settings.limits_memory_tokens:,} with imports)" if kind in MEMORY_OR_RULE else ""
        size = f"File: **{counted(document.tokens, 'token')}**{limit} · {counted(len(document.text.split()), 'word')}"
    title = f"**{escape(display_name(project, path))}** · {kind}"
    text = scoped_to(project, path)
    costs = _scoped_costs(project, text, history) if text else _costs(project, path)
    return "\n".join([title, "", size, "", *costs, "", f"Counted in o200k. Not counted: {NOT_COUNTED}."])


def _scoped_costs(project: Project, text: Loaded, history: History | None) -> Iterator[str]:
    path = text.sent.path
    for session in map(Session, detected_agents(project)):
        name = profile(session.agent).name
        if part := _part_with(project, session, path):
            own = part.texts if part.path == path else [sent for sent in part.texts if sent.path == path]
            cost = f"{_tokens(own):,}{_beside((session.agent,), *(sent.text for sent in own))}"
            when = "on every turn of work on" if part.arrives else "only when it is started in"
            yield f"- **Scoped**, {name}: {cost}{' with imports,' * bool(own[1:])} {when} {escape(str(part.scope))}"
        else:
            reasons = dict(left_out(project, session, [path]))
            yield from [f"- **Not sent**: {escape(reasons[path], 300)}"] if path in reasons else []
    if history:
        share, commits = history.share(*text.scopes), f"of the last {len(history.commits):,} commits"
        average = counted(round(share * text.sent.tokens), "token")
        yield f"- **How often**: {escape(percent(share))} {commits} touch these files, so {average} on average"
    yield from _on_demand_lines(on_demand(project, sessions_with(project, path)[0], path))


def _part_with(project: Project, session: Session, path: str) -> Part | None:
    return next((one for one in scoped_parts(project, session) if any(sent.path == path for sent in one.texts)), None)


def _costs(project: Project, path: str) -> Iterator[str]:
    sessions = sessions_with(project, path)
    yield from (_always_on_line(project, session, path) for session in sessions if session.agent)
    yield from (_invocation_line(project, role) for role in _invoked_roles(project, sessions, path))
    yield from _on_demand_lines(on_demand(project, sessions[0], path))


def _always_on_line(project: Project, session: Session, path: str) -> str:
    own = [sent for sent in always_on(project, session) if path in (sent.path, sent.top)]
    total = f"{'≥' if has_start_hook(project, session) else ''}{always_on_tokens(project, session):,}"
    cost = "none"
    if own:
        what = "for its listing entry" if own[0].kind == "listing" else "with imports" if own[1:] else "for this file"
        cost = f"{_tokens(own):,}{_beside((session.agent,), *(sent.text for sent in own))} {what}"
    return f"- **Always on**, {profile(session.agent).name}: {cost}, of {total} in all"


def _invoked_roles(project: Project, sessions: list[Session], path: str) -> Iterator[Role]:
    for session in sessions:
        if (role := role_of(project, path, session.agent)) and role.kind in INVOKED:
            yield role._replace(agent=session.agent)


def _invocation_line(project: Project, role: Role) -> str:
    texts = on_invocation(project, role)
    who = f", {profile(role.agent).name}" if role.agent else ""
    beside = _beside((role.agent,) if role.agent else (), *(sent.text for sent in texts))
    attached = f", with {counted(len(texts) - 1, 'attached file')}" if texts[1:] else ""
    return f"- **On invocation**{who}: {_tokens(texts):,}{beside}{attached}"


def _on_demand_lines(cost: OnDemand) -> Iterator[str]:
    always = f"{cost.every_run:,} on every run" if cost.reads else "none"
    yield f"- **On demand**: {always}" + (f", up to {cost.possible:,} more under a condition" if cost.possible else "")
    reads = sorted(cost.reads, key=lambda read: -read.size)
    shown = cap(reads, _LISTED, noun="files", rest="`token-budget show` lists all reads.")
    for read in shown.items:
        yield f"  - {escape(read.load.path)}: {read.size:,}{' (conditional)' if read.load.is_possible else ''}"
    if shown.hint:
        yield f"  - {shown.hint}"


def cost_line(project: Project, path: str, history: History | None = None) -> str:
    """A file's cost in a few words. It uses o200k alone, since an editor asks after each keystroke."""
    document, sessions = project.require(path), sessions_with(project, path)
    if kind_of(project, path) in INVOKED:
        limit = project.settings().for_path(path).limits_body_tokens
        line = f"{counted(document.body_tokens, 'token')} on invocation (limit {limit:,})"
        role = next(_invoked_roles(project, sessions, path))
        line += f" · {attached:,} attached" if (attached := _tokens(on_invocation(project, role)[1:])) else ""
    elif text := scoped_to(project, path):
        line = f"{counted(text.sent.tokens, 'token')} for work on {visible_line(shorten(text.work, 60))}"
        line += f" · {percent(history.share(*text.scopes))} of commits" if history else ""
    elif loaders := always_on_files(project).get(path):
        files = with_imports(project, loaders[0].agent, path).files
        line = f"{counted(_tokens(files), 'token')} on every turn{', with imports' if files[1:] else ''}"
    else:
        line = counted(document.tokens, "token")
    reads = on_demand(project, sessions[0], path).every_run
    return line + (f" · {reads:,} in files read" if reads else "")
