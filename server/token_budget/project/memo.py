"""Remembered queries that know what they depend on.

A keystroke changes one file. Every query that read it is marked; when next asked for, a marked query runs again only
if something it read has really changed. A query that comes out equal therefore spares all that depend on it.

Marking alone would reach most of a project from any file, so it stops at a `stable_query`: one that an edit seldom
changes. Those run before the next answer is given, and marking goes on only behind one that did change.

A command that only looks has no use for any of this, and freezes the project.
"""

from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

D = TypeVar("D", bound="Memo")
A = TypeVarTuple("A")
R = TypeVar("R")

_Key = tuple[Callable[..., Any], tuple[Any, ...]]
_SWEEP_EVERY = 64
_UNKNOWN = object()
_FUNCTIONS: dict[Callable[..., Any], Callable[..., Any]] = {}  # behind each query
_STABLE: set[Callable[..., Any]] = set()


class _Node:
    __slots__ = ("asked_at", "changed_at", "checked_at", "dependents", "inputs", "key", "marked", "value")

    def __init__(self, key: _Key) -> None:
        self.key = key
        self.value: Any = None
        self.inputs: tuple[_Node, ...] = ()
        self.dependents: list[_Node] = []  # a set would take several times the memory
        self.marked = True
        self.changed_at = self.checked_at = self.asked_at = -1

    def depend_on(self, inputs: "dict[_Node, None]") -> None:
        now = tuple(inputs)
        if now == self.inputs:
            return
        for source in self.inputs:
            if source in inputs:
                del inputs[source]
            else:
                source.dependents.remove(self)
        for source in inputs:
            source.dependents.append(self)
        self.inputs = now


class Memo:
    def __init__(self) -> None:
        self._nodes: dict[_Key, _Node] = {}
        self._reading: dict[_Node, None] | None = None
        self._stable_marked: deque[tuple[_Node, int]] = deque()  # each with the date of its last change
        self._clock = 0  # dates the nodes
        self.revision = 0  # counts the changes to inputs
        self._final: dict[_Key, Any] | None = None  # the answers, once frozen

    @property
    def is_frozen(self) -> bool:
        return self._final is not None

    def freeze(self) -> None:
        """From now on no input changes. Answers are kept without what they depend on, which is quicker."""
        if self.is_frozen:
            return
        self._settle_stable()
        self._final = {key: node.value for key, node in self._nodes.items() if not node.marked}
        self._itself = self  # a cycle, or the answers would be freed one by one just before the command exits

    def ask(self, function: Callable[..., R], arguments: tuple[Any, ...]) -> R:
        node = self._nodes.get(key := (function, arguments))
        if node is None:
            node = self._nodes[key] = _Node(key)
        if self._reading is None:
            self._settle_stable()
            node.asked_at = self.revision
        else:
            self._reading[node] = None
        if node.marked:
            self._refresh(node)
        value: R = node.value
        return value

    def _refresh(self, node: _Node) -> None:
        if node.checked_at < 0 or self._inputs_changed(node):
            self._run(node)
        node.marked = False
        node.checked_at = self._clock

    def _inputs_changed(self, node: _Node) -> bool:
        for source in node.inputs:
            if source.marked:
                try:
                    self._refresh(source)
                except Exception:  # running the node raises it again, in the place that can handle it
                    return True
            if source.changed_at > node.checked_at:
                return True
        return False

    def _run(self, node: _Node) -> None:
        inputs: dict[_Node, None] = {}
        outer, self._reading = self._reading, inputs
        node.checked_at = -1
        try:
            value = node.key[0](self, *node.key[1])
        except BaseException:
            node.changed_at = -1
            raise
        finally:
            self._reading = outer
            node.depend_on(inputs)
        if node.changed_at < 0 or value != node.value:
            node.value, node.changed_at = value, self._clock

    def recheck(self, query: Callable[..., Any], *arguments: Hashable) -> None:
        """Run a query that looks at the outside world again, and mark what depends on it if its answer has changed."""
        assert not self.is_frozen
        node = self._nodes.get((_FUNCTIONS[query], arguments))
        if node is None:
            return
        changed_at = node.changed_at
        self._clock += 1
        self._run(node)
        node.marked, node.checked_at = False, self._clock
        if node.changed_at != changed_at:
            self.revision += 1
            self._mark_dependents(node)
            if self.revision % _SWEEP_EVERY == 0:
                self._sweep()

    def _mark_dependents(self, node: _Node) -> None:
        pending = [node]
        while pending:
            for dependent in pending.pop().dependents:
                if not dependent.marked:
                    dependent.marked = True
                    if dependent.key[0] in _STABLE:
                        self._stable_marked.append((dependent, dependent.changed_at))
                    else:
                        pending.append(dependent)

    def _settle_stable(self) -> None:
        while self._stable_marked:
            node, changed_at = self._stable_marked.popleft()
            if node.marked and node.dependents:
                with suppress(Exception):  # it then counts as changed, and raises again for whoever asks
                    self._refresh(node)
            if node.marked or node.changed_at != changed_at:
                # Another may have run meanwhile on what lay behind this one, so the change needs a later date.
                self._clock += 1
                self._mark_dependents(node)

    def _sweep(self) -> None:
        """Drop what nothing has needed lately, such as the look-up of a half-typed path."""
        horizon = self.revision - 16 * _SWEEP_EVERY
        unused = [node for node in self._nodes.values() if not node.dependents]
        while unused:
            node = unused.pop()
            if node.asked_at < max(horizon, 0):
                del self._nodes[node.key]
                for source in node.inputs:
                    source.dependents.remove(node)
                    if not source.dependents:
                        unused.append(source)


def query(function: Callable[[D, *A], R]) -> Callable[[D, *A], R]:
    """Remember a function of the project. Its other arguments are hashable, and cannot be given by keyword."""

    @wraps(function)
    def remembered(memo: D, /, *arguments: *A) -> R:
        key = function, arguments
        if (final := memo._final) is not None:
            answer: R = final.get(key, _UNKNOWN)
            if answer is _UNKNOWN:
                answer = final[key] = function(memo, *arguments)
            return answer
        node = memo._nodes.get(key)
        if node is None or node.marked or memo._reading is None:
            return memo.ask(function, arguments)
        memo._reading[node] = None  # the usual case, which is spared a call
        value: R = node.value
        return value

    _FUNCTIONS[remembered] = function
    return remembered


def stable_query(function: Callable[[D, *A], R]) -> Callable[[D, *A], R]:
    """A query on one file that an edit seldom changes, and that much depends on."""
    _STABLE.add(function)
    return query(function)
