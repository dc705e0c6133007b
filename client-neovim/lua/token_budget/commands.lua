--- :TokenBudget
local server = require('token_budget.server')
local status = require('token_budget.status')

local M = {}

-- The answers that open in a split, each with the key of its argument.
local ARGUMENT_OF = { context = 'agent', timeline = 'name', usage = 'since', diff = 'revisions', verify = 'revisions' }
local WORDS =
  vim.split('on off toggle reach status context timeline usage diff verify lost restore optimize extract undo restart', ' ')
local WHOLE_LIST = 10000 -- a buffer has room for it

local function complain(message)
  vim.notify('Token Budget: ' .. message, vim.log.levels.ERROR)
end

---@param client vim.lsp.Client
---@return table? answer
local function ask(client, name, options)
  local request = { command = 'tokenBudget.' .. name, arguments = { options } }
  local reply, failure = client:request_sync('workspace/executeCommand', request, 60000)
  if not reply or reply.err then
    return complain(reply and reply.err.message or failure or 'the server did not answer.')
  end
  return reply.result
end

local function describe(answer)
  local lines = { 'Concise mode: ' .. (answer.concise and 'on' or 'off'), 'Memory file: ' .. answer.memoryFile }
  if type(answer.lastToggled) == 'string' then
    table.insert(lines, 'Last toggled: ' .. answer.lastToggled)
  end
  for _, agent in ipairs(answer.agents) do
    table.insert(lines, ('%s: %s tokens on every turn'):format(agent.name, status.figure(agent)))
  end
  return vim.list_extend(lines, type(answer.damage) == 'string' and { answer.damage } or {})
end

local function reload(buffer)
  if not vim.uv.fs_stat(vim.api.nvim_buf_get_name(buffer)) then
    return vim.api.nvim_buf_delete(buffer, {})
  end
  local autoread = vim.bo[buffer].autoread
  vim.bo[buffer].autoread = true
  vim.cmd(('silent checktime %d'):format(buffer))
  vim.bo[buffer].autoread = autoread
end

--- The server has seen newer text on disk than a buffer without changes has, as after a move to that file.
function M.follow_disk(uri)
  local buffer = vim.uri_to_bufnr(uri)
  if vim.o.autoread and vim.api.nvim_buf_is_loaded(buffer) and not vim.bo[buffer].modified then
    vim.cmd(('silent! checktime %d'):format(buffer))
  end
end

--- A file without unsaved work changes on disk, where no action on save can touch it, and is then loaded again.
---@param client vim.lsp.Client
function M.concise(client, options)
  local saved = {}
  for buffer in pairs(client.attached_buffers) do
    if not vim.bo[buffer].modified then
      saved[vim.uri_from_bufnr(buffer)] = buffer
    end
  end
  local answer = ask(client, 'concise', vim.tbl_extend('force', options, { saved = vim.tbl_keys(saved), quiet = true }))
  if not answer then
    return
  end
  for _, uri in ipairs(answer.changed or {}) do
    if saved[uri] then
      reload(saved[uri])
    end
  end
  local lines = vim.list_extend(answer.messages or describe(answer), answer.unreachable)
  if #(answer.unreachedAgents or {}) > 0 then
    table.insert(lines, ':TokenBudget reach does that.')
  end
  vim.notify(table.concat(lines, '\n'), #answer.unreachable > 0 and vim.log.levels.WARN or vim.log.levels.INFO)
end

local function show(lines)
  vim.cmd(('botright %dnew'):format(math.min(#lines, math.floor(vim.o.lines / 2))))
  vim.bo.buftype, vim.bo.bufhidden, vim.bo.buflisted, vim.bo.modeline, vim.wo.wrap = 'nofile', 'wipe', false, false, false
  vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(table.concat(lines, '\n'), '\n'))
  vim.bo.modifiable = false
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = true })
end

--- Have the server edit files, and say what it did.
local function edit(client, name, options)
  local answer = ask(client, name, vim.tbl_extend('force', options, { quiet = true }))
  if type(answer) == 'table' and (answer.message or '') ~= '' then
    vim.notify(answer.message .. (type(answer.undo) == 'table' and ' :TokenBudget undo takes all of it back.' or ''))
  end
end

--- Any other code action.
---@param client vim.lsp.Client
function M.apply(client, options)
  edit(client, 'apply', options)
end

--- What the current buffer has lost since HEAD.
---@param client vim.lsp.Client
function M.lost(client, options)
  local answer = ask(client, 'sinceHead', { uri = options.uri, quiet = true })
  return answer and require('token_budget.lost').list(answer, function(only)
    edit(client, 'restore', { uri = options.uri, only = only })
  end)
end

--- One item of Optimize, as a code action. It may lack its condition.
---@param client vim.lsp.Client
function M.saving(client, options)
  if not options.asks then
    return edit(client, 'optimize', options)
  end
  vim.ui.input({ prompt = 'When is this text needed? ' }, function(when)
    if when and when ~= '' then
      options.items[1].when = when
      edit(client, 'optimize', options)
    end
  end)
end

local function optimize(client, uri, generated)
  local answer = ask(client, 'optimize', { uri = uri, limit = WHOLE_LIST, generated = generated })
  if not answer then
    return
  end
  local entries = vim.tbl_map(function(item)
    local unit = item.per_turn > item.per_run and 'turn' or 'run'
    local decision = item.automatic and 'Automatic.' or item.decision
    local saves = type(item.work) == 'string' and item.saves or ('%d a %s'):format(item['per_' .. unit], unit)
    local text = ('%s: %s. %s'):format(saves, item.title, decision)
    return { filename = vim.fs.joinpath(vim.uri_to_fname(answer.rootUri), item.path), lnum = item.line, text = text }
  end, answer.items)
  vim.fn.setqflist({}, ' ', { title = 'Token Budget: tokens saved', items = entries })
  if answer.in_generated_files > 0 then
    vim.notify(('Left out: %d in generated files. Add --generated.'):format(answer.in_generated_files))
  end
  return #entries > 0 and vim.cmd.copen() or #entries == 0 and vim.notify('Nothing here would lower the cost.')
end

--- From "--when the build fails --to rule --paths a/** b/** --force".
local function extract_options(words)
  local values, flag = { when = {}, to = {}, paths = {} }, 'when'
  for _, word in ipairs(words) do
    if vim.startswith(word, '--') then
      flag = word:sub(3)
      values[flag] = values[flag] or {}
    else
      table.insert(values[flag], word)
    end
  end
  local when, to = table.concat(values.when, ' '), table.concat(values.to, ' ')
  return { when = when, to = to, paths = values.paths, force = values.force ~= nil }
end

local function extract(client, call)
  local lines = call.range > 0 and ('%d-%d'):format(call.line1, call.line2) or tostring(call.line1)
  local request = { uri = vim.uri_from_bufnr(0), lines = lines, write = true }
  edit(client, 'extract', vim.tbl_extend('force', extract_options(vim.list_slice(call.fargs, 2)), request))
end

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local arguments = call.fargs
  local word, name = arguments[1] or 'status', arguments[2]
  if not vim.list_contains(WORDS, word) then
    return complain(('unknown word "%s". Use one of: %s.'):format(word, table.concat(WORDS, ', ')))
  elseif word == 'restart' then
    return server.restart()
  end
  local client = server.ready_client()
  if not client then
    return complain('the server is not running. See :checkhealth token_budget.')
  end
  local uri = (status.current() or {}).rootUri or vim.uri_from_fname(server.here())
  if word == 'optimize' then
    return optimize(client, uri, name == '--generated')
  elseif word == 'extract' then
    return extract(client, call)
  elseif word == 'lost' then
    return M.lost(client, { uri = vim.uri_from_bufnr(0) })
  elseif word == 'restore' then
    return edit(client, 'restore', { uri = vim.uri_from_bufnr(0) })
  elseif word == 'undo' then
    return edit(client, 'undo', { uri = uri })
  elseif ARGUMENT_OF[word] then
    local options = { uri = uri, format = 'text', detail = 'standard', limit = WHOLE_LIST }
    options[ARGUMENT_OF[word]] = ARGUMENT_OF[word] == 'revisions' and name and { name } or name
    local answer = ask(client, word, options)
    return answer and show(answer.lines)
  end
  M.concise(client, word == 'reach' and { reach = true, uri = uri } or { state = word, uri = uri })
end

---@param typed string
---@return string[]
function M.complete(typed)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, typed)
  end, WORDS)
end

return M
