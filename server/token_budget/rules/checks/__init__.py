"""One rule a file. The file's name is the rule's id, and its docstring is the text of `token-budget explain`."""
