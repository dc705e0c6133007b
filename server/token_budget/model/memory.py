"""An agent's memory as it is sent: imports followed, and limits applied."""

import posixpath
from dataclasses import dataclass, field
from typing import NamedTuple

from token_budget import bounds
from token_budget.agents.profile import Profile
from token_budget.document.document import Document
from token_budget.document.encoding import normalise
from token_budget.document.imports import SYNTAXES, Import
from token_budget.model.agent_settings import Setup, configured
from token_budget.model.memory_files import Source, sent_text, sources
from token_budget.project.memo import firewall, query
from token_budget.project.project import Project, is_outside, join
from token_budget.tokens import o200k


class Load(NamedTuple):
    """A piece of the project's text in an agent's context."""

    path: str
    kind: str  # memory, rule, extra, import, listing, body or attachment
    text: str
    top: str = ""  # the memory or rule file whose imports led here
    parent: str = ""
    at: int = 0  # where the import stands in the parent's body
    name: str = ""  # of a listing entry

    @property
    def tokens(self) -> int:
        return o200k.count(self.text)


class Cut(NamedTuple):
    path: str
    line: int
    limit: int
    dropped: int  # bytes
    shared_with: tuple[str, ...] = ()


class FailedImport(NamedTuple):
    path: str
    at: Import
    cause: str  # missing, outside, cycle, depth or bound


@dataclass
class SentMemory:
    loads: list[Load] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # in the order sent, inline imports in their place
    cuts: list[Cut] = field(default_factory=list)
    failures: list[FailedImport] = field(default_factory=list)


@query
def sent_memory(project: Project, setup: Setup) -> SentMemory:
    loader = _Loader(project, configured(project, setup.agent), setup.cwd)
    for source in sources(project, setup):
        if source.status in ("always", "scoped"):
            loader.add(source)
    return loader.sent


@query
def with_imports(project: Project, agent: str, path: str) -> SentMemory:
    """One memory file by itself, uncut, with what it imports."""
    profile = configured(project, agent)
    loader = _Loader(project, profile._replace(limits=profile.limits._replace(memory_bytes=0, file_bytes=0)), "")
    loader.add(Source(path, path, "memory"))
    return loader.sent


@firewall
def loaded_paths(project: Project, setup: Setup) -> tuple[str, ...]:
    """Unlike the memory itself, this stays equal while someone types in it."""
    return tuple(dict.fromkeys(load.path for load in sent_memory(project, setup).loads))


class _Loader:
    def __init__(self, project: Project, profile: Profile, cwd: str) -> None:
        self._project = project
        self._memory = profile.memory
        self._limits = profile.limits
        self._scope = cwd if profile.memory.imports_within == "cwd" else ""
        self._seen: set[str] = set()
        self._bytes_left = profile.limits.memory_bytes
        self._imports_left = bounds.IMPORTS
        self._characters_left = 4 * bounds.FILE_BYTES
        self.sent = SentMemory()

    def add(self, source: Source) -> None:
        document = self._project.document(source.path)
        if document is None or source.path in self._seen:
            return
        load = Load(source.path, source.kind, "", top=source.path)
        if self._memory.inline_imports:
            self.sent.texts.append(self._paste(source, load, document, source.alias, ()))
        else:
            self._attach(source, load, document, ())

    def _attach(self, source: Source, load: Load, document: Document, chain: tuple[str, ...]) -> None:
        """Send a file once, then each of its imports as a text of its own."""
        self._seen.add(load.path)
        if 0 < self._limits.file_bytes < len(document.data):
            self.sent.cuts.append(Cut(load.path, 1, self._limits.file_bytes, len(document.data)))
            return
        text = sent_text(self._memory, document)
        if self._limits.memory_bytes and source.kind == "memory" and not source.personal:
            text = self._within_budget(document)
        # A scoped rule waits for a matching file, but what it imports is sent at once.
        if text.strip() and (chain or source.status == "always"):
            self.sent.loads.append(load._replace(text=text))
            self.sent.texts.append(text)
        chain = (*chain, load.path)
        for found in document.imports(self._memory.imports):
            target = self._target(source, load.path, load.path, found, chain, len(chain))
            if target and target.path not in self._seen:
                self._attach(source, _imported(load, target, found), target, chain)

    def _paste(self, source: Source, load: Load, document: Document, alias: str, chain: tuple[str, ...]) -> str:
        """A file's text with each import pasted in between comments, as Gemini CLI does."""
        text, index = document.text, len(self.sent.loads)
        self.sent.loads.append(load)
        whole, own, done = [], [], 0
        for found in SYNTAXES[self._memory.imports](text):
            if found.span.start == 0 and document.encoding.bom:
                continue  # to the agent, the BOM is a character before the @
            in_body = Import(found.span.shifted(-document.body_start), found.target)
            target = self._target(source, load.path, alias, in_body, chain, len(chain) + 1)
            inner = ""
            if target:
                before = f"<!-- Imported from: {found.target} -->\n"
                after = f"\n<!-- End of import from: {found.target} -->"
                inner = self._paste(
                    source, _imported(load, target, in_body), target, target.path, (*chain, target.path)
                )
            else:
                before, after = self._comment_for(self.sent.failures[-1]), ""
            own += [text[done : found.span.start], before, after]
            whole += [text[done : found.span.start], before, inner, after]
            done = found.span.end
        self.sent.loads[index] = load._replace(text="".join([*own, text[done:]]))
        return "".join([*whole, text[done:]])

    @staticmethod
    def _comment_for(failure: FailedImport) -> str:
        if failure.cause == "cycle":
            return f"<!-- File already processed: {failure.at.target} -->"
        if failure.cause in ("depth", "bound"):
            return "@" + failure.at.target
        cause = "ENOENT: no such file or directory" if failure.cause == "missing" else "Path traversal attempt"
        return f"<!-- Import failed: {failure.at.target} - {cause} -->"

    def _target(
        self, source: Source, path: str, alias: str, found: Import, chain: tuple[str, ...], hop: int
    ) -> Document | None:
        """The imported file, or None with the failure noted."""
        written = found.target
        real = self._project.real(written if written.startswith("~/") else join(posixpath.dirname(alias), written))
        document = self._project.document(real) if real else None
        in_scope = real and not is_outside(real) and (not self._scope or real.startswith(self._scope + "/"))
        if document is None:
            cause = "missing"
        elif not in_scope and not source.personal:
            cause = "outside"
        elif real in chain:
            cause = "cycle"
        elif hop > self._memory.hops:
            cause = "depth"
        elif self._imports_left <= 0 or self._characters_left <= 0:
            cause = "bound"
        else:
            if document.path not in self._seen:
                self._imports_left -= 1
                self._characters_left -= len(document.text)
            return document
        self.sent.failures.append(FailedImport(path, found, cause))
        return None

    def _within_budget(self, document: Document) -> str:
        data, room = document.data, self._bytes_left
        if not document.text.strip():
            return ""
        self._bytes_left = max(room - len(data), 0)
        if len(data) <= room:
            return document.text
        kept = data[len(document.encoding.bom) : room].decode(document.encoding.codec, "ignore")
        text = normalise(kept)
        splits_crlf = kept.endswith("\r") and document.raw.startswith("\n", len(kept))
        earlier = tuple(load.path for load in self.sent.loads if not is_outside(load.path))
        line = text.count("\n") + 1 - splits_crlf
        self.sent.cuts.append(Cut(document.path, line, self._limits.memory_bytes, len(data) - room, earlier))
        return text


def _imported(parent: Load, target: Document, found: Import) -> Load:
    return Load(target.path, "import", "", parent.top, parent.path, found.span.start)
