---The words around a review's diff.
local message = require('emend.message')
local proposal = require('emend.review.proposal')

local M = {}

local kind_letters = { edit = 'M', create = 'A', delete = 'D', move = 'R' }

---Text for a 'winbar', where % would start an expression.
---@param text string
---@param group? string
---@return string
local function literal(text, group)
  local escaped = vim.fn.strtrans(text):gsub('%%', '%%%%')
  return group and ('%%#%s#%s%%*'):format(group, escaped) or escaped
end

---@param keys table<string, string> by action
---@param action string
---@param meaning string the subcommand too, which serves where there is no key
---@return string
local function hint(keys, action, meaning)
  if not keys[action] then
    return literal(':Emend ' .. meaning, 'EmendKey')
  end
  return literal(vim.fn.keytrans(vim.keycode(keys[action])), 'EmendKey') .. ' ' .. meaning
end

---The bar above the review, with its keys.
---@param keys table<string, string>
---@param waiting integer other reviews
---@return string
function M.keys(keys, waiting)
  local hints = {
    hint(keys, 'accept', 'accept'),
    hint(keys, 'reject', 'reject'),
    hint(keys, 'correct', 'correct'),
    literal(']c', 'EmendKey') .. ' next hunk',
    literal('do', 'EmendKey') .. ' drop hunk',
  }
  local queue = waiting > 0 and ('+%d waiting'):format(waiting) or ''
  return (' %s%%<%%=%s '):format(table.concat(hints, '  '), queue)
end

M.withdrawn = literal(' Withdrawn: nothing was changed. :tabclose leaves.', 'EmendWarning')

---The title, the warnings and the explanation.
---@param review emend.Review
---@return string[] lines
---@return string[] groups the highlight of each of the first lines
function M.header(review)
  local lines, groups = {}, {}
  local function add(text, group)
    for line in text:gmatch('[^\r\n]+') do
      lines[#lines + 1] = line
      groups[#lines] = group
    end
  end
  local agent = (review.agent or '') ~= '' and review.agent .. ': ' or ''
  add(agent .. review.title, 'EmendTitle')
  for _, warning in ipairs(review.warnings or {}) do
    add('Warning: ' .. warning, 'EmendWarning')
  end
  add(review.explanation or '', nil)
  return lines, groups
end

---@param file emend.ReviewFile
---@return string
local function progress(file)
  return file.dropped and 'dropped' or file.edited and 'edited' or file.sides and 'seen' or ''
end

---@param files emend.ReviewFile[]
---@return string[]
function M.file_list(files)
  return vim.tbl_map(function(file)
    local name = vim.fn.strtrans(file.newLabel or file.label)
    return ('%-7s %s %s'):format(progress(file), kind_letters[file.kind], name)
  end, files)
end

---@param keys table<string, string>
---@param index integer
---@param count integer
---@return string
function M.list_bar(keys, index, count)
  local next_file = keys.next_file and '  ' .. hint(keys, 'next_file', 'next') or ''
  local drop = hint(keys, 'drop_file', 'drop')
  return (' %d of %s%s  %s%%<'):format(index, message.count(count, 'file'), next_file, drop)
end

---The bars above the two sides of a file.
---@param file emend.ReviewFile
---@return string before
---@return string after
function M.side_bars(file)
  local before = file.kind == 'create' and 'No such file yet'
    or 'Current: %<' .. literal(file.label)
  if file.dropped then
    return ' ' .. before, ' ' .. literal('Dropped: this file stays as it is', 'EmendWarning')
  elseif file.kind == 'delete' then
    return ' ' .. before, ' ' .. literal('The file is deleted', 'EmendWarning')
  end
  local hidden = proposal.hidden_change(file)
  return ' ' .. before,
    (' %s: %%<%s%s'):format(
      file.kind == 'move' and 'Moved to' or 'Proposed',
      literal(file.newLabel or file.label),
      hidden and ' ' .. literal('(' .. hidden .. ')', 'EmendWarning') or ''
    )
end

return M
