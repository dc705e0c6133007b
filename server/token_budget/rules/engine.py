"""Running the rules, and applying levels and ignore comments to what they find."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module

from token_budget.document.ignores import find_ignores
from token_budget.document.text import Place
from token_budget.edits.action import Action
from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on
from token_budget.model.instruction_files import gives_orders, instruction_files
from token_budget.model.overlooked import overlooked
from token_budget.model.repeated_reads import repeated_reads
from token_budget.model.repeated_text import compare_files
from token_budget.model.steps import steps
from token_budget.project import settings_layers
from token_budget.project.detection import detected_agents
from token_budget.project.generated import generator_of
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.roles import roles_by_path
from token_budget.rules import RULE_IDS
from token_budget.rules.finding import Finding, Rule
from token_budget.tokens import o200k

CRASH = "internal-error"
RULES: dict[str, Rule] = {
    rule_id: import_module(f"token_budget.rules.checks.{rule_id.replace('-', '_')}").RULE for rule_id in RULE_IDS
}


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
        levels = project.settings().for_path(path).rules
        for rule_id, rule in RULES.items():
            if rule.checks_files and levels.get(rule_id) != "off":
                yield from _run(rule_id, path, partial(rule.check_file, project, path))


@query
def findings_in(project: Project, path: str) -> list[Finding]:
    """The findings of one file, in the order of their places."""
    found = list(_file_findings(project, path))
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


def prepare(project: Project, progress: Callable[[Sequence[str]], Iterable[str]]) -> None:
    """Order a full check for a tokenizer that runs beside it: hand it the texts, then do what needs no count."""
    with suppress(Exception):  # the rule that meets it again will report a crash
        most = project.settings().limits_body_tokens
        paths = [path for path in roles_by_path(project) if gives_orders(project, path)]
        documents = filter(None, map(project.document, paths))
        bodies = [text for one in documents if len(one.body) > most for text in one.counted_texts()]
        always = [sent.text for agent in detected_agents(project) for sent in always_on(project, Session(agent))]
        o200k.count_ahead([*always, *bodies])
        for path in progress(paths):
            steps(project, path)
        repeated_reads(project)
        compare_files(project)


def fixes_for(project: Project, finding: Finding) -> Iterable[Action]:
    return RULES[finding.rule].fixes(project, finding) if finding.rule in RULES else ()


def automatic_fixes_for(project: Project, finding: Finding) -> Iterable[Action]:
    return RULES[finding.rule].automatic_fixes(project, finding) if finding.rule in RULES else ()
