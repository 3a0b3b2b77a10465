---The two buffers that show one file of a review, and what the user has made of the second.
local api = vim.api
local documents = require('emend.documents')
local message = require('emend.message')
local scratch = require('emend.scratch')
local text = require('emend.text')

local M = {}

---@class emend.ReviewFile
---@field uri string
---@field label string
---@field newLabel? string
---@field kind 'edit'|'create'|'delete'|'move'
---@field before? string
---@field after? string
---@field sides? { before: integer, after: integer } its buffers, once it has been shown
---@field edited? string the proposal as the user has changed it
---@field dropped? boolean

---Brings `edited` up to date with the proposal's buffer, while there is one.
---@param file emend.ReviewFile
local function collect_edit(file)
  if not (file.sides and api.nvim_buf_is_loaded(file.sides.after)) then
    return
  end
  local lines = api.nvim_buf_get_lines(file.sides.after, 0, -1, true)
  local joined = table.concat(lines, '\n')
  local ends_bare = joined == '' or (file.after or ''):find('[^\n]', -1)
  local is_edited = not vim.deep_equal(lines, text.to_lines(file.after))
  file.edited = is_edited and joined .. (ends_bare and '' or '\n') or nil
end

---@param file emend.ReviewFile
local function make_editable(file)
  local buf = file.sides.after
  vim.bo[buf].modifiable, vim.bo[buf].buftype, vim.bo[buf].modified = true, 'acwrite', false
  local function on(event, callback)
    api.nvim_create_autocmd(event, { buffer = buf, callback = callback })
  end
  on('BufWriteCmd', function()
    vim.bo[buf].modified = false
    message.show('writing does not accept; use :Emend accept')
  end)
  on('BufUnload', function()
    collect_edit(file)
  end)
  -- :edit! brings back the agent's proposal.
  on('BufReadCmd', function()
    scratch.fill(buf, text.to_lines(file.after))
  end)
end

---Creates the file's buffers, unless it has them.
---@param file emend.ReviewFile
---@return { before: integer, after: integer }
function M.load(file)
  if file.sides then
    return file.sides
  end
  local label = file.newLabel or file.label
  file.sides = {
    before = scratch.create(text.to_lines(file.before), 'current/' .. file.label),
    after = scratch.create(text.to_lines(file.after), 'proposed/' .. label),
  }
  local document = not file.newLabel and documents.find(file.uri)
  for _, buf in pairs(file.sides) do
    if (file.after or ''):find('\n[\t ]') then
      vim.bo[buf].expandtab = not file.after:find('\n\t')
    end
    scratch.imitate(buf, label, document and document.buf or nil)
  end
  if file.kind ~= 'delete' then
    make_editable(file)
  end
  return file.sides
end

---@param files emend.ReviewFile[]
function M.collect_edits(files)
  vim.iter(files):each(collect_edit)
end

---What the user has changed or dropped, as a verdict lists it.
---@param files emend.ReviewFile[]
---@return { index: integer, text?: string, dropped?: boolean }[]?
function M.amendments(files)
  local amended = {}
  for i, file in ipairs(files) do
    if file.dropped or file.edited then
      local new_text = not file.dropped and file.edited or nil
      amended[#amended + 1] = { index = i - 1, text = new_text, dropped = file.dropped }
    end
  end
  return amended[1] and amended
end

---@param files emend.ReviewFile[]
---@return integer[] indexes of the files that would be applied and were never on show
function M.unseen(files)
  local unseen = {}
  for i, file in ipairs(files) do
    unseen[#unseen + 1] = not (file.sides or file.dropped) and i or nil
  end
  return unseen
end

---What the file gains or loses that a diff of lines does not show.
---@param file emend.ReviewFile
---@return string?
function M.hidden_change(file)
  local before, after = file.before or '', file.after or ''
  if before == '' or after == '' then
    return nil
  end
  local crlf = after:find('\r\n', 1, true) ~= nil
  if after:find('\n', 1, true) and crlf ~= (before:find('\r\n', 1, true) ~= nil) then
    return crlf and 'line endings become CRLF' or 'line endings become LF'
  end
  local newline = vim.endswith(after, '\n')
  if newline ~= vim.endswith(before, '\n') then
    return newline and 'adds the final newline' or 'removes the final newline'
  end
  return nil
end

return M
