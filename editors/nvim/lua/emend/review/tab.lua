---The tab that shows a review: a header, a list if there are several files, and the diff.
local api = vim.api
local highlight = require('emend.highlight')
local keys = require('emend.review.keys')
local labels = require('emend.review.labels')
local proposal = require('emend.review.proposal')
local scratch = require('emend.scratch')

local M = {}

---@class emend.ReviewTab
---@field review emend.Review
---@field actions table<string, fun()>
---@field keys table<string, string> by action
---@field go_back fun()
---@field page? integer
---@field windows table<'header'|'list'|'before'|'after', integer>
---@field buffers table<integer, true>
---@field index integer of the file on show
---@field leaving? boolean whether the user closed it from within

---@type emend.ReviewTab?
local current

local group_name = 'emend.review'
-- On a narrower screen, a list at the side would leave the diff too few columns.
local side_list_columns = 150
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

local side_options = {
  winfixbuf = true,
  foldenable = true,
  foldlevel = 0,
  foldcolumn = '0',
  -- A line that goes on past the edge says so.
  list = true,
  listchars = 'tab:  ,extends:›,precedes:‹',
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
  keys.bind(buf, tab.keys, tab.actions)
end

---Draws what changes as the user goes through the files.
---@param tab emend.ReviewTab
local function draw_progress(tab)
  local windows, files = tab.windows, tab.review.files
  local before_bar, after_bar = labels.side_bars(files[tab.index])
  set_options(windows.before, { winbar = before_bar })
  set_options(windows.after, { winbar = after_bar })
  if windows.list then
    local list = api.nvim_win_get_buf(windows.list)
    proposal.collect_edits({ files[tab.index] })
    scratch.fill(list, labels.file_list(files))
    local mark = { id = 1, line_hl_group = 'EmendCurrentFile' }
    api.nvim_buf_set_extmark(list, namespace, tab.index - 1, 0, mark)
    set_options(windows.list, { winbar = labels.list_bar(tab.keys, tab.index, #files) })
  end
end

---@param index integer
function M.show_file(index)
  local tab = assert(current, 'no review is on show')
  local windows, files = tab.windows, tab.review.files
  proposal.collect_edits({ files[tab.index] })
  tab.index = (index - 1) % #files + 1
  local sides = proposal.load(files[tab.index])
  api.nvim_set_current_win(windows.after)
  vim.cmd('diffoff!')
  for side, buf in pairs(sides) do
    local win = windows[side]
    adopt(tab, buf)
    set_options(win, { winfixbuf = false })
    api.nvim_win_set_buf(win, buf)
    vim.fn.win_execute(win, 'diffthis')
    set_options(win, side_options)
  end
  set_options(windows.before, { winhighlight = highlight.older_side })
  draw_progress(tab)
  -- To the first change, even if it is on the first line.
  for _, win in ipairs({ windows.before, windows.after }) do
    vim.fn.win_execute(win, 'silent! keepjumps normal! gg]c[czz')
  end
  if windows.list then
    api.nvim_win_set_cursor(windows.list, { tab.index, 0 })
  end
end

---Drops the file on show, or the one under the cursor in the list, or takes it in again.
function M.toggle_dropped()
  local tab = assert(current, 'no review is on show')
  local in_list = api.nvim_get_current_win() == tab.windows.list
  local file = tab.review.files[in_list and vim.fn.line('.') or tab.index]
  file.dropped = not file.dropped or nil
  draw_progress(tab)
end

---@param tab emend.ReviewTab
---@param name 'header'|'list'
---@param lines string[]
---@param side 'above'|'left'
---@return integer buf
local function open_panel(tab, name, lines, side)
  local buf = scratch.create(lines, name == 'header' and 'review' or 'files')
  adopt(tab, buf)
  tab.windows[name] = api.nvim_open_win(buf, false, { split = side, win = -1 })
  set_options(tab.windows[name], panel_options)
  set_options(tab.windows[name], { [side == 'left' and 'winfixwidth' or 'winfixheight'] = true })
  return buf
end

---@param tab emend.ReviewTab
local function open_list(tab)
  local side = vim.o.columns >= side_list_columns and 'left' or 'above'
  local buf = open_panel(tab, 'list', labels.file_list(tab.review.files), side)
  set_options(tab.windows.list, { wrap = false })
  vim.keymap.set('n', '<CR>', function()
    M.show_file(vim.fn.line('.'))
  end, { buffer = buf, desc = 'emend: show this file' })
end

---@param tab emend.ReviewTab
local function open_header(tab)
  local lines, groups = labels.header(tab.review)
  local buf = open_panel(tab, 'header', lines, 'above')
  for row, group in ipairs(groups) do
    local mark = { end_col = #lines[row], hl_group = group }
    api.nvim_buf_set_extmark(buf, namespace, row - 1, 0, mark)
  end
  local bar = labels.keys(tab.keys, tab.review.waiting or 0)
  set_options(
    tab.windows.header,
    { wrap = true, linebreak = true, showbreak = 'NONE', winbar = bar }
  )
end

---@param tab emend.ReviewTab
local function fit(tab)
  local header, list, files = tab.windows.header, tab.windows.list, tab.review.files
  local rows = api.nvim_win_text_height(header, {}).all + 1
  api.nvim_win_set_height(header, math.min(rows, math.floor(vim.o.lines / 3)))
  if list and vim.wo[list].winfixwidth then
    local widest = vim.fn.max(vim.tbl_map(vim.fn.strwidth, labels.file_list(files))) + 2
    api.nvim_win_set_width(list, math.max(40, math.min(widest, math.floor(vim.o.columns / 4))))
  elseif list then
    api.nvim_win_set_height(list, 1 + math.min(#files, math.floor(vim.o.lines / 6)))
  end
  vim.fn.win_execute(header, 'wincmd =')
end

---@param tab emend.ReviewTab
local function watch(tab)
  local group = api.nvim_create_augroup(group_name, {})
  api.nvim_create_autocmd({ 'WinClosed', 'BufUnload' }, {
    group = group,
    callback = function(event)
      local is_window = event.event == 'WinClosed'
      if is_window and vim.tbl_contains(tab.windows, tonumber(event.match)) then
        tab.leaving = tab.leaving or M.is_current()
        vim.schedule(tab.actions.closed)
      elseif not is_window and tab.buffers[event.buf] then
        vim.schedule(function()
          if not api.nvim_buf_is_loaded(event.buf) then -- as it is again after :edit!
            tab.actions.closed()
          end
        end)
      end
    end,
  })
  api.nvim_create_autocmd({ 'TextChanged', 'InsertLeave' }, {
    group = group,
    callback = function(event)
      if event.buf == tab.review.files[tab.index].sides.after then
        draw_progress(tab)
      end
    end,
  })
  -- An edited proposal does not stop :quit, since the edits are kept in any case.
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
---@param actions table<'accept'|'reject'|'correct'|'drop_file'|'closed', fun()>
---@param was_in_terminal boolean
function M.open(review, actions, was_in_terminal)
  local tab = { review = review, keys = keys.choose(), windows = {}, buffers = {}, index = 1 }
  tab.go_back = require('emend.review.origin').leave(was_in_terminal)
  tab.actions = vim.tbl_extend('error', actions, {
    next_file = function()
      M.show_file(tab.index + vim.v.count1)
    end,
    previous_file = function()
      M.show_file(tab.index - vim.v.count1)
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
  M.show_file(1)
  watch(tab)
end

function M.mark_withdrawn()
  set_options(assert(current, 'no review is on show').windows.header, { winbar = labels.withdrawn })
end

---Whether the user is in the tab.
---@param review? emend.Review which the tab must show
---@return boolean
function M.is_current(review)
  return current ~= nil
    and current.page == api.nvim_get_current_tabpage()
    and (review == nil or review == current.review)
end

function M.enter()
  api.nvim_set_current_win(assert(current, 'no review is on show').windows.after)
end

---Removes the tab and its buffers. A user who was in it goes back to where they were before.
function M.close()
  local tab = assert(current, 'no review is on show')
  local was_inside = tab.leaving or M.is_current()
  current = nil
  api.nvim_create_augroup(group_name, {})
  if tab.page and api.nvim_tabpage_is_valid(tab.page) then
    if #api.nvim_list_tabpages() == 1 then
      vim.cmd('tabnew')
    end
    vim.cmd('tabclose! ' .. api.nvim_tabpage_get_number(tab.page))
  end
  for _, file in ipairs(tab.review.files) do
    for _, buf in pairs(file.sides or {}) do
      tab.buffers[buf] = true
    end
  end
  vim.iter(pairs(tab.buffers)):each(scratch.delete)
  if was_inside then
    tab.go_back()
  end
end

return M
