"""Which marked sentences an agent can get to, and which git would commit. It uses none of the product's code."""

import re
from fnmatch import fnmatch
from itertools import chain

from gitrepo import git
from random_projects import MARK

_SIGNS = {
    "claude": ["CLAUDE.md", "CLAUDE.local.md", ".claude", "web/CLAUDE.md"],
    "codex": [".codex", ".agents/skills"],
    "gemini": ["GEMINI.md"],
    "cursor": [".cursor"],
    "opencode": ["opencode.json"],
}
# Groups of names. The first group with a file on the way to a folder hides the others.
_MEMORY = {
    "claude": [["CLAUDE.md", "CLAUDE.local.md"], ["AGENTS.md"]],
    "codex": [["AGENTS.md"]],
    "gemini": [["GEMINI.md"]],
    "cursor": [["AGENTS.md", "CLAUDE.md"]],
    "opencode": [["AGENTS.md"], ["CLAUDE.md"]],
}
_COMMANDS = {
    "claude": [".claude/skills/*/SKILL.md", ".claude/commands/*.md"],
    "codex": [".agents/skills/*/SKILL.md", ".codex/skills/*/SKILL.md"],
    "gemini": [".agents/skills/*/SKILL.md", ".gemini/skills/*/SKILL.md"],
    "cursor": [f".{name}/skills/*/SKILL.md" for name in ("cursor", "agents", "claude", "codex")],
    "opencode": [f".{name}/skills/*/SKILL.md" for name in ("opencode", "agents", "claude")],
}
_RULES = {"claude": ".claude/rules/*.md", "cursor": ".cursor/rules/*.mdc"}
_FOLDERS = ["", "web", "web/ui", "api", "docs"]
_COMMENT = re.compile(r"^<!--.*?-->", re.DOTALL | re.MULTILINE)
_NAMED = re.compile(r"(?<=`)[^`\n]+\.mdc?(?=`)|[\w./-]+\.mdc?\b")


def agents_of(box):
    return [agent for agent, signs in _SIGNS.items() if any(map(box.has, signs))] or ["codex"]


def within_reach(box, agent, start):
    """The marks, for an agent that is started in a folder."""
    root = box.root
    folders = {"", start} if agent == "codex" else _FOLDERS
    memory = [file for folder in folders for file in _memory(root, agent, folder)]
    rules = [file for file in root.glob(_RULES.get(agent, "none")) if _matches_a_file(file)]
    pending = [(file, agent == "claude") for file in (*memory, *rules)]
    pending += [(file, False) for file in chain.from_iterable(map(root.glob, _COMMANDS[agent]))]
    seen, marks = set(), set()
    while pending:
        file, strips = pending.pop(0)  # a file counts as the program sends it, before any read of it
        if (file := file.resolve()) not in seen:
            seen.add(file)
            text = _COMMENT.sub("", file.read_text("utf-8")) if strips else file.read_text("utf-8")
            marks.update(MARK.findall(text))
            for name in _NAMED.findall(text):  # an import is stripped too, and a read is not
                pending += [(named, strips and f"@{name}" in text) for named in _found(root, file, name)]
    return marks


def _memory(root, agent, folder):
    chain_of_folders = [root / folder, *(root / folder).parents][: len((root / folder).relative_to(root).parts) + 1]
    for group in _MEMORY[agent]:
        if files := [one / name for one in chain_of_folders for name in group if (one / name).is_file()]:
            return files
    return []


def _matches_a_file(rule):
    line = re.search(r"^(?:paths|globs): (.*)", rule.read_text("utf-8"), re.MULTILINE)[1]
    globs = re.findall(r'"(.*?)"', line) or line.strip().split(",")
    if rule.suffix == ".md":
        globs = [re.sub(r"\{(\w+).*\}", r"\1", glob) for glob in globs]
    root = rule.parents[2]
    return any(fnmatch(path.relative_to(root).as_posix(), glob) for path in root.rglob("*.*") for glob in globs)


def _found(root, file, name):
    """From the file's folder, from the skill around it, or from the root."""
    bases = [file.parent, *(one for one in file.parents if (one / "SKILL.md").is_file()), root]
    return [base / name for base in bases if (base / name).is_file()][:1]


def committed_and_private(box):
    """The marks in files that git would commit, and those that are only in others."""
    marks = {
        path: set(MARK.findall(data.decode()))
        for path, data in box.snapshot().items()
        if data and not (box.root / path).is_symlink()
    }
    listed = git(box, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    committed = set().union(*(marks.get(path, ()) for path in listed))
    return committed, set().union(*marks.values()) - committed
