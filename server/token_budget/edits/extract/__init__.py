"""Extract: move text verbatim to a reference, and leave one line that says when to read it."""
