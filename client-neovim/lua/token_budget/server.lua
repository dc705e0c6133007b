--- Starting the server: one for each repository.
local M = {}

local NAME = 'token_budget'
local SIGNS = { 'token-budget-config.yml', '.specify', '.claude', '.agents', 'AGENTS.md', 'CLAUDE.md', 'GEMINI.md' }
local said_missing = false

M.INSTALL = 'Install it with `uv tool install` or `pipx install` and the path of the Token Budget repository.'

--- The program that would be run.
---@return string
function M.program()
  local cmd = (vim.lsp.config[NAME] or {}).cmd
  return type(cmd) == 'table' and cmd[1] or 'token-budget'
end

--- The repository around a path; without one, the outermost folder below home that has an agent's files.
---@param path string
---@return string?
function M.root_of(path)
  local repository = vim.fs.root(path, '.git')
  if repository then
    return repository
  end
  local signs = vim.fs.find(SIGNS, { path = path, upward = true, stop = vim.uv.os_homedir(), limit = math.huge })
  return vim.fs.dirname(signs[#signs])
end

---@param buffer integer
---@param on_dir fun(root: string?)
function M.root_dir(buffer, on_dir)
  local path = vim.fs.normalize(vim.api.nvim_buf_get_name(buffer))
  local is_ours = vim.bo[buffer].filetype == 'markdown'
    or path:find('/commands/.*%.toml$')
    or path:find('token%-budget.*config%.yml$')
  if path == '' or not is_ours then
    return
  end
  if vim.fn.executable(M.program()) == 1 then
    on_dir(M.root_of(path))
  elseif not said_missing then
    said_missing = true
    local message = 'Token Budget: %s was not found. %s Then run :TokenBudget restart.'
    vim.notify(message:format(M.program(), M.INSTALL), vim.log.levels.ERROR)
  end
end

---@param dispatchers vim.lsp.rpc.Dispatchers
function M.start(dispatchers)
  local function on_exit(code, signal)
    if code ~= 0 or (signal ~= 0 and signal ~= 15) then
      vim.schedule(function()
        vim.notify('Token Budget: the server has stopped. Run :TokenBudget restart.', vim.log.levels.ERROR)
      end)
    end
    dispatchers.on_exit(0, 0) -- or Neovim would say it a second time
  end
  return vim.lsp.rpc.start({ 'token-budget', 'serve' }, vim.tbl_extend('force', dispatchers, { on_exit = on_exit }))
end

--- The server of the current buffer, or else of the project around it, which ends at the file's own repository.
---@return vim.lsp.Client?
function M.client()
  local attached = vim.lsp.get_clients({ name = NAME, bufnr = 0 })[1]
  if attached then
    return attached
  end
  local here, found, rootless = M.here() .. '/', nil, nil
  local repository = vim.fs.root(M.here(), '.git') or ''
  for _, client in ipairs(vim.lsp.get_clients({ name = NAME })) do
    local root = client.root_dir
    if not root then
      rootless = client
    elseif vim.startswith(here, root .. '/') and #root >= #repository and (not found or #root > #found.root_dir) then
      found = client
    end
  end
  return found or (rootless and not M.root_of(M.here()) and rootless or nil)
end

--- Like `client`, but starts the server if no instruction file was opened yet.
--- With no sign of a project it gets no root, or it would take any folder for one.
---@return vim.lsp.Client?
function M.ready_client()
  if not M.client() and vim.fn.executable(M.program()) == 1 then
    local config = vim.tbl_extend('force', vim.lsp.config[NAME], {})
    config.root_dir = M.root_of(M.here())
    vim.lsp.start(config, { attach = false })
    vim.wait(10000, function()
      return M.client() ~= nil
    end)
  end
  return M.client()
end

--- The current file, or the working folder.
---@return string
function M.here()
  local path = vim.bo.buftype == '' and vim.api.nvim_buf_get_name(0) or ''
  return vim.fs.normalize(path ~= '' and path or vim.fn.getcwd())
end

function M.restart()
  said_missing = false
  for _, client in ipairs(vim.lsp.get_clients({ name = NAME })) do
    client:stop()
  end
  vim.wait(5000, function()
    return #vim.lsp.get_clients({ name = NAME }) == 0
  end)
  vim.lsp.enable(NAME)
  vim.cmd.doautoall('nvim.lsp.enable FileType')
end

return M
