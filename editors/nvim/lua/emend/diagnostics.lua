---Reports what other servers and linters have found.
local api = vim.api
local documents = require('emend.documents')

local M = {}

local severities = { 'error', 'warning', 'info', 'hint' }

---The buffers that have ever had diagnostics set, if only to none.
---@type table<integer, true>
local checked = {}
---The URIs whose new diagnostics the server waits for.
---@type table<integer, string>
local watched = {}

function M.connect()
  watched = {}
  api.nvim_create_autocmd('DiagnosticChanged', {
    group = api.nvim_create_augroup('emend.diagnostics', {}),
    callback = function(event)
      checked[event.buf] = true
      local uri = watched[event.buf]
      if uri then
        require('emend.client').notify('emend/didChangeDiagnostics', { uris = { uri } })
      end
    end,
  })
end

---@param buf integer
---@return boolean
local function is_checked(buf)
  return checked[buf] or vim.lsp.get_clients({ bufnr = buf, _uninitialized = true })[1] ~= nil
end

---@param diagnostic vim.Diagnostic
---@return table
local function describe(diagnostic)
  return {
    line = diagnostic.lnum + 1,
    severity = severities[diagnostic.severity],
    message = diagnostic.message,
    source = diagnostic.source,
  }
end

---Answers emend/diagnostics.
---@param params { uris: string[], watch?: boolean }
---@return table
function M.report(params)
  local reports = {}
  for i, uri in ipairs(params.uris) do
    local document = documents.find(uri)
    reports[i] = { uri = uri, checked = false, diagnostics = {} }
    if document then
      watched[document.buf] = params.watch and uri or nil
      reports[i].checked = is_checked(document.buf)
      reports[i].diagnostics = vim.tbl_map(describe, vim.diagnostic.get(document.buf))
    end
  end
  return { documents = reports }
end

return M
