---The keys of a review.
local api = vim.api
local config = require('emend.config')

local M = {}

---Whether one of the user's own mappings is this key or begins with it, as <Space>ac does with
---<Space>a. Typing that out of habit must not answer a review.
---@param key string
---@return boolean
local function is_taken(key)
  local maps, typed = api.nvim_get_keymap('n'), vim.fn.keytrans(vim.keycode(key))
  for _, buf in ipairs(api.nvim_list_bufs()) do
    if not vim.b[buf].emend_scratch then
      vim.list_extend(maps, api.nvim_buf_get_keymap(buf, 'n'))
    end
  end
  return vim.iter(maps):any(function(map)
    return vim.startswith(vim.fn.keytrans(map.lhsraw), typed)
  end)
end

---@return table<string, string> keys by action
function M.choose()
  local keys = {}
  for action, key in pairs(config.options.keys) do
    local only_moves = action == 'next_file' or action == 'previous_file'
    if key and (only_moves or key ~= config.defaults.keys[action] or not is_taken(key)) then
      keys[action] = key
    end
  end
  return keys
end

---@param buf integer
---@param keys table<string, string>
---@param actions table<string, function>
function M.bind(buf, keys, actions)
  for action, key in pairs(keys) do
    local options = { buffer = buf, desc = 'emend: ' .. action:gsub('_', ' ') }
    vim.keymap.set('n', key, actions[action], options)
  end
end

return M
