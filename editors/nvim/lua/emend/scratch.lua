---Buffers that are no file, such as the sides of a diff. Their names begin with emend://.
local api = vim.api

local M = {}

---Replaces the lines in a way that cannot be undone.
---@param buf integer
---@param lines string[]
function M.fill(buf, lines)
  local options = vim.bo[buf]
  local undolevels, modifiable = options.undolevels, options.modifiable
  options.undolevels, options.modifiable = -1, true
  api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  options.undolevels, options.modifiable, options.modified = undolevels, modifiable, false
end

---@param lines string[]
---@param name? string
---@return integer buf read-only
function M.create(lines, name)
  local buf = api.nvim_create_buf(false, true)
  vim.bo[buf].modifiable, vim.b[buf].emend_scratch = false, true
  M.fill(buf, lines)
  if name then
    api.nvim_buf_set_name(buf, 'emend://' .. name)
  end
  return buf
end

---Gives buf the colours and the indentation of a file. No FileType event is raised, since that
---would start language servers and linters on text that is no file.
---@param buf integer
---@param path string
---@param model? integer the file's own buffer
function M.imitate(buf, path, model)
  local filetype = model and vim.bo[model].filetype
    or vim.filetype.match({ buf = buf, filename = path })
  for _, name in ipairs(model and { 'tabstop', 'shiftwidth', 'softtabstop', 'expandtab' } or {}) do
    vim.bo[buf][name] = vim.bo[model][name]
  end
  if not filetype or filetype == '' then
    return
  end
  api.nvim_buf_call(buf, function()
    vim.cmd('noautocmd setlocal filetype=' .. filetype)
  end)
  local language = vim.treesitter.language.get_lang(filetype) or filetype
  local has_colours = #vim.treesitter.query.get_files(language, 'highlights') > 0
  if not (has_colours and pcall(vim.treesitter.start, buf, language)) then
    vim.bo[buf].syntax = filetype
  end
end

---@param buf? integer
function M.delete(buf)
  if buf and api.nvim_buf_is_valid(buf) then
    api.nvim_buf_delete(buf, { force = true })
  end
end

---Removes the empty shells, with their windows and tabs, that a session has restored.
function M.delete_restored()
  for _, buf in ipairs(api.nvim_list_bufs()) do
    local is_ours = api.nvim_buf_is_valid(buf) and api.nvim_buf_get_name(buf):find('^emend://')
    if is_ours and not vim.b[buf].emend_scratch then
      M.delete(buf)
    end
  end
end

return M
