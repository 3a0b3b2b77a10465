---Loading, reloading and writing a buffer's file, never with a prompt.
local api = vim.api

local M = {}

---The state of each buffer's file when it was last read or written. Neovim keeps its own record,
---but only reveals it by asking the user.
---@type table<integer, string>
local recorded = {}

local missing = 'missing'

---@param buf integer
---@return string
function M.file_state(buf)
  local stat = vim.uv.fs_stat(api.nvim_buf_get_name(buf))
  return stat and ('%d %d %d'):format(stat.size, stat.mtime.sec, stat.mtime.nsec) or missing
end

---Whether the file has been written since Neovim read or wrote it, so that :write would ask.
---@param buf integer
---@return boolean
function M.has_changed(buf)
  local state = M.file_state(buf)
  return state ~= recorded[buf] and state ~= missing
end

---@param buf integer
---@return boolean
function M.has_had_file(buf)
  return recorded[buf] ~= missing
end

---@param buf integer
---@return boolean
function M.is_deleted(buf)
  return M.has_had_file(buf) and M.file_state(buf) == missing
end

---Notes that Neovim knows the file as it is now.
---@param buf integer
function M.record(buf)
  recorded[buf] = M.file_state(buf)
end

---@param buf integer
function M.note_write(buf)
  -- 'fixendofline' adds the final newline to the file, and leaves 'endofline' untrue.
  local options = vim.bo[buf]
  if options.fixendofline and not options.binary then
    options.endofline = true
  end
  M.record(buf)
end

function M.watch()
  local group = api.nvim_create_augroup('emend.disk', {})
  -- Before the read, as Neovim does, so that a write during it counts as a change.
  api.nvim_create_autocmd({ 'BufReadPre', 'BufNewFile' }, {
    group = group,
    callback = function(event)
      M.record(event.buf)
    end,
  })
  api.nvim_create_autocmd('BufWritePost', {
    group = group,
    callback = function(event)
      local own_name = vim.fs.normalize(api.nvim_buf_get_name(event.buf), { expand_env = false })
      if event.match == own_name then -- and not `:write other`
        M.note_write(event.buf)
      end
    end,
  })
end

---Runs action with no dialog and no swap file prompt. An error, as from an autocommand of the
---user's, is returned.
---@param action function
---@return any problem
local function without_prompts(action)
  local confirm, shortmess = vim.go.confirm, vim.go.shortmess
  vim.go.confirm, vim.go.shortmess = false, shortmess .. 'A'
  local ok, problem = pcall(action)
  vim.go.confirm, vim.go.shortmess = confirm, shortmess
  return not ok and problem or nil
end

---@param buf integer
---@param command string
---@return any problem
local function run_in(buf, command)
  return without_prompts(function()
    api.nvim_buf_call(buf, function()
      vim.cmd(command)
    end)
  end)
end

---Replaces the buffer's text with its file's. Unlike :checktime, :edit notices a new line ending
---or encoding.
---@param buf integer
function M.reload(buf)
  local readonly, views = vim.bo[buf].readonly, {}
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    views[win] = api.nvim_win_call(win, vim.fn.winsaveview)
  end
  run_in(buf, 'silent keepalt keepjumps edit!')
  vim.bo[buf].readonly = readonly or vim.bo[buf].readonly
  for win, view in pairs(views) do
    api.nvim_win_call(win, function()
      vim.fn.winrestview(view)
    end)
  end
end

---Gives the buffer another file's name. It keeps its text, marks, windows and undo history.
---@param buf integer
---@param path string
function M.rename(buf, path)
  local problem = run_in(buf, 'silent keepalt file ' .. vim.fn.fnameescape(path))
  if problem then
    error(problem, 0)
  end
end

---Opens a file as a listed buffer, in no window.
---@param path string
---@return integer buf which is closed again if the file has another session's swap file
---@return emend.Refusal? refusal why the file must not be written either
function M.load(path)
  local existed = vim.fn.bufexists(path) == 1
  local buf = vim.fn.bufadd(path)
  without_prompts(function()
    vim.cmd(('silent call bufload(%d)'):format(buf))
  end)
  local swap_file = require('emend.swap').of_other_session(buf)
  if not swap_file then
    vim.bo[buf].buflisted = true
    return buf
  end
  -- Neovim offers to recover a file only as it loads it.
  api.nvim_buf_delete(buf, { force = true, unload = existed })
  if vim.fn.getftime(path) > vim.fn.getftime(swap_file) then
    return buf -- saved since, so it may be written on disk
  end
  local cause = 'the swap file %s holds unsaved changes, from a crash or another Vim. '
    .. 'Ask the user to open the file in Neovim, and to recover or delete them'
  return buf, { code = 'EDITOR_REFUSED', message = cause:format(swap_file) }
end

---Saves as :write does, with the user's formatter.
---@param buf integer
---@return string? reason why the buffer is not saved
function M.write(buf)
  if M.has_changed(buf) then
    return 'the file changed on disk after Neovim read it'
  end
  local problem = run_in(buf, 'silent lockmarks write ++p')
  if vim.bo[buf].modified then
    return require('emend.message').cause(problem or 'an autocommand changed the buffer again')
  end
  return nil
end

return M
