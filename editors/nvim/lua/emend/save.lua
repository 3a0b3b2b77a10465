local disk = require('emend.disk')
local documents = require('emend.documents')
local undo = require('emend.undo')

local M = {}

---@param asked { uri: string, version: integer }
---@return string? reason why the buffer is not saved
local function save(asked)
  local document = documents.find(asked.uri)
  if not document then
    return 'the buffer was closed'
  end
  documents.flush(document)
  if document.version ~= asked.version then
    return 'the user has typed in the buffer since the edit'
  end
  undo.reopen(document.buf)
  local reason = disk.write(document.buf)
  undo.seal(document.buf)
  documents.flush(document)
  return reason
end

---Answers emend/save.
---@param params { documents: { uri: string, version: integer }[] }
---@return table
function M.save(params)
  local outcomes = {}
  for i, asked in ipairs(params.documents) do
    local reason = save(asked)
    outcomes[i] = { uri = asked.uri, saved = not reason, reason = reason }
  end
  return { documents = outcomes }
end

return M
