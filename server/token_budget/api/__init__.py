"""Requests and their results. The command line and the server only adapt these; a result is the JSON that both give."""
