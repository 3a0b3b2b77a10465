---What the server may ask of Neovim, and what starts and ends with a server.
local M = {}

local error_codes = require('vim.lsp.protocol').ErrorCodes

---Each request's module and function. The function returns the answer, or returns nothing and
---gives the answer later to its second argument.
local requests = {
  ['workspace/applyEdit'] = { 'emend.apply', 'request' },
  ['emend/sync'] = { 'emend.sync', 'sync' },
  ['emend/save'] = { 'emend.save', 'save' },
  ['emend/merged'] = { 'emend.merged', 'request' },
  ['emend/follow'] = { 'emend.follow', 'follow' },
  ['emend/diagnostics'] = { 'emend.diagnostics', 'report' },
  ['emend/active'] = { 'emend.focus', 'active' },
  ['emend/review'] = { 'emend.review', 'add' },
}

local notifications = {
  ['emend/closeReview'] = { 'emend.review', 'close' },
  ['emend/changes'] = { 'emend.changes', 'update' },
  ['window/showMessage'] = { 'emend.message', 'from_server' },
}

---Runs in vim.lsp.rpc's coroutine. The work is done outside it, since the user's autocommands may
---run within the work, and may yield.
---@param method string
---@param params any
---@return any result
---@return lsp.ResponseError?
function M.request(method, params)
  local handler, waiting = requests[method], coroutine.running()
  if not handler then
    return nil, { code = error_codes.MethodNotFound, message = method }
  end
  local function respond(result)
    coroutine.resume(waiting, result)
  end
  vim.schedule(function()
    local ok, result = pcall(require(handler[1])[handler[2]], params, respond)
    if not ok then
      local cause = require('emend.message').cause(result)
      coroutine.resume(waiting, nil, { code = error_codes.InternalError, message = cause })
    elseif result then
      respond(result)
    end
  end)
  return coroutine.yield()
end

---Scheduled as a request is, so that neither overtakes the other.
M.notification = vim.schedule_wrap(function(method, params)
  local handler = notifications[method]
  if handler then
    require(handler[1])[handler[2]](params)
  end
end)

---@param folders lsp.WorkspaceFolder[] those that the server started with
function M.connect(folders)
  require('emend.documents').connect()
  require('emend.folders').connect(folders)
  require('emend.diagnostics').connect()
  require('emend.focus').connect()
end

function M.disconnect()
  if package.loaded['emend.review'] then
    require('emend.review').cancel()
  end
  if package.loaded['emend.changes'] then
    require('emend.changes').update({ files = {} })
  end
end

return M
