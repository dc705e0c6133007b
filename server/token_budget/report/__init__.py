"""The answers of the queries, laid out for people: as lines of text, or as a page."""
