---A corner note that reviews are waiting. A message would vanish under "-- INSERT --".
local api = vim.api
local message = require('emend.message')
local scratch = require('emend.review.scratch')

local M = {}

---@type integer?
local win
local text = ''

---@param waiting integer 0 removes the note
function M.set(waiting)
  local wanted = waiting > 0 and (' emend: %s waiting '):format(message.count(waiting, 'review'))
    or ''
  local open = win and api.nvim_win_is_valid(win) and win
  local in_sight = open and api.nvim_win_get_tabpage(open) == api.nvim_get_current_tabpage()
  if wanted == text and (in_sight or wanted == '') then
    return
  end
  -- Windows can be neither opened nor closed from the command-line window; the next call will do.
  if vim.fn.getcmdwintype() ~= '' then
    return
  end
  if open then
    api.nvim_buf_delete(api.nvim_win_get_buf(open), { force = true })
  end
  win, text = nil, wanted
  if wanted ~= '' then
    win = api.nvim_open_win(scratch.create({ text }), false, {
      relative = 'editor',
      anchor = 'NE',
      row = 0,
      col = vim.o.columns,
      width = #text,
      height = 1,
      style = 'minimal',
      border = 'none',
      focusable = false,
      noautocmd = true,
    })
    vim.wo[win][0].winhighlight = 'NormalFloat:EmendNotice'
  end
end

return M
