---Answers emend/sync: the server's copies are brought up to date, and their buffers described.
local api = vim.api
local disk = require('emend.disk')
local documents = require('emend.documents')
local text = require('emend.text')

local M = {}

---@alias emend.SyncRequest { uri: string, load?: boolean, reload?: boolean, resend?: boolean }

-- Each change to a buffer copies its line, and vim.lsp copies the list of all lines for other
-- servers. Either of these amounts takes about a tenth of a second.
local copied_bytes_budget = 1e8
local copied_lines_budget = 1e7

---@param buf integer
---@param length integer
---@return integer
local function most_edits(buf, length)
  local rows = api.nvim_buf_line_count(buf)
  local most = copied_bytes_budget / (1 + length / rows)
  if vim.lsp.get_clients({ bufnr = buf })[1] then
    most = math.min(most, copied_lines_budget / rows)
  end
  return math.ceil(most)
end

---@param document emend.Document
---@param asked emend.SyncRequest
---@return table? state nil for a buffer that only remains of a deleted file
local function describe(document, asked)
  local buf = document.buf
  if asked.resend then
    document.mirror:reset()
  end
  documents.flush(document)
  local refusal
  if not vim.bo[buf].modified then
    if disk.is_deleted(buf) then
      return nil
    end
    -- The server compares texts. A file with only a newer time would still make the save ask.
    if asked.reload or disk.has_changed(buf) then
      local stale_version = document.version
      disk.reload(buf)
      documents.flush(document)
      local cause = 'the file changed on disk, and Neovim could not reload its buffer'
      refusal = document.version == stale_version and { code = 'CONFLICT', message = cause } or nil
    end
  end
  local length = text.length(buf)
  return {
    uri = asked.uri,
    version = document.version,
    length = length,
    maxEdits = most_edits(buf, length),
    dirty = vim.bo[buf].modified,
    readOnly = text.is_read_only(buf),
    refusal = document.mirror.refusal or refusal,
  }
end

---@param asked emend.SyncRequest
---@return table? state nil if the file is not open
local function sync_one(asked)
  local document = documents.find(asked.uri)
  if not document and asked.load then
    local buf, refusal = disk.load(vim.uri_to_fname(asked.uri))
    document = documents.track(buf)
    if refusal then
      return { uri = asked.uri, refusal = refusal }
    end
  end
  return document and describe(document, asked)
end

---@param params { documents: emend.SyncRequest[] }
---@return table
function M.sync(params)
  return { documents = vim.iter(params.documents):map(sync_one):totable() }
end

return M
