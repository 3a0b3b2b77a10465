---Knows when the screen can change under the user without sending keys to the wrong place.
local api = vim.api

local M = {}

local pause_ms = 1000
local last_key = -math.huge

function M.watch()
  vim.on_key(function(_, typed)
    if typed ~= '' then
      last_key = vim.uv.now()
    end
  end, api.nvim_create_namespace('emend.typing'))
end

---Whether the user has paused, in Normal mode, with nothing half done. A pause in Insert or
---Terminal mode does not count: the next keys would run as commands.
---@return boolean
function M.is_idle()
  local mode = api.nvim_get_mode()
  return (mode.mode == 'n' or mode.mode == 'nt')
    and not mode.blocking
    and vim.uv.now() - last_key >= pause_ms
    and vim.fn.state('mo') == ''
    and vim.fn.getcmdwintype() == ''
    and vim.fn.reg_recording() == ''
end

return M
