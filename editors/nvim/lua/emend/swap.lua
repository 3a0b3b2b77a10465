---Swap files that hold unsaved changes. They must stay recoverable.
local M = {}

---Those that crashed sessions have left, for the server to guard their files.
---@return table<string, string> swap_files by the URI of the file
function M.left_by_crashes()
  local found = vim.empty_dict()
  -- Not swapfilelist(), which gives wrong paths for the default 'directory'.
  for _, folder in ipairs(vim.split(vim.o.directory, ',')) do
    for name in vim.fs.dir(folder) do
      local path = vim.fs.abspath(vim.fs.joinpath(folder, name))
      local info = name:find('%.sw%l$') and vim.fn.swapinfo(path) or {}
      if info.dirty == 1 and info.pid == 0 and info.fname ~= '' then
        found[vim.uri_from_fname(vim.fs.abspath((info.fname:gsub('^~[^/]*', '~'))))] = path
      end
    end
  end
  return found
end

---Another session's, for the file of a buffer that has just been loaded. Neovim names a buffer's
---own swap file .swo, .swn and so on only where the names before it are taken.
---@param buf integer
---@return string? path
function M.of_other_session(buf)
  local stem, letter = vim.fn.swapname(buf):match('^(.*%.sw)(%l)$')
  for code = stem and letter:byte() + 1 or math.huge, ('p'):byte() do
    local path = stem .. string.char(code)
    local info = vim.fn.swapinfo(path)
    if info.dirty == 1 and vim.fs.basename(info.fname) == vim.fs.basename(vim.fn.bufname(buf)) then
      return path
    end
  end
  return nil
end

return M
