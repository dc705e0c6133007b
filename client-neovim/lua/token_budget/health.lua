--- :checkhealth token_budget
local M = {}

function M.check()
  vim.health.start('Token Budget')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed.')
  end
  local server = require('token_budget.server')
  local program = vim.fn.exepath(server.program())
  if program == '' then
    return vim.health.error(server.program() .. ' was not found.', server.INSTALL)
  end
  local version = vim.system({ program, '--version' }, { text = true }):wait(30000)
  if version.code ~= 0 then
    return vim.health.error(program .. ' does not run: ' .. (version.stderr or ''), server.INSTALL)
  end
  vim.health.ok(('%s (%s)'):format(vim.trim(version.stdout), program))
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('token_budget') then
    vim.health.warn('The server is not enabled.', "Add vim.lsp.enable('token_budget') to your configuration.")
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = 'token_budget' })) do
    vim.health.ok('Running for ' .. (client.root_dir or 'files outside any project'))
  end
end

return M
