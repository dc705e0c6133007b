--- The status that the server last sent for each project.
local server = require('token_budget.server')

local M = {}

---@type table<vim.lsp.Client, table<string, table>> by the project's root
local statuses = setmetatable({}, { __mode = 'k' })

local function store(context, root, status)
  local client = vim.lsp.get_client_by_id(context.client_id)
  if client then
    statuses[client] = statuses[client] or {}
    statuses[client][vim.fs.normalize(root)] = status
    if status then
      vim.api.nvim_exec_autocmds('User', { pattern = 'TokenBudgetStatus', data = status, modeline = false })
    end
    vim.cmd('redrawstatus!')
  end
end

---@type lsp.Handler
function M.receive(_, status, context)
  store(context, status.root, status)
end

---@type lsp.Handler
function M.forget(_, closed, context)
  store(context, closed.root, nil)
end

--- That of the innermost project around the current buffer.
---@return table?
function M.current()
  local here, nearest, found = server.here() .. '/', 0, nil
  for root, status in pairs(statuses[server.client() or M] or {}) do
    if vim.startswith(here, root .. '/') and #root > nearest then
      nearest, found = #root, status
    end
  end
  return found
end

--- The name of a project's folder.
---@return string
function M.name(status)
  return vim.fs.basename(vim.fs.normalize(status.root))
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
  local is_elsewhere = not vim.startswith(vim.fs.normalize(vim.fn.getcwd()) .. '/', vim.fs.normalize(status.root) .. '/')
  return (is_elsewhere and M.name(status) .. ': ' or '') .. 'concise ' .. (status.concise and 'on' or 'off') .. problem .. cost
end

return M
