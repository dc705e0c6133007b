"""`check`: findings, and their automatic fixes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from token_budget.agents.profile import INVOKED
from token_budget.api.projects import write
from token_budget.api.requests import CheckRequest, FailOn
from token_budget.edits.gate import checked
from token_budget.edits.guard.memory_line import GUARD_LINE_ACTION
from token_budget.files.change import Change, Checked
from token_budget.files.paths import join
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.project.roles import kind_of, roles_of
from token_budget.rules import baseline
from token_budget.rules.engine import automatic_fixes_for, checked_files, findings_in, fixes_for
from token_budget.rules.finding import SEVERITIES, Finding
from token_budget.rules.preparation import compare, files_with_steps, prepare

Progress = Callable[[Sequence[str], str], Iterable[str]]  # yields the files, while it shows how far it is

_FIX_ROUNDS = 5


@dataclass
class CheckResult:
    word_limit: int
    findings: list[Finding] = field(default_factory=list)
    body_words: list[int] = field(default_factory=list)
    fixed: list[str] = field(default_factory=list)
    files: int = 0  # that were checked
    accepted: int = 0  # by the baseline
    diff: str = ""
    root: str = ""  # the folder that was searched

    @property
    def average_words(self) -> int:
        return round(sum(self.body_words) / max(len(self.body_words), 1))

    def add(self, other: "CheckResult") -> None:
        self.findings += other.findings
        self.body_words += other.body_words
        self.files += other.files

    def move_under(self, folder: str) -> None:
        """Count the paths from a folder above the root, in which the root is `folder`."""
        self.findings = [_under(folder, finding) for finding in self.findings]

    def accept(self, accepted: baseline.Accepted) -> None:
        new = baseline.beyond(accepted, self.findings)
        self.accepted, self.findings = len(self.findings) - len(new), new

    def fails(self, level: FailOn) -> bool:
        return any(SEVERITIES.index(finding.severity) >= SEVERITIES.index(level) for finding in self.findings)


def _under(folder: str, finding: Finding) -> Finding:
    related = tuple((place._replace(path=join(folder, place.path)), note) for place, note in finding.related)
    return finding._replace(place=finding.place._replace(path=join(folder, finding.place.path)), related=related)


def include_named(project: Project, request: CheckRequest) -> None:
    """A file that the user names is checked wherever it lies, unless the settings exclude it."""
    if files := list(filter(project.real, request.paths)):
        known = set(checked_files(project))
        project.name_files([path for path in files if path not in known])


def check(project: Project, request: CheckRequest, progress: Progress) -> CheckResult:
    for _ in zip_longest(prepare(project), progress(files_with_steps(project), "Reading")):
        pass
    compare(project)
    files = _chosen(project, request)
    result = CheckResult(project.settings().limits_body_words, files=len(files))
    result.findings = [found for path in progress(files, "Checking") for found in findings_in(project, path)]
    bodies = (project.document(path) for path in files if kind_of(project, path) in INVOKED)
    result.body_words = [document.body_words for document in bodies if document]
    return result


def _chosen(project: Project, request: CheckRequest) -> list[str]:
    if "" in request.paths:
        return checked_files(project)
    starts = tuple(path + "/" for path in request.paths)

    def is_chosen(path: str) -> bool:
        return any((name + "/").startswith(starts) for name in (path, *(one.alias for one in roles_of(project, path))))

    return list(filter(is_chosen, checked_files(project)))


def automatic_change(project: Project, request: CheckRequest) -> Checked:
    """A generated file is changed only if it is named."""
    change = Change()
    for path in _chosen(project, request):
        may_edit = path in request.paths or not is_generated(project, path)
        for finding in findings_in(project, path):
            if may_edit:
                actions = automatic_fixes_for(project, finding)
            else:
                offered = fixes_for(project, finding) if request.guard_line else ()
                actions = (action for action in offered if action.id == GUARD_LINE_ACTION)
            for action in actions:
                change.merge(action.make())
    return checked(project, change)


def fix(project: Project, request: CheckRequest) -> list[str]:
    """Write the automatic fixes, and those that they lay bare. Returns the files that changed."""
    changed: set[str] = set()
    for _ in range(_FIX_ROUNDS):
        if not (change := automatic_change(project, request)):
            break
        write(project, change)
        changed.update(change.contents())
    return sorted(changed)
