"""Whatever happens on disk, in git and in buffers, the server says what a fresh command line says.

Unsaved changes win over the disk. An unchanged buffer of a deleted file does not. An editor reloads an unchanged
buffer when its file changes.
"""

import itertools
import json
import random
import shutil

import pytest

from gitrepo import commit, git, needs_git, repository
from lsp.live import Live, fresh_answer
from sandbox import Sandbox, words

STATE = "session-state.md"
TEXTS = {
    "CLAUDE.md": "# Memory\n\n@constitution.md\n@guide.md\n",
    "AGENTS.md": f"# Agents\n\n{words(20)}\n",
    "constitution.md": "Be exact.\n",
    "guide.md": f"{words(30)}\n",
    ".claude/commands/plan.md": "Read `constitution.md`.\n\nNext, run /work.\n",
    ".claude/rules/style.md": "Use tabs.\n",
    ".claude/skills/work/SKILL.md": "---\nname: work\ndescription: Work\n---\nRead `references/how.md`.\n",
    ".claude/skills/work/references/how.md": "Read `guide.md`.\n",
}
NESTED = {f"{folder}/CLAUDE.md": "@gone.md\n" for folder in ("api", "build")}
PIECES = [
    "Read `constitution.md`.",
    "Read `guide.md`.",
    "Read `references/gone.md`.",
    "@gone.md",
    "@AGENTS.md",
    "@linked.md",
    "1. Run /plan",
    words(70),
]
LINKS = ["linked.md", "GEMINI.md", ".claude/commands/linked.md"]
FOLDERS = ["api", ".claude/rules", ".claude/commands", ".claude/skills/work/references", ".claude/skills"]
SETTINGS = [
    "limits: {body_words: 60}\n",
    "limits: {memory_tokens: 50}\n",
    "agents: [claude, codex]\n",
    "exclude: [api/]\nrules: {duplicate-load: 'off'}\n",
]
AGENT_SETTINGS = [
    (".claude/settings.json", json.dumps({"claudeMdExcludes": ["**/style.md"]})),
    (".claude/settings.json", json.dumps({"hooks": {"SessionStart": [{"hooks": []}]}})),
    (".claude/settings.json", "{}"),
    (".codex/config.toml", "project_doc_max_bytes = 40\n"),
    (".codex/config.toml", "project_doc_max_bytes = 4000\n"),
    (".gemini/settings.json", json.dumps({"context": {"fileName": ["AGENTS.md"]}})),
]


class World:
    """A project, and an editor on it. Each operation ends, and some go on, with `agree`."""

    def __init__(self, server, seed):
        self.server, self.box, self.root = server, server.box, server.box.root
        self.chance, self.numbers = random.Random(seed), itertools.count(1)
        self.tabs, self.unsaved = {}, set()
        self.history, self.rules = [], set()

    def agree(self, step):
        self.history.append(step)
        for path in sorted(self.tabs.keys() - self.unsaved):
            if self.box.has(path) and self.box.read(path) != self.tabs[path]:
                self._replace_buffer(path, self.box.read(path))
        expected = fresh_answer(self._as_if_saved())
        assert self.server.settled(expected) == expected, "\n".join(["After:", *self.history])
        self.rules.update(rule for _, _, rule, _ in expected["findings"])

    def _as_if_saved(self):
        """A copy, since a write to the project itself would prompt the server."""
        copy = self.root.with_name("copy")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.root, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        (copy / ".git").write_text(f"gitdir: {self.root / '.git'}\n")
        return Sandbox(copy).write({path: self.tabs[path] for path in self.unsaved})

    def _replace_buffer(self, path, text):
        self.tabs[path] = text
        self.server.change(self.box.uri(path), next(self.numbers), {"text": text})

    def _longer(self, text):
        """No two texts are alike, so an unsaved buffer never equals its file by chance."""
        return f"{text}\n{self.chance.choice(PIECES)}\n\nNote {next(self.numbers)}.\n"

    def _file(self):
        if not any(map(self.box.has, TEXTS)):
            self.create()
        return self.chance.choice([path for path in TEXTS if self.box.has(path)])

    def _tab(self):
        if not self.tabs:
            self.open()
        return self.chance.choice(sorted(self.tabs))

    # Buffers

    def open(self, path=None):
        path = path or self._file()
        if path not in self.tabs:
            self.tabs[path] = self.box.read(path)
            self.server.open(self.box.uri(path), self.tabs[path])
            self.agree(f"open {path}")

    def type(self):
        path = self._tab()
        self.unsaved.add(path)
        self._replace_buffer(path, self._longer(self.tabs[path]))
        self.agree(f"type in {path}")

    def save(self):
        path = self.chance.choice(sorted(self.unsaved)) if self.unsaved else self._tab()
        self.unsaved.discard(path)
        self.box.write({path: self.tabs[path]})
        self.server.notify("textDocument/didSave", {"textDocument": {"uri": self.box.uri(path)}})
        self.agree(f"save {path}")

    def close(self, path=None):
        path = path or self._tab()
        self.unsaved.discard(path)
        del self.tabs[path]
        self.server.notify("textDocument/didClose", {"textDocument": {"uri": self.box.uri(path)}})
        self.agree(f"close {path}")

    # The disk

    def create(self):
        texts = TEXTS | NESTED
        path = self.chance.choice([path for path in texts if not self.box.has(path)] or list(texts))
        self.box.write({path: texts[path]})
        self.agree(f"create {path}")

    def edit_in_place(self):
        path = self._file()
        self.box.write({path: self._longer(self.box.read(path))})
        self.agree(f"edit {path}")

    def delete(self):
        path = self._file()
        (self.root / path).unlink()
        self.agree(f"delete {path}")

    def rename(self):
        old = self._file()
        new = self.chance.choice([path for path in (*TEXTS, ".claude/commands/moved.md") if path != old])
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).replace(self.root / new)
        self.agree(f"rename {old} to {new}")

    def remove_folder(self):
        folder = self.chance.choice(FOLDERS)
        shutil.rmtree(self.root / folder, ignore_errors=True)
        self.agree(f"remove {folder}/")

    def link_and_retarget(self):
        name = self.chance.choice(LINKS)
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        for target in (self._file(), self._file()):
            (self.root / name).unlink(missing_ok=True)
            (self.root / name).symlink_to("../" * name.count("/") + target)
            self.agree(f"link {name} to {target}")

    def edit_gitignore(self):
        texts = ["", "api/\n", "build/\n", "api/\nbuild/\n", "*/\n!api/\n!.*/\n!.*/**\n"]
        text = self.chance.choice([text for text in texts if text != self.box.read(".gitignore")])
        self.box.write({".gitignore": text})
        self.agree(f".gitignore: {text!r}")

    def change_settings(self):
        text = self.chance.choice(SETTINGS)
        self.box.write({"token-budget-config.yml": text})
        self.agree(f"settings: {text!r}")

    def change_agent_settings(self):
        path, text = self.chance.choice(AGENT_SETTINGS)
        self.box.write({path: text})
        self.agree(f"{path}: {text!r}")

    # Git

    def commit_shortened_state(self):
        self.box.write({STATE: "## Step: plan\n\n- one\n- two\n"})
        commit(self.box)
        self.agree(f"commit {STATE}")
        self.box.write({STATE: "## Step: plan\n\n- two\n"})
        self.agree(f"shorten {STATE}")
        commit(self.box)
        self.agree(f"commit the shortened {STATE}")

    def reset(self):
        commit(self.box)
        commit(self.box)
        self.agree("commit")
        mode, steps = self.chance.choice(["--soft", "--mixed", "--hard"]), self.chance.randint(1, 3)
        commits = git(self.box, "rev-list", f"--max-count={steps + 1}", "HEAD").split()
        git(self.box, "reset", mode, commits[-1])
        self.agree(f"reset {mode} by {len(commits) - 1}")

    def check_out_without_an_open_file(self):
        path = self._file()
        if path in self.tabs:
            self.close(path)
        commit(self.box)
        git(self.box, "checkout", "-B", "other")
        (self.root / path).unlink()
        commit(self.box)
        git(self.box, "checkout", "main")
        self.open(path)
        for branch in ("other", "main"):
            git(self.box, "checkout", branch)
            self.agree(f"check out {branch}; only main has {path}")


OPERATIONS = [
    *["open", "type", "create", "edit_in_place"] * 2,
    *["save", "close", "delete", "rename", "remove_folder", "link_and_retarget"],
    *["edit_gitignore", "change_settings", "change_agent_settings"],
    *["commit_shortened_state", "reset", "check_out_without_an_open_file"],
]


@needs_git
@pytest.mark.parametrize("seed", range(2))
def test_after_random_changes_the_server_equals_a_fresh_check(box, seed):
    repository(box.write({**TEXTS, **NESTED, ".gitignore": "", STATE: "## Step: plan\n\n- one\n- two\n"}))
    with Live(box) as server:
        world = World(server, seed)
        world.agree("start")
        for operation in world.chance.sample(OPERATIONS * 2, len(OPERATIONS) * 2):
            getattr(world, operation)()
    assert len(world.rules) >= 4
