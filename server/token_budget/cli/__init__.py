"""The command line. Each command's module is imported only when it runs, and none but `serve` imports pygls."""
