"""What a place in a file costs, as markdown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from token_budget.agents import profile
from token_budget.api.context import NOT_COUNTED
from token_budget.document.document import Document
from token_budget.document.markers import toggled_at
from token_budget.document.text import Place, Span, line_around
from token_budget.edits.concise.location import blocks_in
from token_budget.edits.concise.toggle import sees_block
from token_budget.model.agent_settings import Setup, has_start_hook
from token_budget.model.costs import always_on, always_on_tokens, file_tokens, on_demand, on_invocation
from token_budget.model.instruction_files import memory_files
from token_budget.model.memory import with_imports
from token_budget.model.resolve import display_name
from token_budget.model.steps import located_steps, named_commands
from token_budget.project.discovery import INVOKED, agents_of, detected_agents, kind_of, roles_by_path
from token_budget.project.project import Project
from token_budget.tokens.native import native_count
from token_budget.wording import cap, counted, shorten

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~!#$@]|:(?=//)|(?<=www)\.")
_LISTED = 5


class Hover(NamedTuple):
    markdown: str
    place: Place


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", shorten(text, 120))


def as_plain_text(markdown: str) -> str:
    return re.sub(r"\\(.)|\*\*", lambda match: match[1] or "", markdown)


def hover(project: Project, path: str, line: int, column: int) -> Hover | None:
    document = project.document(path)
    if document is None:
        return None
    offset = document.offset_at(line, column)
    in_body = 0 <= offset < len(document.body)
    found = _in_body(project, document, offset, whole_file=line == 1) if in_body else None
    if line > 1 and (in_body or not (document.toml or offset < 0)):
        return found
    parts = [*([found.markdown] if found else []), _file(project, document)]
    return Hover("\n\n---\n\n".join(parts), document.line_place(line))


def _in_body(project: Project, document: Document, offset: int, *, whole_file: bool) -> Hover | None:
    path, line = document.path, line_around(document.body, offset)
    for span in blocks_in(project, path).blocks:
        if span.start <= offset <= span.end:
            return Hover(_concise(project, document, span), document.place(span))
    reads = [(span, step) for span, step in located_steps(project, path) if step.verb == "read" and line.covers(span)]
    names = [(call.span, target) for call, target in named_commands(project, path) if target and line.covers(call.span)]
    for span, target in names:
        if span.start - 1 <= offset <= span.end:
            title = f"**{escape(display_name(project, target))}** · {escape(target)}"
            return Hover("\n".join([title, "", *_costs(project, target)]), document.place(span))
    if reads and (not document.slice(line).startswith("#") or any(span.holds(offset) for span, _ in reads)):
        span, step = min(reads, key=lambda read: max(read[0].start - offset, offset - read[0].end))
        if step.target:
            return Hover(_read(project, path, step.target, step.inlined, step.guarded), document.place(span))
    section = document.section_at(offset)
    if section and offset <= section.heading.end:
        title = f"Section **{escape(section.heading.title)}**"
        return Hover(_part(project, document, title, section.span), document.place(Span(*section.heading[:2])))
    blocks = [
        inner for block in document.blocks if block.span.start <= offset <= block.span.end for inner in block.walk()
    ]
    blocks = [block for block in blocks if block.span.start <= offset <= block.span.end]
    if whole_file or not blocks:
        return None
    block = next((block for block in reversed(blocks) if block.kind in ("Item", "CodeBlock", "Table")), blocks[0])
    name = {"Item": "list item", "CodeBlock": "code block", "HtmlBlock": "block", "BlockQuote": "quote"}.get(block.kind)
    return Hover(_part(project, document, f"This {name or block.kind.lower()}", block.span), document.place(block.span))


def _beside(agents: tuple[str, ...], *texts: str) -> str:
    """The same text in these agents' own tokenizers."""
    tokenizers = dict.fromkeys(profile(agent).tokenizer for agent in agents)
    counts = [str(count) for tokenizer in tokenizers if (count := native_count(tokenizer, texts))]
    return f" ({', '.join(counts)})" if counts else ""


def _part(project: Project, document: Document, title: str, span: Span) -> str:
    tokens = document.tokens_in(span)
    beside = _beside(agents_of(project, document.path), document.slice(span))
    share = f"{tokens / max(document.body_tokens, 1):.0%} of the body"
    return f"{title}\n\n**{counted(tokens, 'token')}**{beside} · {counted(document.words_in(span), 'word')} · {share}"


def _read(project: Project, path: str, target: str, inlined: bool, guarded: bool) -> str:
    agents, document = agents_of(project, path), project.document(target)
    beside = _beside(agents, document.text) if document else ""
    lines = [f"**{counted(file_tokens(project, target), 'token')}**{beside} · {escape(target)}", ""]
    if not inlined:
        lines.append("Read on demand" + (", unless it is in context already." if guarded else "."))
    elif kind_of(project, path) in INVOKED:
        lines.append("Attached on every invocation.")
    else:
        lines.append(
            "Imported: sent on every turn." if target in memory_files(project) else "Imported, but not loaded."
        )
    for agent in [agent for agent in agents if profile(agent).memory.imports and target in memory_files(project)][:1]:
        loads = with_imports(project, agent, target).loads
        if len(loads) > 1:
            lines.append(f"With its own imports it brings in {counted(sum(load.tokens for load in loads), 'token')}.")
    return "\n".join(lines)


def _concise(project: Project, document: Document, block: Span) -> str:
    toggled = toggled_at(document.slice(block))
    lines = [f"**Concise mode: on**{f' since {escape(toggled)}' if toggled else ''}", ""]
    lines.append(f"The block costs **{counted(document.tokens_in(block), 'token')}** on every turn.")
    unseen = [profile(agent).name for agent in detected_agents(project) if not sees_block(project, agent)]
    return "\n".join([*lines, *(["", f"It does not reach {', '.join(unseen)}."] if unseen else [])])


def _file(project: Project, document: Document) -> str:
    path, settings = document.path, project.settings().for_path(document.path)
    kind = kind_of(project, path)
    if kind in INVOKED:
        size = (
            f"Body: **{counted(document.body_tokens, 'token')}** (limit {settings.limits_body_tokens:,}) · "
            f"{counted(document.body_words, 'word')} (limit {settings.limits_body_words:,})"
        )
    else:
        limit = f" (limit {settings.limits_memory_tokens:,} with imports)" if kind in ("memory", "rule") else ""
        size = f"File: **{counted(document.tokens, 'token')}**{limit} · {counted(len(document.text.split()), 'word')}"
    title = f"**{escape(display_name(project, path))}** · {kind}"
    return "\n".join(
        [title, "", size, "", *_costs(project, path), "", f"Counted in o200k. Not counted: {NOT_COUNTED}."]
    )


def _costs(project: Project, path: str) -> Iterator[str]:
    roles = roles_by_path(project).get(path, [])
    setups = {agent: Setup(agent) for agent in agents_of(project, path)}
    setups |= {setup.agent: setup for setup in memory_files(project).get(path, ())}
    for agent, setup in setups.items():
        own = [load for load in always_on(project, setup) if path in (load.path, load.top)]
        total = f"{'≥' if has_start_hook(project, agent) else ''}{always_on_tokens(project, setup):,}"
        what = (
            "for its listing entry"
            if own and own[0].kind == "listing"
            else "with imports"
            if own[1:]
            else "for this file"
        )
        cost = (
            f"{sum(load.tokens for load in own):,}{_beside((agent,), *(load.text for load in own))} {what}"
            if own
            else "none"
        )
        yield f"- **Always on**, {profile(agent).name}: {cost}, of {total} in all"
    invoked = [role for role in roles if role.kind in INVOKED and role.agent in setups] or roles[:1]
    for role in {role.agent: role for role in invoked if role.kind in INVOKED}.values():
        loads = on_invocation(project, role)
        who = f", {profile(role.agent).name}" if role.agent else ""
        beside = _beside((role.agent,) if role.agent else (), *(load.text for load in loads))
        attached = f", with {counted(len(loads) - 1, 'attached file')}" if loads[1:] else ""
        yield f"- **On invocation**{who}: {sum(load.tokens for load in loads):,}{beside}{attached}"
    reads = sorted(on_demand(project, path), key=lambda read: -read.tokens)
    certain, possible = (sum(read.tokens for read in reads if read.every_run == which) for which in (True, False))
    yield (
        "- **On demand**: "
        + (f"{certain:,} on every run" if reads else "none")
        + (f", {possible:,} more under a condition" if possible else "")
    )
    shown = cap(reads, _LISTED, noun="files", rest="`token-budget show` lists all reads.")
    for read in shown.items:
        yield f"  - {escape(read.path)}: {read.tokens:,}{'' if read.every_run else ' (conditional)'}"
    if shown.hint:
        yield f"  - {shown.hint}"


def cost_line(project: Project, path: str) -> str:
    """A file's cost in a few words. It uses o200k alone, since an editor asks after each keystroke."""
    document, kind = project.require(path), kind_of(project, path)
    if kind in INVOKED:
        limit = project.settings().for_path(path).limits_body_tokens
        line = f"{counted(document.body_tokens, 'token')} on invocation (limit {limit:,})"
    elif setups := memory_files(project).get(path):
        loads = with_imports(project, setups[0].agent, path).loads
        line = f"{counted(sum(load.tokens for load in loads), 'token')} on every turn" + (
            ", with imports" if loads[1:] else ""
        )
    else:
        line = counted(document.tokens, "token")
    reads = sum(read.tokens for read in on_demand(project, path) if read.every_run)
    return line + (f" · {reads:,} in files read" if reads else "")
