# A folder with its own settings is a project of its own. So these samples do not count as this repository's instructions.
