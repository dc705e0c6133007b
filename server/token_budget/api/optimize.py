"""`optimize`: the ranked list of edits, and the change that some of them come to."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple, NotRequired, TypedDict

from token_budget.agents.profile import Kind
from token_budget.api.check import Progress
from token_budget.api.page import Page, page
from token_budget.api.requests import OptimizeRequest
from token_budget.api.timeline import runs_by_size
from token_budget.api.usage_of_file import item_of
from token_budget.document.text import Span
from token_budget.edits.action import Action
from token_budget.edits.extract.choice import Choice
from token_budget.edits.optimize.always_on import listing_items
from token_budget.edits.optimize.item import Item, ItemKind
from token_budget.edits.optimize.ranking import carry_out, every_item, items_in, ranked
from token_budget.errors import Refusal
from token_budget.files.change import Change
from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on_tokens
from token_budget.model.memory import always_on_files
from token_budget.project.detection import detected_agents
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.rules.engine import findings_in, fixes_for
from token_budget.rules.finding import Finding

if TYPE_CHECKING:
    from token_budget.api.usage import Usage


class Listed(TypedDict):
    id: str
    kind: ItemKind
    path: str
    line: int
    title: str
    per_turn: int
    per_run: int
    automatic: bool
    decision: str | None
    when: str | None  # these three are proposals; None where the item takes none
    to: str | None
    paths: list[str] | None
    needs_force: bool
    saved_in_period: NotRequired[int]  # with usage: what it would have saved in the recorded sessions


class Effect(TypedDict):
    """A figure of `context` or `timeline`, before and after."""

    kind: str  # "always_on" or "run"
    name: str
    before: int
    after: int


class Savings(Page[Listed]):
    automatic: int  # how many of all the items are
    in_generated_files: int  # items that were left out


class Options(NamedTuple):
    items: list[Item]
    in_generated_files: int
    usage: "Usage | None" = None  # by which the items are ranked


def options(project: Project, request: OptimizeRequest, progress: Progress = lambda paths, _: paths) -> Options:
    found = [*every_item(project, lambda paths: progress(paths, "Measuring")), *_scoped_rules(project)]
    whole = ranked(found)
    if request.generated:
        return Options(whole, 0)
    items = ranked(item for item in found if not any(is_generated(project, path) for path in _files(item)))
    return Options(items, max(len(whole) - len(items), 0))


def by_usage(project: Project, found: Options, usage: "Usage") -> Options:
    """Ranked by how often each saving would have come. Only skills that were never invoked are offered to be hidden."""
    if not usage["requests"]:
        return found
    unused = (item for item in listing_items(project, smallest=1) if item.path in usage["never_invoked"])
    hidden = [item._replace(title=f"{item.title}: never invoked {usage['period']}") for item in unused]
    items = [*(item for item in found.items if item.kind != "hide"), *hidden]
    return found._replace(items=sorted(items, key=lambda item: -_saved_in_period(item, usage)), usage=usage)


def _saved_in_period(item: Item, usage: "Usage") -> int:
    use = item_of(usage, item.path)
    runs = (use["invocations"] + use["reads"] or use["sessions"]) if use else 0
    return item.per_turn * usage["requests"] + item.per_run * runs


def _files(item: Item) -> set[str]:
    return {item.path, *(path for path, _ in item.spans)}


def _scoped_rules(project: Project) -> Iterator[Item]:
    for path in (path for path in always_on_files(project) if kind_of(project, path) is Kind.RULE):
        for finding in (one for one in findings_in(project, path) if one.rule == "scope-ignored"):
            yield from (_scope_item(project, finding, action) for action in fixes_for(project, finding))


def _scope_item(project: Project, finding: Finding, action: Action) -> Item:
    path = finding.place.path
    return Item(
        "scope",
        path,
        finding.place.line,
        action.title,
        project.require(path).text,
        lambda *_: action.make(),
        per_turn=finding.size,
        decision="Check that only work on those files needs this rule.",
        spans=((path, Span(0, len(project.require(path).body))),),
    )


def savings(found: Options, request: OptimizeRequest) -> Savings:
    items = picked(found, dict.fromkeys(request.only)) if request.only else found.items
    automatic = sum(not item.decision for item in items)
    listed = list(map(_listed, items))
    if found.usage:
        for entry, item in zip(listed, items, strict=True):
            entry["saved_in_period"] = _saved_in_period(item, found.usage)
    return {
        **page(listed, request.limit),
        "automatic": automatic,
        "in_generated_files": found.in_generated_files,
    }


def at_lines(project: Project, path: str, first: int, last: int) -> list[Listed]:
    """The items that start on some lines of a file, apart from those that are the fix of a finding."""
    own = [*items_in(project, path), *(listing_items(project) if first == 1 else ())]
    return [
        _listed(item)
        for item in ranked(own)
        if item.path == path and first <= item.line <= last and item.kind != "share"
    ]


def _listed(item: Item) -> Listed:
    proposal = item.proposal
    return {
        "id": item.id,
        "kind": item.kind,
        "path": item.path,
        "line": item.line,
        "title": item.title,
        "per_turn": item.per_turn,
        "per_run": item.per_run,
        "automatic": not item.decision,
        "decision": item.decision or None,
        "when": proposal and proposal.when,
        "to": proposal and proposal.to,
        "paths": list(proposal.paths) if proposal else None,
        "needs_force": item.needs_force,
    }


def picked(found: Options, ids: Mapping[str, object]) -> list[Item]:
    if gone := sorted(ids.keys() - {item.id for item in found.items}):
        raise Refusal(
            f"There is no item {', '.join(gone)}: its text has changed, it has been applied, or its file is generated."
            " Nothing was changed. List the items again."
        )
    return [item for item in found.items if item.id in ids]


def change_for(found: Options, request: OptimizeRequest, choices: Mapping[str, Choice] | None = None) -> Change:
    """For the items that are named, or else those of a plan, or else the automatic ones."""
    if choices is not None:
        if unpicked := [one for one in request.only if one not in choices]:
            raise Refusal(f"The plan does not pick {unpicked[0]}. Give it `apply: true` there. Nothing was changed.")
        return carry_out(picked(found, dict.fromkeys(request.only) or choices), choices)
    automatic = [item for item in found.items if not item.decision]
    return carry_out(picked(found, dict.fromkeys(request.only)) if request.only else automatic, {})


def effects(project: Project, change: Change) -> list[Effect]:
    """What `context` and `timeline` show now, and will show after a change. Only the figures that differ."""
    before = _figures(project) if change else {}
    with project.trying(change):
        after = _figures(project) if change else {}
    return [
        {"kind": kind, "name": name, "before": tokens, "after": after[kind, name, path]}
        for (kind, name, path), tokens in before.items()
        if after.get((kind, name, path), tokens) != tokens
    ]


def _figures(project: Project) -> dict[tuple[str, str, str], int]:
    found = {("always_on", agent, ""): always_on_tokens(project, Session(agent)) for agent in detected_agents(project)}
    return found | {("run", run.name, run.first): total["tokens"] for run, total in runs_by_size(project, None)}
