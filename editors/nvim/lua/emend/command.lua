---:Emend and its subcommands.
local message = require('emend.message')

local M = {}

---Runs a command as the person at the keyboard, whose undo takes any caller's latest change.
---@param name string
---@param args table
---@param on_success fun(result: emend.Result)
local function call(name, args, on_success)
  require('emend').call(name, args, function(result)
    if result.success then
      on_success(result)
    else
      message.show(result.message or tostring(result.error_code), vim.log.levels.WARN)
    end
  end, 'user')
end

---@param path string
---@return string
local function short(path)
  return vim.fn.strtrans(vim.fn.fnamemodify(path, ':~:.'))
end

---@param id string empty for the latest
local function undo(id)
  call('undo', { transaction_id = id ~= '' and id or nil, save = 'if_clean' }, function(result)
    local files = result.file_results or { result }
    local place = #files == 1 and short(files[1].file_path) or message.count(#files, 'file')
    message.show('undid the change to ' .. place)
  end)
end

local function status()
  call('status', {}, function(result)
    local roots = vim.tbl_map(function(root)
      return vim.fn.fnamemodify(root, ':~')
    end, result.roots or {})
    local unsaved = {}
    for _, buffer in ipairs(result.buffers or {}) do
      unsaved[#unsaved + 1] = buffer.dirty and short(buffer.file_path) or nil
    end
    local lines = {
      'emend is running',
      'Folders: ' .. (roots[1] and table.concat(roots, ', ') or 'none, so only the open files'),
      'Buffers: ' .. #(result.buffers or {}),
      'Unsaved: ' .. (unsaved[1] and table.concat(unsaved, ', ') or 'none'),
      'Reviews: ' .. require('emend.review').count(),
    }
    vim.api.nvim_echo({ { table.concat(lines, '\n') } }, true, {})
  end)
end

---@param module string
---@param name string
---@return fun(rest: string)
local function forward(module, name)
  return function(rest)
    require(module)[name](rest)
  end
end

---@type table<string, fun(rest: string)>
local subcommands = {
  accept = forward('emend.review', 'accept'),
  reject = forward('emend.review', 'reject'),
  correct = forward('emend.review', 'correct'),
  review = forward('emend.review', 'show'),
  restart = forward('emend.client', 'restart'),
  undo = undo,
  status = status,
}

---@param lead string
---@param line string the command line so far
---@return string[]
function M.complete(lead, line)
  if line:find('Em%a*%s+%S+%s') then
    return {}
  end
  return vim.fn.sort(vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, vim.tbl_keys(subcommands)))
end

---@param arguments string
function M.run(arguments)
  local name, rest = vim.trim(arguments):match('^(%S*)%s*(.*)$')
  if name == '' then
    name = require('emend.review').count() > 0 and 'review' or 'status'
  end
  if subcommands[name] then
    subcommands[name](rest)
  else
    message.show(('no subcommand %q; see :help :Emend'):format(name), vim.log.levels.WARN)
  end
end

return M
