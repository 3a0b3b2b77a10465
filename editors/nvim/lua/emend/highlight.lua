---The plugin's colours, and the brief highlight of what an edit changed.
local api = vim.api
local config = require('emend.config')

local M = {}

local namespace = api.nvim_create_namespace('emend.changed')
local most_places = 1000

---The background with a little of a colour in it, so that the syntax colours stay readable.
---@param colour integer
---@return integer
local function tint(colour)
  local plain = api.nvim_get_hl(0, { name = 'Normal', link = false }).bg
    or (vim.o.background == 'dark' and 0 or 0xFFFFFF)
  local mixed = 0
  for _, unit in ipairs({ 0x10000, 0x100, 1 }) do
    local part, rest = math.floor(colour / unit) % 256, math.floor(plain / unit) % 256
    mixed = mixed + math.floor(0.2 * part + 0.8 * rest) * unit
  end
  return mixed
end

local function define_groups()
  for name, look in pairs({
    EmendChanged = { link = 'DiffText' },
    EmendAddSign = { link = 'Added' },
    EmendChangeSign = { link = 'Changed' },
    EmendDeleteSign = { link = 'Removed' },
    EmendNewLine = { bg = tint(0x2EC050) },
    EmendRemovedLine = { bg = tint(0xF85149), ctermfg = 'Red' },
    EmendNote = { link = 'DiagnosticInfo' },
    EmendTitle = { link = 'Title' },
    EmendWarning = { link = 'WarningMsg' },
    EmendKey = { link = 'Special' },
    EmendCurrentFile = { link = 'Visual' },
    EmendNotice = { link = 'NormalFloat' },
  }) do
    api.nvim_set_hl(0, name, vim.tbl_extend('error', look, { default = true }))
  end
end

---For the older side of a diff, where Neovim colours removed lines as added ones.
M.older_side = 'DiffAdd:EmendRemovedLine'

define_groups()
api.nvim_create_autocmd('ColorScheme', {
  group = api.nvim_create_augroup('emend.highlight', {}),
  callback = define_groups,
})

---Where the new text stands once all splices are made.
---@param splices emend.Splice[]
---@return integer[][] places row, column, end row and end column
local function new_places(splices)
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
---@param splices emend.Splice[] that have just been made
function M.flash(buf, splices)
  local duration = config.options.highlight_ms
  if duration == 0 then
    return
  end
  local marks = {}
  for i, place in ipairs(new_places(splices)) do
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
