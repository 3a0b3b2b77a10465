---The agents' changes that are not yet kept or reverted, as the server last listed them.
local marks = require('emend.changes.marks')
local message = require('emend.message')

local M = {}

---@class emend.Hunk
---@field id string
---@field line integer from 1; of a removal, the line after it
---@field old? string
---@field new? string
---@field caller? string
---@field explanation? string
---@field edited? boolean whether it includes the user's own typing
---@field unsure? boolean whether the user may have written it

---@class emend.ChangedFile
---@field file_path string
---@field uri? string
---@field version? integer of its open document
---@field created? boolean
---@field deleted? boolean
---@field moved_from? string
---@field base? string
---@field hunks? emend.Hunk[]

---@type emend.ChangedFile[]
local files = {}
---The ids of all changes, to tell a change of the list from lines that have only moved.
local fingerprint = ''

---@return emend.ChangedFile[]
function M.files()
  return files
end

---A file that was only moved counts as one change.
---@return { files: integer, changes: integer }
function M.count()
  local count = { files = #files, changes = 0 }
  for _, file in ipairs(files) do
    count.changes = count.changes + math.max(1, #(file.hunks or {}))
  end
  return count
end

---Takes emend/changes.
---@param params { files?: emend.ChangedFile[] }
function M.update(params)
  files = params.files or {}
  marks.draw(files)
  local ids = {}
  for _, file in ipairs(files) do
    ids[#ids + 1] = file.file_path
    for _, hunk in ipairs(file.hunks or {}) do
      ids[#ids + 1] = hunk.id
    end
  end
  local former = fingerprint
  fingerprint = table.concat(ids, '\n')
  if fingerprint ~= former then
    require('emend.changes.quickfix').refresh(files)
    require('emend.changes.diff').refresh()
    message.announce('EmendChanges', M.count())
  end
end

return M
