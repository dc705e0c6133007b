"""Inline: put a reference's text back in place of the line that points to it."""
