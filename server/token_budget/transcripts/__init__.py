"""The agents' own records of their sessions, as events. They are only read, and their text is never kept."""
