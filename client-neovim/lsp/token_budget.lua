local server = require('token_budget.server')

local function handled_by(name)
  return function(command, context)
    require('token_budget.commands')[name](vim.lsp.get_client_by_id(context.client_id), command.arguments[1])
  end
end

--- Neovim 0.12's own handler does nothing in a buffer that has been edited.
local function refresh_lenses(_, _, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  for buffer in pairs(vim.lsp.codelens.is_enabled and client and client.attached_buffers or {}) do
    if vim.lsp.codelens.is_enabled({ bufnr = buffer }) then
      vim.lsp.codelens.enable(false, { bufnr = buffer })
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    end
  end
  return vim.NIL
end

---@type vim.lsp.Config
return {
  cmd = server.start,
  filetypes = { 'markdown', 'toml', 'yaml' },
  root_dir = server.root_dir,
  handlers = {
    ['workspace/codeLens/refresh'] = refresh_lenses,
    ['tokenBudget/status'] = require('token_budget.status').receive,
    ['tokenBudget/projectClosed'] = require('token_budget.status').forget,
    ['tokenBudget/newerOnDisk'] = function(_, file)
      require('token_budget.commands').follow_disk(file.uri)
    end,
  },
  commands = {
    ['tokenBudget.concise'] = handled_by('concise'),
    ['tokenBudget.optimize'] = handled_by('saving'),
    ['tokenBudget.apply'] = handled_by('apply'),
    ['tokenBudget.sinceHead'] = handled_by('lost'),
  },
}
