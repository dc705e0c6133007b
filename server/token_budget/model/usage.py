"""Adding up what really happened: how often each file came into a context, and how many requests then held it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from token_budget.agents.profile import Kind
from token_budget.document.spans import Cover
from token_budget.document.text import Span
from token_budget.model.agent_settings import Session
from token_budget.model.costs import body_tokens, file_tokens
from token_budget.model.memory import sent_memory
from token_budget.model.recorded_names import RecordedNames
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.tokens import o200k
from token_budget.transcripts.events import (
    WHOLE,
    Attached,
    Compaction,
    Event,
    Invocation,
    Prompt,
    Read,
    Request,
    Thread,
)


@dataclass
class FileUse:
    invocations: int = 0
    reads: int = 0
    repeated_reads: int = 0
    carried: int = 0  # its tokens times the requests that held them
    sessions: int = 0  # conversations that held it, those of subagents too
    sessions_with_repeats: int = 0


@dataclass
class Tally:
    files: dict[str, FileUse] = field(default_factory=dict)
    requests: dict[str, Request] = field(default_factory=dict)  # by key
    sessions: Counter[str] = field(default_factory=Counter)  # by agent
    subagents: int = 0
    compactions: int = 0
    # By command and file: the invocations that went on to read it, and the reads that were repeats.
    followed: Counter[tuple[str, str]] = field(default_factory=Counter)
    repeated_in: Counter[tuple[str, str]] = field(default_factory=Counter)

    def use_of(self, path: str) -> FileUse:
        return self.files.setdefault(path, FileUse())


class Counting:
    """A record that lies before `since`, or is a fork's copy of another, shapes its context and counts nothing."""

    def __init__(self, project: Project, roots: Sequence[str], since: str) -> None:
        self.project, self.since = project, since
        self.names = RecordedNames(project, roots)
        self.tally = Tally()
        self._seen: set[str] = set()
        self._sizes: dict[int, int] = {}  # by the hash of a read's result

    def add(self, thread: Thread) -> None:
        conversation = _Conversation(self, thread)
        for event in thread.events():
            if type(event.what) is Request:  # nearly all are
                conversation.request(event, event.what)
            else:
                conversation.take(event)
        conversation.end()

    def is_new(self, event: Event) -> bool:
        is_new = event.key not in self._seen and event.time >= self.since
        self._seen.add(event.key)
        return is_new

    def size_of(self, path: str, read: Read) -> int:
        if read.result is None:
            return file_tokens(self.project, path)
        if (key := hash(read.result)) not in self._sizes:
            self._sizes[key] = o200k.count(read.result)
        return self._sizes[key]


class _Conversation:
    def __init__(self, counting: Counting, thread: Thread) -> None:
        self._counting, self._thread = counting, thread
        self._project, self._tally, self._names = counting.project, counting.tally, counting.names
        self._requests = 0
        self._copies: list[tuple[str, int, int]] = []  # in the context: path, tokens, and the requests before it came
        self._lines = defaultdict[str, Cover](Cover)  # that the context holds of each file
        self._command, self._read_since = "", set[str]()
        self._held, self._repeated = set[str](), set[str]()
        self._start_context()

    def take(self, event: Event) -> None:
        match event.what:
            case Read(path) if file := self._names.file(path):
                self._read(file, event, event.what)
            case Invocation(name, path) if file := self._file_or_command(path, name):
                self._invoke(file, event)
            case Prompt(text) if file := self._names.expanded(self._thread.agent, text):
                self._invoke(file, event)
            case Attached(path, name) if file := self._file_or_command(path, name):
                self._hold(file, file_tokens(self._project, file))
            case Compaction():
                self._tally.compactions += self._counting.is_new(event)
                self._end_context()
                self._start_context()

    def end(self) -> None:
        self._end_context()
        if self._requests:
            self._tally.subagents += self._thread.is_subagent
            self._tally.sessions[self._thread.agent] += not self._thread.is_subagent
            for path in self._held:
                self._tally.use_of(path).sessions += 1
                self._tally.use_of(path).sessions_with_repeats += path in self._repeated

    def _file_or_command(self, path: str, name: str) -> str | None:
        return self._names.file(path) if path else self._names.command(self._thread.agent, name)

    def request(self, event: Event, request: Request) -> None:
        """A reply may be recorded several times, the early ones with less output."""
        known = self._tally.requests.get(event.key)
        if event.time >= self._counting.since and (known is None or request > known):
            self._tally.requests[event.key] = request
            self._requests += known is None

    def _invoke(self, path: str, event: Event, tokens: int | None = None) -> None:
        if self._counting.is_new(event):
            self._tally.use_of(path).invocations += 1
        self._command, self._read_since = path, set()
        self._hold(path, body_tokens(self._project, path, self._thread.agent) if tokens is None else tokens)

    def _read(self, path: str, event: Event, read: Read) -> None:
        tokens = self._counting.size_of(path, read)
        if kind_of(self._project, path) is Kind.SKILL and read.lines[0] == 1:
            self._invoke(path, event, tokens)
            return
        if self._counting.is_new(event):
            use, pair = self._tally.use_of(path), (self._command, path)
            use.reads += 1
            self._tally.followed[pair] += path not in self._read_since
            if self._lines[path].holds(read.lines[0]):
                use.repeated_reads += 1
                self._tally.repeated_in[pair] += 1
                self._repeated.add(path)
        self._read_since.add(path)
        self._hold(path, tokens, read.lines)

    def _hold(self, path: str, tokens: int, lines: tuple[int, int] = WHOLE) -> None:
        self._copies.append((path, tokens, self._requests))
        self._lines[path].add(Span(*lines))

    def _start_context(self) -> None:
        """Few agents record their memory, so it is taken as it is today."""
        folder = self._names.folder(self._thread.cwd)
        for path, tokens in _memory(self._project, Session(self._thread.agent, folder)):
            self._hold(path, tokens)

    def _end_context(self) -> None:
        for path, tokens, before in self._copies:
            if self._requests > before:
                self._tally.use_of(path).carried += tokens * (self._requests - before)
                self._held.add(path)
        self._copies.clear()
        self._lines.clear()


@query
def _memory(project: Project, session: Session) -> list[tuple[str, int]]:
    return [(sent.path, sent.tokens) for sent in sent_memory(project, session).files]
