---The buffers that hold files, and the notifications that keep the server's copies of them.
local Mirror = require('emend.mirror')
local api = vim.api
local client = require('emend.client')
local disk = require('emend.disk')
local undo = require('emend.undo')

local M = {}

---@class emend.Document
---@field buf integer
---@field uri string
---@field mirror emend.Mirror
---@field version integer
---@field is_saved boolean whether the server takes the buffer's text for the file's
---@field flush_due? boolean

local debounce_ms = 80

---@type table<integer, emend.Document>
local by_buffer = {}
---By path, since the server may escape a URI in another way.
---@type table<string, emend.Document>
local by_path = {}
---The buffers that have not been written since they got their name.
---@type table<integer, boolean>
local renamed = {}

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

---Whether the buffer has been saved, loaded or undone to its file's text unknown to the server.
---@param document emend.Document
---@return boolean
local function has_untold_save(document)
  return not document.is_saved and not vim.bo[document.buf].modified
end

---Tells the server of every change and save so far.
---@param document emend.Document
function M.flush(document)
  local buf, mirror = document.buf, document.mirror
  local written = has_untold_save(document) and mirror:was_written()
  if written then
    disk.note_write(buf)
  end
  document.flush_due = false
  undo.restore_endings(buf)
  local changes = mirror:take_changes()
  if changes[1] then
    document.version, document.is_saved = next_version(), false
    client.notify('textDocument/didChange', {
      textDocument = { uri = document.uri, version = document.version },
      contentChanges = changes,
    })
  end
  if has_untold_save(document) then
    document.is_saved = true
    if disk.has_had_file(buf) then
      client.notify('textDocument/didSave', {
        textDocument = { uri = document.uri },
        emend = not written and { loaded = true } or nil,
      })
    end
  end
end

---@param buf integer
local function update(buf)
  local document = M.track(buf)
  if document then
    M.flush(document)
  end
end

---@param buf integer
---@param uri string
local function open(buf, uri)
  local dirty = vim.bo[buf].modified
  local document = { buf = buf, uri = uri, version = next_version(), is_saved = not dirty }
  document.mirror = Mirror.new(buf, function()
    document.is_saved = false
    -- A buffer that has no usable text would be read whole after each key, and to no purpose.
    if not document.flush_due and not document.mirror.refusal then
      document.flush_due = true
      vim.defer_fn(function()
        update(buf)
      end, debounce_ms)
    end
  end)
  by_buffer[buf], by_path[path_key(uri)] = document, document
  client.notify('textDocument/didOpen', {
    textDocument = {
      uri = uri,
      languageId = vim.bo[buf].filetype,
      version = document.version,
      text = document.mirror:take_changes()[1].text,
    },
    emend = dirty and { dirty = true, changedOnDisk = disk.has_changed(buf) } or nil,
  })
end

---Opens, closes or renames the buffer's document, as the buffer now requires.
---@param buf integer
---@return emend.Document?
function M.track(buf)
  local document, uri = by_buffer[buf], file_uri(buf)
  if document and document.uri ~= uri then
    by_buffer[buf], by_path[path_key(document.uri)] = nil, nil
    document.mirror:close()
    client.notify('textDocument/didClose', { textDocument = { uri = document.uri } })
  end
  if uri and not by_buffer[buf] then
    local former = by_path[path_key(uri)]
    if former then
      M.track(former.buf)
    end
    open(buf, uri)
  end
  return by_buffer[buf]
end

---Tells the server afresh how the buffer stands to its file.
---@param buf integer
function M.reopen(buf)
  local document = M.track(buf)
  if document then
    document.mirror:close()
    open(buf, document.uri)
  end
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

---@param event vim.api.keyset.create_autocmd.callback_args
local function on_buffer_event(event)
  local known = by_buffer[event.buf]
  if known and event.event == 'BufReadPost' then
    known.mirror:reset()
  end
  if event.event ~= 'BufUnload' then
    update(event.buf)
  end
  -- Only afterwards is a buffer unloaded (unless by :edit), or given its 'buftype' by a plugin.
  vim.schedule_wrap(update)(event.buf)
end

---Tells the server of a write that is no save of a document that it knew: `:w OTHER`, `:w >>`, `:saveas`.
---@param event vim.api.keyset.create_autocmd.callback_args
local function on_write(event)
  local is_save = event.event == 'BufWritePost'
    and event.match == vim.fs.normalize(api.nvim_buf_get_name(event.buf), { expand_env = false })
    and not renamed[event.buf]
  renamed[event.buf] = nil
  if not is_save then
    client.notify('textDocument/didSave', {
      textDocument = { uri = vim.uri_from_fname(event.match) },
      emend = { copy = true },
    })
  end
end

---Announces every file buffer to a new server, now and from now on.
function M.connect()
  for _, document in pairs(by_buffer) do
    document.mirror:close()
  end
  by_buffer, by_path = {}, {}
  local group = api.nvim_create_augroup('emend.documents', {})
  api.nvim_create_autocmd(
    { 'BufReadPost', 'BufNewFile', 'BufFilePost', 'BufWritePost', 'BufEnter', 'BufUnload' },
    { group = group, callback = on_buffer_event }
  )
  api.nvim_create_autocmd('BufFilePost', {
    group = group,
    callback = function(event)
      renamed[event.buf] = true
    end,
  })
  api.nvim_create_autocmd(
    { 'BufWritePost', 'FileWritePost', 'FileAppendPost' },
    { group = group, callback = on_write }
  )
  -- Auto save plugins often write under :noautocmd, and the next key would hide that they did.
  api.nvim_create_autocmd('SafeState', {
    group = group,
    callback = function(event)
      if by_buffer[event.buf] and has_untold_save(by_buffer[event.buf]) then
        update(event.buf)
      end
    end,
  })
  for _, buf in ipairs(api.nvim_list_bufs()) do
    M.track(buf)
  end
end

return M
