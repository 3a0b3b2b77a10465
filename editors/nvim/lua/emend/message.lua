local M = {}

local notice_ms = 10000
local latest = 0

---Cuts text to a number of screen cells.
---@param text string
---@param width integer
---@return string
function M.fit(text, width)
  if vim.fn.strwidth(text) <= width then
    return text
  end
  local kept = vim.fn.strcharpart(text, 0, width - 1)
  while kept ~= '' and vim.fn.strwidth(kept) >= width do
    kept = vim.fn.strcharpart(kept, 0, vim.fn.strchars(kept) - 1)
  end
  return kept .. '…'
end

---Makes one line of printable characters of any text.
---@param text? string
---@return string
function M.one_line(text)
  return vim.fn.strtrans((vim.trim(text or ''):gsub('%s*[\n%z]%s*', ' ')))
end

---Tells the user something. The message is cut to one line, since more would raise the hit-enter
---prompt, which holds every request from the server. Where that hides words, a note shows them.
---@param text string
---@param level? integer one of vim.log.levels
function M.show(text, level)
  text = M.one_line(text)
  local line = M.fit('emend: ' .. text, vim.v.echospace)
  vim.notify(line, level)
  local is_hidden = line ~= 'emend: ' .. text or not vim.api.nvim_get_mode().mode:find('^[nc]')
  local notice = require('emend.notice')
  notice.set('SE', is_hidden and { text } or {})
  latest = latest + 1
  local this = latest
  vim.defer_fn(function()
    if this == latest then
      notice.set('SE', {})
    end
  end, notice_ms)
end

---@param text string
function M.warn(text)
  M.show(text, vim.log.levels.WARN)
end

---Shows window/showMessage.
---@param params lsp.ShowMessageParams
function M.from_server(params)
  local show = params.type <= vim.lsp.protocol.MessageType.Warning and M.warn or M.show
  show((params.message:gsub('^emend: ', '')))
end

---@param count integer
---@param noun string
---@return string
function M.count(count, noun)
  return ('%d %s%s'):format(count, noun, count == 1 and '' or 's')
end

---@param path string
---@return string
function M.path(path)
  return vim.fn.strtrans(vim.fn.fnamemodify(path, ':~:.'))
end

---The words of a caught error, without the places in Lua and Vimscript that it passed through.
---@param problem any
---@return string
function M.cause(problem)
  local first_line = tostring(problem):match('[^\n]*')
  return first_line:match('E%d+: .*') or first_line
end

---Raises a User event, and has statuslines drawn again.
---@param pattern string
---@param data table
function M.announce(pattern, data)
  vim.api.nvim_exec_autocmds('User', { pattern = pattern, data = data, modeline = false })
  vim.cmd('redrawstatus!')
end

return M
