---@class emend.Options
---@field cmd? string[] the server's command line
---@field settings? table the server's `review`, `protect`, `allow`, `limits` and `trace`
---@field keys? table<string, string|false> the review's keys, by action
---@field highlight_ms? integer how long changed text stays highlighted; 0 for not at all

local M = {}

local defaults = {
  settings = {},
  keys = {
    accept = '<LocalLeader>a',
    reject = '<LocalLeader>r',
    correct = '<LocalLeader>c',
    next_file = ']f',
    previous_file = '[f',
  },
  highlight_ms = 1500,
}

local option_types = { cmd = 'table', settings = 'table', keys = 'table', highlight_ms = 'number' }

---@type emend.Options
M.options = defaults

---@param options emend.Options
---@return boolean launch_changed whether a running server is now out of date
function M.set(options)
  for name, value in pairs(options) do
    assert(option_types[name], ('emend: unknown option %q; see :help emend-setup'):format(name))
    vim.validate(name, value, option_types[name])
  end
  for action in pairs(options.keys or {}) do
    assert(defaults.keys[action], ('emend: unknown key %q; see :help emend-setup'):format(action))
  end
  local old = M.options
  M.options = vim.tbl_deep_extend('force', defaults, options)
  return not vim.deep_equal({ old.cmd, old.settings }, { M.options.cmd, M.options.settings })
end

---The user's command, else the binary that installed the plugin, else the one on PATH.
---@return string[]
function M.command()
  if M.options.cmd then
    return M.options.cmd
  end
  local record = vim.api.nvim_get_runtime_file('emend-binary', false)[1]
  local installer = record and vim.fn.readfile(record)[1]
  return { installer and vim.fn.executable(installer) == 1 and installer or 'emend', 'lsp' }
end

return M
