---Lets the user's next save ask nothing, once a dirty buffer holds all that its file does.
---
---Neovim asks before it writes over a file that is newer than the one that it read. After a
---BufWriteCmd it takes the file as it stands for the one that it wrote. So a BufWriteCmd that
---writes nothing ends the question for these bytes, and leaves it for any later ones.
local api = vim.api
local disk = require('emend.disk')
local documents = require('emend.documents')

local M = {}

---@param path string
---@return string? hash SHA-256, in hex
local function hash_file(path)
  local file = io.open(path, 'rb')
  local bytes = file and file:read('*a')
  if file then
    file:close()
  end
  return bytes and require('emend.sha256')(bytes)
end

---Whether a plugin writes this buffer in its own way, and so would save the user's typing.
---@param buf integer
---@return boolean
local function has_write_command(buf)
  local name = api.nvim_buf_get_name(buf)
  return vim.iter(api.nvim_get_autocmds({ event = 'BufWriteCmd' })):any(function(autocmd)
    if autocmd.buflocal then
      return autocmd.buffer == buf
    end
    local pattern = vim.regex(vim.fn.glob2regpat(autocmd.pattern))
    return (pattern:match_str(name) or pattern:match_str(vim.fs.basename(name))) ~= nil
  end)
end

---@param buf integer
local function pretend_write(buf)
  local group, writing = api.nvim_create_augroup('emend.merged', {}), false
  api.nvim_create_autocmd('BufWriteCmd', {
    group = group,
    buffer = buf,
    nested = true,
    callback = function()
      if writing then
        -- Neovim now marks every state in the undo tree as differing from the file.
        vim.bo[buf].modified = false
        return
      end
      -- :write runs from within the same autocommand, which proves that nothing (such as
      -- 'eventignore') keeps that from running. Otherwise it would be a real write.
      writing = true
      vim.cmd('silent! lockmarks write!')
      vim.bo[buf].modified = true
      disk.record(buf)
      -- A swap file takes the unchanged lines from the file, whose lines have now moved.
      vim.cmd('silent! preserve')
    end,
  })
  api.nvim_buf_call(buf, function()
    api.nvim_exec_autocmds('BufWriteCmd', { group = group, buffer = buf, modeline = false })
  end)
  api.nvim_del_augroup_by_id(group)
end

---@param buf integer
---@param hash string of the bytes that the buffer has taken in
function M.accept_file(buf, hash)
  if not vim.bo[buf].modified or has_write_command(buf) then
    return
  end
  local state = disk.file_state(buf)
  if hash_file(api.nvim_buf_get_name(buf)) == hash and disk.file_state(buf) == state then
    pretend_write(buf)
  end
end

---Answers emend/merged.
---@param params { documents: { uri: string, hash: string }[] }
---@return table
function M.request(params)
  for _, merged in ipairs(params.documents) do
    local document = documents.find(merged.uri)
    if document then
      M.accept_file(document.buf, merged.hash)
    end
  end
  return vim.empty_dict()
end

return M
