- id: token-budget
  name: token-budget
  description: Check the markdown that instructs coding agents.
  entry: token-budget check
  language: python
  # An edit to one file can change the verdict on another, so the whole project is checked.
  pass_filenames: false
  files: '(?i)(\.(md|mdc|markdown|txt|toml)|(^|/)\.[a-z]+rules|(token-budget|local)-config\.yml|(extension|preset)\.yml|openai\.yaml|(settings(\.local)?|plugin|marketplace|gemini-extension|hooks|opencode|kilo|skills-lock|manifest|baseline)\.jsonc?)$'
