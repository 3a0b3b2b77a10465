---Carries out LSP text edits in a buffer, byte for byte. vim.lsp.util.apply_text_edits cannot: it
---guesses at the end of the file and rewrites every CR.
local api = vim.api
local highlight = require('emend.highlight')
local text = require('emend.text')

local M = {}

---Rows and byte columns count from 0.
---@class emend.Splice
---@field row integer
---@field col integer
---@field end_row integer
---@field end_col integer
---@field lines string[] the new text, split at its line endings

---@param buf integer
---@param splice emend.Splice
local function perform(buf, splice)
  local row, col, end_row, end_col = splice.row, splice.col, splice.end_row, splice.end_col
  local lines = splice.lines
  if col == 0 and end_col == 0 and lines[#lines] == '' then
    -- As whole lines, so that the next line keeps its marks and stays out of the undo step.
    api.nvim_buf_set_lines(buf, row, end_row, true, vim.list_slice(lines, 1, #lines - 1))
  else
    api.nvim_buf_set_text(buf, row, col, end_row, end_col, lines)
  end
end

---A 'dos' buffer cannot hold a bare LF, but a 'unix' one can hold CRLF, as lines that end in CR.
---@param buf integer
local function spell_out_crlf(buf)
  local lines = api.nvim_buf_get_lines(buf, 0, text.has_final_newline(buf) and -1 or -2, true)
  for i, line in ipairs(lines) do
    lines[i] = line .. '\r'
  end
  api.nvim_buf_set_lines(buf, 0, #lines, true, lines)
  vim.bo[buf].fileformat = 'unix'
end

---Turns the blank line after the last line ending back into 'endofline'.
---@param buf integer
local function restore_final_newline(buf)
  local ends_with_newline = api.nvim_buf_get_lines(buf, -2, -1, true)[1] == ''
  if ends_with_newline then
    api.nvim_buf_set_lines(buf, -2, -1, true, {})
  end
  vim.bo[buf].endofline = ends_with_newline
end

---@param buf integer
---@param edits lsp.TextEdit[] sorted and disjoint, with columns in bytes
function M.apply(buf, edits)
  local function has_bare_lf(edit)
    return ('.' .. edit.newText):find('[^\r]\n')
  end
  if text.line_ending(buf) == '\r\n' and vim.iter(edits):any(has_bare_lf) then
    spell_out_crlf(buf)
  end

  local ending, splices = text.line_ending(buf), {}
  for i, edit in ipairs(edits) do
    local from, to = edit.range.start, edit.range['end']
    splices[i] = {
      row = from.line,
      col = from.character,
      end_row = to.line,
      end_col = to.character,
      lines = vim.split(edit.newText, ending, { plain = true }),
    }
  end

  -- In LSP a blank line follows the last line ending. The buffer gets it for as long as it is needed.
  local final_newline = text.has_final_newline(buf)
  local reaches_end = splices[#splices].end_row
    >= api.nvim_buf_line_count(buf) - (final_newline and 0 or 1)
  if reaches_end and final_newline then
    api.nvim_buf_set_lines(buf, -1, -1, true, { '' })
  end
  for splice in vim.iter(splices):rev() do
    perform(buf, splice)
  end
  if reaches_end then
    restore_final_newline(buf)
  end
  if not vim.bo[buf].endofline then
    vim.bo[buf].fixendofline = false
  end
  highlight.flash(buf, splices)
end

return M
