---:Emend undo, which first says what it will take back.
local client = require('emend.client')
local message = require('emend.message')

local M = {}

---@class emend.Transaction
---@field id string
---@field command string
---@field agent? string
---@field explanation? string
---@field undoes? string
---@field state? string empty while it stands
---@field files { file_path: string, lines_added?: integer, lines_removed?: integer }[]

---@param files { file_path: string }[]
---@return string
local function place(files)
  return #files == 1 and message.path(files[1].file_path) or message.count(#files, 'file')
end

---@param transaction emend.Transaction
---@return string
local function describe(transaction)
  local added, removed = 0, 0
  for _, file in ipairs(transaction.files) do
    added, removed = added + (file.lines_added or 0), removed + (file.lines_removed or 0)
  end
  local why = message.one_line(transaction.explanation)
  local words = ('%s +%d -%d, %s: %s'):format(
    place(transaction.files),
    added,
    removed,
    message.one_line(transaction.agent),
    why ~= '' and why or transaction.command
  )
  return message.fit(words, vim.o.columns - 6)
end

---@param id? string nil for the latest
local function take_back(id)
  client.execute_as_user('undo', { transaction_id = id }, function(result)
    local files = result.file_results or { result }
    message.show(files[1].file_path and 'undid the change to ' .. place(files) or result.message)
  end)
end

---@param invocation emend.Invocation
function M.undo(invocation)
  if invocation.bang or invocation.rest ~= '' then
    take_back(invocation.rest ~= '' and invocation.rest or nil)
    return
  end
  client.execute_as_user('history', {}, function(result)
    local standing = vim.tbl_filter(function(transaction)
      return (transaction.state or '') == '' and (transaction.undoes or '') == ''
    end, result.transactions or {})
    if not standing[1] then
      message.show('there is nothing to undo')
      return
    end
    local options = { prompt = 'Undo which change? The latest is first.', format_item = describe }
    vim.ui.select(standing, options, function(chosen)
      if chosen then
        take_back(chosen.id)
      end
    end)
  end)
end

return M
