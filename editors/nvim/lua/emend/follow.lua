---Brings buffers and windows into line with files that the server has created, moved or deleted.
local api = vim.api
local disk = require('emend.disk')
local documents = require('emend.documents')

local M = {}

---@class emend.FileChange
---@field kind 'create'|'delete'|'move'
---@field uri string
---@field newUri? string
---@field version? integer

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
---@param successor? integer holds the same text
local function retire(buf, successor)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    api.nvim_win_call(win, function()
      local view = vim.fn.winsaveview()
      vim.cmd('silent keepjumps keepalt hide buffer! ' .. (successor or substitute_for(buf)))
      vim.fn.winrestview(successor and view or {})
    end)
  end
  if api.nvim_buf_is_valid(buf) then
    api.nvim_buf_delete(buf, { force = true })
  end
  documents.track(buf)
end

---@param change emend.FileChange
local function follow(change)
  local document = documents.find(change.uri)
  if not document then
    return
  end
  if change.kind == 'create' then
    disk.refresh(document.buf)
    return
  end
  documents.flush(document)
  if vim.bo[document.buf].modified and document.version ~= change.version then
    local name = vim.fn.fnamemodify(vim.uri_to_fname(change.uri), ':.')
    local words = ('%s was %sd; its buffer keeps your changes'):format(name, change.kind)
    require('emend.message').show(words, vim.log.levels.WARN)
    return
  end
  local successor = change.newUri and disk.load(vim.uri_to_fname(change.newUri))
  if successor then
    disk.refresh(successor)
  end
  retire(document.buf, successor)
end

---Answers emend/follow.
---@param params { changes: emend.FileChange[] }
---@return table
function M.follow(params)
  for _, change in ipairs(params.changes) do
    follow(change)
  end
  return vim.empty_dict()
end

return M
