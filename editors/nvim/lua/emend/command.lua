---:Emend and its subcommands.
local client = require('emend.client')
local decide = require('emend.changes.decide')
local message = require('emend.message')
local review = require('emend.review')

local M = {}

---@class emend.Invocation
---@field rest string what follows the subcommand
---@field bang boolean
---@field has_range boolean
---@field first_line integer
---@field last_line integer

local function status()
  client.execute_as_user('status', {}, function(result)
    local roots = vim.tbl_map(function(root)
      return vim.fn.fnamemodify(root, ':~')
    end, result.roots or {})
    local unsaved = {}
    for _, buffer in ipairs(result.buffers or {}) do
      unsaved[#unsaved + 1] = buffer.dirty and message.path(buffer.file_path) or nil
    end
    local lines = {
      'emend is running',
      'Folders: ' .. (roots[1] and table.concat(roots, ', ') or 'none, so only the open files'),
      'Buffers: ' .. #(result.buffers or {}),
      'Unsaved: ' .. (unsaved[1] and table.concat(unsaved, ', ') or 'none'),
      'Changes: ' .. require('emend.changes').count().changes,
      'Reviews: ' .. review.count(),
    }
    vim.api.nvim_echo({ { table.concat(lines, '\n') } }, true, {})
  end)
end

---@type table<string, fun(invocation: emend.Invocation)>
local subcommands = {
  changes = require('emend.changes.quickfix').open,
  removed = require('emend.changes.marks').toggle_removed,
  diff = function(invocation)
    local path = decide.file_path(invocation.rest)
    if path then
      require('emend.changes.diff').open(path)
    end
  end,
  keep = function(invocation)
    decide.run('keep', invocation)
  end,
  revert = function(invocation)
    decide.run('revert', invocation)
  end,
  undo = require('emend.history').undo,
  review = review.show,
  accept = function(invocation)
    review.accept(invocation.bang)
  end,
  reject = review.reject,
  correct = function(invocation)
    review.correct(invocation.rest)
  end,
  drop = review.drop,
  recover = require('emend.review.rescue').open_latest,
  restart = client.restart,
  status = status,
}

---@param before string the arguments before the one that is being typed
---@return string[]
local function candidates(before)
  if before == '' then
    return vim.fn.sort(vim.tbl_keys(subcommands))
  elseif before == 'keep' or before == 'revert' then
    return decide.scopes
  elseif before == 'diff' or before == 'keep file' or before == 'revert file' then
    return vim.tbl_map(function(file)
      return vim.fn.fnamemodify(file.file_path, ':.')
    end, require('emend.changes').files())
  end
  return {}
end

---@param lead string
---@param line string the command line up to the cursor
---@return string[]
function M.complete(lead, line)
  local before = line:sub(1, #line - #lead):match('Em%a*!?%s+(.*)$') or ''
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, candidates((vim.trim(before):gsub('%s+', ' '))))
end

---@param command vim.api.keyset.create_user_command.command_args
function M.run(command)
  local name, rest = vim.trim(command.args):match('^(%S*)%s*(.*)$')
  if name == '' then
    name = review.count() > 0 and 'review' or 'status'
  end
  if not subcommands[name] then
    message.warn(('no subcommand %q; see :help :Emend'):format(name))
    return
  end
  subcommands[name]({
    rest = rest,
    bang = command.bang,
    has_range = command.range > 0,
    first_line = command.line1,
    last_line = command.line2,
  })
end

return M
