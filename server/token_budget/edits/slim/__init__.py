"""Slim: choose the extractions that bring bodies under their limit, or down by a target."""
