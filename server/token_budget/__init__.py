"""Token Budget: the cost of the markdown that instructs coding agents."""

__version__ = "0.2.0"
