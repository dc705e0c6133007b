local status = require('token_budget.status')

return {
  --- The server's last status for the current buffer's project, or nil.
  status = status.current,
  --- Such as "concise off · 1,204 tokens", after the project's name if Neovim works elsewhere.
  --- Empty where there is no instruction file.
  statusline = status.line,
}
