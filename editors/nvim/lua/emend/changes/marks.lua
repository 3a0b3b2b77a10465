---Signs and highlights on changed lines, and the removed lines above them.
local api = vim.api
local config = require('emend.config')
local documents = require('emend.documents')
local message = require('emend.message')
local text = require('emend.text')

require('emend.highlight')

local M = {}

local namespace = api.nvim_create_namespace('emend.changes')
-- Above git's signs (6), and below diagnostics (10).
local sign_priority = 8

---@type table<integer, true>
local marked = {}
local shows_removed = false

---@param hunk emend.Hunk
---@return integer
local function new_rows(hunk)
  local new = hunk.new or ''
  return text.count_newlines(new) + (new:find('[^\n]', -1) and 1 or 0)
end

---Who made a change, and why.
---@param hunk emend.Hunk
---@return string
function M.origin(hunk)
  local why = message.one_line(hunk.explanation)
  return message.one_line(hunk.caller)
    .. (hunk.edited and ' and you' or '')
    .. (hunk.unsure and ' or you' or '')
    .. (why ~= '' and ': ' .. why or '')
end

---@param hunk emend.Hunk
---@return [string, string][][]
local function removed_lines(hunk)
  local lines, padding = { { { M.origin(hunk), 'EmendNote' } } }, (' '):rep(vim.o.columns)
  for _, line in ipairs((hunk.old or '') ~= '' and text.to_lines(hunk.old) or {}) do
    lines[#lines + 1] = { { line .. padding, 'EmendRemovedLine' } }
  end
  return lines
end

---@param buf integer
---@param hunk emend.Hunk
---@param last_row integer
local function mark(buf, hunk, last_row)
  local rows, row = new_rows(hunk), math.min(hunk.line - 1, last_row)
  local past_end = hunk.line - 1 > last_row
  local kind = rows == 0 and 'Delete' or (hunk.old or '') == '' and 'Add' or 'Change'
  local sign = config.options.signs[rows == 0 and past_end and 'delete_below' or kind:lower()]
  api.nvim_buf_set_extmark(buf, namespace, row, 0, {
    end_row = math.min(row + math.max(rows, 1) - 1, last_row),
    end_right_gravity = true,
    sign_text = sign or nil,
    sign_hl_group = 'Emend' .. kind .. 'Sign',
    line_hl_group = rows > 0 and 'EmendNewLine' or nil,
    priority = sign_priority,
    virt_lines = shows_removed and removed_lines(hunk) or nil,
    virt_lines_above = not past_end,
  })
end

---@param files emend.ChangedFile[]
function M.draw(files)
  local unchanged = marked
  marked = {}
  for _, file in ipairs(files) do
    local document = file.uri and documents.find(file.uri)
    if document then
      local buf = document.buf
      marked[buf], unchanged[buf] = true, nil
      -- Marks follow typing by themselves, and the list for the newer text is on its way.
      if file.version == document.version and not document.flush_due then
        api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
        local last_row = api.nvim_buf_line_count(buf) - 1
        for _, hunk in ipairs(file.hunks or {}) do
          mark(buf, hunk, last_row)
        end
      end
    end
  end
  for buf in pairs(unchanged) do
    if api.nvim_buf_is_valid(buf) then
      api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
    end
  end
end

function M.toggle_removed()
  shows_removed = not shows_removed
  M.draw(require('emend.changes').files())
  -- Lines above the first one are out of sight until the window is scrolled up to them.
  if shows_removed and vim.fn.line('w0') == 1 then
    vim.fn.winrestview({ topfill = api.nvim_win_text_height(0, { end_row = 0 }).fill })
  end
  message.show('removed lines are ' .. (shows_removed and 'shown' or 'hidden'))
end

return M
