"""A seeded repository of any size, for the benchmark."""

import random
import re
from itertools import accumulate

from kitoken import Kitoken

from token_budget.tokens.tokenizer import VOCABULARY

CONSTITUTION = "knowledge/constitution.md"


class Writer:
    """Markdown about as dense as real instructions are. Per kilobyte, those have 2 headings, 0.8 fences, 2.6 code
    spans, 2.7 bold phrases, 0.2 links, 1.1 paths, 0.3 command names and 0.1 reads (ordinary pages: 0.03).
    """

    def __init__(self, skills, seed=1):
        self.random = random.Random(seed)
        self.skills = skills
        self.references = []  # what the file being written tells an agent to read
        tokens = Kitoken.from_file(VOCABULARY).decode_all([[rank] for rank in range(30_000)])
        self.vocabulary = [token[1:].decode() for token in tokens if re.fullmatch(rb" [a-z]{2,}", token)]
        self.weights = list(accumulate(1 / (rank + 20) for rank in range(len(self.vocabulary))))

    def words(self, low, high):
        count = self.random.randint(low, high)
        return " ".join(self.random.choices(self.vocabulary, cum_weights=self.weights, k=count))

    def page(self):
        return f"knowledge/part-{self.random.randrange(20)}/page-{self.random.randrange(20)}.md"

    def sentence(self):
        roll, start, end = self.random.random(), self.words(2, 8).capitalize(), self.words(3, 9)
        if roll < (0.008 if self.references else 0.002):
            return f"Read `{self.random.choice(self.references or [self.page()])}` for {end}."
        for share, sentence in (
            (0.022, f"{start} [{self.words(1, 3)}](../../{self.page()}) {end}."),
            (0.08, f"Update `src/{self.words(1, 1)}.py` with {end}."),
            (0.1, f"{start} /skill-{self.random.randrange(self.skills)} {end}."),
            (0.115, f"{start} — {end}."),
            (0.24, f"{start} `{self.words(1, 2)}` {end}."),
            (0.44, f"**{start}:** {end}."),
        ):
            if roll < share:
                return sentence
        return f"{start} {end}."

    def block(self):
        roll = self.random.random()
        if roll < 0.45:
            return " ".join(self.sentence() for _ in range(self.random.randint(1, 4)))
        if roll < 0.8:
            return "\n".join(f"- {self.sentence()}" for _ in range(self.random.randint(2, 6)))
        if roll < 0.95:
            return "```bash\n" + "\n".join(self.words(2, 7) for _ in range(self.random.randint(1, 6))) + "\n```"
        return "| a | b |\n|---|---|\n" + "\n".join(f"| {self.words(1, 3)} | {self.words(3, 8)} |" for _ in range(4))

    def text(self, size, opening=""):
        parts = [f"# {self.words(2, 4).title()}", *filter(None, [opening])]
        while sum(map(len, parts)) + 2 * len(parts) < size:
            parts.append(f"{'#' * self.random.randint(2, 3)} {self.words(2, 5).title()}")
            parts += [self.block() for _ in range(self.random.randint(1, 4))]
        return "\n\n".join(parts) + "\n"

    def described(self, name, size, opening=""):
        return f"---\nname: {name}\ndescription: {self.words(15, 25)}\n---\n\n{self.text(size, opening)}"


def generate(root, scale=1.0, largest=250_000):
    """At scale 1: 14,000 files, 9,000 of them ordinary markdown, 100 skills of 4 MB in all, and 70 subagents."""
    skills, subagents, pages, total = (round(count * scale) for count in (100, 70, 9000, 14_000))
    writer = Writer(skills)
    files = {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": writer.text(9000), CONSTITUTION: writer.text(20_000)}
    files[".gitignore"] = "node_modules/\n*.log\nbuild/\n"
    shares = [writer.random.lognormvariate(0, 0.6) for _ in range(skills - 2)]
    rest = max(4_000_000 * scale - 274_000, 3000 * len(shares))
    for number, size in enumerate([largest, 24_000, *(rest * share / sum(shares) for share in shares)]):
        opening = f"Read `{CONSTITUTION}` first." if number % 10 < 3 else ""
        if number % 10 == 9:
            opening = "Do these in order:\n\n" + "\n".join(f"{n}. Run /skill-{number - 10 + n}" for n in range(1, 5))
        writer.references = [writer.page() for _ in range(2)]
        files[f".claude/skills/skill-{number}/SKILL.md"] = writer.described(f"skill-{number}", size, opening)
    for number in range(subagents):
        files[f".claude/agents/agent-{number}.md"] = writer.described(f"agent-{number}", 5000)
    writer.references = []
    samples = [writer.text(writer.random.randint(1000, 9000)) for _ in range(400)]
    for number in range(pages):
        files[f"knowledge/part-{number // 20}/page-{number % 20}.md"] = f"{samples[number % 400]}\nPage {number}.\n"
    for number in range(total - len(files)):
        files[f"src/package-{number // 15}/module_{number}.py"] = f"VALUE = {number}\n"
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8", newline="\n")
    (root / ".git").mkdir()
    return root
