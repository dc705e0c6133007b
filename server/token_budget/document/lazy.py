"""`functools.cached_property` without the lock that it takes on each first use before Python 3.12."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as lazy
else:

    class lazy:
        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute = compute

        def __get__(self, instance: Any, _: type | None = None) -> Any:
            value = instance.__dict__[self._compute.__name__] = self._compute(instance)
            return value


__all__ = ["lazy"]
