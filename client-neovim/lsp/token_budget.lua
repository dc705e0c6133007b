local server = require('token_budget.server')

---@type vim.lsp.Config
return {
  cmd = server.start,
  filetypes = { 'markdown', 'toml', 'yaml' },
  root_dir = server.root_dir,
  handlers = {
    ['tokenBudget/status'] = require('token_budget.status').receive,
    ['tokenBudget/projectClosed'] = require('token_budget.status').forget,
  },
  commands = {
    ['tokenBudget.concise'] = function(command, context)
      require('token_budget.commands').concise(vim.lsp.get_client_by_id(context.client_id), command.arguments[1])
    end,
    ['tokenBudget.optimize'] = function(command, context)
      require('token_budget.commands').saving(vim.lsp.get_client_by_id(context.client_id), command.arguments[1])
    end,
  },
}
