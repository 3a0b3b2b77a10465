---A buffer as the text that saving it would write, and the reasons why it may have none.
local api = vim.api
local config = require('emend.config')

local M = {}

---@class emend.Refusal
---@field code string
---@field message string

local line_endings = { unix = '\n', dos = '\r\n', mac = '\r' }
local default_file_bytes = 64 * 1024 * 1024

---@param buf integer
---@return boolean
local function is_empty(buf)
  -- A buffer with no lines and one with a single blank line differ only in their byte count.
  return api.nvim_buf_get_offset(buf, api.nvim_buf_line_count(buf)) <= 1
    and api.nvim_buf_call(buf, vim.fn.wordcount).bytes == 0
end

---@param buf integer
---@return boolean
function M.has_final_newline(buf)
  return vim.bo[buf].endofline and not is_empty(buf)
end

---@param buf integer
---@return string
function M.line_ending(buf)
  return vim.bo[buf].binary and '\n' or line_endings[vim.bo[buf].fileformat]
end

---The size of the text in bytes, without reading it.
---@param buf integer
---@return integer
function M.length(buf)
  local rows = api.nvim_buf_line_count(buf)
  -- Up to the last row, since the offset of the end also depends on 'fixendofline'.
  local bytes = api.nvim_buf_get_offset(buf, rows - 1) - (rows - 1)
  bytes = bytes + #api.nvim_buf_get_lines(buf, -2, -1, true)[1]
  return bytes + #M.line_ending(buf) * (M.has_final_newline(buf) and rows or rows - 1)
end

---@param buf integer
---@return boolean
function M.is_read_only(buf)
  return vim.bo[buf].readonly or not vim.bo[buf].modifiable
end

---@param text string
---@return integer
function M.count_newlines(text)
  return select(2, text:gsub('\n', ''))
end

---Splits a text from the server into the lines of a buffer.
---@param text? string
---@return string[]
function M.to_lines(text)
  return vim.split((text or ''):gsub('\r\n', '\n'):gsub('\n$', ''), '\n', { plain = true })
end

---Whether text is UTF-8 without NUL. vim.iconv cannot tell: it can crash on malformed input.
---@param text string
---@return boolean
function M.is_text(text)
  local owed, low, high = 0, 0x80, 0xBF
  for i = 1, #text do
    local byte = text:byte(i)
    if owed > 0 then
      if byte < low or byte > high then
        return false
      end
      owed, low, high = owed - 1, 0x80, 0xBF
    elseif byte >= 0xC2 and byte <= 0xF4 then
      owed = byte >= 0xF0 and 3 or byte >= 0xE0 and 2 or 1
      low = byte == 0xE0 and 0xA0 or byte == 0xF0 and 0x90 or 0x80
      high = byte == 0xED and 0x9F or byte == 0xF4 and 0x8F or 0xBF
    elseif byte == 0 or byte >= 0x80 then
      return false
    end
  end
  return owed == 0
end

---The refusals that need no look at the text.
---@param buf integer
---@return emend.Refusal?
function M.check_buffer(buf)
  local limit = vim.tbl_get(config.options.settings, 'limits', 'file_bytes') or default_file_bytes
  if M.length(buf) > limit then
    local message = ('the buffer is larger than the limit of %d bytes'):format(limit)
    return { code = 'LIMIT_EXCEEDED', message = message }
  end
  if M.line_ending(buf) == '\r' then
    local message = 'the buffer ends its lines with CR alone (fileformat=mac)'
    return { code = 'INVALID_ENCODING', message = message }
  end
  return nil
end

---@param buf integer
---@return string text empty with a refusal
---@return emend.Refusal?
function M.read(buf)
  local refusal = M.check_buffer(buf)
  if refusal then
    return '', refusal
  end
  -- Joined in Vimscript, since collecting a Lua string for each line would slow the next edit ("1
  -- edit, 100,000 lines" in the benchmark). There NUL reads as LF, and so shows as a row too many.
  local ending = M.line_ending(buf)
  local text = api.nvim_eval(("join(getbufline(%d, 1, '$'), '%s')"):format(buf, ending))
  local has_nul = M.count_newlines(text) >= api.nvim_buf_line_count(buf)
  if has_nul or not M.is_text(text) then
    local message = 'the buffer holds NUL or bytes that are not valid in its encoding'
    return '', { code = 'INVALID_ENCODING', message = message }
  end
  return M.has_final_newline(buf) and text .. ending or text
end

---Refuses text that saving the buffer would replace with a stand-in.
---@param buf integer
---@param text string UTF-8
---@return emend.Refusal?
function M.check_encodable(buf, text)
  local encoding = vim.bo[buf].fileencoding
  if encoding == '' or vim.startswith(encoding, 'utf-') then
    return nil
  end
  ---@param character string
  local function survives(character)
    if vim.startswith(encoding, 'ucs-') then -- whose NUL bytes vim.iconv cannot take back
      return #character < 4 or vim.startswith(encoding, 'ucs-4')
    end
    return vim.iconv(vim.iconv(character, 'utf-8', encoding) or '', encoding, 'utf-8') == character
  end
  local fits = {}
  for character in text:gmatch('[\194-\244][\128-\191]*') do
    if not fits[character] then
      if not survives(character) then
        local message = ("the buffer's encoding, %s, cannot hold %s"):format(encoding, character)
        return { code = 'INVALID_ENCODING', message = message }
      end
      fits[character] = true
    end
  end
  return nil
end

return M
