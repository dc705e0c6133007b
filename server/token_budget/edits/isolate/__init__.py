"""Isolate: run some steps of a pipeline in a subagent, whose context is dropped when it returns."""
