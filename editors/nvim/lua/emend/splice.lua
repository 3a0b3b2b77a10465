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

-- For each change to a buffer, vim.lsp copies all its lines on behalf of other servers. This many
-- copied lines take about a tenth of a second.
local line_copy_budget = 1e7
-- Each change also copies its own line, so all changes to a longer line are made as one.
local long_line_bytes = 4096

---The rows that hold a mark or a cursor.
---@param buf integer
---@return integer[]
local function pinned_rows(buf)
  local rows = {}
  for _, mark in ipairs(vim.list_extend(vim.fn.getmarklist(buf), vim.fn.getmarklist())) do
    if mark.pos[1] == buf then
      rows[#rows + 1] = mark.pos[2] - 1
    end
  end
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    rows[#rows + 1] = api.nvim_win_get_cursor(win)[1] - 1
  end
  return rows
end

---Picks the splices that are better made together with the one before: the nearest neighbours, as
---far as the budget demands, but never across a mark or a cursor.
---@param buf integer
---@param splices emend.Splice[]
---@return table<integer, boolean>
local function pick_joins(buf, splices)
  local joins, candidates = {}, {}
  local excess = #splices - math.ceil(line_copy_budget / api.nvim_buf_line_count(buf))
  local crowded = excess > 0 and require('emend.documents').has_other_servers(buf)
  local pins = crowded and pinned_rows(buf) or {}
  for i = 2, #splices do
    local left, right = splices[i - 1], splices[i]
    local row = right.row
    local function is_spanned(pin)
      return left.row <= pin and pin <= right.end_row
    end
    if
      left.end_row == row
      and api.nvim_buf_get_offset(buf, row + 1) - api.nvim_buf_get_offset(buf, row)
        > long_line_bytes
    then
      joins[i], excess = true, excess - 1
    elseif crowded and not vim.iter(pins):any(is_spanned) then
      -- Among equal gaps, the stride spreads the joins over the buffer.
      candidates[#candidates + 1] = { index = i, gap = row - left.end_row + i * 0.618 % 1 }
    end
  end
  table.sort(candidates, function(a, b)
    return a.gap < b.gap
  end)
  for i = 1, math.min(excess, #candidates) do
    joins[candidates[i].index] = true
  end
  return joins
end

---@param buf integer
---@param splices emend.Splice[]
---@return emend.Splice[]
local function coalesce(buf, splices)
  local joins, joined = pick_joins(buf, splices), {}
  local first = 1
  while first <= #splices do
    local splice, last = splices[first], first
    while joins[last + 1] do
      last = last + 1
    end
    if last > first then
      local final = splices[last]
      local old = api.nvim_buf_get_lines(buf, splice.row, final.end_row + 1, true)
      local parts = { table.concat(splice.lines, '\n') }
      for i = first + 1, last do
        local left, right = splices[i - 1], splices[i]
        local gap = vim.list_slice(old, left.end_row - splice.row + 1, right.row - splice.row + 1)
        gap[#gap] = gap[#gap]:sub(#gap == 1 and left.end_col + 1 or 1, right.col)
        gap[1] = #gap == 1 and gap[1] or gap[1]:sub(left.end_col + 1)
        parts[#parts + 1] = table.concat(gap, '\n') .. table.concat(right.lines, '\n')
      end
      splice.lines = vim.split(table.concat(parts), '\n', { plain = true })
      splice.end_row, splice.end_col = final.end_row, final.end_col
    end
    joined[#joined + 1] = splice
    first = last + 1
  end
  return joined
end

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
local function settle_end(buf)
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
  local places = highlight.places(splices)
  for splice in vim.iter(coalesce(buf, splices)):rev() do
    perform(buf, splice)
  end
  if reaches_end then
    settle_end(buf)
  end
  if not vim.bo[buf].endofline then
    vim.bo[buf].fixendofline = false
  end
  highlight.flash(buf, places)
end

return M
