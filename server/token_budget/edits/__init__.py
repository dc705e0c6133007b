"""Edits: a project in, a `Change` out. Nothing here writes."""
