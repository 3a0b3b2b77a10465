---The two buffers that show one file of a review, and what the user has made of the second.
local api = vim.api
local documents = require('emend.documents')
local message = require('emend.message')
local scratch = require('emend.review.scratch')

local M = {}

---@class emend.ReviewFile
---@field uri string
---@field label string
---@field newLabel? string
---@field kind 'edit'|'create'|'delete'|'move'
---@field before? string
---@field after? string
---@field sides? { before: integer, after: integer } its buffers, once it has been shown

---@param text? string
---@return string[]
local function to_lines(text)
  return vim.split((text or ''):gsub('\r\n', '\n'):gsub('\n$', ''), '\n', { plain = true })
end

---Gives buf the look and the indentation of the file. No FileType event is raised, since that
---would start language servers and linters on text that is no file.
---@param buf integer
---@param file emend.ReviewFile
local function dress(buf, file)
  local document = not file.newLabel and documents.find(file.uri)
  local filetype = document and vim.bo[document.buf].filetype
    or vim.filetype.match({ buf = buf, filename = file.newLabel or file.label })
  if document then
    for _, name in ipairs({ 'tabstop', 'shiftwidth', 'softtabstop', 'expandtab' }) do
      vim.bo[buf][name] = vim.bo[document.buf][name]
    end
  elseif (file.after or ''):find('\n[\t ]') then
    vim.bo[buf].expandtab = not file.after:find('\n\t')
  end
  if not filetype or filetype == '' then
    return
  end
  api.nvim_buf_call(buf, function()
    vim.cmd('noautocmd setlocal filetype=' .. filetype)
  end)
  local language = vim.treesitter.language.get_lang(filetype) or filetype
  local has_colours = #vim.treesitter.query.get_files(language, 'highlights') > 0
  if not (has_colours and pcall(vim.treesitter.start, buf, language)) then
    vim.bo[buf].syntax = filetype
  end
end

---@param buf integer
local function make_editable(buf)
  vim.bo[buf].modifiable, vim.bo[buf].buftype, vim.bo[buf].modified = true, 'acwrite', false
  api.nvim_create_autocmd('BufWriteCmd', {
    buffer = buf,
    callback = function()
      vim.bo[buf].modified = false
      message.show('writing does not accept; use :Emend accept')
    end,
  })
end

---Creates the file's buffers, unless it has them.
---@param file emend.ReviewFile
---@return { before: integer, after: integer }
function M.load(file)
  if not file.sides then
    file.sides = {
      before = scratch.create(to_lines(file.before)),
      after = scratch.create(to_lines(file.after)),
    }
    api.nvim_buf_set_name(file.sides.before, 'emend://current/' .. file.label)
    api.nvim_buf_set_name(file.sides.after, 'emend://proposed/' .. (file.newLabel or file.label))
    dress(file.sides.before, file)
    dress(file.sides.after, file)
    if file.kind ~= 'delete' then
      make_editable(file.sides.after)
    end
  end
  return file.sides
end

---The proposals that the user has changed.
---@param files emend.ReviewFile[]
---@return { index: integer, text: string }[]?
function M.edited(files)
  local edited = {}
  for i, file in ipairs(files) do
    local lines = file.sides and api.nvim_buf_get_lines(file.sides.after, 0, -1, true)
    if lines and not vim.deep_equal(lines, to_lines(file.after)) then
      local text = table.concat(lines, '\n')
      local ends_bare = text == '' or (file.after or ''):find('[^\n]', -1)
      edited[#edited + 1] = { index = i - 1, text = ends_bare and text or text .. '\n' }
    end
  end
  return edited[1] and edited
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
