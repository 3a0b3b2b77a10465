---Where the user is: in this editor or not, in which file, and whether in the middle of something.
local api = vim.api
local client = require('emend.client')
local documents = require('emend.documents')

local M = {}

local focus_interval_ms = 2000
local pause_ms = 1000
local last_key, last_focus = -math.huge, -math.huge

---The window with a file that the user left last.
---@type integer?
local file_window
---The buffer, its b:changedtick and the cursor's line when Visual mode last ended.
---@type integer[]?
local selection_end

---Whether another program, such as git, started this Neovim to have one file edited.
---@return boolean
local function is_transient()
  if vim.fn.argc(-1) ~= 1 then
    return false
  end
  local path = vim.fs.normalize(vim.fn.fnamemodify(vim.fn.argv(0, -1) --[[@as string]], ':p'))
  local folder = vim.fs.dirname(path)
  local is_temporary = folder == vim.uv.os_tmpdir() and folder ~= vim.fn.getcwd()
  return is_temporary or path:find('/%.git/') ~= nil or vim.env.GIT_EXEC_PATH ~= nil
end

---What tells this editor from others.
---@return table
function M.identity()
  local pid = vim.fn.getpid()
  return {
    pid = pid,
    label = vim.env.TMUX_PANE and 'tmux pane ' .. vim.env.TMUX_PANE or 'process ' .. pid,
    terminalId = vim.env.EMEND_EDITOR,
    transient = is_transient(),
  }
end

local function tell_focus()
  last_focus = vim.uv.now()
  client.notify('emend/didFocus')
end

---@param mode string
---@return boolean
function M.is_visual(mode)
  return mode:find('^[vV\22]') ~= nil
end

---@param from string a position, as getpos() names it
---@param to string
---@param mode string
---@return { line: integer, endLine: integer, selection: string }
local function describe_selection(from, to, mode)
  local first, last = vim.fn.getpos(from), vim.fn.getpos(to)
  last[3] = math.min(last[3], vim.fn.col({ last[2], '$' }))
  return {
    line = math.min(first[2], last[2]),
    endLine = math.max(first[2], last[2]),
    selection = table.concat(vim.fn.getregion(first, last, { type = mode }), '\n'),
  }
end

---@return integer[]
local function position()
  return { api.nvim_get_current_buf(), vim.b.changedtick, vim.fn.line('.') }
end

---Answers emend/active.
---@return table|vim.NIL
function M.active()
  local in_file = documents.track(api.nvim_get_current_buf()) ~= nil
  local win = in_file and api.nvim_get_current_win() or file_window
  local document = win and api.nvim_win_is_valid(win) and documents.track(api.nvim_win_get_buf(win))
  if not (win and document) then
    return vim.NIL
  end
  local mode, line = api.nvim_get_mode().mode:sub(1, 1), api.nvim_win_get_cursor(win)[1]
  local place = { line = line, endLine = line }
  if in_file and M.is_visual(mode) then
    place = describe_selection('v', '.', mode)
  elseif not in_file then
    -- Going to an agent's terminal ends Visual mode, but the user still means that selection.
    api.nvim_win_call(win, function()
      if vim.deep_equal(position(), selection_end) then
        place = describe_selection("'<", "'>", vim.fn.visualmode())
      end
    end)
  end
  return vim.tbl_extend('error', place, { uri = document.uri })
end

---Whether the user has paused, in Normal mode, with nothing half done. A pause in Insert or
---Terminal mode does not count: the next keys would run as commands.
---@return boolean
function M.is_idle()
  local mode = api.nvim_get_mode()
  return (mode.mode == 'n' or mode.mode == 'nt')
    and not mode.blocking
    and vim.uv.now() - last_key >= pause_ms
    and vim.fn.state('mo') == ''
    and vim.fn.getcmdwintype() == ''
    and vim.fn.reg_recording() == ''
end

function M.connect()
  local group = api.nvim_create_augroup('emend.focus', {})
  local function on(events, callback, pattern)
    api.nvim_create_autocmd(events, { group = group, callback = callback, pattern = pattern })
  end
  -- The server then also looks for commits, which a shell inside Neovim may have made.
  on({ 'FocusGained', 'VimResume', 'ShellCmdPost', 'TermLeave' }, tell_focus)
  on({ 'FocusLost', 'VimSuspend' }, function(event)
    last_focus = -math.huge
    client.notify('emend/didBlur', event.event == 'VimSuspend' and { suspended = true } or nil)
  end)
  on('WinLeave', function(event)
    file_window = documents.track(event.buf) and api.nvim_get_current_win() or file_window
  end)
  on('ModeChanged', function()
    selection_end = position()
  end, '[vV\22]*:*')
  if last_key == -math.huge then -- Neovim has just been started
    tell_focus()
  end
  -- Not every terminal reports focus.
  vim.on_key(function(_, typed)
    if typed ~= '' then
      last_key = vim.uv.now()
      if last_key - last_focus >= focus_interval_ms then
        tell_focus()
      end
    end
  end, api.nvim_create_namespace('emend.focus'))
end

return M
