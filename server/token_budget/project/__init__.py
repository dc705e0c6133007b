"""A project: its files and settings, and the memo that remembers answers about them. It never calls the OS."""
