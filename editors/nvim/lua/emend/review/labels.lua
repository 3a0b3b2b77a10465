---The words around a review's diff.
local config = require('emend.config')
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

---@param action string
---@return string
local function key_name(action)
  local key = config.options.keys[action]
  if not key then
    return ':Emend ' .. action
  end
  return vim.fn.keytrans(vim.keycode(key))
end

---The bar above the review, with its keys.
---@param withdrawn boolean
---@param waiting integer other reviews
---@return string
function M.keys(withdrawn, waiting)
  local hints = {}
  local function hint(key, meaning)
    hints[#hints + 1] = literal(key, 'EmendKey') .. ' ' .. meaning
  end
  hint(key_name('accept'), 'accept')
  hint(key_name('reject'), 'reject')
  hint(key_name('correct'), 'correct')
  hint(']c', 'next hunk')
  hint('do', 'drop hunk')
  local left = withdrawn and literal('Withdrawn: this review closes when you pause', 'EmendWarning')
    or table.concat(hints, '  ')
  return (' %s%%<%%=%s '):format(left, waiting > 0 and ('+%d waiting'):format(waiting) or '')
end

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
  add(review.title, 'EmendTitle')
  for _, warning in ipairs(review.warnings or {}) do
    add('Warning: ' .. warning, 'EmendWarning')
  end
  add(review.explanation or '', nil)
  return lines, groups
end

---@param files emend.ReviewFile[]
---@return string[]
function M.file_list(files)
  return vim.tbl_map(function(file)
    return vim.fn.strtrans(kind_letters[file.kind] .. ' ' .. (file.newLabel or file.label))
  end, files)
end

---@param index integer
---@param count integer
---@return string
function M.list_bar(index, count)
  local key = config.options.keys.next_file
  local hint = key and ('  %s next'):format(literal(key_name('next_file'), 'EmendKey')) or ''
  return (' %d of %s%s%%<'):format(index, message.count(count, 'file'), hint)
end

---The bars above the two sides of a file.
---@param file emend.ReviewFile
---@return string before
---@return string after
function M.side_bars(file)
  local before = file.kind == 'create' and 'No such file yet'
    or 'Current: %<' .. literal(file.label)
  if file.kind == 'delete' then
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
