---Where the user was before a review, and the way back.
local api = vim.api

local M = {}

---Leaves the present mode for Normal mode.
---@param was_in_terminal boolean whether the user left Terminal mode only to get here
---@return fun() go_back
function M.leave(was_in_terminal)
  local win, cursor = api.nvim_get_current_win(), api.nvim_win_get_cursor(0)
  local mode = was_in_terminal and 't' or api.nvim_get_mode().mode:sub(1, 1)
  local at_line_end = cursor[2] >= #api.nvim_get_current_line()
  local wanted_column = vim.fn.winsaveview().curswant
  local is_visual = require('emend.focus').is_visual(mode)
  vim.cmd(is_visual and 'execute "normal! \\<Esc>"' or 'stopinsert')
  return function()
    if not api.nvim_win_is_valid(win) then
      return
    end
    api.nvim_set_current_win(win)
    if is_visual then
      vim.cmd('silent! normal! gv')
    elseif mode == 'i' and at_line_end then
      vim.cmd('startinsert!')
    elseif mode == 'i' or mode == 't' then
      vim.cmd('startinsert')
      vim.fn.winrestview({ curswant = wanted_column })
    else
      vim.cmd('stopinsert')
    end
  end
end

return M
