--- What a file has lost since HEAD: the list, and the old text beside the new.
local M = {}

--- In a tab page of its own, so that no window of the user's is left in diff mode.
local function compare(file, answer, entry, restore)
  vim.cmd(('tab sbuffer %d'):format(file))
  local tab, new = vim.api.nvim_get_current_tabpage(), vim.api.nvim_get_current_win()
  vim.api.nvim_win_set_cursor(new, { math.min(entry.line_now, vim.api.nvim_buf_line_count(file)), 0 })
  vim.cmd('diffthis | leftabove vnew')
  vim.bo.buftype, vim.bo.bufhidden, vim.bo.buflisted, vim.bo.modeline = 'nofile', 'wipe', false, false
  vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split((answer.before:gsub('\r?\n$', '')), '\r?\n'))
  vim.bo.modifiable, vim.bo.syntax = false, vim.bo[file].filetype
  vim.wo[0][0].winbar = 'HEAD · r restores the statement · q closes'
  vim.wo[new][0].winbar = 'Now'
  vim.cmd.diffthis()
  vim.api.nvim_win_set_cursor(0, { math.min(entry.line, vim.api.nvim_buf_line_count(0)), 0 })
  local function close()
    vim.cmd('diffoff!')
    if vim.api.nvim_win_is_valid(new) then
      vim.wo[new][0].winbar = ''
    end
    vim.cmd(#vim.api.nvim_list_tabpages() > 1 and 'tabclose! ' .. vim.api.nvim_tabpage_get_number(tab) or 'close')
  end
  vim.keymap.set('n', 'q', close, { buffer = true })
  vim.keymap.set('n', 'r', function()
    close()
    restore({ entry.id })
  end, { buffer = true })
end

---@param answer table of tokenBudget.sinceHead, for the current buffer
---@param restore fun(only: string[])
function M.list(answer, restore)
  if #answer.items == 0 then
    return vim.notify(answer.path .. ' has lost no statement since HEAD.')
  end
  local file, all = vim.api.nvim_get_current_buf(), {}
  vim.ui.select(vim.list_extend(vim.list_slice(answer.items), { all }), {
    prompt = ('%s: %s'):format(answer.path, answer.summary),
    format_item = function(entry)
      return entry == all and 'Restore all' or ('%s  [%s]'):format((entry.text:gsub('%s+', ' ')), entry.detail)
    end,
  }, function(entry)
    if entry and entry.id then
      compare(file, answer, entry, restore)
    elseif entry then
      restore({})
    end
  end)
end

return M
