---The tab that shows a review: a header, a list if there are several files, and the diff.
local api = vim.api
local config = require('emend.config')
local labels = require('emend.review.labels')
local proposal = require('emend.review.proposal')
local scratch = require('emend.review.scratch')

local M = {}

---@class emend.ReviewTab
---@field review emend.Review
---@field actions table<string, fun()>
---@field origin integer the window to go back to
---@field page? integer
---@field windows table<'header'|'list'|'before'|'after', integer>
---@field buffers table<integer, true>
---@field index integer of the file on show
---@field leaving? boolean whether the user closed it from within

---@type emend.ReviewTab?
local current

local group_name = 'emend.review'
local namespace = api.nvim_create_namespace('emend.review')

local panel_options = {
  number = false,
  relativenumber = false,
  signcolumn = 'no',
  statuscolumn = ' ',
  foldcolumn = '0',
  foldenable = false,
  colorcolumn = '',
  cursorline = false,
  list = false,
  spell = false,
  diff = false,
  scrollbind = false,
  cursorbind = false,
  scrolloff = 0,
  fillchars = 'eob: ',
  winfixbuf = true,
}

---@param win integer
---@param options table<string, any>
local function set_options(win, options)
  for name, value in pairs(options) do
    vim.wo[win][0][name] = value
  end
end

---Makes buf a part of the review, with its keys.
---@param tab emend.ReviewTab
---@param buf integer
local function adopt(tab, buf)
  tab.buffers[buf] = true
  for action, key in pairs(config.options.keys) do
    if key then
      local description = 'emend: ' .. action:gsub('_', ' ')
      vim.keymap.set(
        'n',
        key,
        tab.actions[action],
        { buffer = buf, nowait = true, desc = description }
      )
    end
  end
end

---@param tab emend.ReviewTab
---@param index integer
local function show_file(tab, index)
  local windows, files = tab.windows, tab.review.files
  tab.index = (index - 1) % #files + 1
  local sides = proposal.load(files[tab.index])
  local before_bar, after_bar = labels.side_bars(files[tab.index])
  api.nvim_set_current_win(windows.after)
  vim.cmd('diffoff!')
  for side, bar in pairs({ before = before_bar, after = after_bar }) do
    local win = windows[side]
    adopt(tab, sides[side])
    set_options(win, { winfixbuf = false })
    api.nvim_win_set_buf(win, sides[side])
    vim.fn.win_execute(win, 'diffthis')
    set_options(win, { winfixbuf = true, winbar = bar, foldenable = true, foldlevel = 0 })
  end
  -- To the first change, even if it is on the first line.
  vim.cmd('silent! keepjumps normal! gg]c[czz')

  if windows.list then
    local list = api.nvim_win_get_buf(windows.list)
    api.nvim_buf_set_extmark(
      list,
      namespace,
      tab.index - 1,
      0,
      { id = 1, line_hl_group = 'EmendCurrentFile' }
    )
    api.nvim_win_set_cursor(windows.list, { tab.index, 0 })
    set_options(windows.list, { winbar = labels.list_bar(tab.index, #files) })
  end
end

---@param tab emend.ReviewTab
---@param name 'header'|'list'
---@param lines string[]
---@param side 'above'|'left'
---@return integer buf
local function open_panel(tab, name, lines, side)
  local buf = scratch.create(lines)
  api.nvim_buf_set_name(buf, name == 'header' and 'emend://review' or 'emend://files')
  adopt(tab, buf)
  tab.windows[name] = api.nvim_open_win(buf, false, { split = side, win = -1 })
  set_options(tab.windows[name], panel_options)
  return buf
end

---@param tab emend.ReviewTab
local function open_list(tab)
  local buf = open_panel(tab, 'list', labels.file_list(tab.review.files), 'left')
  set_options(tab.windows.list, { wrap = false, winfixwidth = true })
  vim.keymap.set('n', '<CR>', function()
    show_file(tab, vim.fn.line('.'))
  end, { buffer = buf, desc = 'emend: show this file' })
end

---@param tab emend.ReviewTab
local function open_header(tab)
  local lines, groups = labels.header(tab.review)
  local buf = open_panel(tab, 'header', lines, 'above')
  for row, group in ipairs(groups) do
    api.nvim_buf_set_extmark(
      buf,
      namespace,
      row - 1,
      0,
      { end_col = #lines[row], hl_group = group }
    )
  end
  set_options(
    tab.windows.header,
    { wrap = true, linebreak = true, showbreak = 'NONE', winfixheight = true }
  )
  M.set_state(false, 0)
end

---@param tab emend.ReviewTab
local function fit(tab)
  local header, list = tab.windows.header, tab.windows.list
  if list then
    local widths = vim.tbl_map(vim.fn.strwidth, labels.file_list(tab.review.files))
    local widest = vim.fn.max(widths) + 2
    api.nvim_win_set_width(list, math.max(24, math.min(widest, math.floor(vim.o.columns / 4))))
  end
  local rows = api.nvim_win_text_height(header, {}).all + 1
  api.nvim_win_set_height(header, math.min(rows, math.floor(vim.o.lines / 3)))
  vim.fn.win_execute(header, 'wincmd =')
end

---@param tab emend.ReviewTab
local function watch(tab)
  local group = api.nvim_create_augroup(group_name, {})
  api.nvim_create_autocmd({ 'WinClosed', 'BufUnload' }, {
    group = group,
    callback = function(event)
      local ours = event.event == 'BufUnload' and tab.buffers[event.buf]
        or event.event == 'WinClosed' and vim.tbl_contains(tab.windows, tonumber(event.match))
      if ours then
        tab.leaving = tab.leaving or M.is_current()
        vim.schedule(tab.actions.closed)
      end
    end,
  })
  -- An edited proposal is not unsaved work that should stop :quit.
  api.nvim_create_autocmd('QuitPre', {
    group = group,
    callback = function()
      for buf in pairs(tab.buffers) do
        vim.bo[buf].modified = false
      end
    end,
  })
  api.nvim_create_autocmd('VimResized', {
    group = group,
    callback = function()
      fit(tab)
    end,
  })
end

---@param review emend.Review
---@param actions table<'accept'|'reject'|'correct'|'closed', fun()>
function M.open(review, actions)
  local tab =
    { review = review, origin = api.nvim_get_current_win(), windows = {}, buffers = {}, index = 1 }
  tab.actions = vim.tbl_extend('error', actions, {
    next_file = function()
      show_file(tab, tab.index + vim.v.count1)
    end,
    previous_file = function()
      show_file(tab, tab.index - vim.v.count1)
    end,
  })
  current = tab

  local sides = proposal.load(review.files[1])
  vim.cmd('tab sbuffer ' .. sides.after)
  tab.page, tab.windows.after = api.nvim_get_current_tabpage(), api.nvim_get_current_win()
  tab.windows.before = api.nvim_open_win(sides.before, false, { split = 'left' })
  if #review.files > 1 then
    open_list(tab)
  end
  open_header(tab)
  fit(tab)
  show_file(tab, 1)
  watch(tab)
end

---@param withdrawn boolean
---@param waiting integer other reviews
function M.set_state(withdrawn, waiting)
  local header = current and current.windows.header
  if header and api.nvim_win_is_valid(header) then
    set_options(header, { winbar = labels.keys(withdrawn, waiting) })
  end
end

---@return boolean
function M.is_current()
  return current ~= nil and current.page == api.nvim_get_current_tabpage()
end

function M.enter()
  api.nvim_set_current_win(assert(current, 'no review is on show').windows.after)
end

---Removes the tab and its buffers. A user who was in it goes back to where they were before.
function M.close()
  local tab = assert(current, 'no review is on show')
  local go_back = tab.leaving or M.is_current()
  current = nil
  api.nvim_create_augroup(group_name, {})
  if tab.page and api.nvim_tabpage_is_valid(tab.page) then
    if #api.nvim_list_tabpages() == 1 then
      vim.cmd('tabnew')
    end
    if go_back then
      vim.cmd('stopinsert')
    end
    vim.cmd('tabclose! ' .. api.nvim_tabpage_get_number(tab.page))
  end
  if go_back and api.nvim_win_is_valid(tab.origin) then
    api.nvim_set_current_win(tab.origin)
  end
  for _, file in ipairs(tab.review.files) do
    for _, buf in pairs(file.sides or {}) do
      tab.buffers[buf] = true
    end
  end
  for buf in pairs(tab.buffers) do
    if api.nvim_buf_is_valid(buf) then
      api.nvim_buf_delete(buf, { force = true })
    end
  end
end

return M
