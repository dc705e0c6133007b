local server = require('token_budget.server')

local function handled_by(name)
  return function(command, context)
    require('token_budget.commands')[name](vim.lsp.get_client_by_id(context.client_id), command.arguments[1])
  end
end

---@type vim.lsp.Config
return {
  cmd = server.start,
  filetypes = { 'markdown', 'toml', 'yaml' },
  root_dir = server.root_dir,
  handlers = {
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
  },
}
