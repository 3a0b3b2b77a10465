---The changes as a quickfix list, which stays current as they are kept and reverted.
local client = require('emend.client')
local marks = require('emend.changes.marks')
local message = require('emend.message')
local text = require('emend.text')

local M = {}

local title = 'emend: changes'

---@type integer?
local list_id

---@param lines? string
---@return integer count
---@return string first the first that is not blank
local function summarize(lines)
  local count = (lines or '') ~= '' and #text.to_lines(lines) or 0
  local first = ((lines or ''):match('%S[^\n]*') or ''):sub(1, 200):gsub('%s+', ' ')
  return count, message.fit(message.one_line(first), 40)
end

---@param file emend.ChangedFile
---@return string
local function what_happened(file)
  return file.created and 'new file, '
    or file.deleted and 'deleted file, '
    or file.moved_from and ('moved from %s, '):format(message.path(file.moved_from))
    or ''
end

---@param file emend.ChangedFile
---@param hunk? emend.Hunk
---@return vim.quickfix.entry
local function item(file, hunk)
  local words = what_happened(file) .. 'no line changed'
  if hunk then
    local added, first_added = summarize(hunk.new)
    local removed, first_removed = summarize(hunk.old)
    local sample = added > 0 and first_added or first_removed
    words = ('%s+%d -%d  %s  (%s)'):format(
      what_happened(file),
      added,
      removed,
      sample,
      marks.origin(hunk)
    )
  end
  return {
    filename = file.file_path,
    lnum = hunk and hunk.line or 1,
    text = words,
    user_data = { emend = { file_path = file.file_path, hunk_id = hunk and hunk.id } },
  }
end

---@param files emend.ChangedFile[]
---@return vim.quickfix.entry[]
local function items(files)
  local found = {}
  for _, file in ipairs(files) do
    found[#found + 1] = not (file.hunks or {})[1] and item(file) or nil
    for _, hunk in ipairs(file.hunks or {}) do
      found[#found + 1] = item(file, hunk)
    end
  end
  return found
end

---@return boolean
local function list_exists()
  return list_id ~= nil and vim.fn.getqflist({ id = list_id }).id == list_id
end

---@param files emend.ChangedFile[]
function M.refresh(files)
  if not list_exists() then
    return
  end
  local list, fresh = vim.fn.getqflist({ id = list_id, idx = 0, winid = 0 }), items(files)
  local cursor = list.winid ~= 0 and vim.api.nvim_win_get_cursor(list.winid)
  vim.fn.setqflist({}, 'r', { id = list_id, items = fresh, idx = math.min(list.idx, #fresh) })
  if cursor then
    vim.fn.win_execute(list.winid, ('call cursor(%d, %d)'):format(cursor[1], cursor[2] + 1))
  end
end

function M.open()
  client.execute_as_user('changes', {}, function(result)
    local files = result.files or {}
    if not files[1] then
      message.show('no changes by agents are left to keep or revert')
      return
    end
    local is_current = list_exists() and vim.fn.getqflist({ id = 0 }).id == list_id
    local fresh = items(files)
    vim.fn.setqflist({}, is_current and 'r' or ' ', { title = title, items = fresh })
    list_id = vim.fn.getqflist({ id = 0 }).id
    vim.cmd('botright copen ' .. math.min(#fresh, 10))
  end)
end

---The change that a line of the current window lists, if that is the quickfix window.
---@param line integer
---@return { file_path: string, hunk_id?: string }?
function M.entry_at(line)
  local entry = vim.fn.win_gettype() == 'quickfix'
    and vim.fn.getqflist({ idx = line, items = 0 }).items[1]
  return entry and type(entry.user_data) == 'table' and entry.user_data.emend or nil
end

return M
