"""Running the rules, and applying levels and ignore comments to what they find."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module

from token_budget.agents.profile import Kind
from token_budget.document.ignores import find_ignores
from token_budget.document.text import Place
from token_budget.edits.action import Action
from token_budget.model.instruction_files import instruction_files
from token_budget.model.overlooked import overlooked
from token_budget.project import settings_layers
from token_budget.project.generated import generator_of
from token_budget.project.memo import query, stable_query
from token_budget.project.project import Project
from token_budget.project.roles import kind_of, roles_of
from token_budget.rules import RULE_IDS
from token_budget.rules.finding import Finding, Rule

CRASH = "internal-error"
RULES: dict[str, Rule] = {
    rule_id: import_module(f"token_budget.rules.checks.{rule_id.replace('-', '_')}").RULE for rule_id in RULE_IDS
}
_FILE_RULES = [rule_id for rule_id, rule in RULES.items() if rule.checks_files]
_STATE_RULES = [rule_id for rule_id in _FILE_RULES if RULES[rule_id].checks_state]


def _run(rule_id: str, path: str, check: Callable[[], Iterable[Finding]]) -> list[Finding]:
    try:
        return [one._replace(rule=rule_id, severity=one.lowered_to or RULES[rule_id].severity) for one in check()]
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        cause = f"{type(error).__name__}: {error}"
        message = f"The rule {rule_id} crashed ({cause}). The other rules ran. Please report this."
        return [Finding(Place(path), message, subject=rule_id, rule=CRASH)]


@query
def _project_findings(project: Project, rule_id: str) -> list[Finding]:
    return _run(rule_id, next(iter(instruction_files(project)), "."), partial(RULES[rule_id].check_project, project))


@stable_query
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
def checked_files(project: Project) -> list[str]:
    """The files that can have findings: the instruction files, those that are meant to be, and our own settings."""
    settings = filter(project.real, settings_layers.FILES)
    return list(dict.fromkeys([*instruction_files(project), *overlooked(project), *settings]))


def _file_findings(project: Project, path: str) -> Iterator[Finding]:
    if path in settings_layers.FILES:
        yield from _project_findings_in(project, path)
    elif project.document(path) is None:
        yield from _run("unreadable-file", path, partial(RULES["unreadable-file"].check_file, project, path))
    else:
        yield from _project_findings_in(project, path)
        yield from _run_on(project, path, _STATE_RULES if kind_of(project, path) is Kind.STATE else _FILE_RULES)


def _run_on(project: Project, path: str, rule_ids: Iterable[str]) -> Iterator[Finding]:
    levels = project.settings().for_path(path).rules
    for rule_id in rule_ids:
        if levels.get(rule_id) != "off":
            yield from _run(rule_id, path, partial(RULES[rule_id].check_file, project, path))


@query
def findings_in(project: Project, path: str) -> list[Finding]:
    """The findings of one file, in the order of their places."""
    return _as_reported(project, path, list(_file_findings(project, path)))


def quick_findings_in(project: Project, path: str) -> list[Finding]:
    """Those of `findings_in` that need no look at the rest of the project."""
    is_checked = roles_of(project, path) and project.document(path)
    quick = (rule_id for rule_id in _FILE_RULES if RULES[rule_id].is_quick)
    return _as_reported(project, path, list(_run_on(project, path, quick))) if is_checked else []


def _as_reported(project: Project, path: str, found: list[Finding]) -> list[Finding]:
    if not found:
        return []
    levels, document = project.settings().for_path(path).rules, project.document(path)
    ignores = find_ignores(document) if document else []
    kept = [
        _with_next_step(finding, generator_of(project, path))._replace(severity=level)
        for finding in found
        if (level := levels.get(finding.rule, finding.severity)) != "off"
        and not any(ignore.silences(finding.rule, finding.place.line) for ignore in ignores)
    ]
    return sorted(kept, key=lambda finding: (finding.place, finding.rule, finding.message))


def _with_next_step(finding: Finding, generator: str) -> Finding:
    if not generator:
        return finding._replace(message=f"{finding.message} {finding.advice}".rstrip())
    note = (Place(finding.place.path), f"{generator} generates this file, and will overwrite an edit")
    return finding._replace(related=(*finding.related, note), generator=generator)


def fixes_for(project: Project, finding: Finding) -> Iterable[Action]:
    return RULES[finding.rule].fixes(project, finding) if finding.rule in RULES else ()


def automatic_fixes_for(project: Project, finding: Finding) -> Iterable[Action]:
    return RULES[finding.rule].automatic_fixes(project, finding) if finding.rule in RULES else ()
