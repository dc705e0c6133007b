"""Questions about a project. The answers are the JSON that both front ends give."""

from typing import Any

Answer = dict[str, Any]

DEFAULT_LIMIT = 20
DETAILS = ("summary", "standard", "full")
