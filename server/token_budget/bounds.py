"""Hard limits that keep any input quick to handle. docs/reliability.md states them for users."""

FILE_BYTES = 8 * 1024 * 1024
SETTINGS_BYTES = 256 * 1024
BLANK_RUN = 400_000  # the tokenizer's regex engine ends the process on a run of a million
QUOTE_DEPTH = 100
FRONT_MATTER_DEPTH = 50
FRONT_MATTER_VALUES = 10_000
NAMES = 5_000  # of files, and of commands, that are analysed in one file
IMPORTS = 1_000  # expansions for one agent's always-on text
RUN_LOADS = 20_000  # in one run; only subagents that start subagents can multiply to that
PICKS = 200  # files among which one read by a pattern chooses
RUN_COMMANDS = 100  # the commands of a longer run are checked in it, and not as runs of their own
COMPARED_FILES = 32  # earlier files of its contexts in which a file's passages are looked for
TRANSCRIPT_LINE = 8 * 2**20  # bytes; a longer record is skipped
USUAL_COMMITS = 200  # that stand for the tasks of a project
TRIALS = 50  # edits to memory that `optimize` tries out
