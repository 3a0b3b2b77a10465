---Keeps the user's edits to a proposal that was not applied, in files, which outlast a quit.
local message = require('emend.message')

local M = {}

---@return string
local function home()
  return vim.fs.joinpath(vim.fn.stdpath('state') --[[@as string]], 'emend', 'proposals')
end

---@param path string
---@param lines string[]
local function write(path, lines)
  vim.fn.mkdir(vim.fs.dirname(path), 'p', '0700')
  assert(vim.fn.writefile(lines, path, 'b') == 0, 'cannot write ' .. path)
end

---@param review emend.Review
---@return string? hint how to get the edits back, if it had any
function M.save(review)
  local folder = ('%s/%s-%s'):format(home(), os.date('%Y%m%d-%H%M%S'), review.id:gsub('%W', ''))
  local hint
  for _, file in ipairs(review.files) do
    local name = (file.newLabel or file.label):gsub('[/\\:]', '%%')
    local lines = file.edited and vim.split(file.edited, '\n', { plain = true })
    if lines and pcall(write, folder .. '/' .. name, lines) then
      hint = hint or ':Emend recover'
    elseif lines then
      local buf = vim.api.nvim_create_buf(true, false)
      vim.api.nvim_buf_set_lines(buf, 0, -1, true, require('emend.text').to_lines(file.edited))
      hint = ':buffer ' .. buf
    end
  end
  return hint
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
