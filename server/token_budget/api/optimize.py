"""`optimize`: the ranked list of edits, and the change that some of them come to."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, NotRequired, TypedDict

from token_budget.agents.profile import Kind
from token_budget.api.check import Progress
from token_budget.api.context import worked_on
from token_budget.api.page import Page, page
from token_budget.api.requests import OptimizeRequest
from token_budget.api.usage_of_file import item_of
from token_budget.document.text import Span
from token_budget.edits.action import Action
from token_budget.edits.extract.choice import Choice
from token_budget.edits.optimize.always_on import listing_items
from token_budget.edits.optimize.item import Item, ItemKind
from token_budget.edits.optimize.measure import measured
from token_budget.edits.optimize.ranking import carry_out, every_item, items_in, one_for_all_copies, ranked
from token_budget.errors import Refusal, UserError
from token_budget.files.change import Change
from token_budget.files.paths import folders_down_to, join
from token_budget.model.agent_settings import Session
from token_budget.model.common_text import common_text
from token_budget.model.history import History
from token_budget.model.memory import always_on_files
from token_budget.model.scoped import scoped_parts
from token_budget.project.detection import detected_agents
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.rules.engine import checked_files, findings_in, fixes_for
from token_budget.rules.finding import Finding
from token_budget.wording import counted, percent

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
    scoped: int  # saved on each turn of `work`, besides `per_turn`; negative if the text moves there
    work: str | None
    share: float | None  # of the commits, those that did this work
    average: int | None  # saved on each turn of a typical task
    agent: str | None  # whose bill falls by exactly these figures
    saves: str  # the figures in words
    automatic: bool
    recommended: bool  # it is complete, and is automatic or rests on `evidence`
    evidence: str | None
    clears_error: bool
    rules: list[str]  # the standing rules that it takes along, each after its line's number
    copies: list[str]  # the other files in which it makes the same edit
    decision: str | None
    when: str | None  # these three are proposals; None where the item takes none
    to: str | None
    paths: list[str] | None
    needs_force: bool
    saved_in_period: NotRequired[int]  # with usage: what it would have saved in the recorded sessions


class Error(TypedDict):
    path: str
    line: int
    message: str


class Savings(Page[Listed]):
    errors: list[Error]  # which come before any saving
    automatic: int  # how many of all the items are
    recommended: int
    common_text: str | None  # on what a framework puts into many files
    in_generated_files: int  # items that were left out
    note: str | None  # on the averages, or why there are none


class Options(NamedTuple):
    items: list[Item]
    in_generated_files: int
    history: History
    is_asked_for: Callable[[str], bool]  # of a file
    errors: Sequence[Error] = ()
    common_text: str | None = None
    usage: "Usage | None" = None  # by which the items are ranked

    @property
    def listed(self) -> list[Item]:
        return [item for item in self.items if item.is_listed]


def options(
    project: Project,
    request: OptimizeRequest,
    progress: Progress = lambda paths, _: paths,
    history: History | None = None,
) -> Options:
    history, is_asked_for = history or History(project), _selection(project, request.paths)
    found = [*every_item(project, lambda paths: progress(paths, "Measuring")), *_scoped_rules(project)]
    found = [item for item in found if is_asked_for(item.path)]
    own = [item for item in found if request.generated or not any(is_generated(project, path) for path in _files(item))]
    whole = one_for_all_copies(ranked(found))
    left_out = [item for item in whole if item.is_listed and any(is_generated(project, path) for path in _files(item))]
    items = one_for_all_copies(ranked(measured(project, own, history)))
    errors = list(_errors(project, is_asked_for))
    common = None if request.paths else _on_common_text(project)
    return Options(items, 0 if request.generated else len(left_out), history, is_asked_for, errors, common)


def _errors(project: Project, is_asked_for: Callable[[str], bool]) -> Iterator[Error]:
    for path in filter(is_asked_for, always_on_files(project)):
        for found in findings_in(project, path) if path in checked_files(project) else ():
            if found.severity == "error":
                yield {"path": path, "line": found.place.line, "message": found.message}


def _on_common_text(project: Project) -> str | None:
    if (common := common_text(project)) is None:
        return None
    source = f"{common.example} is made from {common.template}, so" if common.template else f"See {common.example}, and"
    return (
        f"{counted(common.files, 'command')} share the same text: {common.tokens:,} tokens in each on average, or"
        f" {percent(common.share)} of them. {source} trim that text once, at its source."
    )


def _selection(project: Project, paths: Sequence[str]) -> Callable[[str], bool]:
    """These files and folders, and the scoped text that comes with them."""
    if not paths:
        return lambda _: True
    if absent := [path for path in paths if not (project.real(path) or project.is_folder(join(path)))]:
        raise UserError(f"{absent[0]}: no such file or folder.")
    files = worked_on(project, paths)
    parts = (part for agent in detected_agents(project) for part in scoped_parts(project, Session(agent)))
    scoped = {sent.path for part in parts if any(map(part.scope.covers, files)) for sent in part.texts}
    named = {project.real(path) or join(path) for path in paths}
    return lambda path: path in scoped or not named.isdisjoint(folders_down_to(path))


def by_usage(project: Project, found: Options, usage: "Usage") -> Options:
    """Ranked by how often each saving would have come. Only skills that were never invoked are offered to be hidden."""
    if not usage["requests"]:
        return found
    unused = [item for item in listing_items(project, smallest=1) if item.path in usage["never_invoked"]]
    unused = measured(project, [item for item in unused if found.is_asked_for(item.path)], found.history)
    never = f"never invoked {usage['period']}"
    hidden = [item._replace(title=f"{item.title}: {never}", evidence=f"It was {never}.") for item in unused]
    items = [*(item for item in found.items if item.kind != "hide"), *hidden]
    return found._replace(
        items=sorted(items, key=lambda item: (not item.is_recommended, -_saved_in_period(item, usage))), usage=usage
    )


def _saved_in_period(item: Item, usage: "Usage") -> int:
    use = item_of(usage, item.path)
    runs = (use["invocations"] + use["reads"] or use["sessions"]) if use else 0
    return (item.saving - item.per_run) * usage["requests"] + item.per_run * runs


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
        evidence="Its author has given it those globs.",
        spans=((path, Span(0, len(project.require(path).body))),),
    )


def savings(found: Options, request: OptimizeRequest) -> Savings:
    items = picked(found, dict.fromkeys(request.only)) if request.only else found.listed
    automatic = sum(not item.decision for item in items)
    listed = list(map(_listed, items))
    if found.usage:
        for entry, item in zip(listed, items, strict=True):
            entry["saved_in_period"] = _saved_in_period(item, found.usage)
    return {
        **page(listed, request.limit),
        "errors": list(found.errors),
        "automatic": automatic,
        "recommended": sum(item.is_recommended for item in items),
        "common_text": found.common_text,
        "in_generated_files": found.in_generated_files,
        "note": _on_averages(found.history) if any(item.work for item in items[: request.limit]) else None,
    }


def _on_averages(history: History) -> str:
    commits = counted(len(history.commits), "commit")
    if history.is_telling:
        return f"~ marks an average over the last {commits}. They show what was changed, and not what was read."
    return f"Git has {commits} here, too few for an average. So the figures do not say how common a kind of work is."


def at_lines(project: Project, path: str, first: int, last: int) -> list[Listed]:
    """The items that start on some lines of a file, apart from those that are the fix of a finding."""
    own = [*items_in(project, path), *(listing_items(project) if first == 1 else ())]
    return [
        _listed(item)
        for item in ranked(own)
        if item.path == path and first <= item.line <= last and item.kind != "share" and item.is_listed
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
        "scoped": item.scoped,
        "work": item.work or None,
        "share": item.share,
        "average": item.average,
        "agent": item.agent or None,
        "saves": item.saves,
        "automatic": not item.decision,
        "recommended": item.is_recommended,
        "evidence": item.evidence or None,
        "clears_error": item.clears_error,
        "rules": list(item.rules),
        "copies": list(item.copies),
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
    """For the items that are named, or else those of a plan, or else the recommended or the automatic ones."""
    if choices is not None:
        if unpicked := [one for one in request.only if one not in choices]:
            raise Refusal(f"The plan does not pick {unpicked[0]}. Give it `apply: true` there. Nothing was changed.")
        return carry_out(picked(found, dict.fromkeys(request.only) or choices), choices)
    if request.recommended and not request.only:
        items = [item for item in found.listed if item.is_recommended]
        return carry_out(items, {item.id: item.proposal._replace(force=True) for item in items if item.proposal})
    automatic = [item for item in found.listed if not item.decision]
    return carry_out(picked(found, dict.fromkeys(request.only)) if request.only else automatic, {})
