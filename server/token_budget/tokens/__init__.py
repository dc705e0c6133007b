"""Token counters and their cache."""
