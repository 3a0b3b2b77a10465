---Reports what other servers and linters have found.
local api = vim.api
local documents = require('emend.documents')

local M = {}

local severities = { 'error', 'warning', 'info', 'hint' }
-- Servers often publish twice: syntax first, then types.
local settle_ms = 250
local poll_ms = 20

---When each buffer last got diagnostics, and its text's place in the undo tree then.
---@type table<integer, { time: integer, change: integer }>
local refreshed = {}

---b:changedtick would not do: it also counts saves, after which servers need not publish.
---@param buf integer
---@return integer
local function change_number(buf)
  return api.nvim_buf_call(buf, vim.fn.changenr)
end

function M.watch()
  api.nvim_create_autocmd('DiagnosticChanged', {
    group = api.nvim_create_augroup('emend.diagnostics', {}),
    callback = function(event)
      if api.nvim_buf_is_loaded(event.buf) then
        refreshed[event.buf] = { time = vim.uv.now(), change = change_number(event.buf) }
      end
    end,
  })
end

---@param uri string
---@return boolean
local function has_settled(uri)
  local document = documents.find(uri)
  if not document then
    return true
  end
  local last = refreshed[document.buf]
  if not last then
    -- Without a server or a linter that has spoken before, there is nothing to wait for.
    return not documents.has_other_servers(document.buf)
  end
  return last.change == change_number(document.buf) and vim.uv.now() - last.time >= settle_ms
end

---@param uri string
---@return table
local function describe(uri)
  local document, found = documents.find(uri), {}
  for i, diagnostic in ipairs(document and vim.diagnostic.get(document.buf) or {}) do
    found[i] = {
      line = diagnostic.lnum + 1,
      severity = severities[diagnostic.severity],
      message = diagnostic.message,
      source = diagnostic.source,
    }
  end
  return { uri = uri, diagnostics = found }
end

---Answers emend/diagnostics.
---@param params { uris: string[], waitMs?: integer }
---@param respond fun(result: table)
function M.report(params, respond)
  local deadline = vim.uv.now() + (params.waitMs or 0)
  local function poll()
    if vim.uv.now() >= deadline or vim.iter(params.uris):all(has_settled) then
      respond({ documents = vim.tbl_map(describe, params.uris) })
    else
      vim.defer_fn(poll, poll_ms)
    end
  end
  poll()
end

return M
