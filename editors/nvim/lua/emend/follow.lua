---Brings buffers and windows into line with files that the server has created, moved or deleted.
local api = vim.api
local disk = require('emend.disk')
local documents = require('emend.documents')
local message = require('emend.message')

local M = {}

---@class emend.FileChange
---@field kind 'create'|'delete'|'move'
---@field uri string
---@field newUri? string
---@field version? integer
---@field hash? string of the new file, if a moved buffer stays dirty
---@field open? boolean

---The listed buffer that was used last, or else a new one.
---@param buf integer
---@return integer
local function substitute_for(buf)
  local best
  for _, info in ipairs(vim.fn.getbufinfo({ buflisted = 1 })) do
    if info.bufnr ~= buf and (not best or info.lastused > best.lastused) then
      best = info
    end
  end
  return best and best.bufnr or api.nvim_create_buf(true, false)
end

---Deletes a buffer without closing its windows.
---@param buf integer
---@param substitute? integer
local function delete(buf, substitute)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    substitute = substitute or substitute_for(buf)
    api.nvim_win_call(win, function()
      vim.cmd('silent keepjumps keepalt hide buffer! ' .. substitute)
    end)
  end
  if api.nvim_buf_is_valid(buf) then
    api.nvim_buf_delete(buf, { force = true })
  end
  documents.track(buf)
end

---@param buf integer
---@param path string
---@param hash? string
local function move(buf, path, hash)
  local namesake = vim.fn.bufexists(path) == 1 and vim.fn.bufadd(path)
  if namesake and namesake ~= buf then
    if vim.bo[namesake].modified then
      error(message.path(path) .. ' already has a buffer with unsaved changes', 0)
    end
    delete(namesake, buf)
  end
  -- Language servers know a buffer by the name that it had when they were attached.
  local servers = vim.lsp.get_clients({ bufnr = buf })
  for _, server in ipairs(servers) do
    vim.lsp.buf_detach_client(buf, server.id)
  end
  local filetype = vim.bo[buf].filetype
  disk.rename(buf, path)
  if hash and vim.bo[buf].modified then
    require('emend.merged').accept_file(buf, hash)
    vim.bo[buf].filetype = vim.filetype.match({ buf = buf }) or filetype
  else
    disk.reload(buf)
  end
  for _, server in ipairs(vim.bo[buf].filetype == filetype and servers or {}) do
    vim.lsp.buf_attach_client(buf, server.id)
  end
  documents.reopen(buf)
end

---@param change emend.FileChange
local function follow(change)
  local document, path = documents.find(change.uri), vim.uri_to_fname(change.uri)
  if not document then
    if change.open then
      disk.load(path)
    end
    return
  end
  local buf = document.buf
  documents.flush(document)
  local has_new_typing = vim.bo[buf].modified and document.version ~= change.version
  if has_new_typing and not change.hash then
    local words = '%s was %sd on disk, but its buffer stays as it is, for its unsaved changes'
    error(words:format(message.path(path), change.kind), 0)
  elseif change.kind == 'create' then
    disk.reload(buf)
  elseif change.kind == 'move' then
    move(buf, vim.uri_to_fname(change.newUri), change.hash)
  else
    delete(buf)
  end
end

---Answers emend/follow. One failure does not hold up the other files.
---@param params { changes: emend.FileChange[] }
---@return table
function M.follow(params)
  local problems = {}
  for _, change in ipairs(params.changes) do
    local ok, problem = pcall(follow, change)
    problems[#problems + 1] = not ok and message.cause(problem) or nil
  end
  if problems[1] then
    error(table.concat(problems, '; '), 0)
  end
  return vim.empty_dict()
end

return M
