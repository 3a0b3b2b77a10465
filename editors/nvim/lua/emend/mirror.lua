---Works out the didChange that brings the server's copy of a buffer up to date.
---
---vim.lsp's own sync copies every line for each change, and drifts at the end of a file. Here a
---keystroke only notes which rows it touched. Their text is read later, from the finished buffer.
local api = vim.api
local text = require('emend.text')

---Rows that the server holds in an older form. They count from 0, in the buffer as it is now.
---@class emend.Region
---@field first integer
---@field last integer exclusive
---@field replaces integer how many rows the server has in their place

---What the server's copy looks like from outside.
---@class emend.Shape
---@field rows integer
---@field last_row_bytes integer
---@field line_ending string
---@field final_newline boolean

---@class emend.Mirror
---@field private buf integer
---@field private on_change fun()
---@field private shape? emend.Shape nil while the whole text has to be sent
---@field private regions emend.Region[] sorted and apart
---@field private rows integer how many the buffer should have by now
---@field private tick? integer b:changedtick at the last change; nil while detached
---@field private closed? boolean
---@field refusal? emend.Refusal why the server has no text
local Mirror = {}
Mirror.__index = Mirror

-- Each change looks at every region, so more than this many become one.
local most_regions = 200

---@param buf integer
---@param on_change fun()
---@return emend.Mirror
function Mirror.new(buf, on_change)
  return setmetatable({ buf = buf, on_change = on_change, regions = {}, rows = 0 }, Mirror)
end

---Notes that the rows from first to old_last now end at new_last.
---@private
---@param first integer
---@param old_last integer
---@param new_last integer
function Mirror:note(first, old_last, new_last)
  local growth, crowded = new_last - old_last, #self.regions >= most_regions
  local last, earlier_growth = old_last, 0
  local before, after = {}, {}
  for _, region in ipairs(self.regions) do
    if region.last < first and not crowded then
      before[#before + 1] = region
    elseif region.first > old_last and not crowded then
      region.first, region.last = region.first + growth, region.last + growth
      after[#after + 1] = region
    else
      first, last = math.min(first, region.first), math.max(last, region.last)
      earlier_growth = earlier_growth + region.last - region.first - region.replaces
    end
  end
  before[#before + 1] =
    { first = first, last = last + growth, replaces = last - first - earlier_growth }
  self.regions, self.rows = vim.list_extend(before, after), self.rows + growth
  -- Neovim counts an empty buffer as no row in some events, and as one in others.
  if math.min(self.rows, self.rows - growth) <= 1 then
    self:reset()
  end
end

---@private
function Mirror:attach()
  self.tick = api.nvim_buf_get_changedtick(self.buf)
  api.nvim_buf_attach(self.buf, false, {
    on_lines = function(_, _, tick, first, old_last, new_last)
      if self.closed then
        return true
      end
      self.tick = tick
      self:note(first, old_last, new_last)
      self.on_change()
    end,
    on_changedtick = function(_, _, tick)
      self.tick = tick
    end,
    on_reload = function()
      self.tick = api.nvim_buf_get_changedtick(self.buf)
      self:reset()
    end,
    on_detach = function()
      self.tick = nil
      self:reset()
    end,
  })
end

---Has the whole text sent next.
function Mirror:reset()
  self.shape = nil
end

function Mirror:close()
  self.closed = true
end

---Whether a write is the last thing that happened to the buffer. Only a write raises
---b:changedtick with no change, so this also tells of one under :noautocmd.
---@return boolean
function Mirror:was_written()
  return self.tick ~= api.nvim_buf_get_changedtick(self.buf)
end

---@param buf integer
---@return emend.Shape
local function shape_of(buf)
  return {
    rows = api.nvim_buf_line_count(buf),
    last_row_bytes = #api.nvim_buf_get_lines(buf, -2, -1, true)[1],
    line_ending = text.line_ending(buf),
    final_newline = text.has_final_newline(buf),
  }
end

---@param row integer
---@param col integer
---@param end_row integer
---@param end_col integer
---@param new_text string
---@return lsp.TextDocumentContentChangeEvent
local function change(row, col, end_row, end_col, new_text)
  local from, to = { line = row, character = col }, { line = end_row, character = end_col }
  return { range = { start = from, ['end'] = to }, text = new_text }
end

---@private
---@param old emend.Shape
---@param new emend.Shape
---@return lsp.TextDocumentContentChangeEvent[]? changes nil if only the whole text will do
function Mirror:increments(old, new)
  if not self.regions[1] and vim.deep_equal(old, new) then
    return {}
  end
  local is_comparable = old.line_ending == new.line_ending and self.rows == new.rows
  if not is_comparable or self.refusal or text.check_buffer(self.buf) then
    return nil
  end
  -- Whole rows are replaced, so a last row without a line ending is lent one meanwhile.
  local changes, ending = {}, new.line_ending
  if not old.final_newline then
    local row, col = old.rows - 1, old.last_row_bytes
    changes[1] = change(row, col, row, col, ending)
  end
  for _, region in ipairs(self.regions) do
    local lines = api.nvim_buf_get_lines(self.buf, region.first, region.last, true)
    lines[#lines + 1] = ''
    local new_text = table.concat(lines, ending)
    if not text.is_text(new_text) then
      return nil
    end
    changes[#changes + 1] = change(region.first, 0, region.first + region.replaces, 0, new_text)
  end
  if not new.final_newline then
    changes[#changes + 1] = change(new.rows - 1, new.last_row_bytes, new.rows, 0, '')
  end
  return changes
end

---Returns what the server lacks, and counts it as sent.
---@return lsp.TextDocumentContentChangeEvent[] changes empty if it lacks nothing
function Mirror:take_changes()
  if not self.tick then
    self:attach()
  end
  local old, new = self.shape, shape_of(self.buf)
  local changes = old and self:increments(old, new)
  if not changes then
    local whole, refusal = text.read(self.buf)
    changes = refusal and self.refusal and {} or { { text = whole } }
    self.refusal = refusal
  end
  self.shape, self.regions, self.rows = new, {}, new.rows
  return changes
end

return Mirror
