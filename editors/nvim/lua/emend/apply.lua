---workspace/applyEdit, with every version checked first, and all or nothing.
local api = vim.api
local documents = require('emend.documents')
local message = require('emend.message')
local splice = require('emend.splice')
local text = require('emend.text')
local undo = require('emend.undo')

local M = {}

---@class emend.ApplyParams
---@field edit { documentChanges: lsp.TextDocumentEdit[] }
---@field deadline? number in Unix milliseconds

local retry_ms = 10
local hold_ms = 150
local attempts = 0

local anchor_namespace = api.nvim_create_namespace('emend.anchors')

---Follows a position, counted from 1, through edits.
---@param buf integer
---@param line integer
---@param column integer
---@return fun(): integer, integer release gives the row and the column now, counted from 0
local function anchor(buf, line, column)
  local mark =
    api.nvim_buf_set_extmark(buf, anchor_namespace, line - 1, column - 1, { strict = false })
  return function()
    local position = api.nvim_buf_get_extmark_by_id(buf, anchor_namespace, mark, {})
    api.nvim_buf_del_extmark(buf, anchor_namespace, mark)
    return position[1], position[2]
  end
end

---@return number
local function unix_milliseconds()
  local seconds, microseconds = vim.uv.gettimeofday()
  return seconds * 1000 + microseconds / 1000
end

---@param params emend.ApplyParams
---@return boolean
local function is_late(params)
  return params.deadline ~= nil and unix_milliseconds() > params.deadline
end

---Whether a formatter is at work on the buffer. It would put its result over the edit.
---@param buf integer
---@return boolean
local function is_being_formatted(buf)
  -- Requests reach an autocommand that waits, as one that formats on save does. But it may also
  -- be waiting for its own call.
  local in_autocommand = vim.fn.state('x') ~= '' and buf == api.nvim_get_current_buf()
  if in_autocommand and not require('emend.client').has_calls() then
    return true
  end
  for _, client in ipairs(vim.lsp.get_clients({ bufnr = buf })) do
    for _, request in pairs(client.requests) do
      local formats = request.type == 'pending' and request.method:find('[fF]ormatting$')
      if formats and request.bufnr == buf then
        return true
      end
    end
  end
  return false
end

---@param params emend.ApplyParams
---@return boolean
local function must_wait(params)
  return not is_late(params)
    and vim.iter(params.edit.documentChanges):any(function(change)
      local document = documents.find(change.textDocument.uri)
      return document ~= nil and is_being_formatted(document.buf)
    end)
end

---@param document emend.Document?
---@param change lsp.TextDocumentEdit
---@return emend.Refusal?
local function check(document, change)
  if not document then
    return { code = 'CONFLICT', message = 'the buffer was closed' }
  end
  documents.flush(document)
  if document.version ~= change.textDocument.version then
    return { code = 'CONFLICT', message = 'the buffer changed after the edit was planned' }
  end
  if text.is_read_only(document.buf) then
    return { code = 'PERMISSION_DENIED', message = 'the buffer is read-only' }
  end
  local new_texts = vim.tbl_map(function(edit)
    return edit.newText
  end, change.edits)
  return document.mirror.refusal or text.check_encodable(document.buf, table.concat(new_texts))
end

---Neovim moves the cursor with the text, but not the other end of a Visual selection.
---@return fun() restore
local function anchor_selection()
  if not require('emend.focus').is_visual(api.nvim_get_mode().mode) then
    return function() end
  end
  local _, line, column = unpack(vim.fn.getpos('v'))
  local release = anchor(0, line, column)
  return function()
    local row, col = release()
    local view = vim.fn.winsaveview()
    vim.cmd('normal! o')
    vim.fn.cursor(row + 1, col + 1)
    vim.cmd('normal! o')
    vim.fn.winrestview(view)
  end
end

---Neovim 0.11 deletes a mark whose line is changed.
---@param buf integer
---@return fun() restore
local function anchor_marks(buf)
  local anchors = {}
  for _, mark in ipairs(vim.list_extend(vim.fn.getmarklist(buf), vim.fn.getmarklist())) do
    local owner, line, column = unpack(mark.pos)
    if owner == buf and mark.mark:find("^'%a") and line <= api.nvim_buf_line_count(buf) then
      anchors[mark.mark:sub(2)] = anchor(buf, line, column)
    end
  end
  return function()
    for name, release in pairs(anchors) do
      local row, col = release()
      if api.nvim_buf_get_mark(buf, name)[1] == 0 and row < api.nvim_buf_line_count(buf) then
        api.nvim_buf_set_mark(buf, name, row + 1, col, {})
      end
    end
  end
end

---@param targets { document: emend.Document, edits: lsp.TextEdit[] }[]
---@return emend.Refusal?
local function transact(targets)
  local steps = {}
  local restore_selection = anchor_selection()
  local ok, problem = pcall(function()
    for i, target in ipairs(targets) do
      steps[i] = undo.begin(target.document.buf)
      local restore_marks = anchor_marks(target.document.buf)
      splice.apply(target.document.buf, target.edits)
      restore_marks()
    end
  end)
  for i, step in ipairs(steps) do
    (ok and undo.commit or undo.abort)(step)
    documents.flush(targets[i].document)
  end
  restore_selection()
  return not ok and { code = 'EDITOR_REFUSED', message = message.cause(problem) } or nil
end

---@param params emend.ApplyParams
---@return emend.Refusal?
local function attempt(params)
  if is_late(params) then
    local reason =
      'Neovim was busy (at a prompt, in a half-typed command, or formatting) for too long'
    return { code = 'EDITOR_REFUSED', message = reason }
  end
  local targets = {}
  for _, change in ipairs(params.edit.documentChanges) do
    local document = documents.find(change.textDocument.uri)
    local refusal = check(document, change)
    if refusal then
      local name = message.path(vim.uri_to_fname(change.textDocument.uri))
      return { code = refusal.code, message = ('%s: %s'):format(name, refusal.message) }
    end
    if #change.edits > 0 then
      targets[#targets + 1] = { document = document, edits = change.edits }
    end
  end
  return transact(targets)
end

---@param params emend.ApplyParams
---@return { applied: boolean, code?: string, failureReason?: string }
function M.apply(params)
  local refusal = attempt(params)
  return {
    applied = not refusal,
    code = refusal and refusal.code,
    failureReason = refusal and refusal.message,
  }
end

---Answers workspace/applyEdit.
---@param params emend.ApplyParams
---@param respond fun(result: table)
function M.request(params, respond)
  if must_wait(params) then
    vim.defer_fn(function()
      M.request(params, respond)
    end, retry_ms)
    return
  end
  attempts = attempts + 1
  local this_attempt, result = attempts, M.apply(params)
  respond(result)
  if result.code == 'CONFLICT' then
    -- The server plans again, and steady typing would outrun every plan. Keys queue during a wait.
    vim.wait(hold_ms, function()
      return attempts > this_attempt
    end, 1)
  end
end

return M
