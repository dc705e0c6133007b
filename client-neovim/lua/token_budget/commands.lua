--- :TokenBudget
local server = require('token_budget.server')
local status = require('token_budget.status')

local M = {}

-- The answers that open in a split, each with the key of its argument.
local ARGUMENT_OF = { context = 'agent', timeline = 'name', usage = 'since', diff = 'revisions', verify = 'revisions' }
local WORDS = vim.split(
  'on off toggle reach status context timeline usage diff verify lost restore optimize trim extract undo restart',
  ' '
)
local WHOLE_LIST = 10000 -- a buffer has room for it

local function complain(message)
  vim.notify('Token Budget: ' .. message, vim.log.levels.ERROR)
end

---@param client vim.lsp.Client
local function request(client, name, options)
  local command = { command = 'tokenBudget.' .. name, arguments = { options } }
  return client:request_sync('workspace/executeCommand', command, 60000)
end

---@param client vim.lsp.Client
---@return table? answer
local function ask(client, name, options)
  local reply, failure = request(client, name, options)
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

--- Goes on only if the user wants to move the standing rules that an item takes along.
local function with_consent(rules, go_on)
  if #rules == 0 then
    return go_on()
  end
  local lead = 'The agent would see these standing rules only when it reads the moved text:\nLine '
  vim.ui.select({ 'Move it anyway', 'Cancel' }, { prompt = lead .. table.concat(rules, '\nLine ') }, function(_, number)
    return number == 1 and go_on()
  end)
end

--- One item of Optimize, as a code action. It may lack its condition.
---@param client vim.lsp.Client
function M.saving(client, options)
  local function apply()
    with_consent(options.rules or {}, function()
      edit(client, 'optimize', options)
    end)
  end
  if not options.asks then
    return apply()
  end
  vim.ui.input({ prompt = 'When is this text needed? ' }, function(when)
    if when and when ~= '' then
      options.items[1].when = when
      apply()
    end
  end)
end

local function describe_saving(item)
  local unit = item.per_turn > item.per_run and 'turn' or 'run'
  local saves = type(item.work) == 'string' and item.saves or ('%d a %s'):format(item['per_' .. unit], unit)
  local verdict = item.automatic and 'Automatic.'
    or item.recommended and 'Recommended. ' .. item.evidence
    or 'For you to judge. ' .. item.decision
  return ('%s: %s. %s'):format(saves, item.title, verdict)
end

local function optimize(client, uri, generated)
  local answer = ask(client, 'optimize', { uri = uri, limit = WHOLE_LIST, generated = generated })
  if not answer then
    return
  end
  local entries = {}
  local function add(place, text, type)
    local filename = vim.fs.joinpath(vim.uri_to_fname(answer.rootUri), place.path)
    table.insert(entries, { filename = filename, lnum = place.line, text = text, type = type })
  end
  for _, found in ipairs(answer.errors or {}) do
    add(found, found.message, 'E')
  end
  for _, item in ipairs(answer.items) do
    add(item, describe_saving(item))
  end
  vim.fn.setqflist({}, ' ', { title = 'Token Budget: tokens saved', items = entries })
  if answer.in_generated_files > 0 then
    vim.notify(('Left out: %d in generated files. Add --generated.'):format(answer.in_generated_files))
  end
  if #answer.items == 0 then
    vim.notify("No edit of Token Budget's would lower the cost. :TokenBudget trim writes a work order for your agent.")
  end
  return #entries > 0 and vim.cmd.copen()
end

--- Show the work order for an agent, and copy it.
local function trim(client, uri, file)
  local answer = ask(client, 'brief', { uri = uri, file = file, format = 'text' })
  if not answer then
    return
  end
  show(answer.lines)
  vim.wo.wrap, vim.wo.linebreak, vim.bo.syntax = true, true, 'markdown'
  local has_clipboard = vim.fn.has('clipboard') == 1
  vim.fn.setreg(has_clipboard and '+' or '"', answer.lines, 'l')
  local place = has_clipboard and 'on the clipboard' or 'in the unnamed register, as Neovim has no clipboard here'
  vim.notify(('The work order is %s. Paste it into your coding agent.'):format(place))
end

--- In a command or a skill, the user chooses between it and the project, unless they have named a file.
local function choose_and_trim(client, uri, name)
  if name then
    return trim(client, uri, vim.uri_from_fname(vim.fs.abspath(name == '%' and server.here() or name)))
  end
  local reply = vim.bo.buftype == '' and request(client, 'brief', { uri = uri, file = vim.uri_from_bufnr(0) })
  local file = reply and reply.result and reply.result.command
  if type(file) ~= 'string' then
    return trim(client, uri)
  end
  vim.ui.select({ 'This file: ' .. file, 'The project' }, { prompt = 'What should the agent trim?' }, function(_, number)
    return number and trim(client, uri, number == 1 and file or nil)
  end)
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
  local place = { uri = vim.uri_from_bufnr(0), lines = lines, write = true }
  edit(client, 'extract', vim.tbl_extend('force', extract_options(vim.list_slice(call.fargs, 2)), place))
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
  elseif word == 'trim' then
    return choose_and_trim(client, uri, name)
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
