local api = vim.api

local M = {}

---A read-only buffer that is no file, and whose lines cannot be undone away.
---@param lines string[]
---@return integer buf
function M.create(lines)
  local buf = api.nvim_create_buf(false, true)
  local options = vim.bo[buf]
  local undolevels = options.undolevels
  options.undolevels = -1
  api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  options.undolevels, options.modifiable = undolevels, false
  return buf
end

return M
