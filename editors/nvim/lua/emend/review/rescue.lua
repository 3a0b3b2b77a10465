---Keeps the user's edits to a proposal that was not applied, in files, which outlast a quit.
local message = require('emend.message')

local M = {}

---@return string
local function home()
  return vim.fs.joinpath(vim.fn.stdpath('state') --[[@as string]], 'emend', 'proposals')
end

---@param review emend.Review
---@return boolean saved whether it had edits
function M.save(review)
  local folder = ('%s/%s-%s'):format(home(), os.date('%Y%m%d-%H%M%S'), review.id:gsub('%W', ''))
  local saved = false
  for _, file in ipairs(review.files) do
    if file.edited then
      local path = folder .. '/' .. (file.newLabel or file.label):gsub('[/\\:]', '%%')
      vim.fn.mkdir(folder, 'p', '0700')
      vim.fn.writefile(vim.split(file.edited, '\n', { plain = true }), path, 'b')
      saved = true
    end
  end
  return saved
end

---Opens the files that were kept last, each in a split.
function M.open_latest()
  local folder, newest = nil, -1
  for name in vim.fs.dir(home()) do
    local time = assert(vim.uv.fs_stat(home() .. '/' .. name)).mtime
    if time.sec + time.nsec / 1e9 >= newest then
      folder, newest = home() .. '/' .. name, time.sec + time.nsec / 1e9
    end
  end
  if not folder then
    message.show('no edits to a proposal have been kept')
    return
  end
  for name in vim.fs.dir(folder) do
    vim.cmd.split(vim.fn.fnameescape(folder .. '/' .. name))
  end
end

return M
