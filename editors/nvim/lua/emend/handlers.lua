---What the server may ask of Neovim.
local apply = require('emend.apply')

local retry_ms = 10
local hold_ms = 150

---Makes a vim.lsp handler of a function that may answer later, or go on after it has answered.
---@param serve fun(params: any, respond: fun(result: table))
---@return lsp.Handler
local function deferred(serve)
  return function(_, params)
    local request = coroutine.running()
    vim.schedule(function()
      local ok, problem = pcall(serve, params, function(result)
        coroutine.resume(request, result)
      end)
      if not ok then
        local code = vim.lsp.protocol.ErrorCodes.InternalError
        coroutine.resume(request, nil, { code = code, message = tostring(problem) })
      end
    end)
    return coroutine.yield()
  end
end

---Runs outside vim.lsp's coroutine too, since the user's autocommands may run within.
---@param module string
---@param name string
---@return lsp.Handler
local function answered_by(module, name)
  return deferred(function(params, respond)
    respond(require(module)[name](params))
  end)
end

local attempts = 0

---@param params emend.ApplyParams
---@param respond fun(result: table)
local function apply_edit(params, respond)
  if apply.must_wait(params) then
    vim.defer_fn(function()
      apply_edit(params, respond)
    end, retry_ms)
    return
  end
  attempts = attempts + 1
  local attempt, result = attempts, apply.apply(params)
  respond(result)
  if result.code == 'CONFLICT' then
    -- The server plans again, and steady typing would outrun every plan. Keys queue during a wait.
    vim.wait(hold_ms, function()
      return attempts > attempt
    end, 1)
  end
end

---@type table<string, lsp.Handler>
return {
  ['workspace/applyEdit'] = deferred(apply_edit),
  ['emend/sync'] = answered_by('emend.documents', 'sync'),
  ['emend/save'] = answered_by('emend.save', 'save'),
  ['emend/follow'] = answered_by('emend.follow', 'follow'),
  ['emend/diagnostics'] = deferred(require('emend.diagnostics').report),
  ['emend/review'] = deferred(function(params, respond)
    require('emend.review').add(params, respond)
  end),
  -- Scheduled as the review itself is, so that it cannot overtake it.
  ['emend/closeReview'] = vim.schedule_wrap(function(_, params)
    require('emend.review').withdraw(params.id)
  end),
}
