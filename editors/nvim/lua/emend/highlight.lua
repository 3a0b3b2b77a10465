---The plugin's colours, and the brief highlight of what an edit changed.
local api = vim.api
local config = require('emend.config')

local M = {}

local namespace = api.nvim_create_namespace('emend.changed')
local most_places = 1000

for name, link in pairs({
  EmendChanged = 'DiffText',
  EmendTitle = 'Title',
  EmendWarning = 'WarningMsg',
  EmendKey = 'Special',
  EmendCurrentFile = 'Visual',
  EmendNotice = 'IncSearch',
}) do
  api.nvim_set_hl(0, name, { link = link, default = true })
end

---Where the new text will stand once all splices are made.
---@param splices emend.Splice[]
---@return integer[][] places row, column, end row and end column
function M.places(splices)
  local places, rows_moved, cols_moved, last_row = {}, 0, 0, -1
  for i = 1, math.min(#splices, most_places) do
    local splice = splices[i]
    local row = splice.row + rows_moved
    local col = splice.col + (splice.row == last_row and cols_moved or 0)
    local end_row = row + #splice.lines - 1
    local end_col = (end_row == row and col or 0) + #splice.lines[#splice.lines]
    places[i] = { row, col, end_row, end_col }
    rows_moved, cols_moved = end_row - splice.end_row, end_col - splice.end_col
    last_row = splice.end_row
  end
  return places
end

---@param buf integer
---@param places integer[][]
function M.flash(buf, places)
  local duration = config.options.highlight_ms
  if duration == 0 then
    return
  end
  local marks = {}
  for i, place in ipairs(places) do
    local row, col, end_row, end_col = unpack(place)
    marks[i] = api.nvim_buf_set_extmark(buf, namespace, row, col, {
      end_row = end_row,
      end_col = end_col,
      hl_group = 'EmendChanged',
      number_hl_group = row == end_row and col == end_col and 'EmendChanged' or nil,
      strict = false,
    })
  end
  vim.defer_fn(function()
    for _, mark in ipairs(api.nvim_buf_is_valid(buf) and marks or {}) do
      api.nvim_buf_del_extmark(buf, namespace, mark)
    end
  end, duration --[[@as integer]])
end

return M
