"""`context`: what each agent is sent on every turn, and on invoking a command."""

from token_budget.agents import profile
from token_budget.api import Answer
from token_budget.errors import UserError
from token_budget.model.agent_settings import Setup, has_start_hook
from token_budget.model.costs import always_on, find_entry, on_demand, on_invocation
from token_budget.model.listing import available, listing
from token_budget.model.memory import Load, sent_memory
from token_budget.project.discovery import Role, detected_agents
from token_budget.project.project import Project
from token_budget.tokens import o200k
from token_budget.tokens.native import native_count
from token_budget.wording import cap

NOT_COUNTED = "the agent's system prompt, MCP tools, and the output of hooks and shell commands"

_AGENTS_IN_SUMMARY = 4  # so that it fits in 150 tokens


def setups(project: Project, agent: str | None, cwd: str = "", personal: bool = False) -> list[Setup]:
    return [Setup(one, cwd, personal) for one in ([profile(agent).id] if agent else detected_agents(project))]


def native(agent: str, loads: list[Load]) -> Answer | None:
    count = native_count(profile(agent).tokenizer, (load.text for load in loads)) if agent else None
    return count and count._asdict()


def agent_total(project: Project, setup: Setup, *, full: bool) -> Answer:
    loads = always_on(project, setup)
    listed = sum(load.tokens for load in loads if load.kind == "listing")
    total = sum(load.tokens for load in loads)
    return {
        "agent": setup.agent,
        "name": profile(setup.agent).name,
        "tokens": total,
        "memory": total - listed,
        "listing": listed,
        "at_least": has_start_hook(project, setup.agent),
        "native": native(setup.agent, loads),
        **({"checked": profile(setup.agent).checked, "evidence": profile(setup.agent).evidence} if full else {}),
    }


def invocation_costs(project: Project, role: Role, cwd: str = "") -> Answer:
    reads = on_demand(project, role.path)
    return {
        "on_invocation": sum(load.tokens for load in on_invocation(project, role, cwd)),
        "on_demand": sum(read.tokens for read in reads if read.every_run),
        "on_demand_conditional": sum(read.tokens for read in reads if not read.every_run),
    }


def _invoked(project: Project, chosen: list[Setup], name: str) -> tuple[Setup, Role]:
    """The first of these agents that has such a command."""
    errors = []
    for setup in chosen:
        try:
            return setup, find_entry(project, setup, name).role
        except UserError as error:
            errors.append(error)
    raise errors[0] if errors else UserError("No agent was detected here. Name one with --agent.")


def _file_items(project: Project, setup: Setup, detail: str) -> list[Answer]:
    roles = {entry.role.path: entry.role for entry in available(project, setup)} if detail == "full" else {}
    items = []
    for load in always_on(project, setup):
        item = {"agent": setup.agent, "cost": "always_on", **_load_item(load)}
        if load.kind == "listing" and load.path in roles:
            item |= invocation_costs(project, roles[load.path], setup.cwd)
        if detail == "full":
            item |= {"bytes": len(load.text.encode()), "native": native(setup.agent, [load])}
        items.append(item)
    return sorted(items, key=lambda item: (item["kind"] == "listing", -item["tokens"]))


def _load_item(load: Load) -> Answer:
    return {"kind": load.kind, "path": load.path, "name": load.name, "tokens": load.tokens, "from": load.parent or None}


def context(project: Project, chosen: list[Setup], invoke: str | None, detail: str, limit: int | None) -> Answer:
    answer: Answer = {"tokenizer": o200k.NAME, "detail": detail, "not_counted": NOT_COUNTED}
    items: list[Answer] = []
    if invoke:
        setup, role = _invoked(project, chosen, invoke)
        chosen, loads = [setup], on_invocation(project, role, setup.cwd)
        answer["invoked"] = {"name": role.name, "path": role.path, **invocation_costs(project, role, setup.cwd)}
        answer["invoked"]["native"] = native(setup.agent, loads)
        items += [{"agent": setup.agent, "cost": "on_invocation", **_load_item(load)} for load in loads]
        for read in on_demand(project, role.path):
            item = _load_item(Load(read.path, "read" if read.every_run else "conditional read", ""))
            items.append({"agent": setup.agent, "cost": "on_demand", **item, "tokens": read.tokens})
    totals = sorted(
        (agent_total(project, setup, full=detail == "full") for setup in chosen), key=lambda total: -total["tokens"]
    )
    if detail == "summary":
        most = min(_AGENTS_IN_SUMMARY, _AGENTS_IN_SUMMARY if limit is None else limit)
        rest = None if most < _AGENTS_IN_SUMMARY else "Use --agent ID or --detail standard."
        return answer | cap(totals, most, noun="agents", rest=rest).as_json()
    items += [item for setup in chosen for item in _file_items(project, setup, detail)]
    return answer | {"agents": totals} | cap(items, limit).as_json()


def sent_text(project: Project, chosen: list[Setup], invoke: str | None) -> str:
    """The project's text as one agent sends it, less the agent's own wrapping."""
    if not chosen:
        raise UserError("No agent was detected here. Name one with --agent.")
    setup, role = _invoked(project, chosen, invoke) if invoke else (chosen[0], None)
    parts = [*sent_memory(project, setup).texts, "".join(load.text for load in listing(project, setup).loads)]
    parts += [load.text for load in on_invocation(project, role, setup.cwd)] if role else []
    return "\n".join(part if part.endswith("\n") else part + "\n" for part in parts if part)
