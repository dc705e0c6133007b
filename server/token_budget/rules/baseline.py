"""Baselines: the findings that a project has accepted, so that CI fails only on new ones or on growth.

An entry is a rule, a path and a subject, with one size for each finding. It holds no line, so moving text is no change.
"""

import json
from collections.abc import Iterable, Sequence

from token_budget.errors import UserError
from token_budget.rules.finding import Finding

VERSION = 1
MARGIN = 5  # per cent by which a finding may outgrow its accepted size

_Key = tuple[str, str, str]
Accepted = dict[_Key, list[int]]
# These stand wherever the largest part happens to be.
_PLACELESS = ("baseline-over-budget", "listing-over-budget")


def _key(finding: Finding) -> _Key:
    placeless = finding.rule in _PLACELESS and " " not in finding.subject
    return finding.rule, "" if placeless else finding.place.path, finding.subject


def dump(findings: Iterable[Finding]) -> str:
    sizes: Accepted = {}
    for finding in findings:
        sizes.setdefault(_key(finding), []).append(finding.size)
    entries = [
        {"rule": rule, "path": path, "subject": subject, "sizes": sorted(found)}
        for (rule, path, subject), found in sorted(sizes.items())
    ]
    return json.dumps({"version": VERSION, "findings": entries}, indent=2, ensure_ascii=True) + "\n"


def load(name: str, text: str) -> Accepted:
    try:
        stored = json.loads(text)
        if stored["version"] != VERSION:
            raise UserError(f"{name}: baseline version {stored['version']} is not known here. Upgrade Token Budget.")
        entries = stored["findings"]
        return {(one["rule"], one["path"], one["subject"]): sorted(map(int, one["sizes"])) for one in entries}
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise UserError(f"{name}: not a baseline file ({type(error).__name__}: {error}).") from None


def beyond(accepted: Accepted, findings: Sequence[Finding]) -> list[Finding]:
    """The findings that are new, or larger than accepted by more than the margin."""
    left = {key: list(sizes) for key, sizes in accepted.items()}
    new = []
    for finding in findings:
        sizes = left.get(_key(finding), [])
        covering = next((size for size in sizes if size * (100 + MARGIN) >= finding.size * 100), None)
        if covering is not None:
            sizes.remove(covering)
        elif sizes:
            new.append(finding._replace(message=f"{finding.message} It has grown from {sizes[-1]:,} in the baseline."))
        else:
            new.append(finding)
    return new
