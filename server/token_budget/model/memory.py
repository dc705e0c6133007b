"""An agent's memory as it is sent: imports followed, and limits applied."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple

from token_budget import bounds
from token_budget.agents.profile import MEMORY_OR_RULE, Profile
from token_budget.document.document import Document
from token_budget.document.encoding import normalise
from token_budget.document.imports import SYNTAXES, Import
from token_budget.files.paths import is_outside
from token_budget.model.agent_settings import Session, configured
from token_budget.model.memory_sources import Applies, Source, sent_text, sources, syntax_in
from token_budget.model.resolve import resolve_import
from token_budget.project.detection import detected_agents
from token_budget.project.memo import query, stable_query
from token_budget.project.places import is_template
from token_budget.project.project import Project
from token_budget.project.roles import roles_by_path
from token_budget.tokens import o200k

SentAs = Literal["memory", "rule", "extra", "import", "listing", "body", "attachment"]

_PREVIEW_CHARS = 2_000  # what is sent of a hook's text that is too long


class SentText(NamedTuple):
    """A piece of the project's text, as an agent's program sends it."""

    path: str
    kind: SentAs
    text: str
    top: str = ""  # the memory or rule file whose imports led here
    parent: str = ""
    at: int = 0  # where the import stands in the parent's body
    name: str = ""  # of a listing entry
    inline: bool = False  # an import that is sent here even if the agent has the file already

    @property
    def key(self) -> tuple[str, str, str, int]:
        """Texts with one key are sent once."""
        return (self.path, self.top, self.parent, self.at) if self.inline else (self.path, "", "", 0)

    @property
    def tokens(self) -> int:
        return o200k.count(self.text)


class Cut(NamedTuple):
    path: str
    line: int
    limit: int
    dropped: int  # bytes
    shared_with: tuple[str, ...] = ()
    by_hook: bool = False  # the limit is then in characters


class Failure(Enum):
    MISSING = auto()
    OUTSIDE = auto()
    CYCLE = auto()
    TOO_DEEP = auto()
    TOO_MANY = auto()


class FailedImport(NamedTuple):
    path: str
    at: Import
    cause: Failure


@dataclass
class SentMemory:
    files: list[SentText] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # in the order sent, inline imports in their place
    cuts: list[Cut] = field(default_factory=list)
    failures: list[FailedImport] = field(default_factory=list)
    copies: list[tuple[str, str]] = field(default_factory=list)  # a file that is left out, and its equal that is sent


@query
def sent_memory(project: Project, session: Session) -> SentMemory:
    loader = _Loader(project, configured(project, session.agent), session.cwd)
    for source in sources(project, session):
        if source.applies in (Applies.ALWAYS, Applies.SCOPED):
            loader.add(source)
    return loader.sent


@query
def with_imports(project: Project, agent: str, path: str) -> SentMemory:
    """One memory file by itself, uncut, with what it imports."""
    return sent_later(project, Session(agent), Source(path, path, "memory"))


@query
def sent_later(project: Project, session: Session, source: Source) -> SentMemory:
    """The same, as it arrives in a session. Only Gemini CLI then counts a link's imports from where the link is."""
    profile = configured(project, session.agent)
    loader = _Loader(
        project, profile._replace(limits=profile.limits._replace(memory_bytes=0, file_bytes=0)), session.cwd
    )
    loader.add(Source(source.path, source.alias if profile.memory.inline_imports else source.path, "memory"))
    return loader.sent


@stable_query
def always_on_paths(project: Project, session: Session) -> tuple[str, ...]:
    """Unlike the memory itself, this stays equal while someone types in it."""
    return tuple(dict.fromkeys(sent.path for sent in sent_memory(project, session).files))


@query
def start_folders(project: Project) -> list[str]:
    """The root, and each folder where an agent that starts there gets other memory. The shallowest come first."""
    roles = (role for found in roles_by_path(project).values() for role in found if role.kind in MEMORY_OR_RULE)
    return sorted(
        {"", *(role.start for role in roles if not is_template(role.alias))},
        key=lambda folder: (folder.count("/"), folder),
    )


@query
def always_on_files(project: Project) -> dict[str, tuple[Session, ...]]:
    """Each file that is always on somewhere, with the shallowest start of each agent that loads it."""
    found: dict[str, dict[str, Session]] = {}
    for folder in start_folders(project):
        for agent in detected_agents(project):
            for path in always_on_paths(project, Session(agent, folder)):
                found.setdefault(path, {}).setdefault(agent, Session(agent, folder))
    return {path: tuple(sessions.values()) for path, sessions in found.items()}


class _Loader:
    def __init__(self, project: Project, profile: Profile, cwd: str) -> None:
        self._project = project
        self._memory = profile.memory
        self._limits = profile.limits
        self._scope = cwd if profile.memory.imports_within == "cwd" else ""
        self._seen: set[str] = set()
        self._first_with: dict[tuple[object, ...], str] = {}  # by a file's bytes and what it imports
        self._bytes_left = profile.limits.memory_bytes
        self._imports_left = bounds.IMPORTS
        self._characters_left = 4 * bounds.FILE_BYTES
        self.sent = SentMemory()

    def add(self, source: Source) -> None:
        document = self._project.document(source.path)
        if self._memory.imports_per_file:
            self._seen.clear()
        if document is None or source.path in self._seen:
            return
        sent = SentText(source.path, source.kind, "", top=source.path)
        if source.kind == "extra":
            self._add_as_it_is(source, sent, document)
        elif self._memory.inline_imports:
            self.sent.texts.append(self._paste(source, sent, document, source.alias, ()))
        else:
            count = len(self.sent.files)
            self._attach(source, sent, document, ())
            if source.kind in self._memory.copies_once and self.sent.files[count:]:
                self._drop_if_copy(document, count)

    def _drop_if_copy(self, document: Document, count: int) -> None:
        """Take back the texts from `count` on, if just these have been sent for another file."""
        key = (document.data, *(sent.path for sent in self.sent.files[count + 1 :]))
        if key in self._first_with:
            del self.sent.files[count:], self.sent.texts[count:]
            self.sent.copies.append((document.path, self._first_with[key]))
        self._first_with.setdefault(key, document.path)

    def _add_as_it_is(self, source: Source, sent: SentText, document: Document) -> None:
        self._seen.add(sent.path)
        text = document.text if source.by_hook or not self._memory.strip_front_matter else document.body
        if source.by_hook and 0 < (limit := self._limits.hook_chars) < len(text):
            text, dropped = text[:_PREVIEW_CHARS], text[_PREVIEW_CHARS:]
            self.sent.cuts.append(Cut(sent.path, text.count("\n") + 1, limit, len(dropped.encode()), by_hook=True))
        self.sent.files.append(sent._replace(text=text))
        self.sent.texts.append(text)

    def _attach(self, source: Source, sent: SentText, document: Document, chain: tuple[str, ...]) -> None:
        """Send a file once, then each of its imports as a text of its own."""
        self._seen.add(sent.path)
        if 0 < self._limits.file_bytes < len(document.data):
            self.sent.cuts.append(Cut(sent.path, 1, self._limits.file_bytes, len(document.data)))
            return
        text = sent_text(self._memory, document)
        if self._limits.memory_bytes and source.kind == "memory" and not source.personal:
            text = self._within_budget(document)
        # A scoped rule waits for a matching file, but what it imports is sent at once.
        if text.strip() and (chain or source.applies is Applies.ALWAYS):
            self.sent.files.append(sent._replace(text=text))
            self.sent.texts.append(text)
        per_file = self._memory.imports_per_file
        alias, chain = source.alias if per_file and not chain else sent.path, (*chain, sent.path)
        for found in document.imports(syntax_in(self._memory, source.alias)):
            target = self._target(source, sent.path, alias, found, chain, len(chain))
            if target and target.path not in self._seen:
                self._attach(source, _imported(sent, target, found, inline=per_file), target, chain)

    def _paste(self, source: Source, sent: SentText, document: Document, alias: str, chain: tuple[str, ...]) -> str:
        """A file's text with each import pasted in between comments, as Gemini CLI does."""
        text, index = document.text, len(self.sent.files)
        self.sent.files.append(sent)
        whole, own, done = [], [], 0
        for found in SYNTAXES[self._memory.imports](text):
            if found.span.start == 0 and document.encoding.bom:
                continue  # to the agent, the BOM is a character before the @
            in_body = Import(found.span.shifted(-document.body_start), found.target)
            target = self._target(source, sent.path, alias, in_body, chain, len(chain) + 1)
            inner = ""
            if target:
                before = f"<!-- Imported from: {found.target} -->\n"
                after = f"\n<!-- End of import from: {found.target} -->"
                inner = self._paste(
                    source, _imported(sent, target, in_body, inline=True), target, target.path, (*chain, target.path)
                )
            else:
                before, after = self._comment_for(self.sent.failures[-1]), ""
            own += [text[done : found.span.start], before, after]
            whole += [text[done : found.span.start], before, inner, after]
            done = found.span.end
        self.sent.files[index] = sent._replace(text="".join([*own, text[done:]]))
        return "".join([*whole, text[done:]])

    @staticmethod
    def _comment_for(failure: FailedImport) -> str:
        if failure.cause is Failure.CYCLE:
            return f"<!-- File already processed: {failure.at.target} -->"
        if failure.cause in (Failure.TOO_DEEP, Failure.TOO_MANY):
            return "@" + failure.at.target
        cause = "ENOENT: no such file or directory" if failure.cause is Failure.MISSING else "Path traversal attempt"
        return f"<!-- Import failed: {failure.at.target} - {cause} -->"

    def _target(
        self, source: Source, path: str, alias: str, found: Import, chain: tuple[str, ...], hop: int
    ) -> Document | None:
        """The imported file, or None with the failure noted."""
        real = resolve_import(self._project, alias, found.target)
        document = self._project.document(real) if real else None
        cause = self._obstacle(source, document.path, chain, hop) if document else Failure.MISSING
        if cause:
            self.sent.failures.append(FailedImport(path, found, cause))
            return None
        if document and document.path not in self._seen:
            self._imports_left -= 1
            self._characters_left -= len(document.text)
        return document

    def _obstacle(self, source: Source, target: str, chain: tuple[str, ...], hop: int) -> Failure | None:
        in_scope = not is_outside(target) and (not self._scope or target.startswith(self._scope + "/"))
        if not in_scope and not source.personal:
            return Failure.OUTSIDE
        if target in chain:
            return Failure.CYCLE
        if hop > self._memory.hops:
            return Failure.TOO_DEEP
        return Failure.TOO_MANY if self._imports_left <= 0 or self._characters_left <= 0 else None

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
        earlier = tuple(sent.path for sent in self.sent.files if not is_outside(sent.path))
        line = text.count("\n") + 1 - splits_crlf
        self.sent.cuts.append(Cut(document.path, line, self._limits.memory_bytes, len(data) - room, earlier))
        return text


def _imported(parent: SentText, target: Document, found: Import, *, inline: bool) -> SentText:
    return SentText(target.path, "import", "", parent.top, parent.path, found.span.start, inline=inline)
