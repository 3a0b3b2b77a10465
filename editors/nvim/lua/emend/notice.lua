---Notes in a corner, which never take the keyboard. A message would vanish under "-- INSERT --".
local api = vim.api
local scratch = require('emend.scratch')

require('emend.highlight')

local M = {}

local most_columns = 60

---@type table<'NE'|'SE', { lines: string[], buf?: integer }>
local notices = {}

---@param corner 'NE'|'SE'
local function draw(corner)
  local notice = notices[corner]
  scratch.delete(notice.buf)
  notice.buf = notice.lines[1] and scratch.create(notice.lines) or nil
  if not notice.buf then
    return
  end
  local widest = vim.fn.max(vim.tbl_map(vim.fn.strdisplaywidth, notice.lines))
  local win = api.nvim_open_win(notice.buf, false, {
    relative = 'editor',
    anchor = corner,
    row = corner == 'NE' and 1 or vim.o.lines - vim.o.cmdheight - 1,
    col = vim.o.columns,
    width = math.max(1, math.min(widest, most_columns, vim.o.columns - 2)),
    height = 1,
    style = 'minimal',
    border = 'rounded',
    title = ' emend ',
    focusable = false,
    noautocmd = true,
  })
  local options = vim.wo[win][0]
  options.wrap, options.linebreak, options.showbreak = true, true, 'NONE'
  options.diff, options.scrollbind, options.cursorbind = false, false, false
  options.winhighlight = 'NormalFloat:EmendNotice,FloatBorder:EmendKey,FloatTitle:EmendKey'
  api.nvim_win_set_height(win, api.nvim_win_text_height(win, {}).all)
end

local function draw_all()
  -- Windows can be neither opened nor closed from the command-line window.
  if vim.fn.getcmdwintype() == '' then
    vim.iter(pairs(notices)):each(draw)
  end
end

---@param corner 'NE'|'SE'
---@param lines string[] empty to remove the note
function M.set(corner, lines)
  local notice = notices[corner] or { lines = {} }
  local in_sight = notice.buf and vim.fn.bufwinid(notice.buf) ~= -1
  if not vim.deep_equal(lines, notice.lines) or (lines[1] and not in_sight) then
    notices[corner], notice.lines = notice, lines
    draw_all()
  end
end

api.nvim_create_autocmd({ 'TabEnter', 'VimResized', 'CmdwinLeave' }, {
  group = api.nvim_create_augroup('emend.notice', {}),
  callback = vim.schedule_wrap(draw_all),
})

return M
