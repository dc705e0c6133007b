"""Random projects, in which each sentence has a mark of its own, and random moves for them."""

import json
import re
from itertools import count

from gitrepo import git
from sandbox import words

MARK = re.compile(r"mark\d+x")
_TITLES = ["Pages", "Review", "2024", "Größe", "Deploying (if the build fails)", "Testing", "Con", "Queues"]
_SIGNS = [".codex/config.toml", ".cursor/mcp.json", "opencode.json"]
_IGNORED = ["references/", ".claude/rules/", ".agents/", "web/CLAUDE.md", "api/"]
_GLOBS = ["web/**", "./web/", "api", "*.{js,py}", "web/**, api/**", "web\\ui\\**", "web/ui"]
_SILLY_GLOBS = ["webb/**", "", "**", "private/**", ".git", "../x", ".claude", "docs/kit.md"]
_FILES = ["docs/moved.md", "web/moved.md", "private/moved.md", "linked/moved.md"]
_SILLY_FILES = ["CLAUDE.md", "GEMINI.md", "web/AGENTS.md", ".git/x.md", "docs/Kit.md", "docs/kit.md", "a b.md", "x.txt"]


class RandomProject:
    def __init__(self, box, random):
        self.box, self.random, self.numbers = box, random, count()
        self.titles = {}  # of each file's sections
        self.files = {"web/ui/a.js": "", "api/a.py": "", "private/a.py": "", "docs/kit.md": self._sentence()}
        self.links = {"linked": random.choice(["docs", "private"])}
        self._memory()
        self._commands()
        self.files |= {sign: "{}" * sign.endswith("json") for sign in _SIGNS if self._chance(0.3)}
        ignored = ["private/", "CLAUDE.local.md", *(line for line in _IGNORED if self._chance(0.06))]
        box.write(self.files | {".gitignore": "\n".join(ignored) + "\n"})
        for path, target in self.links.items():
            (box.root / path).parent.mkdir(exist_ok=True)
            (box.root / path).symlink_to(target)
        git(box, "init", "--template=")

    def _chance(self, share):
        return self.random.random() < share

    def _sentence(self, length=6):
        number = next(self.numbers)
        return f"Keep mark{number}x with {words(length, f'w{number}n')}."

    def _section(self, path, title):
        up = "../" * path.count("/")
        extras = [
            f"Never drop mark{next(self.numbers)}x.",
            f"- {self._sentence()}\n- {self._sentence()}",
            f"```sh\nrun mark{next(self.numbers)}x\n```",
            f"<!-- {self._sentence()} -->",
            f"See [the kit]({up}docs/kit.md).",
            self._own_notes(path, "Read `{}` too."),
            self._own_notes(path, "@{}") if path.endswith(("CLAUDE.md", "GEMINI.md")) else "> A quote.",
        ]
        return "\n\n".join([f"## {title}", self._sentence(60), *(one for one in extras if self._chance(0.2))])

    def _own_notes(self, path, form):
        name = f"notes{next(self.numbers)}.md"
        self.files[path.rpartition("/")[0] + "/" * ("/" in path) + name] = self._sentence()
        return form.format(name)

    def _text(self, path, opening="", closing=""):
        titles = self.titles[path] = self.random.sample(_TITLES, self.random.randint(1, 3))
        contents = f"- [{titles[0]}](#{titles[0].lower()})" if " " not in titles[0] and self._chance(0.2) else ""
        parts = [opening or "# Ours", contents, *(self._section(path, title) for title in titles), closing]
        text = "\n\n".join(filter(None, parts)) + "\n" * self._chance(0.7)
        self.files[path] = text.replace("\n", "\r\n" if self._chance(0.25) else "\n")

    def _memory(self):
        nested = self.random.choice(["", "web/AGENTS.md", "web/CLAUDE.md", "web/AGENTS.md"])
        main = self.random.choice(["AGENTS.md", "AGENTS.md", "CLAUDE.md"])
        self._text(main, f"# Ours\n\nFor pages, read `{nested}`." if nested and self._chance(0.5) else "")
        for other in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"):
            way = self.random.choice(["none", "none", "link", "import", "own"]) if other != main else "none"
            if way == "link":
                self.links[other] = main
            elif way == "import" and other != "AGENTS.md":
                self.files[other] = f"@{main}\n"
            elif way == "own":
                self._text(other)
        if nested:
            self._text(nested)
        if nested == "web/AGENTS.md" and self._chance(0.3):
            self.links["web/CLAUDE.md"] = "AGENTS.md"
        if self._chance(0.25):
            self._text("CLAUDE.local.md")

    def _commands(self):
        if self._chance(0.35):
            return
        folder = self.random.choice([".claude/skills", ".claude/skills", ".agents/skills", ".claude/../private"])
        if folder != ".claude/skills":
            folder = folder.removeprefix(".claude/../")
            self.links[".claude/skills"] = f"../{folder}"
        shared = f"## Together\n\n{self._sentence(60)}" + " Read `list.md`." * self._chance(0.3)
        for name, closing in (("alpha", f"{shared}\n\n## Then\n\n1. Run /beta."), ("beta", shared)):
            self.files[f"{folder}/{name}/list.md"] = self._sentence()
            self._text(f"{folder}/{name}/SKILL.md", f"---\nname: {name}\ndescription: Does {name}.\n---\n# A", closing)
        if self._chance(0.4):
            self._text(".claude/commands/gamma.md", "---\ndescription: Does gamma.\n---\n# A")

    def move(self):
        """The arguments of a command that writes."""
        path = self.random.choice(list(self.titles))
        kind = self.random.choice(["extract"] * 6 + ["slim", "plan", "plan"])
        pointing = [one for one in self.titles if "That file alone" in self.box.read(one)]
        if pointing and self._chance(0.25):
            return ["inline", self.random.choice(pointing), "--write"]
        if kind == "slim":
            return ["slim", path, "--target", "30", "--write"]
        if kind == "plan":
            return self._plan()
        choice = self._choice(is_memory="SKILL" not in path and "commands" not in path)
        flags = [f"--{key}={one}" for key, value in choice.items() for one in (value if key == "paths" else [value])]
        section = f"{path}#{self.random.choice(self.titles[path])}"
        return ["extract", section, *flags, *["--force"] * self._chance(0.6), "--write"]

    def _choice(self, is_memory):
        pick, is_silly = self.random.choice, self._chance(0.15)
        to = pick(["", "file", *["rule", "nested", "skill"] * (2 if is_memory else is_silly)])
        if to in ("rule", "nested"):
            return {"to": to, "paths": [pick(_SILLY_GLOBS if is_silly else _GLOBS)]}
        to = pick(_SILLY_FILES if is_silly else _FILES) if to == "file" else to
        return {"when": pick(["When styling", "the build fails", 'On "Friday": late'])} | ({"to": to} if to else {})

    def _plan(self):
        entries = [
            {"id": item["id"], "apply": "force"} | (self._choice(True) if item["kind"] == "move" else {})
            for item in self.box.json("optimize")["items"]
            if item["kind"] == "share" or self._chance(0.5)
        ]
        plan = self.box.root.parent / "plan.yml"
        plan.write_text(json.dumps({"version": 1, "items": entries}))
        return ["optimize", "--apply", plan]
