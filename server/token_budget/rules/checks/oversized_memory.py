"""A memory file, with what it imports, is over `limits.memory_tokens`.

This text is sent on every turn. Extract the sections that only some tasks need: the agent then reads them on demand.
Moving text behind an `@import` saves nothing, since imports are sent on every turn too.
"""

import posixpath
from collections import Counter
from collections.abc import Iterator

from token_budget.agents.profile import MEMORY_OR_RULE, Kind
from token_budget.document.text import Place
from token_budget.model.memory import SentText, always_on_files, with_imports
from token_budget.project.memo import query
from token_budget.project.places import is_sample, is_template
from token_budget.project.project import Project
from token_budget.project.roles import kind_of, roles_of
from token_budget.rules.checks import never_loaded
from token_budget.rules.finding import Finding, Rule
from token_budget.rules.sizes import advice_on_size, heaviest_places, size_fixes
from token_budget.tokens.o200k import may_exceed


@query
def _parts(project: Project, path: str) -> Counter[str]:
    """Tokens by file, for the agent that is sent the most. Empty if that is surely within the limit."""
    limit, document = project.settings().for_path(path).limits_memory_tokens, project.document(path)
    sessions = always_on_files(project).get(path, ())
    if document is None or kind_of(project, path) not in (MEMORY_OR_RULE if sessions else (Kind.MEMORY,)):
        return Counter()
    if "/" in path and project.real(posixpath.join(posixpath.dirname(path), "SKILL.md")):
        return Counter()  # a skill's long form, in a folder where nobody works
    if not sessions:
        may_be_a_manual = is_sample(path) and not is_template(path)
        return Counter({path: document.tokens} if may_exceed(limit, document.text) and not may_be_a_manual else {})
    by_agent = [with_imports(project, session.agent, path).files for session in sessions]
    could_be_over = [texts for texts in by_agent if may_exceed(limit, *(sent.text for sent in texts))]
    return max(map(_by_file, could_be_over), key=Counter.total, default=Counter())


def _by_file(texts: list[SentText]) -> Counter[str]:
    tokens = Counter[str]()
    for sent in texts:
        tokens[sent.path] += sent.tokens
    return tokens


def _is_over(project: Project, path: str) -> bool:
    return _parts(project, path).total() > project.settings().for_path(path).limits_memory_tokens


def check(project: Project, path: str) -> Iterator[Finding]:
    if (
        kind_of(project, path) not in MEMORY_OR_RULE
        or not _is_over(project, path)
        or never_loaded.is_reported(project, path)
    ):
        return
    parts, document = _parts(project, path), project.require(path)
    limit = project.settings().for_path(path).limits_memory_tokens
    imports = [(file, tokens) for file, tokens in parts.most_common() if file != path]
    # A file that only passes on another oversized memory file is not the place to act.
    if any(
        _is_over(project, file)
        and path not in _parts(project, file)
        and parts.total() - _parts(project, file).total() < limit / 10
        for file, _ in imports
    ):
        return
    folder = roles_of(project, path)[0].start
    own = parts[path] >= max((tokens for _, tokens in imports), default=0)
    largest = (
        "" if own else f"Most of it is in {imports[0][0]} ({imports[0][1]:,} tokens), and an @import saves nothing. "
    )
    yield Finding(
        document.line_place(),
        f"This file{' with its imports' if imports else ''} has {parts.total():,} tokens (limit {limit:,}), paid on"
        f" every turn{f' of work in {folder}/' if folder and not is_template(path) else ''}.",
        (*((Place(file), f"{tokens:,} tokens imported") for file, tokens in imports[:3]), *heaviest_places(document)),
        size=parts.total(),
        advice=largest + advice_on_size(document, is_memory=True),
    )


RULE = Rule(__doc__, "warning", check_file=check, is_quick=True, fix="Slim, Extract", fixes=size_fixes)
