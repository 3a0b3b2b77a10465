local M = {}

---Changes the defaults. The plugin works without this call.
---@param options? emend.Options
function M.setup(options)
  local launch_changed = require('emend.config').set(options or {})
  local client = package.loaded['emend.client']
  if launch_changed and client then
    client.restart()
  end
end

---Runs one of emend's commands. A refusal is a result too, with `success = false`.
---@param name string such as `multi_edit`
---@param args? table
---@param callback? fun(result: emend.Result) called once, on the main loop
---@param caller? string keeps this caller's undo and merge bases apart from the others'
---@return fun() cancel
function M.call(name, args, callback, caller)
  vim.validate('name', name, 'string')
  vim.validate('args', args, 'table', true)
  vim.validate('callback', callback, 'function', true)
  vim.validate('caller', caller, 'string', true)
  return require('emend.client').execute({
    command = 'emend.' .. name:gsub('^emend%.', ''),
    -- An empty table would be sent as a list.
    arguments = { args and next(args) and args or vim.empty_dict(), caller and { caller = caller } },
  }, callback or function() end)
end

---Words for a statusline, such as "3 changes in 2 files, review waiting". They are empty while
---there is nothing to look at.
---@return string
function M.statusline()
  local changes, review = package.loaded['emend.changes'], package.loaded['emend.review']
  local count, parts = changes and changes.count(), {}
  if count and count.files > 0 then
    local words = require('emend.message').count
    parts[1] = words(count.changes, 'change') .. ' in ' .. words(count.files, 'file')
  end
  parts[#parts + 1] = review and review.count() > 0 and 'review waiting' or nil
  return table.concat(parts, ', ')
end

return M
