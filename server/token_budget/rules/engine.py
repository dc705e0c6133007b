"""Running the rules, and applying levels and ignore comments to what they find."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from token_budget.document.ignores import find_ignores
from token_budget.document.text import Place
from token_budget.edits import Action
from token_budget.model.agent_settings import Setup
from token_budget.model.costs import always_on
from token_budget.model.instruction_files import instruction_files
from token_budget.model.repeated_reads import reloads
from token_budget.model.repeated_text import compare_files
from token_budget.model.runs import Run, runs, trace
from token_budget.model.steps import steps
from token_budget.project.discovery import detected_agents, roles_by_path
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.speckit import is_generated
from token_budget.rules import RULES
from token_budget.rules.finding import Finding, Rule
from token_budget.tokens import o200k

CRASH = "internal-error"

_GENERATED = " Spec Kit generated this file, and editing it gets in the way of upgrades."


def _guarded(rule: Rule, path: str, check: Callable[..., Iterable[Finding]], *arguments: object) -> list[Finding]:
    try:
        return [found._replace(rule=rule.id, severity=found.severity or rule.severity) for found in check(*arguments)]
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        message = (
            f"The rule {rule.id} crashed ({type(error).__name__}: {error}). The other rules ran. Please report this."
        )
        return [Finding(Place(path), message, subject=rule.id, severity="warning", rule=CRASH)]


@query
def _project_findings(project: Project, rule_id: str) -> list[Finding]:
    rule = RULES[rule_id]
    return _guarded(rule, next(iter(instruction_files(project)), "."), rule.check_project, project)


@query
def _project_findings_by_path(project: Project) -> dict[str, list[Finding]]:
    found: dict[str, list[Finding]] = {}
    for rule_id in RULES:
        for finding in _project_findings(project, rule_id):
            found.setdefault(finding.place.path, []).append(finding)
    return found


@query
def _project_findings_in(project: Project, path: str) -> list[Finding]:
    return _project_findings_by_path(project).get(path, [])


@query
def findings_in(project: Project, path: str) -> list[Finding]:
    """The findings of one instruction file, in the order of their places."""
    levels, document = project.settings().for_path(path).rules, project.document(path)
    rules = RULES.values() if document else [RULES["unreadable-file"]]
    found = list(_project_findings_in(project, path)) if document else []
    for rule in rules:
        if levels.get(rule.id) != "off":
            found += _guarded(rule, path, rule.check_file, project, path)
    if not found:
        return []
    ignores = find_ignores(document) if document else []
    suffix = _GENERATED if is_generated(project, path) else ""
    kept = (
        finding._replace(severity=levels.get(finding.rule, finding.severity), message=finding.message + suffix)
        if levels or suffix
        else finding
        for finding in found
        if levels.get(finding.rule) != "off"
        and not any(ignore.silences(finding.rule, finding.place.line) for ignore in ignores)
    )
    return sorted(kept, key=lambda finding: (finding.place, finding.rule, finding.message))


def prepare(project: Project, progress: Callable[[Sequence[str]], Iterable[str]]) -> None:
    """Order a full check for a tokenizer that runs beside it: hand it the texts, then do what needs no count."""
    with suppress(Exception):  # the rule that meets it again will report a crash
        most = project.settings().limits_body_tokens
        documents = filter(None, map(project.document, roles_by_path(project)))
        o200k.count_ahead(text for one in documents if len(one.body) > most for text in one.counted_texts())
        for path in progress(list(roles_by_path(project))):
            steps(project, path)
        reread = dict.fromkeys(reload.target for found in reloads(project).values() for reload in found)
        read = dict.fromkeys(target for run in runs(project) for target in _files_along(project, run))
        loads = (load.text for agent in detected_agents(project) for load in always_on(project, Setup(agent)))
        documents = filter(None, map(project.document, reread | read))
        o200k.count_ahead([*loads, *(text for one in documents for text in one.counted_texts())])
        compare_files(project)


def _files_along(project: Project, run: Run) -> Iterator[str]:
    return (event.path for event in trace(project, run).events if event.path)


def fixes_for(project: Project, finding: Finding) -> list[Action]:
    return list(RULES[finding.rule].fixes(project, finding)) if finding.rule in RULES else []
