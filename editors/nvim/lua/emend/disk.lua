---Loading, reloading and writing a buffer's file, never with a prompt.
local api = vim.api

local M = {}

---The state of each buffer's file when it was last read or written. Neovim keeps its own record,
---but only reveals it by asking the user.
---@type table<integer, string>
local seen = {}

local missing = 'missing'

---@param buf integer
---@return string
local function file_state(buf)
  local stat = vim.uv.fs_stat(api.nvim_buf_get_name(buf))
  return stat and ('%d %d %d'):format(stat.size, stat.mtime.sec, stat.mtime.nsec) or missing
end

---@param buf integer
---@return boolean
local function changed_on_disk(buf)
  local state = file_state(buf)
  return state ~= seen[buf] and state ~= missing
end

---@param event vim.api.keyset.create_autocmd.callback_args
local function record(event)
  local buf, options = event.buf, vim.bo[event.buf]
  if event.event == 'BufWritePost' then
    if event.match ~= vim.fs.normalize(api.nvim_buf_get_name(buf), { expand_env = false }) then
      return -- `:write other`
    end
    -- 'fixendofline' adds the final newline to the file, and leaves 'endofline' untrue.
    if options.fixendofline and not options.binary then
      options.endofline = true
    end
  end
  seen[buf] = file_state(buf)
end

function M.watch()
  api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufWritePost' }, {
    group = api.nvim_create_augroup('emend.disk', {}),
    callback = record,
  })
end

---Runs action with a global option set for just that long.
---@param name string
---@param value any
---@param action function
---@return boolean ok
---@return any problem
local function with_option(name, value, action)
  local before = vim.go[name]
  vim.go[name] = value
  local ok, problem = pcall(action)
  vim.go[name] = before
  return ok, problem
end

---@param buf integer
---@return boolean
local function holds_same_bytes(buf)
  local text = require('emend.text').read(buf)
  local file = io.open(api.nvim_buf_get_name(buf), 'rb')
  if not file then
    return false
  end
  local bytes = file:read(#text + 1)
  file:close()
  return bytes == text
end

---@param buf integer
local function reload(buf)
  if seen[buf] ~= missing and holds_same_bytes(buf) then
    -- Touched, or written with :noautocmd: Neovim knows which, and reloads only if it must.
    local autoread = api.nvim_get_option_value('autoread', { buf = buf, scope = 'local' })
    vim.bo[buf].autoread = true
    vim.cmd('silent! checktime ' .. buf)
    vim.cmd(autoread == nil and 'set autoread<' or autoread and '' or 'setlocal noautoread')
    seen[buf] = file_state(buf)
    return
  end
  -- Unlike :checktime, :edit notices a new line ending or encoding. It also clears 'readonly'.
  local view, readonly = vim.fn.winsaveview(), vim.bo[buf].readonly
  vim.cmd('silent keepalt keepjumps edit')
  vim.fn.winrestview(view)
  vim.bo[buf].readonly = readonly or vim.bo[buf].readonly
end

---Reloads a clean buffer that is older than its file.
---@param buf integer
---@return boolean current false if it is clean and still older
function M.refresh(buf)
  if vim.bo[buf].modified or not changed_on_disk(buf) then
    return true
  end
  with_option('shortmess', vim.go.shortmess .. 'A', function()
    api.nvim_buf_call(buf, function()
      reload(buf)
    end)
  end)
  return not changed_on_disk(buf)
end

---Opens a file as a listed buffer, in no window.
---@param path string
---@return integer buf
function M.load(path)
  local buf = vim.fn.bufadd(path)
  -- A failing autocommand of the user's does not stop the load. A is for the swap file prompt.
  with_option('shortmess', vim.go.shortmess .. 'A', function()
    vim.cmd(('silent call bufload(%d)'):format(buf))
  end)
  vim.bo[buf].buflisted = true
  return buf
end

---Saves as :write does, with the user's formatter.
---@param buf integer
---@return string? reason why the buffer is not saved
function M.write(buf)
  if changed_on_disk(buf) then
    return 'the file changed on disk after Neovim read it'
  end
  local _, problem = with_option('confirm', false, function()
    api.nvim_buf_call(buf, function()
      vim.cmd('silent lockmarks write ++p')
    end)
  end)
  if vim.bo[buf].modified then
    return require('emend.message').cause(problem or 'an autocommand changed the buffer again')
  end
  return nil
end

return M
