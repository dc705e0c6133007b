"""Guard: make a read conditional on the file not being in context yet."""
