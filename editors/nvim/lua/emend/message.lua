local M = {}

---Tells the user something in one line: a longer message would raise the hit-enter prompt, which
---holds every request from the server.
---@param text string
---@param level? integer one of vim.log.levels
function M.show(text, level)
  local line = vim.fn.strtrans('emend: ' .. text:gsub('%s*\n%s*', ' '))
  vim.notify(M.fit(line, vim.v.echospace), level)
end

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

---@param count integer
---@param noun string
---@return string
function M.count(count, noun)
  return ('%d %s%s'):format(count, noun, count == 1 and '' or 's')
end

---The words of a caught error, without the places in Lua and Vimscript that it passed through.
---@param problem any
---@return string
function M.cause(problem)
  local first_line = tostring(problem):match('[^\n]*')
  return first_line:match('E%d+: .*') or first_line
end

return M
