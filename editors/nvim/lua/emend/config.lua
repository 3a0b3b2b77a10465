---@class emend.Options
---@field cmd? string[] the server's command line
---@field settings? table the server's `review`, `protect`, `allow`, `limits` and `trace`
---@field keys? table<string, string|false> the review's keys, by action
---@field auto_open? boolean whether a review opens by itself once the user pauses in Normal mode
---@field signs? table<string, string|false> the signs of changes, by kind
---@field highlight_ms? integer how long changed text stays highlighted; 0 for not at all

local M = {}

M.defaults = {
  settings = {},
  keys = {
    accept = '<LocalLeader>a',
    reject = '<LocalLeader>r',
    correct = '<LocalLeader>c',
    drop_file = '<LocalLeader>d',
    next_file = ']f',
    previous_file = '[f',
  },
  auto_open = false,
  signs = { add = '▌+', change = '▌~', delete = '▔▔', delete_below = '▁▁' },
  highlight_ms = 1500,
}

---@type emend.Options
M.options = M.defaults

---@param options emend.Options
---@return boolean launch_changed whether a running server is now out of date
function M.set(options)
  local function check_known(known, name)
    assert(known, ('emend: unknown option %q; see :help emend-setup'):format(name))
  end
  for name, value in pairs(options) do
    check_known(name == 'cmd' or M.defaults[name] ~= nil, name)
    vim.validate(name, value, name == 'cmd' and 'table' or type(M.defaults[name]))
    for key in pairs((name == 'keys' or name == 'signs') and value or {}) do
      check_known(M.defaults[name][key], name .. '.' .. key)
    end
  end
  local old = M.options
  M.options = vim.tbl_deep_extend('force', M.defaults, options)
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
