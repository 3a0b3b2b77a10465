---The one server of this Neovim: starting it, keeping it running, and calling it.
---
---It is a bare JSON-RPC connection and no vim.lsp client, so `:lsp stop` does not end it, and it
---raises no LspAttach in buffers that have no language server.
local config = require('emend.config')
local message = require('emend.message')

local M = {}

---@class emend.Result
---@field success boolean
---@field error_code? string
---@field message? string
---@field [string] any

---@class emend.Call
---@field params lsp.ExecuteCommandParams
---@field callback fun(result: emend.Result)
---@field id? integer once it is sent

local most_crashes = 3
local crash_memory_ms = 60000
local shutdown_wait_ms = 3000
local exit_wait_ms = 200

---@type vim.lsp.rpc.PublicClient?
local rpc
---What the server said of itself. It is nil until the server is ready.
---@type { version?: string }?
local server_info
---@type emend.Call[]
local calls = {}
local crashes = 0
---Why the server is about to end, if that is no crash.
---@type 'restart'|'stop'|nil
local ending
---Why the last server refused to start, such as a bad setting.
---@type string?
local start_problem

---@param call emend.Call
---@param result emend.Result
local function finish(call, result)
  for i, pending in ipairs(calls) do
    if pending == call then
      table.remove(calls, i)
      vim.schedule_wrap(call.callback)(result)
      return
    end
  end
end

---@param call emend.Call
---@param code string
---@param reason string
local function fail(call, code, reason)
  finish(call, { success = false, error_code = code, message = reason, retryable = false })
end

local function fail_all()
  local reason = start_problem or 'the server is not running'
  for _, call in ipairs(vim.list_slice(calls)) do
    fail(call, 'EDITOR_REFUSED', reason .. '; see :checkhealth emend')
  end
end

---@param call emend.Call
local function send(call)
  local function on_answer(err, result)
    if err then
      fail(call, 'VALIDATION_FAILED', err.message)
    else
      finish(call, result)
    end
  end
  local ok, problem, id =
    pcall(assert(rpc).request, 'workspace/executeCommand', call.params, on_answer)
  call.id = id
  if not ok then
    fail(call, 'VALIDATION_FAILED', 'the arguments are not JSON: ' .. tostring(problem))
  end
end

---Sends a notification, if the server is ready. A new server is told everything afresh.
---@param method string
---@param params? table
function M.notify(method, params)
  if rpc and server_info then
    rpc.notify(method --[[@as any]], params or vim.empty_dict())
  end
end

---@param reason 'restart'|'stop'
local function shut_down(reason)
  require('emend.handlers').disconnect()
  ending, server_info = reason, nil
  local connection = assert(rpc, 'no server runs')
  connection.request('shutdown', nil, function()
    connection.notify('exit', nil)
  end)
  vim.defer_fn(function()
    if rpc == connection then
      connection.terminate()
    end
  end, shutdown_wait_ms)
end

local function on_exit()
  local reason = ending
  rpc, server_info, ending = nil, nil, nil
  require('emend.handlers').disconnect()
  for _, call in ipairs(vim.list_slice(calls)) do
    if call.id then
      fail(call, 'OUTCOME_UNKNOWN', 'the server stopped during the call')
    end
  end
  if not reason then
    crashes = crashes + 1
    vim.defer_fn(function()
      crashes = crashes - 1
    end, crash_memory_ms)
  end
  -- Without a server, agents would write to the files behind the buffers.
  if reason == 'restart' or (not reason and crashes <= most_crashes) then
    M.start()
    return
  end
  fail_all()
  if not reason then
    message.warn('the server keeps stopping, so agents cannot see your buffers; :checkhealth emend')
  end
end

---@param folders lsp.WorkspaceFolder[]
---@return table
local function initialize_params(folders)
  local settings = config.options.settings
  local abilities =
    { 'load', 'reload', 'save', 'follow', 'merge', 'diagnostics', 'review', 'changes', 'focus' }
  return {
    processId = vim.fn.getpid(),
    clientInfo = { name = 'Neovim' },
    initializationOptions = next(settings or {}) and settings or nil,
    workspaceFolders = folders[1] and folders,
    capabilities = {
      general = { positionEncodings = { 'utf-8' } },
      workspace = { applyEdit = true, workspaceEdit = { documentChanges = true } },
      experimental = {
        emend = vim.tbl_extend('error', require('emend.focus').identity(), {
          version = 2,
          can = abilities,
          lineBreaks = 'lf',
          changesHint = ':Emend changes',
          undoHint = ':Emend undo',
          swapFiles = require('emend.swap').left_by_crashes(),
        }),
      },
    },
  }
end

---@param connection vim.lsp.rpc.PublicClient
local function initialize(connection)
  local folders = require('emend.folders').list()
  connection.request('initialize', initialize_params(folders), function(err, result)
    if connection ~= rpc or ending then
      return
    end
    start_problem = err and err.message
    if err then
      message.warn(err.message)
      shut_down('stop')
      return
    end
    server_info = result.serverInfo or {}
    M.notify('initialized')
    require('emend.handlers').connect(folders)
    for _, call in ipairs(vim.list_slice(calls)) do
      send(call)
    end
  end)
end

local function stop_at_exit()
  if rpc then
    shut_down('stop')
    -- Until the server has gone, agents' calls are still sent to this editor.
    vim.wait(exit_wait_ms, function()
      return not rpc
    end, 1)
  end
end

---Starts the server unless it runs.
function M.start()
  if rpc or vim.v.exiting ~= vim.NIL then
    return
  end
  local handlers, cmd = require('emend.handlers'), config.command()
  local started, connection = pcall(require('vim.lsp.rpc').start, cmd, {
    server_request = handlers.request,
    notification = handlers.notification,
    on_exit = vim.schedule_wrap(on_exit),
    on_error = function(_, problem)
      message.warn(message.cause(problem))
    end,
  })
  if not started then
    message.warn(('cannot run %s; see :checkhealth emend'):format(cmd[1]))
    fail_all()
    return
  end
  rpc = connection
  vim.api.nvim_create_autocmd('VimLeavePre', {
    group = vim.api.nvim_create_augroup('emend.client', {}),
    callback = stop_at_exit,
  })
  initialize(connection)
end

---Starts the server anew, so that it reads its settings again.
function M.restart()
  if rpc then
    shut_down('restart')
  else
    M.start()
  end
end

---@return { version?: string }? info nil until the server is ready
function M.server_info()
  return server_info
end

---@return boolean
function M.has_calls()
  return calls[1] ~= nil
end

---@param params lsp.ExecuteCommandParams
---@param callback fun(result: emend.Result)
---@return fun() cancel
function M.execute(params, callback)
  local call = { params = params, callback = callback } ---@type emend.Call
  table.insert(calls, call)
  if server_info then
    send(call)
  else
    M.start()
  end
  return function()
    if not call.id then
      fail(call, 'CANCELLED', 'the call was cancelled; nothing was changed')
    elseif vim.list_contains(calls, call) then
      M.notify('$/cancelRequest', { id = call.id })
    end
  end
end

---Runs a command as the person at the keyboard, and shows a refusal.
---@param name string
---@param args table
---@param on_success fun(result: emend.Result)
function M.execute_as_user(name, args, on_success)
  require('emend').call(name, args, function(result)
    if result.success then
      on_success(result)
    else
      message.warn(result.message or tostring(result.error_code))
    end
  end, 'user')
end

return M
