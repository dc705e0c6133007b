--- The status that the server last sent for each project.
local server = require('token_budget.server')

local M = {}

---@type table<vim.lsp.Client, table<string, table>> by the project's root
local statuses = setmetatable({}, { __mode = 'k' })

---@type lsp.Handler
function M.receive(_, status, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  if client then
    statuses[client] = statuses[client] or {}
    statuses[client][vim.fs.normalize(status.root)] = status
    vim.api.nvim_exec_autocmds('User', { pattern = 'TokenBudgetStatus', data = status, modeline = false })
    vim.cmd('redrawstatus!')
  end
end

--- That of the innermost project around the current buffer.
---@return table?
function M.current()
  local here, nearest, found = server.here() .. '/', -1, nil
  for root, status in pairs(statuses[server.client() or M] or {}) do
    local nearness = vim.startswith(here, root .. '/') and #root or 0
    if nearness > nearest then
      nearest, found = nearness, status
    end
  end
  return found
end

--- An agent's always-on tokens, as in "≥1,204".
---@return string
function M.figure(agent)
  local digits = tostring(agent.tokens):reverse():gsub('(%d%d%d)', '%1,'):reverse():gsub('^,', '')
  return (agent.atLeast and '≥' or '') .. digits
end

---@return string
function M.line()
  local status = M.current()
  if not status or status.instructionFiles == 0 then
    return ''
  end
  local problem = (type(status.damage) == 'string' and ' (damaged)')
    or (status.unsaved and ' (unsaved)')
    or (#status.unreachable > 0 and ' (unreachable)')
    or ''
  local cost = status.agents[1] and (' · %s tokens'):format(M.figure(status.agents[1])) or ''
  return 'concise ' .. (status.concise and 'on' or 'off') .. problem .. cost
end

return M
