"""What a path alone says: which agent looks there, for what, and what it calls the file."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from token_budget.agents import agent_folders, profiles
from token_budget.agents.profile import INVOKED, Kind
from token_budget.document.encoding import without_undecoded
from token_budget.project.globs import exact

# A folder in which agents' files are only shown: `tests/`, `docs/`, `pkg/fixtures/`.
SAMPLES = re.compile(r"(?:^|/)(?:tests?|__tests__|fixtures?|testdata|templates?|examples?|samples?|docs?|archived?)/")
KIND_BY_ENDING = {".agent.md": Kind.SUBAGENT, ".chatmode.md": Kind.SUBAGENT, ".prompt.md": Kind.COMMAND}
SPECKIT_MANIFESTS = ("extension.yml", "preset.yml")
_TEMPLATES = re.compile(r"(?:^|/)[\w-]*(?:fixtures?|testdata|templates?|examples?|samples?|scaffold)/")
# A feature's own files: `plan.md`, `specs/001-login/notes.md`.
_ARTIFACT = re.compile(
    r"(?:^|/)(?:(?:spec|plan|tasks|research|data-model|quickstart|session-state)\.md$|(?:specs|plans)/)", re.IGNORECASE
)
_FOR_PEOPLE = re.compile(r"(?:^|/)(?:README|CHANGELOG|CONTRIBUTING|LICENSE)[^/]*$", re.IGNORECASE)  # `docs/README.md`
# `.grok/agents/counsel.md`, but not GitHub's workflows or Spec Kit's sources
_IN_ANY_AGENTS_FOLDER = re.compile(
    r"((?:[^.][^/]*/)*\.(?!github/|specify/)[\w-]+)/(commands?|agents|prompts|skills|workflows)/(.+\.(?:md|toml))"
)
# `.md`, `.toml`, `.prompt.md`, `.agent.md`
_SUFFIX = re.compile(r"(?:\.(?:prompt|agent|chatmode))?\.(?:md|toml)$")


class Role(NamedTuple):
    """One way in which a file is found."""

    path: str  # its identity
    alias: str  # where it was found, which may be a link
    kind: Kind
    agent: str = ""  # empty if no agent looks here by itself
    base: str = ""  # the folder that holds the agent's folder, or the package's root
    name: str = ""
    package: str = ""  # the name of the package that ships it
    rank: int = 0  # of the matching glob in the profile

    @property
    def start(self) -> str:
        """The folder in which an agent must start to find it."""
        return "" if self.package or not self.agent or self.base == "~" else self.base


class _Place(NamedTuple):
    agent: str
    kind: Kind
    rank: int
    glob: str
    root_only: bool


@cache
def places_by_name() -> dict[str, list[_Place]]:
    """Every profile's project globs, under the name with which they start."""
    places: dict[str, list[_Place]] = {}
    for agent, profile in profiles().items():
        memory = [name for group in (*profile.memory.groups, profile.memory.besides) for name in group]
        rules = [glob for rules in profile.rules for glob in (*rules.files, *rules.ignored)]
        by_kind = {Kind.MEMORY: memory, **{kind: profile.listed(kind).files for kind in INVOKED}, Kind.RULE: rules}
        for kind, globs in (by_kind | {Kind.STYLE: profile.styles}).items():
            for rank, glob in enumerate(globs):
                for name in _first_names(glob):
                    places.setdefault(name, []).append(
                        _Place(agent, kind, rank, glob, glob in profile.memory.root_only)
                    )
    del places["~"]
    return places


def _first_names(glob: str) -> list[str]:
    """`.a` and `.b` for `.{a,b}/skills`."""
    first = glob.partition("/")[0]
    return [f".{one}" for one in first[2:-1].split(",")] if first.startswith(".{") else [first]


def roles_at(path: str) -> Iterator[Role]:
    parts = path.split("/")
    for depth, part in enumerate(parts):
        for agent, kind, rank, glob, root_only in places_by_name().get(part, ()):
            base, rest = "/".join(parts[:depth]), "/".join(parts[depth:])
            if exact((glob,)).fullmatch(rest) and not (base and root_only):
                name = name_of(kind, below_glob(glob, rest)) if kind in (*INVOKED, Kind.STYLE) else ""
                yield Role(path, path, kind, agent, base, name, rank=rank)
        if part in agent_folders():
            return


def role_in_any_agents_folder(path: str) -> Role | None:
    """For an agent that has no profile: `.qwen/commands/plan.toml`. Its base is that agent's folder."""
    found = _IN_ANY_AGENTS_FOLDER.fullmatch(path)
    if not found or is_sample(path) or is_for_people(path) or "/references/" in path:
        return None
    base, folder, below = found.groups()
    if not below.endswith("SKILL.md") and (folder == "skills" or below.count("/") > 1 or is_template(below)):
        return None
    kind = Kind.SKILL if below.endswith("SKILL.md") else Kind.SUBAGENT if folder == "agents" else Kind.COMMAND
    return Role(path, path, kind, base=base, name=name_of(kind, below))


def is_artifact(path: str) -> bool:
    """Whether a file belongs to one feature, and so changes along a run."""
    return bool(_ARTIFACT.search(path))


def is_for_people(path: str) -> bool:
    return bool(_FOR_PEOPLE.search(path))


def is_template(path: str) -> bool:
    """Whether a file waits to be copied somewhere else, where its paths will count from."""
    return bool(_TEMPLATES.search(path))


def leaves_behind(path: str, other: str) -> bool:
    """Whether a file is copied to some other project, without `other`."""
    folder = _TEMPLATES.search(path)
    return folder is not None and not other.startswith(path[: folder.end()])


def is_sample(path: str) -> bool:
    """Whether a path lies among tests, templates or documentation. Folders inside an agent's own do not count."""
    return bool(SAMPLES.search(("/" + path).partition("/.")[0] + ("/" if "/." in path else "")))


def name_of(kind: Kind, below_folder: str) -> str:
    """What a skill, command or subagent is called, from its path below the folder of its kind."""
    below_folder = without_undecoded(below_folder)
    if kind is Kind.SKILL:
        return posixpath.basename(posixpath.dirname(below_folder))
    name = _SUFFIX.sub("", below_folder)
    return name.replace("/", ":") if kind is Kind.COMMAND else posixpath.basename(name)


def below_glob(glob: str, path: str) -> str:
    """The part of `path` that the wildcards of `glob` match."""
    return path.split("/", glob.partition("*")[0].count("/"))[-1]
