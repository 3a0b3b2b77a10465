---:Emend keep and :Emend revert: from the cursor, a range or a word to the server's arguments.
local api = vim.api
local client = require('emend.client')
local documents = require('emend.documents')
local message = require('emend.message')
local quickfix = require('emend.changes.quickfix')

local M = {}

M.scopes = { 'hunk', 'file', 'turn', 'all' }

---The file that the user means: the named one, or the one that the current window is about.
---@param name string
---@return string? path
function M.file_path(name)
  local entry = quickfix.entry_at(vim.fn.line('.'))
  local path = name ~= '' and vim.fn.fnamemodify(name, ':p')
    or entry and entry.file_path
    or vim.b.emend_base_of
    or documents.track(api.nvim_get_current_buf()) and api.nvim_buf_get_name(0)
  if not path then
    message.warn('this window shows no file')
  end
  return path or nil
end

---@param first integer
---@param last integer
---@return table? arguments
local function in_lines(first, last)
  local entry = quickfix.entry_at(first)
  if entry and first == last then
    return entry.hunk_id and { hunk_id = entry.hunk_id } or { file_path = entry.file_path }
  elseif entry then
    local entries = vim.list_slice(vim.fn.getqflist(), first, last)
    return {
      files = vim.tbl_map(function(item)
        local listed = item.user_data.emend
        return { file_path = listed.file_path, line = listed.hunk_id and item.lnum }
      end, entries),
    }
  elseif not documents.track(api.nvim_get_current_buf()) then
    message.warn('put the cursor on a change, in a file or in the list of :Emend changes')
    return nil
  end
  -- Lines that were removed from the end stand after the last one, and are marked on it.
  last = last == vim.fn.line('$') and last + 1 or last
  return { file_path = api.nvim_buf_get_name(0), line = first, end_line = last }
end

---@param invocation emend.Invocation
---@return table? arguments
local function arguments(invocation)
  local scope, name = invocation.rest:match('^(%S*)%s*(.*)$')
  if scope == '' or invocation.rest == 'hunk' then
    return in_lines(invocation.first_line, invocation.last_line)
  elseif invocation.has_range then
    message.warn(('give a range or %q, and not both'):format(scope))
  elseif scope == 'file' then
    local path = M.file_path(name)
    return path and { file_path = path }
  elseif invocation.rest == 'turn' then
    return { turn = 'last' }
  elseif invocation.rest == 'all' then
    return { all = true }
  else
    message.warn(('%q is none of %s'):format(invocation.rest, table.concat(M.scopes, ', ')))
  end
  return nil
end

---@param command 'keep'|'revert'
---@param invocation emend.Invocation
function M.run(command, invocation)
  local args = arguments(invocation)
  if args then
    client.execute_as_user(command, args, function(result)
      local done = command == 'keep' and 'kept ' or 'reverted '
      local more = (result.hunks or 0) > 0 and result.message and '. ' .. result.message or ''
      message.show(done .. message.count(result.hunks or 0, 'change') .. more)
    end)
  end
end

return M
