"""`context`: what each agent is sent on every turn, with certain files, and on invoking a command."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal, NotRequired, TypedDict

from token_budget.agents import profile
from token_budget.api.page import Page, page
from token_budget.api.requests import ContextRequest, ReportRequest
from token_budget.errors import UserError
from token_budget.files.paths import is_outside, join
from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on, always_on_tokens, in_settings, on_invocation
from token_budget.model.folder_pointers import pointed_parts
from token_budget.model.listing import available, find_entry, listing
from token_budget.model.memory import Failure, SentAs, SentText, sent_memory
from token_budget.model.resolve import resolve_import
from token_budget.model.scoped import left_out, texts_with
from token_budget.model.shipping import find_package, has_start_hook, shipped_packages
from token_budget.model.totals import Charge, on_demand, read_at_start
from token_budget.project.detection import detected_agents
from token_budget.project.file_lists import files_at
from token_budget.project.places import Role
from token_budget.project.project import Project
from token_budget.reading.step import Certainty
from token_budget.tokens import o200k
from token_budget.tokens.native import native_count

NOT_COUNTED = "the agent's system prompt, MCP tools, and the output of hooks and shell commands"

_AGENTS_IN_SUMMARY = 4  # so that it fits in 150 tokens
_MISSED_IN_SUMMARY = 4
_NO_AGENT = "No agent was detected here. Name one with --agent."


class Native(TypedDict):
    """A count in the agent's own tokenizer."""

    tokenizer: str
    tokens: int
    estimate: bool


class Missed(TypedDict):
    """Text that is meant for this work, and that the agent's program does not send."""

    agent: str
    path: str
    reason: str


class AgentTotal(TypedDict):
    agent: str
    name: str
    tokens: int
    memory: int
    listing: int
    at_least: bool
    read_at_start: int  # files that the always-on text has the agent read in every session
    native: Native | None
    scoped: NotRequired[int]  # what the files of the request add
    checked: NotRequired[str]
    evidence: NotRequired[str]


class InvocationCosts(TypedDict):
    on_invocation: int
    on_demand: int
    on_demand_conditional: int


class Invoked(InvocationCosts):
    name: str
    path: str
    native: Native | None


Cost = Literal["always_on", "scoped", "on_invocation", "on_demand"]
Item = TypedDict(
    "Item",
    {
        "agent": str,
        "cost": Cost,
        "kind": SentAs | Literal["read", "conditional read"],
        "certainty": Certainty,
        "path": str,
        "name": str,
        "tokens": int,
        "from": str | None,
        "bytes": NotRequired[int],
        "native": NotRequired[Native | None],
        "on_invocation": NotRequired[int],
        "on_demand": NotRequired[int],
        "on_demand_conditional": NotRequired[int],
    },
)


class PackageTotal(TypedDict):
    """What installing a package adds to every turn."""

    name: str
    agent: str
    tokens: int
    at_least: bool


class _Common(TypedDict):
    packages: Page[PackageTotal]
    tokenizer: str
    not_counted: str
    missed: Page[Missed]
    invoked: NotRequired[Invoked]


class Summary(_Common, Page[AgentTotal]):
    detail: Literal["summary"]


class Itemised(_Common, Page[Item]):
    detail: Literal["standard", "full"]
    agents: list[AgentTotal]


def sessions_for(project: Project, request: ContextRequest | ReportRequest) -> list[Session]:
    if is_outside(request.cwd) or not project.is_folder(request.cwd):
        raise UserError(f"{request.cwd} is no folder of this project.")
    agents = [profile(request.agent).id] if request.agent else detected_agents(project)
    name = request.plugin if isinstance(request, ContextRequest) else None
    packages = (find_package(project, name),) if name else ()
    agents = agents or [session.agent for session in shipped_packages(project) if session.packages == packages]
    return [Session(agent, request.cwd, request.personal, packages) for agent in agents]


def context(project: Project, request: ContextRequest) -> Summary | Itemised:
    sessions, items, files = sessions_for(project, request), [], worked_on(project, request.files)
    missed = [one for session in sessions for one in _missed(project, session, files)]
    limit, rest = (
        (_MISSED_IN_SUMMARY, "Use --detail standard.") if request.detail == "summary" else (request.limit, None)
    )
    common: _Common = {
        "tokenizer": o200k.NAME,
        "not_counted": NOT_COUNTED,
        "packages": _packages(project, request),
        "missed": page(missed, limit, noun="files that are not sent", rest=rest),
    }
    if request.invoke:
        session, role = _find_command(project, sessions, request.invoke)
        sessions, items = [session], _invocation_items(project, session, role)
        native = _native(session, on_invocation(project, role, session.cwd))
        common["invoked"] = {"name": role.name, "path": role.path, **_costs(project, session, role), "native": native}
    is_full = request.detail == "full"
    totals = [agent_total(project, one, full=is_full) for one in sessions]
    for session, total in zip(sessions, totals, strict=True) if files else ():
        total["scoped"] = sum(sent.tokens for sent in texts_with(project, session, files))
    totals.sort(key=lambda total: -total["tokens"] - total.get("scoped", 0))
    if request.detail == "summary":
        rest = None if request.limit < _AGENTS_IN_SUMMARY else "Use --agent ID or --detail standard."
        shown = page(totals, min(_AGENTS_IN_SUMMARY, request.limit), noun="agents", rest=rest)
        return {**common, "detail": "summary", **shown}
    for session in sessions:
        items += [_sent_item(session, "scoped", sent) for sent in texts_with(project, session, files)] if files else []
    for session in sessions:
        items += always_on_items(project, session, full=is_full)
        items += [_read_item(session, read) for read in read_at_start(project, session).reads]
    return {**common, "detail": request.detail, "agents": totals, **page(items, request.limit)}


def worked_on(project: Project, paths: Sequence[str]) -> list[str]:
    """A folder stands for the files in it."""
    if outside := next(filter(is_outside, paths), None):
        raise UserError(f"{outside} lies outside this project.")
    in_folders = (
        [f"{path}/", *files_at(project, path)] if project.is_folder(path) else [path] for path in map(join, paths)
    )
    return list(chain.from_iterable(in_folders))


def _missed(project: Project, session: Session, files: Sequence[str]) -> Iterator[Missed]:
    agent, start = profile(session.agent), [f"{session.cwd}/"] if session.cwd else []
    for failed in sent_memory(project, session).failures if start else ():
        target = resolve_import(project, failed.path, failed.at.target)
        if failed.cause is Failure.OUTSIDE and target and not is_outside(target):
            reason = f"{failed.path} imports it, but {agent.name} follows no import out of the folder where it starts."
            yield {"agent": agent.id, "path": target, "reason": reason}
    for path, reason in left_out(project, session, [*start, *files]) if start or files else ():
        naming = next((part.texts[0].parent for part in pointed_parts(project, session) if part.path == path), "")
        yield {"agent": agent.id, "path": path, "reason": reason + f" {naming} points to it." * bool(naming)}


def _packages(project: Project, request: ContextRequest) -> Page[PackageTotal]:
    totals: list[PackageTotal] = [
        {
            "name": session.packages[0],
            "agent": session.agent,
            "tokens": always_on_tokens(project, session),
            "at_least": has_start_hook(project, session),
        }
        for session in (() if request.invoke or request.plugin else shipped_packages(project))
    ]
    totals.sort(key=lambda total: (-total["tokens"], total["name"]))
    if request.detail == "summary":
        return page(totals, 1, noun="packages", rest="Use --detail standard.")
    return page(totals, request.limit, noun="packages")


def context_text(project: Project, request: ContextRequest) -> str:
    """The project's text as one agent sends it, less the agent's own wrapping."""
    if not (sessions := sessions_for(project, request)) and not request.invoke:
        raise UserError(_NO_AGENT)
    session, role = _find_command(project, sessions, request.invoke) if request.invoke else (sessions[0], None)
    parts = [sent.text for sent in in_settings(project, session)]
    parts += [*sent_memory(project, session).texts, "".join(sent.text for sent in listing(project, session).sent)]
    parts += [sent.text for sent in texts_with(project, session, worked_on(project, request.files))]
    parts += [sent.text for sent in on_invocation(project, role, session.cwd)] if role else []
    return "\n".join(part if part.endswith("\n") else part + "\n" for part in parts if part)


def _find_command(project: Project, sessions: list[Session], name: str) -> tuple[Session, Role]:
    """The first of these agents that has such a command; failing that, with the package that ships it installed."""
    errors = []
    agents = {session.agent: session for session in sessions}
    with_packages = (
        agents.get(one.agent, sessions[0] if sessions else one)._replace(packages=one.packages)
        for one in shipped_packages(project)
    )
    for session in chain(sessions, with_packages):
        try:
            return session, find_entry(project, session, name).role
        except UserError as error:
            errors.append(error)
    raise errors[0] if errors else UserError(_NO_AGENT)


def _native(session: Session, texts: list[SentText]) -> Native | None:
    count = native_count(profile(session.agent).tokenizer, [sent.text for sent in texts])
    return {"tokenizer": count.tokenizer, "tokens": count.tokens, "estimate": count.estimate} if count else None


def agent_total(project: Project, session: Session, *, full: bool = False) -> AgentTotal:
    agent, texts, tokens = profile(session.agent), always_on(project, session), always_on_tokens(project, session)
    listed = sum(sent.tokens for sent in texts if sent.kind == "listing")
    total: AgentTotal = {
        "agent": agent.id,
        "name": agent.name,
        "tokens": tokens,
        "memory": tokens - listed,
        "listing": listed,
        "at_least": has_start_hook(project, session),
        "read_at_start": read_at_start(project, session).every_run,
        "native": _native(session, texts),
    }
    return {**total, "checked": agent.checked, "evidence": agent.evidence} if full else total


def _costs(project: Project, session: Session, role: Role) -> InvocationCosts:
    reads = on_demand(project, session, role.path)
    return {
        "on_invocation": sum(sent.tokens for sent in on_invocation(project, role, session.cwd)),
        "on_demand": reads.every_run,
        "on_demand_conditional": reads.possible,
    }


def _sent_item(session: Session, cost: Cost, sent: SentText) -> Item:
    return {
        "agent": session.agent,
        "cost": cost,
        "kind": sent.kind,
        "certainty": Certainty.CERTAIN,
        "path": sent.path,
        "name": sent.name,
        "tokens": sent.tokens,
        "from": sent.parent or None,
    }


def _read_item(session: Session, read: Charge) -> Item:
    return {
        "agent": session.agent,
        "cost": "on_demand",
        "kind": "conditional read" if read.load.is_possible else "read",
        "certainty": read.load.certainty,
        "path": read.load.path,
        "name": "",
        "tokens": read.size,
        "from": read.load.site.path if read.load.site else None,
    }


def _invocation_items(project: Project, session: Session, role: Role) -> list[Item]:
    items = [_sent_item(session, "on_invocation", sent) for sent in on_invocation(project, role, session.cwd)]
    return items + [_read_item(session, read) for read in on_demand(project, session, role.path).reads]


def always_on_items(project: Project, session: Session, *, full: bool = False) -> list[Item]:
    roles = {entry.role.path: entry.role for entry in available(project, session)} if full else {}
    items = []
    for sent in always_on(project, session):
        item = _sent_item(session, "always_on", sent)
        if full:
            item = {**item, "bytes": len(sent.text.encode()), "native": _native(session, [sent])}
        if sent.kind == "listing" and sent.path in roles:
            item = {**item, **_costs(project, session, roles[sent.path])}
        items.append(item)
    return sorted(items, key=lambda item: (item["kind"] == "listing", -item["tokens"]))
