---The one server of this Neovim: starting it, keeping it running, and calling it.
local config = require('emend.config')
local folders = require('emend.folders')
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

---@type integer?
local client_id
---@type vim.lsp.Client?
local ready
---@type emend.Call[]
local calls = {}
local crashes = 0
local restarting = false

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

local function fail_unsent()
  for _, call in ipairs(vim.list_slice(calls)) do
    fail(call, 'EDITOR_REFUSED', 'the server is not running; see :checkhealth emend')
  end
end

---@param client vim.lsp.Client
---@param call emend.Call
local function send(client, call)
  local ok, problem, id = pcall(
    client.rpc.request,
    'workspace/executeCommand',
    call.params,
    function(err, result)
      if err then
        fail(call, 'VALIDATION_FAILED', err.message)
      else
        finish(call, result)
      end
    end
  )
  call.id = id
  if not ok then
    fail(call, 'VALIDATION_FAILED', 'the arguments are not JSON: ' .. tostring(problem))
  end
end

---@param client vim.lsp.Client
local function on_init(client)
  client_id, ready = client.id, client
  require('emend.documents').connect(client)
  folders.connect(client.workspace_folders or {}, client.rpc.notify)
  for _, call in ipairs(vim.list_slice(calls)) do
    if not call.id then
      send(client, call)
    end
  end
end

---@param id integer
---@param crashed boolean
local function on_exit(id, crashed)
  if id ~= client_id or vim.v.exiting ~= vim.NIL then
    return
  end
  client_id, ready = nil, nil
  if package.loaded['emend.review'] then
    require('emend.review').withdraw()
  end
  if crashed then
    crashes = crashes + 1
    vim.defer_fn(function()
      crashes = crashes - 1
    end, crash_memory_ms)
  end
  for _, call in ipairs(vim.list_slice(calls)) do
    if call.id then
      fail(call, 'OUTCOME_UNKNOWN', 'the server stopped during the call')
    end
  end
  -- Without a server, agents would write to the files behind the buffers.
  if restarting or (crashed and crashes <= most_crashes) then
    restarting = false
    M.start()
  else
    fail_unsent()
  end
end

---Starts the server unless it runs.
function M.start()
  if client_id then
    return
  end
  local cmd = config.command()
  if vim.fn.executable(cmd[1]) == 1 then
    require('emend.typing').watch()
    require('emend.diagnostics').watch()
    local settings, workspace = config.options.settings, folders.list()
    client_id = vim.lsp.start({
      name = 'emend',
      cmd = cmd,
      init_options = next(settings or {}) and settings or nil,
      workspace_folders = workspace[1] and workspace,
      capabilities = {
        general = { positionEncodings = { 'utf-8' } },
        workspace = { workspaceEdit = { documentChanges = true } },
        experimental = { emend = { version = 1 } },
      },
      handlers = require('emend.handlers'),
      on_init = on_init,
      on_exit = function(code, signal, id)
        vim.schedule_wrap(on_exit)(id, code ~= 0 or signal ~= 0)
      end,
    }, {
      attach = false,
      reuse_client = function(client)
        return client.name == 'emend' and not client:is_stopped()
      end,
    })
  else
    message.show(('cannot run %s; see :checkhealth emend'):format(cmd[1]), vim.log.levels.WARN)
  end
  if not client_id then
    fail_unsent()
  end
end

---Starts the server anew, so that it reads its settings again.
function M.restart()
  local client = client_id and vim.lsp.get_client_by_id(client_id)
  if client then
    ready, restarting = nil, true
    client:stop()
  else
    M.start()
  end
end

---@return vim.lsp.Client? client nil until the server is ready
function M.get()
  return ready
end

---@param params lsp.ExecuteCommandParams
---@param callback fun(result: emend.Result)
---@return fun() cancel
function M.execute(params, callback)
  local call = { params = params, callback = callback } ---@type emend.Call
  table.insert(calls, call)
  if ready then
    send(ready, call)
  else
    M.start()
  end
  return function()
    if not call.id then
      fail(call, 'CANCELLED', 'the call was cancelled; nothing was changed')
    elseif ready and vim.list_contains(calls, call) then
      ready.rpc.notify('$/cancelRequest', { id = call.id })
    end
  end
end

return M
