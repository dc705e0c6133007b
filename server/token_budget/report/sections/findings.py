"""What `check` finds: the worst of each rule, with the others folded away."""

from collections import Counter

from token_budget.project.project import Project
from token_budget.report.markup import folded, link_to_line, paragraphs, section, sentence, tag
from token_budget.rules.engine import checked_files, findings_in
from token_budget.rules.finding import SEVERITIES, Finding
from token_budget.wording import cap, counted

_OTHERS = 20
_NOUNS = {"error": "error", "warning": "warning", "info": "note"}


def worst_first(project: Project) -> list[Finding]:
    found = (finding for path in checked_files(project) for finding in findings_in(project, path))
    return sorted(found, key=lambda finding: (-SEVERITIES.index(finding.severity), -finding.size))


def tally(findings: list[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(counted(count, _NOUNS[severity]) for severity, count in counts.items())


def findings_section(findings: list[Finding]) -> str:
    by_rule: dict[str, list[Finding]] = {}
    for finding in findings:
        by_rule.setdefault(finding.rule, []).append(finding)
    return section("findings", "Findings", *map(_alike, by_rule.values())) if findings else ""


def _alike(findings: list[Finding]) -> str:
    first, *others = findings
    shown = cap(others, _OTHERS, rest="`token-budget check` lists them all.")
    inside = "".join(map(_finding, shown.items)) + paragraphs(shown.hint, kind="quiet")
    return _finding(first) + (folded(first.rule, f"{len(others):,} more of this kind", inside) if others else "")


def _finding(finding: Finding) -> str:
    path, line = finding.place.path, finding.place.line
    head = f"{tag(_NOUNS[finding.severity], finding.severity)} {link_to_line(path, path, line)}"
    return f'<p class="finding">{head}<br>{sentence(finding.message)} <span class="quiet">({finding.rule})</span></p>'
