---The note that a review waits, and how to reach it from the mode that the user is in.
local api = vim.api
local message = require('emend.message')
local notice = require('emend.notice')
local tab = require('emend.review.tab')

local M = {}

local plug = '<Plug>(emend-review)'

---@type emend.Review?
local waiting
---The terminal that the user typed in while the review waited.
---@type integer?
local terminal_window

---@param mode string
---@return string
local function way_in(mode)
  for _, map in ipairs(api.nvim_get_keymap(mode)) do
    if map.rhs == plug then
      return vim.fn.keytrans(map.lhsraw)
    end
  end
  return (({ t = '<C-\\><C-n>, then ', i = '<Esc>, then ' })[mode] or '') .. ':Emend review'
end

local function draw()
  if not waiting or tab.is_current(waiting) then
    notice.set('NE', {})
    return
  end
  local mode = api.nvim_get_mode().mode:match('^[it]') or 'n'
  terminal_window = mode == 't' and api.nvim_get_current_win() or terminal_window
  local who = message.one_line(waiting.agent)
  notice.set('NE', {
    message.fit((' Review waiting%s '):format(who ~= '' and ', from ' .. who or ''), 60),
    message.fit((' %s '):format(message.one_line(waiting.title)), 60),
    (' To open it: %s '):format(way_in(mode)),
  })
end

---@param review emend.Review? nil removes the note
function M.set(review)
  waiting, terminal_window = review, nil
  local group = api.nvim_create_augroup('emend.announcement', {})
  if review then
    local options = { group = group, callback = vim.schedule_wrap(draw) }
    api.nvim_create_autocmd({ 'ModeChanged', 'TabEnter' }, options)
  end
  draw()
end

---Whether the user has left Terminal mode in this window only to open the review.
---@return boolean
function M.interrupted_terminal()
  return terminal_window == api.nvim_get_current_win()
end

return M
