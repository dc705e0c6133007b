"""Share: keep one copy of a repeated passage in a reference."""
