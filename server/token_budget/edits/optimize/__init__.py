"""Optimize: every edit that would lower the cost, in one ranked list."""
