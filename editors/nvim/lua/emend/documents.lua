---Keeps the server's mirror of the file buffers.
---
---vim.lsp's own sync is debounced and drifts at the end of a file, so it is turned off for this
---client. A buffer is announced empty, and its whole text is sent when the server asks and it has
---changed: typing costs nothing, and there is no increment to get wrong.
local api = vim.api
local disk = require('emend.disk')
local text = require('emend.text')
local undo = require('emend.undo')

local M = {}

---@class emend.Document
---@field buf integer
---@field uri string
---@field version integer
---@field stamp? string the state of the buffer that the mirror has
---@field hash? string
---@field refusal? emend.Refusal

---@type table<integer, emend.Document>
local by_buffer = {}
---By path, since the server may escape a URI in another way.
---@type table<string, emend.Document>
local by_path = {}
---@type vim.lsp.Client
local client

---Not client:notify, whose LspNotify event makes Neovim query the other servers.
---@param method string
---@param params table
local function notify(method, params)
  client.rpc.notify(method --[[@as any]], params)
end

-- One count for all, so that no version comes again after a buffer is closed and opened.
local last_version = 0
local function next_version()
  last_version = last_version + 1
  return last_version
end

---@param uri string
---@return string
local function path_key(uri)
  return vim.fs.normalize(vim.uri_to_fname(uri), { expand_env = false })
end

---@param buf integer
---@return string? uri nil unless the buffer holds a local file
local function file_uri(buf)
  if not api.nvim_buf_is_loaded(buf) or vim.bo[buf].buftype ~= '' then
    return nil
  end
  local name = api.nvim_buf_get_name(buf)
  if name == '' or name:find('^%a[%w+.-]+://') or vim.fn.isdirectory(name) == 1 then
    return nil
  end
  return vim.uri_from_fname(name)
end

---Opens, closes or renames the buffer's document, as the buffer now requires.
---@param buf integer
---@return emend.Document?
function M.track(buf)
  local document, uri = by_buffer[buf], file_uri(buf)
  if document and document.uri ~= uri then
    by_buffer[buf], by_path[path_key(document.uri)] = nil, nil
    notify('textDocument/didClose', { textDocument = { uri = document.uri } })
  end
  if uri and not by_buffer[buf] then
    local former = by_path[path_key(uri)]
    if former then
      M.track(former.buf)
    end
    document = { buf = buf, uri = uri, version = next_version() }
    by_buffer[buf], by_path[path_key(uri)] = document, document
    notify('textDocument/didOpen', {
      textDocument = {
        uri = uri,
        languageId = vim.bo[buf].filetype,
        version = document.version,
        text = '',
      },
    })
  end
  return by_buffer[buf]
end

---@param uri string
---@return emend.Document?
function M.find(uri)
  local document = by_path[path_key(uri)]
  return document and M.track(document.buf) == document and document or nil
end

---@return integer
function M.count()
  return vim.tbl_count(by_buffer)
end

---Sends the buffer's text, as a new version, if the mirror is behind.
---@param document emend.Document
function M.flush(document)
  local buf = document.buf
  undo.restore_endings(buf)
  local options = vim.bo[buf]
  local stamp = ('%d %s %s %s'):format(
    api.nvim_buf_get_changedtick(buf),
    options.fileformat,
    options.endofline,
    options.binary
  )
  if stamp == document.stamp then
    return
  end
  local content, refusal = text.read(buf)
  local hash = vim.fn.sha256(content)
  document.stamp, document.refusal = stamp, refusal
  if hash ~= document.hash then
    document.hash, document.version = hash, next_version()
    notify('textDocument/didChange', {
      textDocument = { uri = document.uri, version = document.version },
      contentChanges = { { text = content } },
    })
  end
end

---@param buf integer
---@return boolean
function M.is_read_only(buf)
  return vim.bo[buf].readonly or not vim.bo[buf].modifiable
end

local stale = {
  code = 'CONFLICT',
  message = 'the file changed on disk, and Neovim could not reload its buffer',
}

---Answers emend/sync.
---@param params { documents: { uri: string, load?: boolean, resend?: boolean }[] }
---@return table
function M.sync(params)
  local states = {}
  for _, asked in ipairs(params.documents) do
    local document = M.find(asked.uri)
    if not document and asked.load then
      document = M.track(disk.load(vim.uri_to_fname(asked.uri)))
    end
    if document then
      local current = disk.refresh(document.buf)
      if asked.resend then
        document.stamp, document.hash = nil, nil
      end
      M.flush(document)
      states[#states + 1] = {
        uri = asked.uri,
        version = document.version,
        hash = document.hash,
        dirty = vim.bo[document.buf].modified,
        readOnly = M.is_read_only(document.buf),
        refusal = not current and stale or document.refusal,
      }
    end
  end
  return { documents = states }
end

---@param buf integer
local function attach(buf)
  if M.track(buf) and not client:is_stopped() then
    vim.lsp.buf_attach_client(buf, client.id)
  end
end

---Whether a language server other than emend follows the buffer.
---@param buf integer
---@return boolean
function M.has_other_servers(buf)
  return vim.iter(vim.lsp.get_clients({ bufnr = buf, _uninitialized = true })):any(function(other)
    return other ~= client
  end)
end

---Announces every file buffer to a new server, now and from now on.
---@param server vim.lsp.Client
function M.connect(server)
  client, by_buffer, by_path = server, {}, {}
  client.server_capabilities.textDocumentSync = { openClose = false, change = 0 }
  -- Even so, vim.lsp closes a renamed buffer's former name, which another buffer may have by then.
  local send = client.notify
  rawset(client, 'notify', function(self, method, params)
    return vim.startswith(method, 'textDocument/') or send(self, method, params)
  end)
  local group = api.nvim_create_augroup('emend.documents', {})
  local events =
    { 'BufReadPost', 'BufNewFile', 'BufFilePost', 'BufWritePost', 'BufEnter', 'BufUnload' }
  api.nvim_create_autocmd(events, {
    group = group,
    callback = function(event)
      local buf = event.buf
      M.track(buf)
      -- Only afterwards is a buffer unloaded (unless by :edit), or given its 'buftype' by a plugin.
      vim.schedule_wrap(attach)(buf)
    end,
  })
  for _, buf in ipairs(api.nvim_list_bufs()) do
    M.track(buf)
    vim.schedule_wrap(attach)(buf)
  end
end

return M
