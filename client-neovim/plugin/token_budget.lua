vim.filetype.add({
  extension = { mdc = 'markdown' },
  filename = { ['.clinerules'] = 'markdown', ['.cursorrules'] = 'markdown', ['.windsurfrules'] = 'markdown' },
})

vim.api.nvim_create_user_command('TokenBudget', function(call)
  require('token_budget.commands').run(call)
end, {
  nargs = '*',
  range = true,
  desc = 'Concise mode, and where the tokens go',
  complete = function(typed)
    return require('token_budget.commands').complete(typed)
  end,
})
