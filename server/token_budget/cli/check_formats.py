"""The findings of `check` as text, JSON, SARIF and GitHub annotations."""

from collections import Counter
from collections.abc import Callable, Iterator

from token_budget import __version__
from token_budget.api.check import CheckResult
from token_budget.api.page import page
from token_budget.cli.terminal import paint, print_document, print_json, say, warn
from token_budget.document.text import Place
from token_budget.report.annotations import annotation
from token_budget.rules.engine import RULES
from token_budget.rules.finding import SEVERITIES, Finding
from token_budget.wording import cap, counted, visible_line

# In a message, brackets would be a link and braces a placeholder.
_IN_SARIF = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_WHERE_IT_LOOKED = (
    "It looked in {} for memory files such as AGENTS.md and CLAUDE.md, and for agents' folders such as .claude/. If"
    " your instructions lie in another folder, name their files, as in `token-budget check prompts/*.md`."
)


def _text(result: CheckResult, limit: int | None) -> None:
    shown = cap(result.findings, limit)
    say(*(f"Fixed {path}" for path in result.fixed))
    for finding in shown.items:
        place = paint(f"{finding.place}:{finding.place.column + 1}:", "bold")
        print(
            place,
            paint(finding.severity, finding.severity),
            paint(f"[{finding.rule}]", "dim"),
            visible_line(finding.message),
        )
    levels = Counter(finding.severity for finding in result.findings)
    counts = ", ".join(
        f"{levels[level]:,} info" if level == "info" else counted(levels[level], level)
        for level in reversed(SEVERITIES)
        if levels[level]
    )
    accepted = f" The baseline accepts {result.accepted:,}{' more' if counts else ''}." if result.accepted else ""
    verdict = f"Found {counts}." if counts else "No findings."
    say(shown.hint, "" if shown.total else None, f"{verdict} Checked {counted(result.files, 'file')}.{accepted}")
    say(*_on_generated_files(result.findings), None if result.files else _WHERE_IT_LOOKED.format(result.root))
    if result.body_words:
        over = sum(words > result.word_limit for words in result.body_words)
        say(
            f"Average body: {counted(result.average_words, 'word')} (limit {result.word_limit:,}); {over:,} of"
            f" {len(result.body_words):,} over."
        )


def _on_generated_files(findings: list[Finding]) -> Iterator[str]:
    for tool, number in Counter(finding.generator for finding in findings if finding.generator).items():
        are = "is in a file" if number == 1 else "are in files"
        yield f"{tool} will overwrite any edit: {counted(number, 'finding')} {are} that it generates."
    if any(finding.generator and finding.rule == "duplicate-constitution" for finding in findings):
        yield "`token-budget check --fix --guard-line` guards the constitution with one line in the memory file."


def _json(result: CheckResult, limit: int | None) -> None:
    def item(finding: Finding) -> dict[str, object]:
        place = finding.place
        return {
            "rule": finding.rule,
            "severity": finding.severity,
            "path": place.path,
            "line": place.line,
            "column": place.column + 1,
            "end_line": place.end_line,
            "end_column": place.end_column + 1,
            "message": finding.message,
            "related": [{"path": other.path, "line": other.line, "message": note} for other, note in finding.related],
        }

    bodies = {"count": len(result.body_words), "average_words": result.average_words, "limit_words": result.word_limit}
    extras = {
        "files": result.files,
        "bodies": bodies,
        "fixed": result.fixed,
        "accepted": result.accepted,
        "diff": result.diff,
    }
    shown = page(list(map(item, result.findings)), limit)
    print_json(
        {"findings": shown["items"], "shown": shown["shown"], "total": shown["total"], "hint": shown["hint"], **extras}
    )


def _sarif(result: CheckResult, limit: int | None) -> None:
    from urllib.parse import quote

    def location(place: Place) -> dict[str, object]:
        region = {
            "startLine": place.line,
            "startColumn": place.column + 1,
            "endLine": place.end_line,
            "endColumn": place.end_column + 1,
        }
        return {
            "physicalLocation": {
                "artifactLocation": {"uri": quote(place.path, errors="surrogateescape")},
                "region": region,
            }
        }

    def literal(text: str) -> dict[str, str]:
        return {"text": visible_line(text).translate(_IN_SARIF)}

    levels = {"info": "note", "warning": "warning", "error": "error"}
    shown = cap(result.findings, limit)
    rules = [
        {
            "id": rule_id,
            "shortDescription": literal(rule.summary),
            "fullDescription": literal(" ".join(rule.explanation.split())),
            "defaultConfiguration": {"level": levels[rule.severity]},
        }
        for rule_id, rule in RULES.items()
    ]
    results = [
        {
            "ruleId": finding.rule,
            "level": levels[finding.severity],
            "message": literal(finding.message),
            "locations": [location(finding.place)],
            "relatedLocations": [
                {"id": number, **location(place), "message": literal(note)}
                for number, (place, note) in enumerate(finding.related)
            ],
        }
        for finding in shown.items
    ]
    driver = {"name": "token-budget", "version": __version__, "rules": rules}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    print_json({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
    if shown.hint:
        warn(shown.hint)


def _github(result: CheckResult, limit: int | None) -> None:
    shown = cap(result.findings, limit)
    for finding in shown.items:
        place, level = finding.place, "notice" if finding.severity == "info" else finding.severity
        print_document(
            annotation(level, place.path, place.line, finding.rule, finding.message, place.column + 1) + "\n"
        )
    say(shown.hint)


FORMATS: dict[str, Callable[[CheckResult, int | None], None]] = {
    "text": _text,
    "json": _json,
    "sarif": _sarif,
    "github": _github,
}
